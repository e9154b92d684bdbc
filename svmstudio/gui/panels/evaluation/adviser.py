"""Looks each settled fit over, and offers the first hint that applies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from svmstudio.analysis.hints import RULES, Advice, first_hint
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.shell.hint_line import REMEDY
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.result import Outcome, Result

_SOURCE = "advice"
_REST_MS = 250


class Adviser(Extension):
    """A dismissed hint stays away until other work is opened."""

    def __init__(
        self, window: MainWindow, tune: Callable[[], None], is_tuned: Callable[[], bool]
    ) -> None:
        super().__init__(window)
        self._tune, self._is_tuned = tune, is_tuned
        self._dismissed: set[str] = set()
        self._judged: Result | None = None
        self._table = self._workbench.document.source
        self._job = LatestJob(self, _REST_MS)
        self._job.result.connect(self._show)
        self._workbench.scene_settled.connect(self._judge)
        self._workbench.document_changed.connect(self._wait)
        self._workbench.history_replaced.connect(self._start_afresh)

    def _judge(self) -> None:
        scene = self._workbench.scene
        if scene is None or scene.result is self._judged:
            return
        result = self._judged = scene.result
        # Of the rules, only that on imbalance says more than that one class is always predicted.
        is_lopsided = result.outcome == Outcome.ONE_CLASS_WINS and not result.suggests_scaling
        skipped = self._dismissed | (RULES.keys() - {"imbalance"} if is_lopsided else set())
        # A lesson makes these mistakes on purpose, and any other outcome has its own message.
        if self._workbench.borrowed or not (is_lopsided or result.outcome == Outcome.SOLVED):
            self._job.cancel()
            self._show(None)
        else:
            self._job.submit(partial(first_hint, scene.document, result, skipped))

    def _wait(self) -> None:
        self._job.cancel()
        self._judged = None
        # A hint outlasts an edit, lest it flicker, but says nothing of another table's rows.
        if self._table != (table := self._workbench.document.source):
            self._table = table
            self._show(None)

    def _start_afresh(self) -> None:
        self._dismissed.clear()
        self._show(None)

    def _show(self, hint: tuple[str, Advice] | None) -> None:
        is_solved = self._judged is None or self._judged.outcome == Outcome.SOLVED
        source, other = (_SOURCE, REMEDY) if is_solved else (REMEDY, _SOURCE)
        self._window.set_hint("", source=other)
        # Advice to tune would only send whoever has just done so round in a circle.
        if hint is None or (not hint[1].changes and self._is_tuned()):
            self._window.set_hint("", source=source)
            return
        name, advice = hint
        self._window.set_hint(
            advice.text,
            advice.remedy,
            partial(self._follow, advice),
            source=source,
            on_dismiss=partial(self._dismissed.add, name),
        )

    def _follow(self, advice: Advice) -> None:
        if advice.changes:
            document = edits.change_settings(self._workbench.document, **advice.changes)
            # Tuning for the usual metric would undo a remedy that is meant for another.
            metric = document.metric or advice.metric
            self._workbench.apply(replace(document, metric=metric), advice.remedy)
            self._show(None)
        else:
            self._tune()
