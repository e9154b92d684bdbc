"""Moving the C slider in the real window: the margin view of a table, beside points in the plane.

A frame runs from the slider's move to the painted picture, less the solve. Each move waits for its
own picture, and the two sides take turns. Run it on a quiet machine, on a display or with
QT_QPA_PLATFORM=offscreen:

    python -m benchmarks.slider
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings
from rich.console import Console
from rich.table import Table
from sklearn.datasets import make_classification

from benchmarks.drag import NOISE, Painter, is_solved, wait_until
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.gui.launch.application import start_qt
from svmstudio.gui.window import MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import generate
from svmstudio.workspace.views import view_name

ROWS, FEATURES = 2_000, 30
TURNS, MOVES = 4, 40
REACH = 0.3  # of the slider's length


def move_slider(window, painter, document):
    """For each move: the seconds of its frame, and those of its solve."""
    workbench = window.workbench
    workbench.open(document)
    wait_until(lambda: workbench.settled and painter.scene is workbench.scene)
    slider = window.extensions["settings"].fields["C"].widget.slider
    start, frames = slider.value(), []
    slider.setSliderDown(True)
    for step in np.linspace(0, REACH * (slider.maximum() - slider.minimum()), MOVES + 1)[1:]:
        before, began = workbench.document, time.perf_counter()
        slider.setValue(start + round(step))
        assert workbench.document is not before, "C did not change"
        wait_until(
            lambda: painter.scene.document is workbench.document and is_solved(painter.scene)
        )
        solve = painter.scene.result.seconds
        frames.append((time.perf_counter() - began - solve, solve))
    slider.setSliderDown(False)
    wait_until(lambda: workbench.settled)
    return frames


def measure(folder):
    application = start_qt()
    X, y = make_classification(ROWS, FEATURES, n_informative=10, random_state=0)
    data = Dataset(X, y, ("A", "B"), numbered_features(FEATURES))
    table = Document.of_data(data, Settings(scale="standard"))
    assert view_name(table) == "margin"
    documents = {
        f"Plane, {ROWS:,} noisy moons": generate("moons", ROWS, NOISE),
        f"Margin view, {ROWS:,} × {FEATURES}": table,
    }
    settings = QSettings(str(Path(folder) / "settings.ini"), QSettings.Format.IniFormat)
    window = MainWindow(generate("moons"), settings)
    painter, frames = Painter(window), {name: [] for name in documents}
    window.show()
    for _ in range(TURNS):
        for name, document in documents.items():
            frames[name] += move_slider(window, painter, document)
    window.close_guards.clear()
    window.close()
    application.processEvents()
    return {name: 1e3 * np.array(times) for name, times in frames.items()}


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {f"XDG_{name}_HOME": folder for name in ("CONFIG", "DATA", "STATE")}
        frames = measure(folder)
    table = Table("Picture", "Frame", "95%", "Solve", title="RBF, 1280×720; medians, in ms")
    for name, times in frames.items():
        frame, solve = np.median(times, axis=0)
        table.add_row(name, *(f"{t:.1f}" for t in (frame, np.percentile(times[:, 0], 95), solve)))
    plane, margin = (np.median(times[:, 0]) for times in frames.values())
    Console().print(table, f"The margin view's frame takes {margin / plane:.2f}× the plane's.")


if __name__ == "__main__":
    main()
