"""Rings that no line separates, seen through the polar and the quadratic map."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.parameters import Choice, Settings, Slider
from svmstudio.lessons.inputs import TwoClasses, fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.lesson import (
    Button,
    Change,
    Lesson,
    Plot,
    Point,
    Readout,
    State,
    Values,
    View,
    point_handles,
)
from svmstudio.lessons.machines.starts import HARD_MARGIN, ellipse, points_by_class
from svmstudio.lessons.sketch import as_point, class_markers, line_across, rounded, sides, vector
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.marks import (
    Area,
    Axis,
    Chart,
    Handle,
    Ink,
    Label,
    Lines,
    Mark,
    Markers,
    segments,
)
from svmstudio.svm.training import train
from svmstudio.theory.machines import polar, quadratic
from svmstudio.theory.separability import count_separable, cover_fraction, is_separable
from svmstudio.workspace.document import Document

_POLAR, _QUADRATIC, _COVER = "Polar map", "Quadratic map", "Cover's theorem"
# The kernel (x·z)², so that the canvas's SVM is a plane among the lifted points.
_SETTINGS = HARD_MARGIN | Settings(kernel="poly", degree=2, gamma=1.0, coef0=0.0, C=100.0)
_ORIGIN = Markers(np.zeros((1, 2)), "muted", "x", 7.0, legend="Origin")
_DEGREES_A_PIXEL = 0.6

# The cube in which the lifted points are drawn.
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(p, q) for p, q in itertools.combinations(_CORNERS, 2) if (p != q).sum() == 1])
_REACH = (-1.85, 1.85)  # holds the cube and its labels at any angle

# The experiment on Cover's theorem.
_LARGEST_SAMPLE = 18
_ROUNDS = 10
_TRIALS_A_ROUND = 20
_SPACES: dict[int, Ink] = {2: "third", 3: "accent", 5: "second"}


def _start() -> Document:
    return points_by_class(_SETTINGS, ellipse(1.2, 0.8, 10, seed=1), ellipse(3.0, 2.0, 16, seed=2))


def view(state: State) -> Iterator[View]:
    require_svm(state.document, kernel="poly", degree=2, gamma=1.0, coef0=0.0, scale="none")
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
        parts = _cover_views(state, points)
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
    chart = _lift_chart(
        quadratic(problem.points), problem.labels, (w, machine.intercept), eye, names
    )
    pair = np.array([state["x"], state["z"]])
    lifted = quadratic(pair)
    return View(
        overlays=(_ORIGIN, *(Label(state[key], key, "accent", (0.5, -0.6)) for key in "xz")),
        readouts=(
            Readout("φ(x)", vector(lifted[0].round(2), 3)),
            Readout("φ(z)", vector(lifted[1].round(2), 3)),
            Readout("φ(x)·φ(z)", rounded(lifted[0] @ lifted[1], 6)),
            Readout("Kernel (x·z)²", rounded(model.kernel.matrix(pair[:1], pair[1:])[0, 0], 6)),
        ),
        plots=(Plot(chart, on_turn=_rotate, aspect=0.95),),
        note="Drag the chart to rotate it. Its plane is the canvas's boundary, lifted.",
    )


def _lift_chart(
    features: Floats,
    labels: Ints,
    plane: tuple[Floats, float],
    eye: Floats,
    axis_names: tuple[str, str, str],
) -> Chart:
    """Projected by hand, so that no OpenGL is needed. Each axis is stretched to fill a cube."""
    low, high = features.min(axis=0), features.max(axis=0)
    centre, half = (low + high) / 2, np.where(high > low, 0.54 * (high - low), 1.0)
    placed = (features - centre) / half
    normal, offset = plane[0] * half, plane[1] + float(plane[0] @ centre)
    screen = eye[:2].T
    behind = (placed @ normal + offset) * (normal @ eye[2]) < 0
    section = cube_section(normal, offset) @ screen

    frame = Lines(segments(_EDGES[:, 0] @ screen, _EDGES[:, 1] @ screen), "muted", 1.0, opacity=0.4)
    marks: list[Mark] = [frame]
    for name, direction in zip(axis_names, np.eye(3), strict=True):
        edge = np.array([_CORNERS[0], _CORNERS[0] + 2 * direction]) @ screen
        marks += [Lines(edge, "muted"), Label(as_point(edge[1] + 0.1 * (edge[1] - edge[0])), name)]
    marks += [
        *class_markers(placed[behind] @ screen, labels[behind]),
        Area(section, "accent", 0.3),
        Lines(np.vstack([section, section[:1]]), "accent"),
        *class_markers(placed[~behind] @ screen, labels[~behind]),
    ]
    axis = Axis(range=_REACH)
    title = "The quadratic map"
    return Chart(tuple(marks), axis, axis, title, equal_scales=True, show_axes=False)


def camera(turn: float, tilt: float) -> Floats:
    """Rows: the screen's right, its up, and the way to the viewer. The angles are in degrees."""
    a, e = np.radians([turn, tilt])
    right = np.array([-np.sin(a), np.cos(a), 0.0])
    towards = np.array([np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e)])
    return np.array([right, np.cross(towards, right), towards])


