"""What holds for every built-in lesson."""

import subprocess
import sys

import numpy as np
import pytest

from svmstudio.base.errors import InputError, StudioError
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.lessons.courses import (
    BUILT_IN_COURSES,
    built_in_course,
    built_in_lessons,
    find_lesson,
)
from svmstudio.lessons.experiment import CANVAS, THE_END
from svmstudio.lessons.reading import read_lesson
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from tests.lessons.running import Student, lesson

LESSONS = built_in_course().lessons
MACHINES = [entry.name for entry in built_in_course().parts["Support vector machines"]]


def only(points, labels):
    return lambda document: edits.add_points(edits.clear(document), points, labels)


def three_features(_):
    return Document.of_data(
        Dataset(np.eye(3), np.array([0, 1, 1]), ("A", "B"), numbered_features(3))
    )


AWKWARD = {
    "empty": edits.clear,
    "one class": only([(0, 0), (1, 1)], 0),
    "two points": only([(0, 0), (2, 0)], [0, 1]),
    "coincident": only([(1, 1), (1, 1)], [0, 1]),
    "at the origin": only([(0, 0), (0, 0)], [0, 1]),
    "far away": only([(1e6, 0), (0, 1e6), (1e6, 1e6)], [0, 1, 1]),
    "three classes": lambda d: only([(0, 0), (2, 0), (0, 2)], [0, 1, 2])(edits.add_class(d)),
    "test points": lambda d: edits.mark_test(edits.add_points(d, [(0, 0)], 1, test=True), [0]),
    "three features": three_features,
    "other settings": lambda d: edits.change_settings(d, kernel="rbf", scale="standard"),
}


def test_the_courses_name_the_lessons_that_there_are():
    assert LESSONS.keys() == built_in_lessons().keys()
    for name in BUILT_IN_COURSES:
        order = list(built_in_course(name).lessons)
        assert order.index("lagrangian") + 1 == order.index("duality")


@pytest.mark.parametrize("name", LESSONS)
def test_each_step_has_a_formula_and_its_pictures_and_numbers(name):
    steps = read_lesson(LESSONS[name], check_formulas=True).steps
    assert 3 <= len(steps) <= 6
    for number, step in enumerate(steps, 1):
        assert "$$" in step.text
        assert bool(step.explanation) == bool(step.task)
        student = Student(name, number)
        student.snapshot = student.checker.outcome
        if student.experiment.slow and not {*step.revealed.stage}.isdisjoint({"growth", "cover"}):
            continue  # They take seconds, and have tests of their own.
        output = student.output()
        assert {*step.revealed.stage} - {CANVAS} <= output.plots.keys() - {*output.lacks}
        assert (
            {*step.revealed.readouts} <= output.numbers.keys() <= student.experiment.readouts.keys()
        )


@pytest.mark.parametrize("name", [name for name in LESSONS if lesson(name).experiment.vary])
def test_awkward_points_give_a_view_or_a_message(name):
    refused = set()
    steps = range(1, len(lesson(name).steps) + 1) if name in MACHINES else [1]
    for step in steps:
        for case, spoil in AWKWARD.items():
            student = Student(name, step).edit(spoil)
            student.set(**{"step": THE_END} if "step" in student.values else {})
            try:
                next(student.experiment.outputs(student.state()))
            except StudioError:
                refused.add(case)
    if name in MACHINES:
        assert {"empty", "one class", "three features"} <= refused
        assert "test points" not in refused


@pytest.mark.parametrize(
    ("name", "step"), [*((name, 2) for name in MACHINES), ("bayes", 5), ("vc-bound", 4)]
)
def test_a_step_that_shows_the_svm_asks_for_it_back(name, step):
    with pytest.raises(InputError, match="needs the SVM as its learner"):
        Student(name, step).output(learner="majority")


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="perceptron, margin"):
        find_lesson("margins")


def test_the_command_lists_them_in_order_without_heavy_imports():
    script = (
        "import sys; from svmstudio.cli import main; main(['lessons']); "
        "sys.exit(any(name in sys.modules for name in ('numpy', 'PySide6')))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    lines = [line.split(maxsplit=1) for line in done.stdout.splitlines()]
    assert lines == [[entry.name, entry.title] for entry in LESSONS.values()]
    assert lines[1] == ["margin", "The maximum margin"]
