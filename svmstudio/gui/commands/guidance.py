"""What the window tells the user: the tool's hint, the fit's outcome and the Help menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMessageBox

from svmstudio import __version__
from svmstudio.gui.shell.hint_line import INVITATION, OUTCOME, TOOL
from svmstudio.gui.widgets.dialogs import message_box
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.svm.report import Status
from svmstudio.workspace import edits
from svmstudio.workspace.result import Outcome

# These fits are sound, however poor, so their message is only advice.
_SOUND = (Outcome.ONE_CLASS_WINS, Outcome.SOLVED)
_TEST_POINTS = "New points are test points: scored, but not trained on. Press T to go back."
_SELECTING = "Hover over a point to see its row. Click to select it, and scroll to zoom."

_GESTURES = (
    ("Click, right-click", "Add a point of the current class, or of the next"),
    ("1 to 9", "Choose the current class"),
    ("Drag a point", "Move it, with the rest of the selection"),
    ("Drag empty space, wheel", "Pan, zoom"),
    ("Shift-drag, Shift-click", "Select points"),
    ("Delete, L", "Delete the selection, or give it the current class"),
    ("P, B, E, S", "Point tool, spray brush, eraser, box selection"),
    ("[ and ]", "Make the brush and the eraser smaller, or larger"),
    ("F", "Bring every point into view"),
    ("Arrow keys", "Move the selection or the crosshair; with Shift, finely"),
    ("Enter, Shift+Enter", "Add a point at the crosshair, or one of the next class"),
    ("Space", "Select the nearest point or handle, or let go of it"),
    ("Help ▸ Find a Command", "Every other key"),
)


def install(window: MainWindow) -> None:
    _Hints(window)
    _add_help_menu(window)


class _Hints(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        workbench = window.workbench
        # The remark on a sound fit, such as that one class is always predicted.
        self._dismissed = False
        add = partial(window.add_action, "Model", group="solver")
        self._stop = add(
            "S&top Solving",
            workbench.worker.stop,
            tip="End a long solve, and keep the boundary that it has reached",
            icon="mdi6.stop-circle-outline",
            shortcut="Ctrl+.",
        )
        self._continue = add(
            "&Continue Solving",
            workbench.worker.solve_again,
            tip="Carry on from where the solver stopped",
            icon="mdi6.play-circle-outline",
        )
        self._stop.setEnabled(workbench.worker.job.busy)
        workbench.worker.job.busy_changed.connect(self._stop.setEnabled)
        workbench.history_replaced.connect(partial(self._set_dismissed, False))
        workbench.figures_changed.connect(self._show_outcome)
        workbench.display_changed.connect(self._show_outcome)
        window.canvas.pointer.tool_changed.connect(self._show_tool)
        workbench.scene_settled.connect(self._show_tool)
        self._show_tool()

    def _show_tool(self) -> None:
        pointer = self._window.canvas.pointer
        adds_tests = pointer.paints_test_points and pointer.tool.adds_points
        text = _TEST_POINTS if adds_tests else pointer.tool.hint
        self._window.set_hint(text if self._workbench.is_editable else _SELECTING, source=TOOL)

    def _show_outcome(self) -> None:
        scene = self._workbench.scene
        status = scene.predictor.status if scene and scene.predictor else None
        can_go_on = status == Status.NOT_CONVERGED or bool(scene and scene.result.is_stopped)
        unfinished = can_go_on and self._workbench.settled
        self._continue.setEnabled(unfinished)
        result = scene.result if scene and self._workbench.display.model else None
        message = result.message if result else ""
        inviting = result is not None and result.outcome == Outcome.NEEDS_POINTS
        self._window.set_hint(message if inviting else "", source=INVITATION)
        remedy: tuple[str, Callable[[], None] | None] = ("", None)
        if result and result.suggests_scaling:
            remedy = ("Standardise", self._standardise)
        elif unfinished:
            remedy = ("Continue", self._workbench.worker.solve_again)
        is_advice = result is not None and result.outcome in _SOUND
        self._window.set_hint(
            "" if inviting or (is_advice and self._dismissed) else message,
            *remedy,
            source=OUTCOME,
            on_dismiss=partial(self._set_dismissed, True) if is_advice else None,
        )

    def _set_dismissed(self, dismissed: bool) -> None:
        self._dismissed = dismissed

    def _standardise(self) -> None:
        self._workbench.edit("Change Scaling", edits.change_settings, scale="standard")


def _add_help_menu(window: MainWindow) -> None:
    rows = "".join(f"<tr><td><b>{keys}</b></td><td>{does}</td></tr>" for keys, does in _GESTURES)
    window.add_action(
        "Help",
        "&Mouse and Keys",
        lambda: _tell(window, "Mouse and Keys", f"<table cellpadding=4>{rows}</table>"),
        tip="List the canvas's gestures",
        icon="mdi6.help-circle-outline",
        shortcut="F1",
    )
    about = (
        f"<h3>SVM Studio {__version__}</h3>"
        "<p>A live workbench for support vector machines, with an exact and fast solver.</p>"
        "<p>Free software under the MIT licence.</p>"
    )
    window.add_action(
        "Help", "&About", lambda: _tell(window, "About", about), tip="The version and the licence"
    ).setMenuRole(QAction.MenuRole.AboutRole)


def _tell(window: MainWindow, title: str, markup: str) -> None:
    box = message_box(window, QMessageBox.Icon.NoIcon, markup)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.RichText)
    box.open()
