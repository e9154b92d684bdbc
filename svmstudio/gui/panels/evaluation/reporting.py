"""Writes the HTML report of the work in the window."""

from pathlib import Path

from svmstudio.analysis.report import reproducing_command
from svmstudio.analysis.search import Search
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_text
from svmstudio.base.monitor import Monitor
from svmstudio.gui.file_dialogs import ask_save_path
from svmstudio.gui.window import MainWindow
from svmstudio.workspace.project import PROJECT_SUFFIX
from svmstudio.workspace.scene import Scene, scene_chart


def export_report(window: MainWindow, path: Path | None, search: Search | None) -> None:
    """`search` is the one that chose the document's settings, if any did."""
    bench = window.workbench
    saved_as = None if bench.history.modified else bench.history.path
    stem = bench.history.name
    path = path or ask_save_path(window, "Export the report", f"{stem}.html", {".html": "Web page"})
    if path is None:
        return
    name = saved_as.name if saved_as else stem + PROJECT_SUFFIX
    before = "In the project's folder, run:" if saved_as else f"Save this work as {name}, and run:"

    def write(scene: Scene) -> None:
        predictor = scene.predictor
        if predictor is None:
            raise InputError(f"There is no model to report on. {scene.result.message}")
        figure = scene_chart(scene, overlays=bench.overlay_marks)
        command = reproducing_command(name, scene.document, search)

        def work(monitor: Monitor) -> None:
            from svmstudio.analysis.report import report_page

            page = report_page(scene.document, predictor, command, figure, search, monitor, before)
            write_text(path, page)

        window.run_task("Writing the report", work, lambda _: window.show_note(f"Wrote {path}"))

    bench.when_settled(lambda scene: window.attempt(lambda: write(scene)))
