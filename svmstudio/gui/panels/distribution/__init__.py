"""The Theory panel: a known distribution as the data's source, and the SVM's rivals."""

from svmstudio.gui.panels.distribution.overlays import RivalOverlays
from svmstudio.gui.panels.distribution.panel import TheoryPanel
from svmstudio.gui.window import MainWindow

PANEL = "Theory"


def install(window: MainWindow) -> None:
    overlays = RivalOverlays(window)
    window.add_panel(
        PANEL,
        lambda: TheoryPanel(window, overlays),
        icon="mdi6.chart-bell-curve",
        tip="Draw points from a known distribution, and compare the SVM with other classifiers",
        shortcut="Ctrl+D",
    )
    window.add_action(
        "Data",
        "&Known Distribution",
        lambda: window.show_panel(PANEL),
        tip="Draw points from Gaussian mixtures, so that the true risk can be computed",
        icon="mdi6.chart-bell-curve",
        group="generate",
    )
