"""Points on a line, so that the whole problem fits in the plane of w and b."""

from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings, Slider, Toggle
from svmstudio.lessons.experiment import (
    Change,
    Experiment,
    Numbers,
    Output,
    Place,
    Plot,
    Point,
    Readout,
    State,
    Values,
    rounded,
    yes_or_no,
)
from svmstudio.lessons.inputs import TwoClasses, fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.machines.starts import HARD_MARGIN, points_by_class
from svmstudio.lessons.sketch import as_point, class_markers, matrix_chart, vector
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import (
    Area,
    Arrow,
    Axis,
    Chart,
    Heatmap,
    Label,
    Lines,
    Mark,
    Markers,
    segments,
)
from svmstudio.svm.settings import COST, LOSS
from svmstudio.workspace.document import Document

_MAX_POINTS = 8
_W, _B = (-0.4, 2.8), (-3.6, 1.6)
_MOST_ALPHA = 1.2
_ON_THE_WALL = 0.03  # how near to 1 a y·f(x) counts as active
_SUBSCRIPTS = "₁₂₃₄₅₆₇₈"


def _on_a_line(settings: Settings, first: tuple[float, ...], second: tuple[float, ...]) -> Document:
    return points_by_class(settings, *([(x, 0.0) for x in xs] for xs in (first, second)))


def _shifted(document: Document, seed: int) -> Document:
    rng = np.random.default_rng(seed)
    size, shift = rng.uniform((0.8, -0.3), (1.2, 0.5))
    # Slack depends on how the points lie among themselves, so each moves a little on its own.
    nudged = document.data.X + rng.uniform(-0.24, 0.24, document.data.X.shape)
    X = ((nudged * size + shift) * [1, 0]).round(2)
    return replace(document, data=replace(document.data, X=X))


def output(state: State) -> Output:
    require_svm(state.document, kernel="linear", scale="none")
    problem = two_classes(state.document, _MAX_POINTS)
    if problem.points[:, 1].any():
        raise InputError("This lesson needs points on the line x2 = 0. Undo, or restart the step.")
    xs, signs, fit = problem.points[:, 0], problem.signs, solved(state.scene)
    (best_w, _), best_b = fitted_line(fit)
    machine = fit.machines[0]
    w, b = (best_w, best_b) if state["optimum"] else state["trial"]
    margins = signs * (w * xs + b)
    # The pair that faces each other across the gap.
    left, right = (
        int(np.where(signs < 0, xs, -np.inf).argmax()),
        int(np.where(signs > 0, xs, np.inf).argmin()),
    )
    pushes = np.array(
        [state["alpha_a"] * np.array([-xs[left], -1]), state["alpha_b"] * np.array([xs[right], 1])]
    )
    net = pushes.sum(axis=0) - (w, 0)
    gap, alpha = xs[right] - xs[left], state["alpha"]
    numbers: Numbers = {
        "w": w,
        "b": b,
        "objective": w**2 / 2,
        "least": best_w**2 / 2,
        "broken": int(np.count_nonzero(margins < 1 - 1e-6)),
        "feasible": bool((margins >= 1 - 1e-6).all()),
        "active": int(np.count_nonzero(abs(margins - 1) < _ON_THE_WALL)),
        "net": vector(net.round(3), 3),
        "imbalance": float(np.hypot(*net)),
        "dual": 2 * alpha - (alpha * gap) ** 2 / 2,
        "x_b": xs[right],
        "solved_alpha": machine.alpha[right],
        "slack": machine.slack[right],
        "price": state.document.settings[COST],
    }
    gram = np.outer(xs, xs)
    is_squared = state.document.settings[LOSS] == "squared_hinge"
    names = [f"x{_SUBSCRIPTS[row]}" for row in range(len(xs))]
    plane = _plane_chart(problem, (w, b), names)
    plots = {
        "plane": Plot(plane, on_click=_move_trial, on_drag=_move_trial),
        "line": Plot(_line_chart(problem, (w, b), names)),
        "forces": Plot(_force_chart(plane, problem, (w, b), pushes)),
        "saddle": Plot(_saddle_chart(gap, alpha), on_click=_move_alpha, on_drag=_move_alpha),
        "gram": Plot(
            matrix_chart(
                gram + is_squared * np.eye(len(xs)) / state.document.settings[COST],
                names,
                "K + I/C" if is_squared else "K",
            )
        ),
    }
    return Output(show_svm=False, numbers=numbers, plots=plots)


