"""Every built-in task: a right solution passes, and neither idling nor a slider's end does."""

import math

import numpy as np
import pytest

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Slider, by_name
from svmstudio.learners import PARAMETERS
from svmstudio.lessons.courses import built_in_course
from svmstudio.lessons.experiment import THE_END, Stepper
from svmstudio.lessons.lesson import Condition, Question
from svmstudio.workspace import edits
from tests.lessons.running import Student, lesson

SOLUTIONS = {
    ("perceptron", 3): lambda s: s.move((-1.5, -1), (1, 1)),
    ("perceptron", 5): lambda s: s.set(kernel="poly", step=THE_END),
    ("margin", 1): lambda s: s.set(end_1=(-2, 1.7), end_2=(2, -2)),
    ("margin", 4): lambda s: s.set(end_1=(-2, 2), end_2=(2, -2)).press("canonical"),
    ("support-vectors", 3): lambda s: s.move((3, 1.4), (0.3, 0.3)),
    ("support-vectors", 4): lambda s: s.move((3, 1.4), (-0.3, -0.3)),
    ("lagrangian", 1): lambda s: s.click("plane", (2, -1)),
    ("lagrangian", 2): lambda s: s.click("plane", (1.04, -0.52)),
    ("lagrangian", 3): lambda s: s.set(alpha_a=0.5, alpha_b=0.5),
    ("lagrangian", 4): lambda s: s.click("saddle", (1, 0.5)),
    ("duality", 1): lambda s: s.set(step=6),
    ("duality", 4): lambda s: s.set(C=0.2, step=THE_END),
    ("soft-margin", 1): lambda s: s.move((-0.2, 0.4), (-0.9, -0.9)),
    ("soft-margin", 3): lambda s: s.set(C=0.3),
    ("feature-maps", 1): lambda s: s.move((1.2, 0), (2.3, 0)),
    ("feature-maps", 2): lambda s: s.set(lift=THE_END, turn=-48),
    ("kernels", 1): lambda s: s.set(P=(-2.5, -0.9), Q=(2.6, -0.3)),
    ("kernels", 3): lambda s: s.set(degree=3),
    ("kernels", 4): lambda s: s.set(kernel="sigmoid", gamma=0.1),
    ("multiclass", 1): lambda s: s.set(probe=(0, 0)),
    ("multiclass", 2): lambda s: s.move((-1, 0.1), (0.9, -0.2)),
    ("networks", 1): lambda s: s.set(neurons=2),
    ("networks", 3): lambda s: s.set(neurons=3, seed=5),
    ("networks", 5): lambda s: s.set(rate=0.005),
    ("bayes", 2): lambda s: s.set(probe=(-0.1, 0.05)),
    ("bayes", 3): lambda s: s.set(end_1=(-1, -2), end_2=(1, 2)),
    ("assumptions", 2): lambda s: s.set(copies=5, grouped=True),
    ("assumptions", 3): lambda s: s.set(turn=90),
    ("assumptions", 4): lambda s: s.set(dimensions=20),
    ("assumptions", 5): lambda s: s.set(count=7),
    ("nearest-neighbours", 1): lambda s: s.set(probe=(-1.05, 0.85)),
    ("nearest-neighbours", 2): lambda s: s.set(k=31),
    ("overfitting", 2): lambda s: s.set(degree=6),
    ("overfitting", 3): lambda s: s.set(degree=3),
    ("shattering", 2): lambda s: s.move((2.4, 1.6), (0, 0)),
    ("shattering", 3): lambda s: s.click("labels", (0.5, 2)).click("labels", (-0.8, -1.8)),
    ("shattering", 4): lambda s: s.click("sine", (1 / 4, 0)).click("sine", (1 / 16, 0)),
    ("vc-bound", 1): lambda s: s.set(resample=1),
    ("vc-bound", 3): lambda s: s.set(n=600),
    ("vc-bound", 4): lambda s: (
        s.move((1, 1), (1.7, 1.7)).move((-2, 0), (-2, -1)).move((0.5, -2.5), (-1, -2))
    ),
    ("structural-risk", 1): lambda s: s.set(degree=3),
    ("structural-risk", 3): lambda s: s.set(n=100),
    ("text", 2): lambda s: s.set(words=4),
    ("text", 3): lambda s: s.set(topics=2),
    ("detector", 1): lambda s: s.set(threshold=1.2),
    ("detector", 3): lambda s: s.set(**false_alarm(s)),
}


def false_alarm(student):
    """The middle of a box away from the face, found by going through the detections."""
    explorer = Student("detector", 4).set(threshold=0.3)
    for index in range(1, 8):
        output = explorer.output("canvas", next=index)
        if output.numbers["overlap"] == 0:
            corners = next(m for m in output.overlays if getattr(m, "dash", "") == "dashed").points
            usual = next(m for m in student.output().overlays if getattr(m, "dash", "") == "dashed")
            low, high = np.nanmin(corners, axis=0), np.nanmax(corners, axis=0)
            size = (high - low)[0] / np.ptp(usual.points[:4, 0])
            return {"at": ((low + high) / 2).tolist(), "moved": True, "size": size}
    raise AssertionError("There is no false alarm.")


def number(text):
    return float(text.replace("−", "-").strip("( )"))


def by_hand(*names):
    """The answer as a student gets it: from the readouts, rounded as they are shown."""

    def read(student):
        found, readouts = student.output().numbers, student.experiment.readouts
        assert {*names} <= {*student.checker.step.display.readouts}
        return [readouts[name].text(found[name]) for name in names]

    return read


