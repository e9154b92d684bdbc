"""One student going through one lesson: the step that is open, and all that has been done."""

from dataclasses import dataclass, replace
from typing import Any

from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import caseless, printable
from svmstudio.lessons.experiment import Values
from svmstudio.lessons.lesson import Lesson, Prediction, Staging, Step
from svmstudio.lessons.reading import checked_points
from svmstudio.lessons.tasks import Checker, checked_values, typed_answer
from svmstudio.workspace.history import History
from svmstudio.workspace.homework import LONGEST_NAME, Attempt, Homework, Snapshot


@dataclass(frozen=True)
class Verdict:
    is_right: bool
    outcome: tuple[str, ...] = ()  # of a prediction: the choices that the experiment bears out


class Sitting:
    """The work itself is the history's homework, and is saved with it. The verdicts never are."""

    def __init__(self, lesson: Lesson, history: History | None = None, student: str = "") -> None:
        """Takes up the history's homework, or else begins at the first step."""
        self.lesson = lesson
        self.verdicts: dict[int, bool] = {}  # on the attempts that have been checked
        self.outcomes: dict[Attempt, tuple[str, ...]] = {}
        self.variables: dict[str, Any] = {}  # the experiment's, where they have been changed
        if history is None:
            first = lesson.prepared(0, student)
            history = History(first.document)
            history.homework = Homework(lesson="", title="", student=student, values=first.values)
            self.history = history
            self._adopt(lesson)
        else:
            self.history = history
            self._check_saved_work()
        self.checker = Checker(lesson, self.index, self.homework.student)

    @property
    def homework(self) -> Homework:
        assert self.history.homework is not None
        return self.history.homework

    @property
    def index(self) -> int:
        return self.homework.step

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def state(self) -> Snapshot:
        return Snapshot(self.history.document, self.homework.values)

    @property
    def attempt(self) -> Attempt | None:
        return self.homework.attempts.get(self.index)

    @property
    def awaits_prediction(self) -> bool:
        return isinstance(self.step.task, Prediction) and self.attempt is None

    @property
    def is_revealed(self) -> bool:
        if isinstance(self.step.task, Prediction):
            return self.attempt is not None
        return self.verdicts.get(self.index, False)

    @property
    def display(self) -> Staging:
        return self.step.revealed if self.is_revealed else self.step.display

    @property
    def is_finished(self) -> bool:
        """A wrong prediction cannot be taken back, so it does not stand in the way."""
        steps, attempts = self.lesson.steps, self.homework.attempts
        return all(
            index in attempts
            if isinstance(steps[index].task, Prediction)
            else self.verdicts.get(index)
            for index in self.lesson.tasks
        )

    def set_values(self, values: Values) -> None:
        """Of the controls that the step offers. Any other stays as it was prepared."""
        experiment, own = self.lesson.experiment, self.homework.values
        self.variables |= {k: v for k, v in values.items() if k in experiment.variables}
        offered = {k: v for k, v in values.items() if k in self.step.controls}
        if (changed := {**own, **checked_values(experiment, offered)}) != own:
            self._amend(values=changed)

    def go_to(self, index: int) -> None:
        left = {**self.homework.left, self.index: self.state}
        self._amend(step=index, left={k: v for k, v in left.items() if k != index})
        self._open(left.get(index))

    def restart_step(self) -> None:
        """The prepared state comes back. What has been answered stays answered."""
        self._open(None)

    def restart(self) -> None:
        self.verdicts.clear()
        self._amend(step=0, left={}, attempts={})
        self._open(None)

    def record(self, attempt: Attempt) -> None:
        self.verdicts.pop(self.index, None)
        self._amend(attempts={**self.homework.attempts, self.index: attempt})

    def take_verdicts(self, verdicts: dict[Attempt, Verdict]) -> None:
        """An attempt may have been replaced while it was checked."""
        for index, attempt in self.homework.attempts.items():
            if verdict := verdicts.get(attempt):
                self.verdicts[index], self.outcomes[attempt] = verdict.is_right, verdict.outcome

    def answer(self, text: str) -> None:
        typed_answer(text := text.strip()[:LONGEST_NAME])
        if needed := self.checker.departure(self.history.document):
            raise InputError(f"This task needs {needed}. Undo, or restart the step.")
        self.record(Attempt(self.state, text))

    def predict(self, choice: str) -> None:
        if self.awaits_prediction:
            self.record(Attempt(answer=choice))
            self._open(None)

    def work_lost_by_naming(self, student: str) -> list[int]:
        """The steps that have been answered on points which another name would change."""
        return sorted(self._reseeded(student) & self.homework.attempts.keys())

    def rename(self, student: str) -> None:
        steps = self._reseeded(student)
        if not self.homework.student:  # A nameless file may be the whole class's copy.
            self.history.path = None
        self._amend(student=printable(student).strip()[:LONGEST_NAME])
        self._forget(steps)

    def reload(self, lesson: Lesson) -> None:
        """Take a new text of the lesson. A step whose settings are the same keeps its work."""
        old, self.lesson = self.lesson, lesson
        same: list[bool] = []
        for before, after in zip(old.steps, lesson.steps, strict=False):
            same.append(before == after and (not after.continues or same[-1]))
        if _foundation(old) != _foundation(lesson):
            same = []
        self._adopt(lesson)
        stale = {k for k in range(len(old.steps)) if k >= len(same) or not same[k]}
        if self.index >= len(lesson.steps):
            self._amend(step=len(lesson.steps) - 1)
            stale.add(self.index)
        self._forget(stale)

    def _adopt(self, lesson: Lesson) -> None:
        self._amend(
            lesson=lesson.name, title=lesson.title, source=lesson.source, projects=lesson.projects
        )

    def _reseeded(self, student: str) -> set[int]:
        steps: set[int] = set()
        if caseless(student) != caseless(self.homework.student):
            for index, step in enumerate(self.lesson.steps):
                if step.seeded or (step.continues and index - 1 in steps):
                    steps.add(index)
        return steps

    def _forget(self, steps: set[int]) -> None:
        work = self.homework
        self.verdicts = {k: v for k, v in self.verdicts.items() if k not in steps}
        self._amend(
            left={k: v for k, v in work.left.items() if k not in steps},
            attempts={k: v for k, v in work.attempts.items() if k not in steps},
        )
        if self.index in steps:
            self._open(None)
        else:
            self.checker = Checker(self.lesson, self.index, work.student)

    def _open(self, state: Snapshot | None) -> None:
        index, work = self.index, self.homework
        self.checker = Checker(self.lesson, index, work.student)
        if state is None and isinstance(self.step.task, Prediction):
            state = self.checker.start if self.attempt is None else self.checker.outcome
        state = state or self.lesson.prepared(index, work.student, work.left.get(index - 1))
        self.history.start_over(state.document)
        self._amend(values=state.values)

    def _amend(self, **changes: Any) -> None:
        self.history.homework = replace(self.homework, **changes)

    def _check_saved_work(self) -> None:
        work, experiment = self.homework, self.lesson.experiment
        if max([work.step, *work.left, *work.attempts]) >= len(self.lesson.steps):
            raise InputError("The saved work has steps that its lesson lacks. Use another copy.")

        def complete(values: Values) -> Values:
            return experiment.first_values() | checked_values(experiment, values)

        was_saved = not self.history.modified
        left = {k: Snapshot(each.document, complete(each.values)) for k, each in work.left.items()}
        self._amend(values=complete(work.values), left=left)
        if was_saved:
            self.history.mark_saved(self.history.state)


def check_attempts(
    lesson: Lesson, student: str, attempts: dict[int, Attempt], monitor: Monitor
) -> dict[Attempt, Verdict]:
    """For a worker thread."""

    def verdict(index: int, attempt: Attempt) -> Verdict:
        try:
            checker = Checker(lesson, index, student)
            if isinstance(checker.step.task, Prediction):
                outcome = tuple(checker.right_choices(monitor))
                return Verdict(attempt.answer in outcome, outcome)
            if attempt.state is not None:
                checked_points(attempt.state.document)
            return Verdict(checker.is_right(attempt, monitor))
        except StudioError:
            return Verdict(False)

    return {attempt: verdict(index, attempt) for index, attempt in attempts.items()}


def _foundation(lesson: Lesson) -> object:
    projects = {name: (each.fingerprint, each.settings) for name, each in lesson.projects.items()}
    return lesson.experiment, lesson.first_points, projects
