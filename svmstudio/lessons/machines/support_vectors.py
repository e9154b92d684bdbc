"""Only the support vectors matter, and w is their weighted sum."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.lessons.inputs import fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.lesson import Button, Change, Lesson, Plot, Point, Readout, State, View
from svmstudio.lessons.machines.starts import two_groups
from svmstudio.lessons.sketch import as_point, foot, rounded, vector
from svmstudio.plot.marks import Arrow, Axis, Chart, Label, Mark, Markers
from svmstudio.svm.fit import Fit
from svmstudio.svm.training import train
from svmstudio.workspace.edits import remove_points

_MOST_LABELS = 12


def view(state: State) -> View:
    require_svm(state.document, kernel="linear", scale="none")
    problem = two_classes(state.document)
    fit = solved(state.scene)
    w, b = fitted_line(fit)
    first = state.remember("first fit", (), _first_fit)
    first_w, first_b = fitted_line(first)
    unchanged = np.allclose([*w, b], [*first_w, first_b], atol=1e-5)

    alpha, points = fit.machines[0].alpha[fit.support], problem.points[fit.support]
    terms = (alpha * problem.signs[fit.support])[:, np.newaxis] * points
    overlays: list[Mark] = [
        Label(as_point(point), f"α = {rounded(weight, 3)}", anchor=(0.5, -0.7))
        for point, weight in zip(points, alpha, strict=True)
        if len(points) <= _MOST_LABELS
    ]
    if w.any():
        tail = foot(points.mean(axis=0), w, b)
        overlays.append(Arrow(as_point(tail), as_point(tail + w), legend="w"))

    released = _support_places(first) - _support_places(fit)
    return View(
        overlays=tuple(overlays),
        readouts=(
            Readout("Support vectors", f"{len(points)} of {len(problem.points)}"),
            Readout("w = Σ αᵢyᵢxᵢ", vector(terms.sum(axis=0))),
            Readout("b", rounded(b)),
            Readout("Since the start", "unchanged" if unchanged else "the boundary has moved"),
        ),
        plots=(Plot(_sum_chart(terms, problem.labels[fit.support])),),
        task_met=not released.isdisjoint(map(as_point, problem.points)),
    )


def _first_fit() -> Fit:
    document = two_groups()
    return train(document.data, document.settings)


def _support_places(fit: Fit) -> set[Point]:
    return set(map(as_point, fit.data.X[fit.support]))


def _sum_chart(terms: Floats, labels: Ints) -> Chart:
    path = np.vstack([np.zeros(2), terms.cumsum(axis=0)])
    steps = (
        Arrow(as_point(tail), as_point(head), int(label))
        for tail, head, label in zip(path[:-1], path[1:], labels, strict=True)
    )
    total = Arrow((0.0, 0.0), as_point(path[-1]), width=3.0, legend="w")
    marks: tuple[Mark, ...] = (Markers(path, "muted", size=4.0), *steps, total)
    return Chart(marks, Axis("w₁"), Axis("w₂"), "The terms αᵢyᵢxᵢ, tip to tail", equal_scales=True)


def _delete_the_others(state: State) -> Change:
    support = solved(state.scene).support
    others = np.delete(state.document.training_rows, support)
    return Change(document=remove_points(state.document, others), label="Delete the other points")


LESSON = Lesson(
    task="Take the ring off a support vector without touching it: move a different point.",
    start=two_groups,
    view=view,
    controls=(
        Button(
            "delete",
            "Delete the other points",
            tooltip="Keep only the support vectors. Undo brings the others back",
            action=_delete_the_others,
        ),
    ),
)
