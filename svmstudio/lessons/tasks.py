"""Whether a task is done. The window and `mark` both ask here, and neither trusts a stored tick."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.formulas import Term, evaluate, names_in
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Number, Toggle, declared, effective
from svmstudio.base.wording import typed_number
from svmstudio.learners import PARAMETERS
from svmstudio.lessons.experiment import Experiment, Numbers, Output, State
from svmstudio.lessons.lesson import AT_START, POINTS, Condition, Lesson, Prediction, Question
from svmstudio.theory.distribution import Distribution
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings
from svmstudio.workspace.homework import Attempt, Snapshot
from svmstudio.workspace.scene import Scene
from svmstudio.workspace.views.view import projected

# Every experiment has these, besides its own numbers and those of the controls.
COUNT, CHANGED = "n", "changed"


def number_names(experiment: Experiment) -> list[str]:
    """What a task's formula may use."""
    parameters = (*experiment.controls, *declared(PARAMETERS))
    names = [name for name, readout in experiment.readouts.items() if readout.form is not None]
    names += [p.name for p in parameters if isinstance(p, Number | Toggle)]
    names = list(dict.fromkeys([*names, COUNT]))
    return [*names, CHANGED, *(AT_START + name for name in names)]


def numbers_of(state: State, output: Output) -> Numbers:
    settings = effective(PARAMETERS, state.document.settings)
    chosen = {**settings, **state.values, COUNT: len(state.document)}
    return {k: v for k, v in chosen.items() if isinstance(v, int | float)} | dict(output.numbers)


def state_of(
    experiment: Experiment, snapshot: Snapshot, wanted: Collection[str], monitor: Monitor
) -> State:
    document, placement = snapshot.document, projected(snapshot.document)
    result = SceneBuilder(threads=1).solve(document, monitor)
    scene = Scene(
        document=document, viewport=placement.viewport(), result=result, placement=placement
    )
    return State(scene, experiment.all_values(snapshot.values, document), wanted, None, monitor)


def measure(
    experiment: Experiment, snapshot: Snapshot, names: Collection[str], monitor: Monitor
) -> Numbers:
    """At least these numbers. There are none where the experiment refuses the points."""
    try:
        state = state_of(experiment, snapshot, names, monitor)
        *_, output = experiment.outputs(state)
    except StudioError:
        return {}
    return numbers_of(state, output)


def typed_answer(text: str) -> float:
    """A number as a student types it. 16% is 0.16."""
    bare = text.strip().removesuffix("%")
    value = typed_number(bare) / (100 if text.strip().endswith("%") else 1)
    if math.isnan(value):
        raise InputError("That is not a number. Write it like 0.25, 1/4 or 25%.")
    return value


