"""Only the support vectors matter, and w is their weighted sum."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import StudioError
from svmstudio.base.parameters import Toggle
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    rounded,
)
from svmstudio.lessons.inputs import fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.machines.starts import (
    HARD_MARGIN,
    LOWER_LEFT,
    UPPER_RIGHT,
    points_by_class,
    two_groups,
)
from svmstudio.lessons.sketch import as_point, foot, vector
from svmstudio.plot.marks import Arrow, Axis, Chart, Label, Mark, Markers
from svmstudio.svm.fit import Fit
from svmstudio.svm.training import train

_MOST_LABELS = 12
_FIRST_SUPPORT = (LOWER_LEFT[:2], UPPER_RIGHT[:1])


def output(state: State) -> Output:
    require_svm(state.document, kernel="linear", scale="none")
    problem = two_classes(state.document)
    fit = solved(state.scene)
    w, b = fitted_line(fit)
    alpha, points = fit.machines[0].alpha[fit.support], problem.points[fit.support]
    signs = problem.signs[fit.support]
    terms = (alpha * signs)[:, np.newaxis] * points
    overlays: list[Mark] = [
        Label(as_point(point), f"α = {rounded(weight, 3)}", anchor=(0.5, -0.7))
        for point, weight in zip(points, alpha, strict=True)
        if state["labels"] and len(points) <= _MOST_LABELS
    ]
    if w.any():
        tail = foot(points.mean(axis=0), w, b)
        overlays.append(Arrow(as_point(tail), as_point(tail + w), legend="w"))

    idle = set(map(as_point, np.delete(problem.points, fit.support, axis=0)))
    numbers: Numbers = {
        "support": len(points),
        "w": vector(terms.sum(axis=0)),
        "w1": w[0],
        "w2": w[1],
        "b": b,
        "width": fit.machines[0].margin_width,
        "alphas_a": ", ".join(rounded(weight, 3) for weight in alpha[signs < 0][:3]),
        "alpha_b": alpha[signs > 0].sum(),
        "released": len(idle.intersection(sum(_FIRST_SUPPORT, ()))),
    }
    if state.wants("left_out"):
        missed = state.remember("left out", fit, lambda: _missed_when_left_out(state, fit))
        numbers["left_out"] = len(missed)
        overlays.append(Markers(fit.data.X[missed], "bad", "x", 20.0, legend="Wrong if left out"))
    plots = {"sum": Plot(_sum_chart(terms, problem.labels[fit.support]))}
    return Output(overlays=tuple(overlays), numbers=numbers, plots=plots)


def _missed_when_left_out(state: State, fit: Fit) -> list[int]:
    """Leaving out any other point changes nothing."""
    data, signs, missed = fit.data, fit.machines[0].signs, []
    for row in fit.support.tolist():
        state.monitor.check()
        rest = data.take(np.delete(np.arange(len(data)), row))
        try:
            model = train(rest, state.document.settings, state.monitor.silent()).model
            is_right = signs[row] * model.scores(data.X[[row]])[0, 0] > 0
        except StudioError:  # It was the last of its class.
            is_right = False
        missed += [] if is_right else [row]
    return missed


def _sum_chart(terms: Floats, labels: Ints) -> Chart:
    path = np.vstack([np.zeros(2), terms.cumsum(axis=0)])
    steps = (
        Arrow(as_point(tail), as_point(head), int(label), 2.5)
        for tail, head, label in zip(path[:-1], path[1:], labels, strict=True)
    )
    total = Arrow((0.0, 0.0), as_point(path[-1]), width=6.0, legend="w")
    marks: tuple[Mark, ...] = (Markers(path, "muted", size=4.0), total, *steps)
    return Chart(marks, Axis("w₁"), Axis("w₂"), "The terms αᵢyᵢxᵢ, tip to tail", equal_scales=True)


EXPERIMENT = Experiment(
    points={
        "two-groups": two_groups,
        "support-only": lambda: points_by_class(HARD_MARGIN, *_FIRST_SUPPORT),
    },
    output=output,
    charts={CANVAS: "The points", "sum": "The terms of w"},
    readouts={
        "support": Readout("Support vectors"),
        "w": Readout("w = Σ αᵢyᵢxᵢ", None),
        "w1": Readout("w₁"),
        "w2": Readout("w₂"),
        "b": Readout("b"),
        "width": Readout("Margin width"),
        "alphas_a": Readout("α in class A", None),
        "alpha_b": Readout("Σ α in class B"),
        "released": Readout("First rings taken off"),
        "left_out": Readout("Wrong if left out"),
    },
    controls=(Toggle("labels", "Show each α", default=True, tooltip="At its support vector"),),
)