def _move_trial(_: Values, at: Point) -> Change:
    return Change({"trial": (round(at[0], 2), round(at[1], 2))})


def _move_alpha(_: Values, at: Point) -> Change:
    return Change({"alpha": round(min(max(at[1], 0.0), _MOST_ALPHA), 2)})


def _plane_chart(problem: TwoClasses, trial: Point, names: list[str]) -> Chart:
    xs, signs, ws = problem.points[:, 0], problem.signs, np.linspace(*_W, 321)
    walls = signs[:, np.newaxis] - np.outer(xs, ws)  # the b at which y·f(x) = 1
    floor, ceiling = walls[signs > 0].max(axis=0), walls[signs < 0].min(axis=0)
    inside = floor <= ceiling + 1e-9
    outline = np.vstack(
        [np.column_stack([ws, floor])[inside], np.column_stack([ws, ceiling])[inside][::-1]]
    )
    levels = np.array([0.125, 0.5, 1.0, 2.0, 3.0])
    places = np.sqrt(2 * levels)
    contours = segments(*(np.column_stack([places, np.full(len(places), end)]) for end in _B))
    marks: list[Mark] = [
        Area(outline, "good", 0.2, legend="Feasible"),
        Lines(contours, "muted", 1.0, "dotted", legend="Contours of ½w²"),
        *(
            Label((at, _B[1]), rounded(level), "muted", (0.5, 1.1), 0.85)
            for at, level in zip(places.tolist(), levels, strict=True)
        ),
    ]
    margins = signs * (trial[0] * xs + trial[1])
    for wall, margin, label, name in zip(walls, margins, problem.labels, names, strict=True):
        width = 3.5 if abs(margin - 1) < _ON_THE_WALL else 1.5
        marks.append(Lines(np.column_stack([ws, wall]), int(label), width))
        seen = np.flatnonzero((wall > _B[0] + 0.35) & (wall < _B[1] - 0.6) & (ws < _W[1] - 0.2))
        marks += [Label((ws[k], wall[k]), name, int(label), (-0.2, 0.0)) for k in seen[-1:]]
    ink = "accent" if (margins >= 1 - 1e-6).all() else "bad"
    marks.append(Markers(np.array([trial]), ink, size=13.0, legend="(w, b)"))  # type: ignore[arg-type]
    return Chart(tuple(marks), Axis("w", _W), Axis("b", _B))


def _force_chart(plane: Chart, problem: TwoClasses, at: Point, pushes: Floats) -> Chart:
    """In equal scales, so that each push is seen to stand square to its wall."""
    pull = np.array([-at[0], 0.0])
    net = at + pull + pushes.sum(axis=0)
    # Faint walls leave the forces to stand out.
    marks: list[Mark] = [
        replace(mark, opacity=0.4, legend="") if isinstance(mark, Lines) else mark
        for mark in plane.marks[:-1]
        if not isinstance(mark, Label)
    ]
    marks.append(Arrow(at, as_point(at + pull), "text", 3.0, legend="Pull"))
    for push, ink in zip(pushes, (problem.negative, problem.positive), strict=True):
        marks += [Arrow(at, as_point(at + push), ink, 3.0, legend="Push")] * bool(push.any())
    if np.hypot(*(net - at)) > 0.05:
        marks.append(Lines(np.array([at, net]), "bad", 2.0, "dashed", legend="Net force"))
    marks.append(Markers(np.array([at]), "accent", size=11.0))
    across, up = (at[0] - 1.4, at[0] + 1.8), (at[1] - 1.4, at[1] + 1.4)
    return Chart(tuple(marks), Axis("w", across), Axis("b", up), equal_scales=True)


