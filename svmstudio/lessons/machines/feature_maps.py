"""Rings that no line separates, seen through the polar and the quadratic map."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Settings, Slider
from svmstudio.lessons.experiment import (
    CANVAS,
    Button,
    Change,
    Experiment,
    Output,
    Place,
    Plot,
    Point,
    Readout,
    State,
    Stepper,
    Values,
    percent,
    yes_or_no,
)
from svmstudio.lessons.inputs import TwoClasses, fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.machines.starts import HARD_MARGIN, ellipse, points_by_class
from svmstudio.lessons.sketch import as_point, class_markers, line_across, sides, vector
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.marks import Area, Axis, Chart, Ink, Label, Lines, Mark, Markers, segments
from svmstudio.svm.training import train
from svmstudio.theory.machines import polar, quadratic
from svmstudio.theory.separability import count_separable, cover_fraction, is_separable
from svmstudio.workspace.document import Document

# The kernel (x·z)², so that the canvas's SVM is a plane among the lifted points.
_SETTINGS = HARD_MARGIN | Settings(kernel="poly", degree=2, gamma=1.0, coef0=0.0, C=100.0)
_ORIGIN = Markers(np.zeros((1, 2)), "muted", "x", 7.0, legend="Origin")
_DEGREES_A_PIXEL = 0.6
_FRAMES = 48  # of the lift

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


def output(state: State) -> Iterator[Output]:
    require_svm(state.document, kernel="poly", degree=2, gamma=1.0, coef0=0.0, scale="none")
    problem = two_classes(state.document)
    points = problem.points
    spaces = {"plane": points, "polar": polar(points), "quadratic": quadratic(points)}
    verdicts = {name: is_separable(rows, problem.signs) for name, rows in spaces.items()}
    shown = _quadratic_view(state, problem)
    shown = replace(shown, numbers={**shown.numbers, **verdicts})
    if state.wants("polar_map"):
        shown = _with_polar_map(shown, state, problem)
    if not state.wants("cover", "cover_error"):
        yield shown
        return
    for chart, error in _cover_results(state, points):
        plots, numbers = (
            {**shown.plots, "cover": Plot(chart)},
            {**shown.numbers, "cover_error": error},
        )
        yield replace(shown, plots=plots, numbers=numbers)


def _with_polar_map(shown: Output, state: State, problem: TwoClasses) -> Output:
    """The canvas then shows the chart's line, mapped back."""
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
    )
    mesh = Mesh.over(state.viewport, 200)
    scores = polar(mesh.points) @ w + b
    overlays = (
        *sides(mesh, scores, problem),
        Lines(mesh.zero_line(scores), "text", 2.0, legend="The chart's line"),
        _ORIGIN,
    )
    plots = {**shown.plots, "polar_map": Plot(chart)}
    return replace(shown, overlays=overlays, show_svm=False, plots=plots)


def _quadratic_view(state: State, problem: TwoClasses) -> Output:
    model = solved(state.scene).model
    machine = model.machines[0]
    w = machine.coefficients @ quadratic(model.support_vectors[machine.support])
    eye, progress = camera(state["turn"], state["tilt"]), min(state["lift"] / _FRAMES, 1.0)
    chart, slant = _lift_chart(problem, (w, machine.intercept), eye, progress)
    pair = np.array([state["x"], state["z"]])
    lifted = quadratic(pair)
    names = (
        Label(state[key], key, "accent", (0.5, -0.6)) for key in "xz" if state.wants(key, "pair")
    )
    return Output(
        overlays=(_ORIGIN, *names),
        numbers={
            "pair": "\t".join(vector(row.round(2), 3) for row in pair),
            "phi_x": vector(lifted[0].round(2), 3),
            "phi_z": vector(lifted[1].round(2), 3),
            "dot": lifted[0] @ lifted[1],
            "kernel": model.kernel.matrix(pair[:1], pair[1:])[0, 0],
            "slant": slant if progress == 1 else np.nan,
        },
        plots={"lifted": Plot(chart, on_turn=_rotate)},
        last_step=_FRAMES,
    )