def cube_section(normal: Floats, offset: float) -> Floats:
    """The corners, in order, of the polygon in which a plane cuts the cube [−1, 1]³."""
    heights = _EDGES @ normal + offset
    cut = (heights[:, 0] > 0) != (heights[:, 1] > 0)
    if not cut.any():
        return np.empty((0, 3))
    starts, ends, (before, after) = _EDGES[cut, 0], _EDGES[cut, 1], heights[cut].T
    corners: Floats = starts + (before / (before - after))[:, np.newaxis] * (ends - starts)
    spokes = corners - corners.mean(axis=0)
    return corners[np.argsort(np.arctan2(spokes @ np.cross(normal, spokes[0]), spokes @ spokes[0]))]


def _cover_views(state: State, points: Floats) -> Iterator[View]:
    """Fills in round by round. The finished result is kept until the points or the seed change."""
    inputs = (points.tobytes(), state["toss"])
    kept = state.memory.get("cover")
    if kept is not None and kept[0] == inputs:
        yield kept[1]
        return
    spaces = (points, quadratic(points), np.hstack([points, quadratic(points)]))
    sizes = range(2, min(len(points), _LARGEST_SAMPLE) + 1)
    rng = np.random.default_rng(state["toss"])
    counts = np.zeros((len(spaces), len(sizes)))
    for done in range(1, _ROUNDS + 1):
        for row, features in enumerate(spaces):
            state.monitor.step((done - 1) / _ROUNDS, "Tossing coins…")
            counts[row] += [count_separable(features, n, _TRIALS_A_ROUND, rng) for n in sizes]
        view = _cover_view(sizes, counts, done * _TRIALS_A_ROUND)
        yield view
    state.memory["cover"] = inputs, view


def _cover_view(sizes: range, counts: Floats, trials: int) -> View:
    measured = counts / trials
    formula = np.array([[cover_fraction(n, d) for n in sizes] for d in _SPACES])
    marks: list[Mark] = []
    for (d, ink), found, expected in zip(_SPACES.items(), measured, formula, strict=True):
        marks += [
            Lines(np.column_stack([sizes, expected]), ink, legend=f"d = {d}"),
            Markers(np.column_stack([sizes, found]), ink, size=6.0),
        ]
    y_axis = Axis("share separable", (-0.04, 1.04))
    chart = Chart(tuple(marks), Axis("n points"), y_axis, "Cover's formula, tested")
    return View(
        readouts=(
            Readout("Tosses for each dot", str(trials)),
            Readout("Mean difference", rounded(abs(measured - formula).mean(), 2)),
        ),
        plots=(Plot(chart, aspect=0.8),),
        note=(
            "Each dot labels n of your points by coin tosses: in the plane (d = 2), under the "
            "quadratic map (3), and under both together (5). The lines are the formula. It "
            "needs general position, so points in a row fall below it."
        ),
    )


def _rotate(values: Values, pixels: Point) -> Change:
    turn = (values["turn"] - _DEGREES_A_PIXEL * pixels[0] + 180) % 360 - 180
    tilt = np.clip(values["tilt"] + _DEGREES_A_PIXEL * pixels[1], -90, 90)
    return Change({"turn": round(turn, 1), "tilt": round(float(tilt), 1)})


def _handles(_: Document, values: Values) -> list[Handle]:
    keys = ("x", "z") if values["show"] == _QUADRATIC else ()
    return point_handles(values, keys, "Drag to compare the kernel with the dot product")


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
