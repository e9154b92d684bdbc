"""Works a lesson as the window does, without Qt."""

from dataclasses import replace
from functools import cache

from svmstudio.base.monitor import Monitor
from svmstudio.lessons.courses import find_lesson
from svmstudio.lessons.reading import read_lesson
from svmstudio.lessons.tasks import Checker, state_of
from svmstudio.workspace import edits
from svmstudio.workspace.homework import Attempt


@cache
def lesson(name):
    return read_lesson(find_lesson(name))


class Student:
    """At one step, counted from 1 as the window does."""

    def __init__(self, name, step=1, student=""):
        self.lesson = lesson(name)
        self.experiment = self.lesson.experiment
        self.checker = Checker(self.lesson, step - 1, student)
        self.snapshot = self.checker.start

    @property
    def document(self):
        return self.snapshot.document

    @property
    def values(self):
        return self.snapshot.values

    def set(self, **values):
        self.snapshot = self.lesson.changed(self.snapshot, values)
        return self

    def edit(self, verb, *args, **kwargs):
        self.snapshot = replace(self.snapshot, document=verb(self.document, *args, **kwargs))
        return self

    def move(self, near, to):
        row = ((self.document.points - near) ** 2).sum(axis=1).argmin()
        return self.edit(edits.place_points, [row], [to])

    def state(self, *wanted):
        step = self.checker.step
        wanted = wanted or (*step.revealed.stage, *step.revealed.readouts, *step.controls)
        return state_of(self.experiment, self.snapshot, wanted, Monitor())

    def output(self, *wanted, **values):
        """Set some controls, and return the finished output."""
        return list(self.experiment.outputs(self.set(**values).state(*wanted)))[-1]

    def numbers(self, *names, **values):
        found = self.output(*names, **values).numbers
        return [found[name] for name in names]

    def press(self, name):
        return self.apply(self.experiment.controls_by_name[name].action(self.state()))

    def click(self, chart, at):
        return self.apply(self.output(chart).plots[chart].on_click(self.values, at))

    def apply(self, change):
        self.set(**change.values)
        return self.edit(lambda document: change.document or document)

    def passes(self, answer=""):
        return self.checker.is_right(Attempt(self.snapshot, str(answer)), Monitor())