def _lift_chart(
    problem: TwoClasses, plane: tuple[Floats, float], eye: Floats, progress: float
) -> tuple[Chart, float]:
    """Also the angle in degrees between the plane and the line of sight.

    Projected by hand, so that no OpenGL is needed. Each axis is stretched to fill a cube, from
    whose floor the points rise as `progress` goes from 0 to 1.
    """
    features, labels = quadratic(problem.points), problem.labels
    low, high = features.min(axis=0), features.max(axis=0)
    centre, half = (low + high) / 2, np.where(high > low, 0.54 * (high - low), 1.0)
    flat = problem.points / (1.08 * abs(problem.points).max() or 1.0)
    floor, eased = np.column_stack([flat, -np.ones(len(flat))]), progress**2 * (3 - 2 * progress)
    placed = (1 - eased) * floor + eased * (features - centre) / half
    normal, offset = plane[0] * half, plane[1] + float(plane[0] @ centre)
    screen = eye[:2].T
    behind = (placed @ normal + offset) * (normal @ eye[2]) < 0
    section = cube_section(normal, offset) @ screen if progress == 1 else np.empty((0, 2))
    slant = np.degrees(np.arcsin(min(abs(normal @ eye[2]) / (np.linalg.norm(normal) or np.nan), 1)))
    axis_names = {0: ("x₁", "x₂", ""), 1: ("x₁²", "x₂²", "√2 x₁x₂")}.get(progress, ("",) * 3)  # type: ignore[call-overload]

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
    return Chart(tuple(marks), axis, axis, equal_scales=True, show_axes=False), float(slant)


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


def _cover_results(state: State, points: Floats) -> Iterator[tuple[Chart, float]]:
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
        result = _cover_result(sizes, counts, done * _TRIALS_A_ROUND)
        yield result
    state.memory["cover"] = inputs, result


def _cover_result(sizes: range, counts: Floats, trials: int) -> tuple[Chart, float]:
    """The chart, and how far its dots are from the formula on average."""
    measured = counts / trials
    formula = np.array([[cover_fraction(n, d) for n in sizes] for d in _SPACES])
    marks: list[Mark] = []
    for (d, ink), found, expected in zip(_SPACES.items(), measured, formula, strict=True):
        marks += [
            Lines(np.column_stack([sizes, expected]), ink, legend=f"d = {d}"),
            Markers(np.column_stack([sizes, found]), ink, size=6.0),
        ]
    y_axis = Axis("share separable", (-0.04, 1.04))
    chart = Chart(tuple(marks), Axis("n points"), y_axis, f"Each dot: {trials} random labellings")
    return chart, float(abs(measured - formula).mean())


def _rotate(values: Values, pixels: Point) -> Change:
    turn = (values["turn"] - _DEGREES_A_PIXEL * pixels[0] + 180) % 360 - 180
    tilt = np.clip(values["tilt"] + _DEGREES_A_PIXEL * pixels[1], -90, 90)
    return Change({"turn": round(turn, 1), "tilt": round(float(tilt), 1)})


def _angle(key: str, limit: float, default: float) -> Slider:
    return Slider(
        key,
        key.capitalize(),
        low=-limit,
        high=limit,
        default=default,
        tooltip="Rotates the 3D view, in degrees",
    )


EXPERIMENT = Experiment(
    points={"rings": _start},
    output=output,
    charts={
        CANVAS: "The points",
        "polar_map": "The polar map",
        "lifted": "The quadratic map",
        "cover": "Cover's theorem",
    },
    readouts={
        "plane": Readout("Separable as they are", yes_or_no),
        "polar": Readout("In polar coordinates", yes_or_no),
        "quadratic": Readout("By the quadratic map", yes_or_no),
        "slant": Readout("Angle to the plane", lambda degrees: f"{degrees:.0f}°"),
        "pair": Readout("x and z", None),
        "phi_x": Readout("φ(x)", None),
        "phi_z": Readout("φ(z)", None),
        "dot": Readout("φ(x)·φ(z)"),
        "kernel": Readout("(x·z)²"),
        "cover_error": Readout("Mean difference", percent),
    },
    controls=(
        Stepper(
            "lift",
            "Frame",
            seconds=2.5,
            tooltip="Lift the points from the plane into three dimensions",
        ),
        _angle("turn", 180, -20.0),
        _angle("tilt", 90, 18.0),
        Place("x", "x", default=(-1.0, -2.5), tooltip="Drag to compare the two products"),
        Place("z", "z", default=(2.0, -2.0), tooltip="Drag to compare the two products"),
        Button("toss", "Toss again", tooltip="Repeat with other random labellings"),
    ),
    slow={"cover", "cover_error"},
)
