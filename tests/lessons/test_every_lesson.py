"""What holds for every lesson in the table."""

import re
import subprocess
import sys

import numpy as np
import pytest

from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.parameters import Choice
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.lessons import COURSES, LESSONS, find_lesson
from svmstudio.plot.export import typeset
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from tests.lessons.running import Student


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


@pytest.mark.parametrize("name", LESSONS)
def test_the_text_has_formulas_that_can_be_typeset(name):
    text = LESSONS[name].text()
    assert len(text.split("\n\n")) >= 2
    for alone, inline in re.findall(r"\$\$(.+?)\$\$|\$(.+?)\$", text, re.DOTALL):
        assert typeset(" ".join((alone or inline).split())).rings


@pytest.mark.parametrize("name", LESSONS)
def test_awkward_points_give_a_view_or_a_message(name):
    student = Student(name)
    choices = [control for control in student.lesson.controls if isinstance(control, Choice)]
    others = ((c, option) for c in choices for option in c.options if option != c.default)
    variants = [{}, *({c.name: option} for c, option in others if not c.link)]
    refused = set()
    for case, spoil in AWKWARD.items():
        student.document = spoil(student.lesson.start())
        for variant in variants if LESSONS[name] in COURSES["Support vector machines"] else [{}]:
            student.values = {**student.lesson.first_values(), "step": 1000, **variant}
            try:
                next(student.lesson.views(student.state((0.0, 0.0))))
            except StudioError:
                refused.add(case)
    if LESSONS[name] in COURSES["Support vector machines"]:
        assert {"empty", "one class", "three features"} <= refused
        assert "test points" not in refused


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((entry.name, {}) for entry in COURSES["Support vector machines"]),
        ("bayes", {"rule": "The SVM"}),
        ("vc-bound", {"show": "Radius and margin"}),
    ],
)
def test_a_lesson_that_shows_the_svm_asks_for_it_back(name, values):
    student = Student(name)
    student.edit(edits.change_settings, learner="majority")
    with pytest.raises(InputError, match="needs the SVM as its learner"):
        student.view(**values)


@pytest.mark.parametrize("name", [entry.name for entry in COURSES["Learning theory"]])
def test_a_lesson_with_a_rule_of_its_own_ignores_the_learner(name):
    student = Student(name)
    student.edit(edits.change_settings, learner="majority")
    view = next(student.lesson.views(student.state()))
    assert view.readouts
    assert not view.show_svm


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
    assert [name for name, _ in lines[:8]] == [
        "perceptron",
        "margin",
        "support-vectors",
        "duality",
        "soft-margin",
        "feature-maps",
        "kernels",
        "multiclass",
    ]
