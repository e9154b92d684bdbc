"""The perceptron, one mistake at a time."""

import math
from dataclasses import replace

import numpy as np

from svmstudio.base.parameters import Choice, Link, Settings, Slider, Toggle
from svmstudio.lessons.inputs import TwoClasses, require_svm, two_classes
from svmstudio.lessons.lesson import Button, Change, Lesson, Plot, Readout, State, Stepper, View
from svmstudio.lessons.machines.starts import HARD_MARGIN, cluster, points_by_class
from svmstudio.lessons.sketch import alpha_chart, as_point, rounded, sides, vector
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
from svmstudio.theory.separability import is_separable
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings

_SETTINGS = HARD_MARGIN | Settings(gamma=1.0, degree=2)
_KERNEL_NAMES = {"None": "linear", "Quadratic": "poly", "RBF": "rbf"}
_KERNEL_TITLES = {name: title for title, name in _KERNEL_NAMES.items()}
_MAX_MISTAKES = 500


def _shuffled(document: Document) -> Document:
    """The perceptron visits the points in order, and sorted classes would make a dull run."""
    order = np.random.default_rng(1).permutation(len(document))
    return replace(document, data=document.data.take(order))


def _two_groups(settings: Settings = _SETTINGS) -> Document:
    first, second = cluster((-0.5, -0.1), 1.3, 8, seed=2), cluster((1.8, 1.4), 1.3, 8, seed=3)
    return _shuffled(points_by_class(settings, first, second))


def _xor(settings: Settings) -> Document:
    corners = ((1.2, 1.2), (-1.2, -1.2), (1.2, -1.2), (-1.2, 1.2))
    a1, a2, b1, b2 = (cluster(corner, 0.7, 3, seed) for seed, corner in enumerate(corners))
    return _shuffled(points_by_class(settings, a1 + a2, b1 + b2))


def view(state: State) -> View:
    require_svm(state.document, C=math.inf, degree=2, gamma=1.0, coef0=1.0, scale="none")
    problem = two_classes(state.document)
    dual = state["form"] == "Dual" or state["kernel"] != "None"
    inputs = (state.document, dual, state["rate"])
    run = state.remember("run", inputs, lambda: _run(state, problem, dual))
    last = len(run.mistakes)
    step = min(state["step"], last)
    wrong = problem.signs * run.scores(problem.points, step) <= 0

    readouts = [
        Readout("Mistakes so far", str(step)),
        Readout("Mistakes in all", str(last) if run.converged else f"over {last}"),
        Readout("Novikoff's bound", _bound(state, run)),
        Readout("Wrong now", f"{wrong.sum()} of {len(wrong)}"),
    ]
    if run.kernel.name == "linear":
        readouts.append(Readout("w = Σ αᵢyᵢxᵢ" if dual else "w", vector(run.weights(step))))
    readouts.append(Readout("b", rounded(run.intercept(step))))
    settled = run.converged and step == last
    return View(
        overlays=tuple(_overlays(state, problem, run, step)),
        show_svm=False,
        readouts=tuple(readouts),
        plots=(Plot(alpha_chart(run.alpha(step), problem.labels) if dual else _path(run, step)),),
        note=_note(run, step),
        task_met=settled and not is_separable(problem.points, problem.signs),
        last_step=last,
    )


def _run(state: State, problem: TwoClasses, dual: bool) -> PerceptronRun:
    options = (state["rate"], _MAX_MISTAKES, state.monitor)
    if not dual:
        return primal_perceptron(problem.points, problem.signs, *options)
    kernel = KERNELS[_KERNEL_NAMES[state["kernel"]]](gamma=1.0, degree=2, coef0=1.0)
    return dual_perceptron(problem.points, problem.signs, kernel, *options)


def _bound(state: State, run: PerceptronRun) -> str:
    """The hard-margin SVM with the same kernel gives the largest ρ, and so the tightest bound."""
    width = state.scene.result.margin_width
    if width is None:
        return "none: no margin"
    return rounded(novikoff_bound(run.radius, width / 2))


def _overlays(state: State, problem: TwoClasses, run: PerceptronRun, step: int) -> list[Mark]:
    mesh = Mesh.over(state.viewport, 120)
    scores = run.scores(mesh.points, step)
    marks: list[Mark] = [*sides(mesh, scores, problem)]
    if state["svm"] and state.scene.model is not None:
        svm = state.scene.model.scores(mesh.points)
        marks.append(Lines(mesh.zero_line(svm), "second", 2.0, legend="SVM"))
        marks += [Lines(mesh.zero_line(svm - level), "second", 1.0, "dashed") for level in (-1, 1)]
    if step > 0:
        last = problem.points[run.mistakes[[step - 1]]]
        before = mesh.zero_line(run.scores(mesh.points, step - 1))
        marks += [
            Lines(before, "muted", dash="dotted", legend="One step ago"),
            Lines(mesh.zero_line(scores), "accent", 2.0, legend="Perceptron"),
            Markers(last, "accent", size=20.0, hollow=True, legend="Last mistake"),
        ]
    if step < len(run.mistakes):
        coming = problem.points[run.mistakes[[step]]]
        marks.append(
            Markers(coming, "bad", size=26.0, hollow=True, dash="dashed", legend="Next mistake")
        )
    return marks


def _path(run: PerceptronRun, step: int) -> Chart:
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


def _note(run: PerceptronRun, step: int) -> str:
    if step == 0:
        return "All weights start at 0, so the first point is a mistake. Press Step or Play."
    if step < len(run.mistakes):
        return (
            "The point in the solid ring was a mistake, and has turned the boundary. "
            "b moves by ηR² each time, which can throw the boundary out of view."
        )
    if run.converged:
        return "Every point is on its own side, so the perceptron has settled."
    return f"It has not settled after {step} mistakes, and the run ends here."


def _load_xor(state: State) -> Change:
    return Change({"step": 0}, _xor(state.document.settings), "Load XOR")


def _load_groups(state: State) -> Change:
    return Change({"step": 0}, _two_groups(state.document.settings), "Load two groups")


LESSON = Lesson(
    task="Load XOR, which no line separates, and play a run that still settles.",
    start=_two_groups,
    view=view,
    controls=(
        Stepper("step", "Mistake", tooltip="Go through the run, one mistake at a time"),
        Choice(
            "kernel",
            "Kernel",
            options=tuple(_KERNEL_NAMES),
            tooltip="None is x·z, quadratic is (x·z + 1)², and RBF is exp(−‖x − z‖²)",
            link=Link(
                lambda document: _KERNEL_TITLES.get(document.settings[KERNEL], "None"),
                lambda document, title: change_settings(document, kernel=_KERNEL_NAMES[title]),
            ),
        ),
        Choice(
            "form",
            "Form",
            options=("Primal", "Dual"),
            tooltip="Learn w itself, or one α for each point. A kernel needs the dual form",
            shown_if={"kernel": "None"},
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
        Button("xor", "Load XOR", tooltip="Points that no line separates", action=_load_xor),
        Button("groups", "Load two groups", tooltip="The first points", action=_load_groups),
    ),
)
