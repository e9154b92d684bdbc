"""A lesson as its file describes it: an experiment, and steps that each show a part of it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from svmstudio.base.errors import InputError
from svmstudio.base.formulas import Term, names_in
from svmstudio.base.wording import caseless, listing, shown
from svmstudio.lessons.experiment import Experiment, Values
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings
from svmstudio.workspace.homework import Snapshot

POINTS = "points"  # as a control, the right to edit them; as a setting, which ones to load
CLASSES = "classes"  # the column's list of them
AT_START = "start_"  # before a number's name: its value as the step was prepared


@dataclass(frozen=True)
class Condition:
    check: Term

    @property
    def names(self) -> set[str]:
        return names_in(self.check)


@dataclass(frozen=True)
class Question:
    answer: Term
    tolerance: float

    @property
    def names(self) -> set[str]:
        return names_in(self.answer)


@dataclass(frozen=True)
class Prediction:
    choices: Mapping[str, Term]  # each is right if its condition holds once `outcome` is set
    outcome: Values

    @property
    def names(self) -> set[str]:
        return {name for term in self.choices.values() for name in names_in(term)}


StepTask = Condition | Question | Prediction


@dataclass(frozen=True)
class Staging:
    stage: tuple[str, ...]  # the first picture is the large one
    readouts: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Step:
    """Two steps are equal if they differ only in their words."""

    title: str = field(compare=False)
    text: str = field(compare=False)  # Markdown with formulas, as are the next three
    prompt: str = field(compare=False)
    hint: str = field(compare=False)
    explanation: str = field(compare=False)
    controls: tuple[str, ...]
    display: Staging
    revealed: Staging  # once the task is done, or the prediction made
    preset: Values
    continues: bool  # from the state in which the step before was left
    seeded: bool
    task: StepTask | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Lesson:
    name: str
    title: str
    experiment: Experiment
    steps: tuple[Step, ...] = ()
    first_points: str  # one of the experiment's, or of the `projects`
    projects: Mapping[str, Document] = field(default_factory=dict)  # by their files' names
    source: str = ""  # the file's text, unless it is built in

    @cached_property
    def tasks(self) -> list[int]:
        """The steps that have one."""
        return [index for index, step in enumerate(self.steps) if step.task is not None]

    def offered(self, index: int) -> set[str]:
        """What the student may have changed: here, or in the steps that this one continues."""
        step = self.steps[index]
        inherited = self.offered(index - 1) - step.preset.keys() if step.continues else set()
        return inherited | set(step.controls)

    def prepared(self, index: int, student: str = "", before: Snapshot | None = None) -> Snapshot:
        """The step's first state. `before` is how the step before it was left."""
        step = self.steps[index]
        if step.continues:
            start = before or self.prepared(index - 1, student)
            return self.changed(start, step.preset, student * step.seeded)
        start = Snapshot(Document.of_points(), self.experiment.first_values())
        return self.changed(
            start, {POINTS: self.first_points, **step.preset}, student * step.seeded
        )

    def changed(self, state: Snapshot, changes: Values, student: str = "") -> Snapshot:
        """With other points, controls or settings. A name makes the points that student's own."""
        if POINTS in changes:
            state = replace(state, document=self.points_called(changes[POINTS], student))
        document, values = state.document, dict(state.values)
        for name, value in changes.items():
            control = self.experiment.controls_by_name.get(name)
            if control is not None and control.link is not None:
                document = control.link.write(document, control.check(value))
            elif control is not None:
                values[name] = control.check(value)
            elif name != POINTS:
                document = change_settings(document, **{name: value})
        return Snapshot(document, values)

    def points_called(self, name: object, student: str = "") -> Document:
        known = [*self.experiment.points, *self.projects]
        if not isinstance(name, str) or name not in known:
            raise InputError(
                f"There are no points called '{shown(name)}'. Use {listing(known, 12)}, "
                "or the name of a project. To use a table, open it and save it as one."
            )
        document = self.projects[name] if name in self.projects else self.experiment.points[name]()
        if not caseless(student) or self.experiment.vary is None:
            return document
        digest = hashlib.sha256(caseless(student).encode(errors="replace")).digest()
        return self.experiment.vary(document, int.from_bytes(digest[:4]))
