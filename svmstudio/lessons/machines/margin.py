"""The student's own line, measured against the maximum margin."""

import math

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Slider, Toggle
from svmstudio.lessons.inputs import TwoClasses, require_svm, two_classes
from svmstudio.lessons.lesson import (
    Button,
    Change,
    Lesson,
    Plot,
    Readout,
    State,
    Values,
    View,
    point_handles,
)
from svmstudio.lessons.machines.starts import two_groups
from svmstudio.lessons.sketch import (
    as_point,
    bar_level,
    foot,
    line_across,
    point_bars,
    rounded,
    vector,
)
from svmstudio.plot.marks import Area, Axis, Chart, Handle, Label, Lines, Mark, segments
from svmstudio.workspace.document import Document

_GOAL = 0.9  # of the maximum margin
_CANONICAL_WITHIN = 0.01
_MOST_LABELS = 30


def view(state: State) -> View:
    require_svm(state.document, kernel="linear", C=math.inf, scale="none")
    problem = two_classes(state.document)
    normal, offset, distances = _unit_line(state, problem)
    margin, scale = float(distances.min()), state["scale"]
    width = state.scene.result.margin_width
    best = None if width is None else width / 2
    canonical = abs(scale * margin - 1) < _CANONICAL_WITHIN

    readouts = [
        Readout("w", vector(scale * normal)),
        Readout("b", rounded(scale * offset)),
        Readout("Functional margin", rounded(scale * margin)),
        Readout("Geometric margin", rounded(margin)),
        Readout("Maximum margin", "none" if best is None else rounded(best)),
    ]
    order = np.argsort(distances)
    marks: list[Mark] = [*point_bars(distances[order], problem.labels[order])]
    if best is not None:
        readouts.append(Readout("You have reached", f"{max(0.0, margin / best):.1%}"))
        marks.append(bar_level(best, len(order), "maximum margin"))
    chart = Chart(
        tuple(marks), Axis("points, nearest first"), Axis("y·f(x) / ‖w‖"), "Distance from your line"
    )
    return View(
        overlays=tuple(_overlays(state, problem.points, normal, offset, distances)),
        show_svm=state["svm"],
        readouts=tuple(readouts),
        plots=(Plot(chart),),
        note=_note(margin, canonical),
        task_met=canonical and best is not None and margin >= _GOAL * best,
    )


def _unit_line(state: State, problem: TwoClasses) -> tuple[Floats, float, Floats]:
    """w, b and each y·f(x) of the handles' line, with ‖w‖ = 1 and facing the better way."""
    along = np.subtract(state["end"], state["start"])
    if not along.any():
        raise InputError("The two handles coincide, so they fix no line. Drag one away.")
    normal = np.array([along[1], -along[0]]) / np.hypot(*along)
    offset = -float(normal @ state["start"])
    distances = problem.signs * (problem.points @ normal + offset)
    return (normal, offset, distances) if distances.sum() >= 0 else (-normal, -offset, -distances)


def _overlays(
    state: State, points: Floats, normal: Floats, offset: float, distances: Floats
) -> list[Mark]:
    def parallel(distance: float) -> Floats:
        return line_across(normal, offset - distance, state.viewport)

    feet, margin = foot(points, normal, offset), float(distances.min())
    nearest, wrong = distances <= margin + 1e-9, distances <= 0
    marks: list[Mark] = []
    if margin > 0:
        marks.append(Area(np.vstack([parallel(margin), parallel(-margin)[::-1]]), "accent", 0.1))
    marks += [
        Lines(segments(points, feet), "muted", 1.0, opacity=0.45),
        Lines(segments(points[nearest], feet[nearest]), "accent", 2.0),
        Lines(segments(points[wrong], feet[wrong]), "bad", 2.0),
        Lines(parallel(0), "accent", 2.0, legend="Your line"),
    ]
    marks += [
        Lines(parallel(side / state["scale"]), "accent", 1.0, "dashed", legend="Your f = ±1")
        for side in (-1, 1)
    ]
    if len(points) <= _MOST_LABELS:
        marks += [
            Label(as_point(point), rounded(round(distance, 2)), anchor=(0.5, -0.5), scale=0.9)
            for point, distance in zip(points, distances, strict=True)
        ]
    return marks


def _note(margin: float, canonical: bool) -> str:
    if margin <= 0:
        return "A point is on the wrong side, so your margin is negative. Drag the two handles."
    if canonical:
        return "Canonical form: the nearest point has y·f(x) = 1, and the margin is 1/‖w‖."
    return "Your line separates the classes. Rescaling moves the dashed lines and nothing else."


def _make_canonical(state: State) -> Change:
    *_, distances = _unit_line(state, two_classes(state.document))
    margin = float(distances.min())
    if margin <= 0:
        raise InputError("Only a line that separates the classes has a canonical form. Move yours.")
    return Change({"scale": 1 / margin})


def _handles(_: Document, values: Values) -> list[Handle]:
    return point_handles(values, ("start", "end"), "Drag to move your line")


LESSON = Lesson(
    task=f"Reach {_GOAL:.0%} of the maximum margin with your line, and put it in canonical form.",
    start=two_groups,
    view=view,
    variables={"start": (-0.9, 2.2), "end": (0.7, -1.6)},
    handles=_handles,
    controls=(
        Slider(
            "scale",
            "Scale ‖w‖",
            low=0.1,
            high=10,
            default=2.0,
            log=True,
            tooltip="Multiplies w and b by the same number",
        ),
        Button(
            "canonical",
            "Rescale to canonical form",
            tooltip="Choose the scale at which the nearest point has y·f(x) = 1",
            action=_make_canonical,
        ),
        Toggle("svm", "Show the maximum margin", tooltip="The SVM's boundary and margins"),
    ),
)