class Checker:
    """One step of a lesson, as it was set for one student."""

    def __init__(self, lesson: Lesson, index: int, student: str = "") -> None:
        self.lesson, self.step, self._student = lesson, lesson.steps[index], student
        self.start = lesson.prepared(index, student)
        self.offered = lesson.offered(index)
        self._at_start: Numbers | None = None

    @cached_property
    def outcome(self) -> Snapshot:
        """What a prediction is about."""
        task = self.step.task
        changes = task.outcome if isinstance(task, Prediction) else {}
        return self.lesson.changed(self.start, changes, self._student * self.step.seeded)

    def is_right(self, attempt: Attempt, monitor: Monitor, known: Numbers | None = None) -> bool:
        """`known` are the numbers of the attempt's state, if they are at hand."""
        task = self.step.task
        if isinstance(task, Prediction):
            return attempt.answer in self.right_choices(monitor)
        if task is None or attempt.state is None or self.departure(attempt.state.document):
            return False
        state = self._within_bounds(attempt.state)
        if isinstance(task, Condition):
            (holds,) = self.values([task.check], state, monitor, known)
            return abs(holds) > 0
        assert isinstance(task, Question)
        (expected,) = self.values([task.answer], state, monitor, known)
        error = abs(typed_answer(attempt.answer) - expected)
        return error <= task.tolerance + 1e-9 * min(abs(expected), 1e9)

    def right_choices(self, monitor: Monitor) -> list[str]:
        task = self.step.task
        assert isinstance(task, Prediction)
        found = self.values(list(task.choices.values()), self.outcome, monitor)
        return [choice for choice, holds in zip(task.choices, found, strict=True) if abs(holds) > 0]

    def values(
        self, terms: list[Term], state: Snapshot, monitor: Monitor, known: Numbers | None = None
    ) -> list[float]:
        """All are NaN where a number that they use is undefined, so that `not` cannot pass then."""
        assert self.step.task is not None
        experiment, names = self.lesson.experiment, self.step.task.names
        numbers = dict(measure(experiment, state, names, monitor) if known is None else known)
        if CHANGED in names:
            numbers[CHANGED] = _count_changes(state.document, self._expected(state.document))
        if earlier := {n.removeprefix(AT_START) for n in names if n.startswith(AT_START)}:
            if self._at_start is None:
                self._at_start = measure(experiment, self.start, earlier | names, monitor)
            numbers |= {AT_START + name: value for name, value in self._at_start.items()}
        return [_value(term, numbers) for term in terms]

    def departure(self, document: Document) -> str:
        """What the step does not offer must be as it was prepared. Names what is not."""
        try:
            expected = self._expected(document)
        except InputError:
            return "the controls within their ranges"
        if not _are_alike(document.distribution, expected.distribution):
            return "the prepared distribution"
        if POINTS not in self.offered and _count_changes(document, expected):
            return "the prepared points"
        settings = (effective(PARAMETERS, each.settings) for each in (document, expected))
        return "" if len(set(settings)) == 1 and document.model is None else "the prepared settings"

    def _expected(self, document: Document) -> Document:
        """The prepared document, with the offered controls as they stand in this one."""
        expected, controls = self.start.document, self.lesson.experiment.controls_by_name
        for name, control in controls.items():
            link = control.link
            if link and name in self.offered and link.read(document) != link.read(expected):
                value = link.read(document)
                value = control.check(value) if isinstance(control, Number) else value
                expected = link.write(expected, value)
        settings = effective(PARAMETERS, document.settings)
        free = self.offered - controls.keys()
        return change_settings(expected, **{k: v for k, v in settings.items() if k in free})

    def _within_bounds(self, state: Snapshot) -> Snapshot:
        offered = {k: v for k, v in state.values.items() if k in self.offered}
        values = checked_values(self.lesson.experiment, offered)
        return Snapshot(state.document, {**self.start.values, **values})


def checked_values(experiment: Experiment, values: Mapping[str, object]) -> dict[str, object]:
    """Values from a file. Those of no control are dropped, and one out of range is refused."""
    controls = (c for c in experiment.controls if c.name in values and not c.link)
    return {control.name: control.check(values[control.name]) for control in controls}


def _value(term: Term, numbers: Numbers) -> float:
    used = {name: float(numbers.get(name, math.nan)) for name in names_in(term)}
    return math.nan if any(map(math.isnan, used.values())) else float(evaluate(term, used))


def _count_changes(document: Document, expected: Document) -> int:
    """How many points were added, moved, relabelled or deleted."""

    def rows(each: Document) -> Counter[bytes]:
        data = each.data
        weights = np.ones(len(data)) if data.weights is None else data.weights
        table = np.column_stack([data.X, data.y, each.is_test, weights]) + 0.0
        return Counter(row.tobytes() for row in table)

    own, prepared = rows(document), rows(expected)
    return max((own - prepared).total(), (prepared - own).total())


def _are_alike(first: Distribution | None, second: Distribution | None) -> bool:
    if first is None or second is None:
        return first is second
    own, other = (
        (each.noise, each.seed, [mixture.components for mixture in each.mixtures])
        for each in (first, second)
    )
    return own == other and np.allclose(first.priors, second.priors)