def _line_chart(problem: TwoClasses, trial: Point, names: list[str]) -> Chart:
    xs, signs = problem.points[:, 0], problem.signs
    ends, (w, b) = np.array([xs.min() - 0.5, xs.max() + 0.5]), trial
    gates, reached = np.column_stack([xs, signs]), np.column_stack([xs, w * xs + b])
    short = signs * reached[:, 1] < 1 - 1e-6
    marks: tuple[Mark, ...] = (
        *(Lines(np.column_stack([ends, [y, y]]), "muted", 1.0, "dashed") for y in (-1.0, 1.0)),
        Lines(np.column_stack([ends, w * ends + b]), "accent", 2.0),
        Lines(segments(gates[short], reached[short]), "bad", 3.0),
        *class_markers(gates, problem.labels, 10.0),
        *(
            Label(as_point(gate), name, anchor=(0.5, -0.3 if gate[1] > 0 else 1.3))
            for gate, name in zip(gates, names, strict=True)
        ),
    )
    y_axis = Axis("w x + b", (-2.6, 2.6), ticks=((-1.0, "−1"), (0.0, "0"), (1.0, "+1")))
    return Chart(marks, Axis("x", as_point(ends)), y_axis)


def _saddle_chart(gap: float, alpha: float) -> Chart:
    """With one α for both of the facing points, b drops out of the Lagrangian."""
    across, up = (0.0, 2.4), (0.0, _MOST_ALPHA)
    mesh = Mesh(np.linspace(*across, 80), np.linspace(*up, 60))
    ws, alphas = mesh.points.T
    values, middle = ws**2 / 2 - alphas * (gap * ws - 2), 2 / gap**2 if gap else 0.0
    levels = middle + np.linspace(-0.9, 0.9, 13)
    marks: tuple[Mark, ...] = (
        Heatmap(
            values.reshape(mesh.shape),
            across,
            up,
            (middle - 1, middle + 1),
            "diverging",
            True,
            0.7,
            "L",
        ),
        *(Lines(line, "muted", 1.0, opacity=0.6) for line in mesh.level_lines(values, levels)),
        Lines(np.outer(up, [gap, 1]), "text", 2.0, "dashed", legend="Lowest w for each α"),
        Lines(np.column_stack([across, [alpha, alpha]]), "accent", 1.5),
        Markers(np.array([[gap * alpha, alpha]]), "accent", size=13.0, legend="Yours"),
    )
    return Chart(marks, Axis("w", across), Axis("α", up))


def _multiplier(name: str, label: str, tooltip: str) -> Slider:
    return Slider(name, label, tooltip=tooltip, low=0.0, high=_MOST_ALPHA, default=0.1)


EXPERIMENT = Experiment(
    points={
        "four": lambda: _on_a_line(HARD_MARGIN, (-1.5, -0.5), (1.5, 2.5)),
        "mixed": lambda: _on_a_line(
            HARD_MARGIN | Settings(C=2.0, loss="squared_hinge"), (-1.5, 1.0), (0.5, 2.5)
        ),
    },
    output=output,
    charts={
        "plane": "The plane of w and b",
        "line": "The points and f",
        "forces": "The forces",
        "saddle": "The saddle",
        "gram": "The Gram matrix",
    },
    readouts={
        "w": Readout("w"),
        "b": Readout("b"),
        "objective": Readout("½w²"),
        "least": Readout("Least ½w²"),
        "broken": Readout("Constraints broken"),
        "feasible": Readout("Feasible", yes_or_no),
        "active": Readout("Constraints active"),
        "net": Readout("Net force", None),
        "imbalance": Readout("Its length"),
        "dual": Readout("Lowest L at this α"),
        "x_b": Readout("x₃"),
        "solved_alpha": Readout("α₃"),
        "slack": Readout("ξ₃"),
        "price": Readout("C"),
    },
    controls=(
        Place(
            "trial", "w and b", default=(0.4, 0.6), on_canvas=False, tooltip="Dragged in `plane`"
        ),
        Toggle("optimum", "Jump to the optimum", tooltip="The w and b that the solver finds"),
        _multiplier("alpha_a", "α₂", "How hard the nearest point of class A pushes"),
        _multiplier("alpha_b", "α₃", "How hard the nearest point of class B pushes"),
        _multiplier("alpha", "α", "The multiplier of both, in the saddle"),
    ),
    vary=_shifted,
)
