"""The perceptron, one mistake at a time."""

import math
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Choice, Link, Settings, Slider, Toggle
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    Stepper,
    rounded,
    yes_or_no,
)
from svmstudio.lessons.inputs import TwoClasses, require_svm, two_classes
from svmstudio.lessons.machines.starts import HARD_MARGIN, cluster, points_by_class, xor
from svmstudio.lessons.sketch import alpha_chart, as_point, foot, sides, vector
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Arrow, Axis, Chart, Lines, Mark, Markers
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.settings import KERNEL
from svmstudio.theory.perceptron import (
    PerceptronRun,
    dual_perceptron,
    novikoff_bound,
    primal_perceptron,
)
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings

_SETTINGS = HARD_MARGIN | Settings(gamma=1.0, degree=2)
_KERNELS = {"linear": "None", "poly": "Quadratic", "rbf": "RBF"}
_MAX_MISTAKES = 500
_MARGINS = np.geomspace(0.6, 0.02, 24)  # as shares of R


def _shuffled(document: Document) -> Document:
    """The perceptron visits the points in order, and sorted classes would make a dull run."""
    order = np.random.default_rng(1).permutation(len(document))
    return replace(document, data=document.data.take(order))


def _two_groups(size: float = 1.0) -> Document:
    first, second = cluster((-0.5, -0.1), 1.3, 8, seed=2), cluster((1.8, 1.4), 1.3, 8, seed=3)
    groups = ([(size * x, size * y) for x, y in group] for group in (first, second))
    return _shuffled(points_by_class(_SETTINGS, *groups))


def output(state: State) -> Output:
    require_svm(state.document, C=math.inf, degree=2, gamma=1.0, coef0=1.0, scale="none")
    problem = two_classes(state.document)
    run = state.remember("run", (state.document, state["rate"]), lambda: _run(state, problem))
    last, is_line = len(run.mistakes), run.kernel.name == "linear"
    step = min(state["step"], last)
    numbers: Numbers = {
        "step": step,
        "wrong": int(np.count_nonzero(problem.signs * run.scores(problem.points, step) <= 0)),
        "settled": run.converged and step == last,
        "radius": run.radius,
        "b": run.intercept(step),
    }
    if run.converged:
        numbers["mistakes"] = last
    # The hard-margin SVM with the same kernel gives the largest ρ, and so the tightest bound.
    if (width := state.scene.result.margin_width) is not None:
        numbers |= {"margin": width / 2, "bound": novikoff_bound(run.radius, width / 2)}
    plots = {"alphas": Plot(alpha_chart(run.alpha(step), problem.labels))}
    if is_line:
        numbers["w"] = vector(run.weights(step))
        plots["path"] = Plot(_path_chart(run, step))
        if step < last:
            row = run.mistakes[step]
            numbers["next_x"], numbers["next_y"] = vector(run.X[row]), run.signs[row]
            numbers["next_w1"], numbers["next_w2"] = run.weights(step + 1)
        if state.wants("novikoff"):
            plots["novikoff"] = Plot(_novikoff_chart(state, problem, run))
    return Output(
        overlays=tuple(_overlays(state, problem, run, step)) if state.wants(CANVAS) else (),
        show_svm=False,
        in_sight=_in_sight(run, step) if is_line else None,
        numbers=numbers,
        plots=plots,
        lacks=() if is_line else ("path", "novikoff"),
        note="" if run.converged else f"This run has not settled by mistake {last}.",
        last_step=last,
    )


def _run(state: State, problem: TwoClasses) -> PerceptronRun:
    options = (state["rate"], _MAX_MISTAKES, state.monitor)
    if state["kernel"] == "linear":
        return primal_perceptron(problem.points, problem.signs, *options)
    kernel = KERNELS[state["kernel"]](gamma=1.0, degree=2, coef0=1.0)
    return dual_perceptron(problem.points, problem.signs, kernel, *options)


def _tail(run: PerceptronRun, step: int) -> Floats | None:
    """The place on the line that is nearest to the points."""
    w = run.weights(step)
    return foot(run.X.mean(axis=0), w, run.intercept(step)) if w.any() else None


def _in_sight(run: PerceptronRun, step: int) -> Floats:
    """b moves by ηR² at a time, which can throw the line well away from the points."""
    tail = _tail(run, step)
    return run.X if tail is None else np.vstack([run.X, tail, _head(run, step, tail)])


def _head(run: PerceptronRun, step: int, tail: Floats) -> Floats:
    w = run.weights(step)
    head: Floats = tail + 0.3 * run.radius * w / np.hypot(*w)
    return head


