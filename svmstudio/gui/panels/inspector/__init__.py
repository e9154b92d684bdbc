"""The inspector: a panel of the model's numbers, and overlays for the canvas."""

from functools import partial
from typing import cast

from svmstudio.analysis.inspection.overlays import OVERLAYS
from svmstudio.gui.panels.inspector.panel import InspectorPanel
from svmstudio.gui.panels.inspector.reader import Reader
from svmstudio.gui.window import MainWindow

PANEL = "Inspector"


def install(window: MainWindow) -> None:
    reader = window.extensions[PANEL] = Reader(window.workbench)
    reader.declined.connect(window.show_note)

    def panel() -> InspectorPanel:
        return cast(InspectorPanel, window.show_panel(PANEL))

    menu = window.add_submenu("View", "&Overlays", group="overlays")
    switches = {
        name: window.add_action(
            menu,
            _title_case(overlay.title),
            partial(reader.show_overlay, name),
            tip=overlay.tip,
            checkable=True,
        )
        for name, overlay in OVERLAYS.items()
    }
    window.add_panel(
        PANEL,
        lambda: InspectorPanel(window, reader, switches),
        icon="mdi6.table-search",
        tip="See each point's α, margins and KKT state, and the model's w, b and objectives",
        shortcut="Ctrl+I",
    )
    window.add_action(
        "Model",
        "List &Worst Points",
        lambda: panel().show_points().sort_worst_first(),
        tip="List the points by y·f(x), those furthest on the wrong side first",
        icon="mdi6.sort-ascending",
        group="inspector",
    )
    window.add_action(
        "Model",
        "Export &Inspector Table…",
        lambda: panel().show_points().export(),
        tip="Save every point with its α, f(x), margins, slack and state as CSV",
        group="inspector",
    )


def _title_case(text: str) -> str:
    """As in the other menus. Symbols and small words stay as they are."""
    return " ".join(word.capitalize() if len(word) > 2 else word for word in text.split())
