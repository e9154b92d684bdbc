"""The View menu: the part of the plane, the layers, the theme and presentation mode."""

import sys
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QToolButton

from svmstudio.data.tasks import Task
from svmstudio.gui.drawing.look import THEMES, apply_theme
from svmstudio.gui.widgets.basic import icon
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.learners import is_svm

_ZOOM_STEP = 1.4
# For each field of `Display` that users switch: its title and its tooltip.
_LAYERS = {
    "regions": ("Shaded &Regions", "Shade each place by the class predicted there"),
    "boundary": ("&Boundary", "Draw the curve where the prediction changes"),
    "margins": ("&Margins", "Draw the curves f(x) = ±1"),
    "support": ("&Support Vectors", "Ring the points with α > 0"),
    "misclassified": ("Mis&classified Points", "Mark the points that the model gets wrong"),
    "legend": ("&Legend", "Show the legend"),
}


def install(window: MainWindow) -> None:
    def zoom(factor: float) -> None:
        (window.stage or window.canvas).zoom(factor)

    add = partial(window.add_action, "View", group="zoom")
    add(
        "&Fit to View",
        lambda: (window.stage or window.canvas).fit_view(),
        tip="Bring every point into view",
        icon="mdi6.fit-to-screen-outline",
        shortcut="F",
        toolbar=True,
    )
    zoom_in = add("Zoom &In", partial(zoom, _ZOOM_STEP), tip="Magnify", shortcut="+")
    zoom_in.setShortcuts([zoom_in.shortcut(), QKeySequence("=")])
    add("Zoom &Out", partial(zoom, 1 / _ZOOM_STEP), tip="See more", shortcut="-")
    _LayerMenu(window)
    _AppearanceMenu(window)


def full_screen_key(platform: str = sys.platform) -> str:
    """macOS keeps F11 for showing the desktop. Qt calls its Control key Meta."""
    return "Ctrl+Meta+F" if platform == "darwin" else "F11"


class _LayerMenu(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        workbench = window.workbench
        menu = window.add_submenu("View", "&Show", "layers")
        menu.setIcon(icon("mdi6.layers-outline"))
        menu.menuAction().setToolTip("Choose what is drawn")
        window.menus.add_to_toolbar(menu.menuAction(), "View").setPopupMode(
            QToolButton.ToolButtonPopupMode.InstantPopup
        )
        self._actions = {
            field: window.add_action(
                menu,
                title,
                lambda shown, field=field: workbench.set_display(**{field: shown}),
                tip=tip,
                checkable=True,
            )
            for field, (title, tip) in _LAYERS.items()
        }
        of_svm = self._actions["margins"], self._actions["support"]
        window.enable_when(lambda document: is_svm(document.settings), *of_svm)
        crosses = self._actions["misclassified"]
        window.enable_when(lambda document: document.task != Task.REGRESSION, crosses)
        workbench.display_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        for field, action in self._actions.items():
            action.setChecked(getattr(self._workbench.display, field))


class _AppearanceMenu(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        saved = window.settings.value("theme")
        self._theme = saved if isinstance(saved, str) and saved in THEMES else "system"
        menu = window.add_submenu("View", "&Theme", "look")
        exclusive = QActionGroup(self)
        for name, title in THEMES.items():
            action = window.add_action(
                menu,
                title,
                lambda _, name=name: self._choose(name),
                tip=f"Use the {name} colours",
                checkable=True,
            )
            action.setChecked(name == self._theme)
            exclusive.addAction(action)
        add = partial(window.add_action, "View", group="look", checkable=True)
        self._presenting: QAction = add(
            "&Presentation Mode",
            lambda _: self._apply(),
            tip="Larger text, points and lines, for a projector",
            icon="mdi6.presentation",
            shortcut="F5",
            toolbar=True,
        )
        add("F&ull Screen", self._fill_screen, tip="Fill the screen", shortcut=full_screen_key())
        add(
            "Hide &Controls",
            window.controls.set_folded,
            tip="Give the controls' room to the canvas",
            shortcut="Ctrl+K",
        )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def _choose(self, theme: str) -> None:
        self._theme = theme
        self._window.settings.setValue("theme", theme)
        self._apply()

    def _apply(self) -> None:
        apply_theme(self._theme, presenting=self._presenting.isChecked())

    def _fill_screen(self, wanted: bool) -> None:
        state, full = self._window.windowState(), Qt.WindowState.WindowFullScreen
        self._window.setWindowState(state | full if wanted else state & ~full)