def _overlays(state: State, problem: TwoClasses, run: PerceptronRun, step: int) -> list[Mark]:
    mesh = Mesh.over(state.viewport, 120)
    scores = run.scores(mesh.points, step)
    marks: list[Mark] = [*sides(mesh, scores, problem)]
    if state["svm"] and state.scene.model is not None:
        svm = state.scene.model.scores(mesh.points)
        marks.append(Lines(mesh.zero_line(svm), "second", 2.0, legend="SVM"))
        marks += [Lines(mesh.zero_line(svm - level), "second", 1.0, "dashed") for level in (-1, 1)]
    if step > 0:
        marks.append(Lines(mesh.zero_line(scores), "accent", 2.0, legend="Perceptron"))
    if 0 < step < len(run.mistakes):
        before = mesh.zero_line(run.scores(mesh.points, step - 1))
        marks.append(Lines(before, "muted", dash="dotted", legend="Before"))
    if run.kernel.name == "linear" and (tail := _tail(run, step)) is not None:
        marks.append(Arrow(as_point(tail), as_point(_head(run, step, tail)), legend="w"))
    if step < len(run.mistakes):
        coming = problem.points[run.mistakes[[step]]]
        marks.append(
            Markers(coming, "bad", size=24.0, hollow=True, dash="dashed", legend="Next mistake")
        )
    return marks


def _path_chart(run: PerceptronRun, step: int) -> Chart:
    updates = run.rate * run.signs[run.mistakes, np.newaxis] * run.X[run.mistakes]
    path = np.vstack([np.zeros(2), updates.cumsum(axis=0)])
    marks: list[Mark] = [
        # Unseen, the whole path holds the axes still while the run plays.
        Markers(path, "muted", opacity=0.0),
        Lines(path[: step + 1], "muted", 1.0),
    ]
    if step > 0:
        marks += [
            Arrow((0.0, 0.0), as_point(path[step]), legend="w"),
            Arrow(as_point(path[step - 1]), as_point(path[step]), "second", legend="η·y·x"),
        ]
    return Chart(tuple(marks), Axis("w₁"), Axis("w₂"), "The path of w", equal_scales=True)


def _novikoff_chart(state: State, problem: TwoClasses, run: PerceptronRun) -> Chart:
    """Sliding the classes together along the SVM's normal gives any margin that is wanted."""
    model, marks = state.scene.model, list[Mark]()
    line = model.hyperplane(model.machines[0]) if model else None
    if line is not None and line[0].any():
        margin = 1 / float(np.hypot(*line[0]))
        apart = np.outer(problem.signs, line[0] * margin)

        def trial(wanted: float) -> tuple[float, float]:
            points = problem.points + (wanted - margin) * apart
            slid = primal_perceptron(points, problem.signs, 1.0, 10_000, state.monitor)
            return (slid.radius / wanted) ** 2, len(slid.mistakes)

        spots = state.remember("slid", run, lambda: np.array([*map(trial, _MARGINS * run.radius)]))
        own = np.array([[(run.radius / margin) ** 2, len(run.mistakes)]])
        ends = np.array([min(1.0, own[0, 0]), max(spots[:, 0].max(), own[0, 0])])
        marks += [
            Lines(np.outer(ends, [1, 4]), "bad", legend="Bound"),
            Markers(spots, "muted", size=5.0, legend="Classes slid together"),
            Markers(own[: int(run.converged)], "accent", size=10.0, legend="Yours"),
        ]
    return Chart(tuple(marks), Axis("R² / ρ²", log=True), Axis("mistakes", log=True))


EXPERIMENT = Experiment(
    points={
        "two-groups": _two_groups,
        "ten-times": lambda: _two_groups(10.0),
        "xor": lambda: _shuffled(xor(_SETTINGS)),
    },
    output=output,
    charts={
        CANVAS: "The points",
        "path": "The path of w",
        "novikoff": "Mistakes and margin",
        "alphas": "The multipliers",
    },
    readouts={
        "step": Readout("Mistakes so far"),
        "mistakes": Readout("Mistakes in all"),
        "wrong": Readout("Points now wrong"),
        "settled": Readout("Settled", yes_or_no),
        "radius": Readout("Radius R"),
        "margin": Readout("Widest margin ρ"),
        "bound": Readout("Bound (2R/ρ)²"),
        "w": Readout("w", None),
        "b": Readout("b"),
        "next_x": Readout("Next mistake's x", None),
        "next_y": Readout("Its label y", lambda sign: "+1" if sign > 0 else rounded(sign)),
        "next_w1": Readout("w₁ after it"),
        "next_w2": Readout("w₂ after it"),
    },
    controls=(
        Stepper("step", "Mistake", tooltip="Go through the run, one mistake at a time"),
        Choice(
            "kernel",
            "Kernel",
            options=_KERNELS,
            tooltip="None is x·z, quadratic is (x·z + 1)², and RBF is exp(−‖x − z‖²)",
            link=Link(
                lambda document: next(
                    (name for name in _KERNELS if name == document.settings[KERNEL]), "linear"
                ),
                lambda document, name: change_settings(document, kernel=name),
            ),
        ),
        Slider(
            "rate",
            "Learning rate η",
            low=0.01,
            high=100,
            default=1.0,
            log=True,
            tooltip="The size of each correction",
        ),
        Toggle("svm", "Overlay the SVM", tooltip="The maximum margin, with the same kernel"),
    ),
)
