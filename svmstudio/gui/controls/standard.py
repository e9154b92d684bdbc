"""Puts the workbench's own sections into the column."""

from svmstudio.gui.controls.classes import ClassControls
from svmstudio.gui.controls.kernel import KernelControls
from svmstudio.gui.controls.penalty import PenaltyControls
from svmstudio.gui.controls.training import TrainingControls
from svmstudio.gui.window import MainWindow


def install(window: MainWindow) -> None:
    column, workbench = window.controls, window.workbench
    column.add_section("classes", "Classes", ClassControls(window))
    kernel = KernelControls(workbench)
    column.add_section("kernel", "Kernel", kernel, kernel.parts)
    column.add_section("C", "Margin", PenaltyControls(workbench))
    training = TrainingControls(workbench)
    column.add_section("training", "More settings", training, training.parts, expanded=False)
