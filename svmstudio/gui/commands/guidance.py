"""What the window says by itself: the tool's hint and the fit's outcome."""

from collections.abc import Callable
from functools import partial

from svmstudio.gui.shell.hint_line import INVITATION, OUTCOME, TOOL
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.svm.report import Status
from svmstudio.workspace import edits
from svmstudio.workspace.result import Outcome

# These fits are sound, however poor, so their message is only advice.
_SOUND = (Outcome.ONE_CLASS_WINS, Outcome.SOLVED)
_TEST_POINTS = "New points are test points: scored, but not trained on. Press T to go back."


def install(window: MainWindow) -> None:
    _Hints(window)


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
        workbench.worker.job.busy_changed.connect(self._stop.setEnabled)
        workbench.history_replaced.connect(partial(self._set_dismissed, False))
        workbench.figures_changed.connect(self._show_outcome)
        workbench.display_changed.connect(self._show_outcome)
        window.canvas.pointer.tool_changed.connect(self._show_tool)
        self._show_tool()

    def _show_tool(self) -> None:
        pointer = self._window.canvas.pointer
        adds_tests = pointer.paints_test_points and pointer.tool.adds_points
        self._window.set_hint(_TEST_POINTS if adds_tests else pointer.tool.hint, source=TOOL)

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
