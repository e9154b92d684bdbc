"""The student's own line, measured against the maximum margin."""

import math

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Slider, Toggle
from svmstudio.lessons.experiment import (
    CANVAS,
    Button,
    Change,
    Experiment,
    Numbers,
    Output,
    Place,
    Plot,
    Readout,
    State,
    percent,
    rounded,
)
from svmstudio.lessons.inputs import TwoClasses, require_svm, two_classes
from svmstudio.lessons.machines.starts import two_groups
from svmstudio.lessons.sketch import as_point, bar_level, foot, line_across, point_bars, vector
from svmstudio.plot.marks import Area, Axis, Chart, Label, Lines, Mark, segments

_MOST_LABELS = 30


def output(state: State) -> Output:
    require_svm(state.document, kernel="linear", C=math.inf, scale="none")
    problem = two_classes(state.document)
    normal, offset, distances = _unit_line(state, problem)
    margin, scale = float(distances.min()), state["scale"]
    width = state.scene.result.margin_width
    best = None if width is None else width / 2
    numbers: Numbers = {
        "w": vector(scale * normal, 3),
        "b": scale * offset,
        "norm": scale,
        "functional": scale * margin,
        "geometric": margin,
    }
    order = np.argsort(distances)
    marks: list[Mark] = [*point_bars(distances[order], problem.labels[order])]
    if best is not None:
        numbers |= {"widest": best, "share": max(0.0, margin / best)}
        marks.append(bar_level(best, len(order), "maximum margin"))
    chart = Chart(tuple(marks), Axis("points, nearest first"), Axis("distance"))
    return Output(
        overlays=tuple(_overlays(state, problem.points, normal, offset, distances)),
        show_svm=state["svm"],
        numbers=numbers,
        plots={"distances": Plot(chart)},
        note="" if margin > 0 else "A point is on the wrong side, so your margin is negative.",
    )


def _unit_line(state: State, problem: TwoClasses) -> tuple[Floats, float, Floats]:
    """w, b and each y·f(x) of the handles' line, with ‖w‖ = 1 and facing the better way."""
    along = np.subtract(state["end_2"], state["end_1"])
    if not along.any():
        raise InputError("The two handles coincide, so they fix no line. Drag one away.")
    normal = np.array([along[1], -along[0]]) / np.hypot(*along)
    offset = -float(normal @ state["end_1"])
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
        if "scale" in state.wanted or "functional" in state.wanted
    ]
    if state["labels"] and len(points) <= _MOST_LABELS:
        marks += [
            Label(as_point(point), rounded(round(distance, 2)), anchor=(0.5, -0.5), scale=0.9)
            for point, distance in zip(points, distances, strict=True)
        ]
    return marks


def _make_canonical(state: State) -> Change:
    *_, distances = _unit_line(state, two_classes(state.document))
    margin = float(distances.min())
    if margin <= 0:
        raise InputError("Only a line that separates the classes has a canonical form. Move yours.")
    return Change({"scale": min(max(1 / margin, 0.1), 10.0)})


EXPERIMENT = Experiment(
    points={"two-groups": two_groups},
    output=output,
    charts={CANVAS: "The points", "distances": "The distances"},
    readouts={
        "w": Readout("w", None),
        "b": Readout("b"),
        "norm": Readout("‖w‖"),
        "functional": Readout("Functional margin"),
        "geometric": Readout("Geometric margin"),
        "widest": Readout("Maximum margin"),
        "share": Readout("You have reached", percent),
    },
    controls=(
        Place("end_1", "First end", default=(-0.9, 2.2), tooltip="Drag to move your line"),
        Place("end_2", "Second end", default=(0.7, -1.6), tooltip="Drag to move your line"),
        Toggle("labels", "Show the distances", default=True, tooltip="At each point"),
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
            "Make it canonical",
            tooltip="Choose the scale at which the nearest point has y·f(x) = 1",
            action=_make_canonical,
        ),
        Toggle("svm", "Show the maximum margin", tooltip="The SVM's boundary and margins"),
    ),
)
