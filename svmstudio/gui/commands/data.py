"""The Data menu: generated points, typed points, and clearing the canvas."""

from functools import partial

from svmstudio.gui.commands.generator_dialog import GeneratorDialog
from svmstudio.gui.commands.point_dialog import PointDialog
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits


def install(window: MainWindow) -> None:
    workbench = window.workbench

    def show(kind: type[GeneratorDialog | PointDialog]) -> None:
        dialog = window.findChild(kind) or kind(window)
        dialog.show()
        dialog.activateWindow()

    add = partial(window.add_action, "Data", group="points", toolbar=True)
    add(
        "&Generate Points…",
        partial(show, GeneratorDialog),
        tip="Generate moons, rings, spirals and other shapes",
        icon="mdi6.dice-multiple-outline",
        shortcut="Ctrl+G",
    )
    add(
        "&Type Points…",
        partial(show, PointDialog),
        tip="Add points, or move the selected one, by exact coordinates",
        icon="mdi6.keyboard-outline",
        shortcut="Ctrl+Shift+A",
    )
    add(
        "&Clear Points",
        lambda: workbench.apply(edits.clear(workbench.document), "Clear Points"),
        tip="Remove every point",
        icon="mdi6.broom",
        shortcut="Ctrl+Del",
    )