def next_weight(s):
    w, x, y = by_hand("w", "next_x", "next_y")(s)
    return number(w.split(",")[0]) + number(y) * number(x.split(",")[0])


def partner(s):
    first, second, new = by_hand("first_was", "second_was", "first_alpha")(s)
    (y_i, old_i), (y_j, old_j) = (
        [number(c.split("=")[1]) for c in r.split("\t")] for r in (first, second)
    )
    return old_j - y_i * y_j * (number(new) - old_i)


def posterior(s):
    likelihood, prior = (
        np.array([*map(number, r.split("\t"))]) for r in by_hand("likelihood", "priors")(s)
    )
    return (likelihood * prior)[0] / (likelihood @ prior)


def worked(formula, *names):
    return lambda s: formula(*(number(text.rstrip("%")) for text in by_hand(*names)(s)))


ANSWERS = {
    ("perceptron", 2): next_weight,
    ("margin", 3): worked(lambda norm, functional: norm / functional, "norm", "functional"),
    ("support-vectors", 2): lambda s: sum(map(number, by_hand("alphas_a")(s)[0].split(","))),
    ("lagrangian", 5): worked(lambda w, x: 1 - w * x, "w", "x_b"),
    ("lagrangian", 6): worked(lambda C, alpha: alpha / C, "price", "solved_alpha"),
    ("duality", 2): partner,
    ("soft-margin", 2): worked(lambda margin: 1 - margin, "worst_margin"),
    ("feature-maps", 3): lambda _: (-1 * 2 + 2.5 * 2) ** 2,
    ("feature-maps", 4): lambda _: 2 * (1 + 4 + 6 + 4),
    ("networks", 2): lambda _: -0.5 * 0.8,
    ("bayes", 1): posterior,
    ("nearest-neighbours", 3): lambda _: 0.32,
    ("overfitting", 1): worked(lambda risk, best: (risk - best) / 100, "risk", "best"),
    ("vc-bound", 2): lambda _: 0.16398,
    ("text", 4): lambda _: 0.5**4,
    ("text", 5): lambda _: 1 + 1 + (1 + 1) + (1 + 2) * (1 + 1),
    ("detector", 2): lambda _: 8 * 16 * 8,
}
PREDICTIONS = {
    ("perceptron", 4): "Just as many",
    ("margin", 2): "Only the functional margin",
    ("support-vectors", 1): "Nothing",
    ("duality", 3): "Only the dual",
    ("soft-margin", 4): "It stays the same",
    ("kernels", 2): "All of them",
    ("multiclass", 3): "None",
    ("networks", 4): "One",
    ("bayes", 4): "It rises above 20%",
    ("assumptions", 1): "Only the estimate falls",
    ("nearest-neighbours", 4): "At the bottom",
    ("overfitting", 4): "The estimation error",
    ("shattering", 1): "14",
    ("structural-risk", 2): "A lower degree",
    ("text", 1): "Only the inner product",
}


def slider_ends(student):
    known = by_name(PARAMETERS, student.document.settings) | student.experiment.controls_by_name
    for control in filter(None, map(known.get, student.checker.step.controls)):
        if isinstance(control, Slider | Stepper):
            ends = getattr(control, "span", None) or (control.low, control.high)
            yield from (
                {control.name: end} for end in (*ends, *[math.inf] * bool(control.infinity))
            )


def test_every_task_is_in_one_of_the_tables():
    tasks = {(name, k + 1) for name in built_in_course().lessons for k in lesson(name).tasks}
    assert tasks == {*SOLUTIONS, *ANSWERS, *PREDICTIONS}


@pytest.mark.parametrize(("name", "step"), SOLUTIONS)
def test_a_condition_needs_its_idea(name, step):
    student = Student(name, step)
    assert isinstance(student.checker.step.task, Condition)
    assert not student.passes()
    for end in slider_ends(student):
        assert not Student(name, step).set(**end).passes(), end
    assert SOLUTIONS[name, step](student).passes()


@pytest.mark.parametrize(("name", "step"), ANSWERS)
def test_a_question_can_be_answered_from_what_is_shown(name, step):
    is_seeded, answers = lesson(name).steps[step - 1].seeded, set()
    for who in ("", "Ada", "Björn", "Chidi", "Dana", "Eun-ji") if is_seeded else ("",):
        student = Student(name, step, who)
        assert isinstance(task := student.checker.step.task, Question)
        answers.add(answer := ANSWERS[name, step](student))
        assert student.passes(answer), who
        assert not student.passes(answer + 2.5 * task.tolerance + 1e-3)
    if is_seeded:  # Most of them could not copy from one another.
        assert np.count_nonzero(np.diff(sorted(answers)) > task.tolerance) >= 3


@pytest.mark.parametrize(("name", "step"), PREDICTIONS)
def test_the_experiment_bears_out_one_prediction(name, step):
    assert Student(name, step).checker.right_choices(Monitor()) == [PREDICTIONS[name, step]]


def test_what_a_step_does_not_offer_cannot_solve_its_task():
    noisy = Student("bayes", 3).set(noise=0.4, end_1=(-1.5, -1), end_2=(2, 1.6))
    assert noisy.numbers("excess")[0] < 0.015
    assert not noisy.passes()
    emptied = Student("soft-margin", 3).edit(edits.remove_points, [14])
    assert emptied.numbers("width", "paying") == [pytest.approx(8**0.5), 0]
    assert not emptied.passes()
    assert not Student("kernels", 3).set(degree=3, C=1.0).passes()
    assert not Student("assumptions", 5).set(space=2).passes()
