"""Rings that no line separates, seen through the polar and the quadratic map."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from svmstudio.base.parameters import Choice, Settings, Slider
from svmstudio.lessons.inputs import TwoClasses, fitted_line, require_settings, solved, two_classes
from svmstudio.lessons.lesson import (
    Button,
    Change,
    Handle,
    Lesson,
    Plot,
    Point,
    Readout,
    State,
    Values,
    View,
    grips,
)
from svmstudio.lessons.machines.cover import cover_views
from svmstudio.lessons.machines.lift import camera, lift_chart
from svmstudio.lessons.machines.starts import HARD_MARGIN, ellipse, points_by_class
from svmstudio.lessons.sketch import class_markers, line_across, number, sides, vector
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.marks import Axis, Chart, Label, Lines, Markers
from svmstudio.svm.training import train
from svmstudio.theory.feature_maps import polar, quadratic
from svmstudio.theory.separability import is_separable
from svmstudio.workspace.document import Document

_POLAR, _QUADRATIC, _COVER = "Polar map", "Quadratic map", "Cover's theorem"
# The kernel (x·z)², so that the canvas's SVM is a plane among the lifted points.
_SETTINGS = HARD_MARGIN | Settings(kernel="poly", degree=2, gamma=1.0, coef0=0.0, C=100.0)
_ORIGIN = Markers(np.zeros((1, 2)), "muted", "x", 7.0, legend="Origin")
_DEGREES_A_PIXEL = 0.6


def _start() -> Document:
    return points_by_class(_SETTINGS, ellipse(1.2, 0.8, 10, seed=1), ellipse(3.0, 2.0, 16, seed=2))


def view(state: State) -> Iterator[View]:
    require_settings(state.document, kernel="poly", degree=2, gamma=1.0, coef0=0.0, scale="none")
    problem = two_classes(state.document)
    points = problem.points
    spaces = {"No map": points, _POLAR: polar(points), _QUADRATIC: quadratic(points)}
    separable = {name: is_separable(rows, problem.signs) for name, rows in spaces.items()}
    verdicts = tuple(
        Readout(name, "separable" if holds else "not separable")
        for name, holds in separable.items()
    )
    met = separable[_QUADRATIC] and not separable[_POLAR]
    parts: Iterable[View]
    if state["show"] == _COVER:
        parts = cover_views(state, points)
    else:
        parts = [(_polar_view if state["show"] == _POLAR else _quadratic_view)(state, problem)]
    for part in parts:
        yield replace(part, readouts=verdicts + part.readouts, task_met=met)


def _polar_view(state: State, problem: TwoClasses) -> View:
    document, mapped = state.document, polar(problem.points)
    settings = document.settings | Settings(kernel="linear")
    w, b = fitted_line(
        train(replace(document.training_data, X=mapped), settings, state.monitor.silent())
    )
    box = Viewport((0.0, 1.1 * mapped[:, 0].max() or 1.0), (-3.4, 3.4))
    chart = Chart(
        (Lines(line_across(w, b, box), "text", 2.0), *class_markers(mapped, problem.labels)),
        Axis("r", box.x_range),
        Axis("θ", box.y_range, ticks=((-np.pi, "−π"), (0.0, "0"), (np.pi, "π"))),
        "The polar map",
    )
    mesh = Mesh.over(state.viewport, 200)
    scores = polar(mesh.points) @ w + b
    overlays = (
        *sides(mesh, scores, problem),
        Lines(mesh.zero_line(scores), "text", 2.0, legend="The chart's line"),
        _ORIGIN,
    )
    note = (
        "The canvas shows the chart's line, mapped back. It has a step where θ jumps from π to −π."
    )
    return View(overlays=overlays, show_svm=False, plots=(Plot(chart, aspect=0.75),), note=note)


def _quadratic_view(state: State, problem: TwoClasses) -> View:
    model = solved(state.scene).model
    machine = model.machines[0]
    w = machine.coefficients @ quadratic(model.support_vectors[machine.support])
    eye, names = camera(state["turn"], state["tilt"]), ("x₁²", "x₂²", "√2 x₁x₂")
    chart = lift_chart(
        quadratic(problem.points), problem.labels, (w, machine.intercept), eye, names
    )
    pair = np.array([state["x"], state["z"]])
    lifted = quadratic(pair)
    return View(
        overlays=(_ORIGIN, *(Label(state[key], key, "accent", (0.5, -0.6)) for key in "xz")),
        readouts=(
            Readout("φ(x)", vector(lifted[0].round(2), 3)),
            Readout("φ(z)", vector(lifted[1].round(2), 3)),
            Readout("φ(x)·φ(z)", number(lifted[0] @ lifted[1], 6)),
            Readout("Kernel (x·z)²", number(model.kernel.matrix(pair[:1], pair[1:])[0, 0], 6)),
        ),
        plots=(Plot(chart, on_turn=_rotate, aspect=0.95),),
        note="Drag the chart to rotate it. Its plane is the canvas's boundary, lifted.",
    )


def _rotate(values: Values, pixels: Point) -> Change:
    turn = (values["turn"] - _DEGREES_A_PIXEL * pixels[0] + 180) % 360 - 180
    tilt = np.clip(values["tilt"] + _DEGREES_A_PIXEL * pixels[1], -90, 90)
    return Change({"turn": round(turn, 1), "tilt": round(float(tilt), 1)})


def _handles(_: Document, values: Values) -> list[Handle]:
    keys = ("x", "z") if values["show"] == _QUADRATIC else ()
    return grips(values, keys, "Drag to compare the kernel with the dot product")


def _angle(key: str, limit: float, default: float) -> Slider:
    return Slider(
        key,
        key.capitalize(),
        low=-limit,
        high=limit,
        default=default,
        tooltip="Rotates the 3D view, in degrees",
        shown_if={"show": _QUADRATIC},
    )


LESSON = Lesson(
    task=(
        "Stretch the inner ring: move a point so that the polar map no longer separates "
        "the classes, but the quadratic map still does."
    ),
    start=_start,
    view=view,
    variables={"x": (-1.0, -2.5), "z": (2.0, -2.5)},
    handles=_handles,
    controls=(
        Choice("show", "Show", options=(_POLAR, _QUADRATIC, _COVER), tooltip="Which experiment"),
        _angle("turn", 180, -35.0),
        _angle("tilt", 90, 18.0),
        Button(
            "toss",
            "Toss again",
            tooltip="Repeat with other random labellings",
            shown_if={"show": _COVER},
        ),
    ),
)
