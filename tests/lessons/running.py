"""Runs a lesson as the window does, without Qt."""

from svmstudio.lessons import find_lesson
from svmstudio.lessons.lesson import State
from svmstudio.workspace.builder import SceneBuilder


class Student:
    def __init__(self, name):
        self.lesson = find_lesson(name).load()
        self.document = self.lesson.start()
        self.values = dict(self.lesson.first_values())
        self._builder = SceneBuilder(threads=1)
        self._memory = {}

    def state(self, cursor=None):
        scene = self._builder.build(self.document, self.document.viewport())
        values = self.lesson.with_linked(self.values, self.document)
        return State(scene, values, cursor, memory=self._memory)

    def view(self, cursor=None, **values):
        """Set some controls, and return the finished view."""
        self.values.update(values)
        for control in self.lesson.controls:
            if control.link and control.name in values:
                self.document = control.link.write(self.document, values[control.name])
        return list(self.lesson.views(self.state(cursor)))[-1]

    def readouts(self, cursor=None, **values):
        return {readout.label: readout.value for readout in self.view(cursor, **values).readouts}

    def edit(self, verb, *args, **kwargs):
        self.document = verb(self.document, *args, **kwargs)

    def press(self, key):
        self.values[key] += 1
        button = next(control for control in self.lesson.controls if control.name == key)
        if button.action:
            self.apply(button.action(self.state()))

    def drag_handle(self, key, point):
        handles = self.lesson.handles(self.document, self.values)
        self.apply(next(handle for handle in handles if handle.key == key).move(point))

    def apply(self, change):
        self.values.update(change.values)
        self.document = change.document or self.document
