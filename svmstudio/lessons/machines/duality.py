"""SMO pair by pair, until the primal and the dual objective meet."""

import itertools
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Link, Settings, Slider, Toggle
from svmstudio.lessons.inputs import TwoClasses, require_svm, two_classes
from svmstudio.lessons.lesson import Lesson, Plot, Readout, State, Stepper, View
from svmstudio.lessons.machines.starts import HARD_MARGIN, cluster, points_by_class
from svmstudio.lessons.sketch import alpha_chart, bar_level, line_across, rounded
from svmstudio.plot.marks import Axis, Chart, Ink, Lines, Mark, Markers
from svmstudio.svm.settings import COST, is_hard_margin
from svmstudio.svm.solver.stepwise import Step, smo_steps
from svmstudio.theory.machines import kkt_violations, objectives
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings

_MAX_POINTS = 300
_MAX_STEPS = 1000
_TOLERANCE = 1e-4
_GOAL_GAP = 0.01  # of the primal objective
_OBJECTIVES: dict[str, Ink] = {"primal": "accent", "dual": "second"}


@dataclass(frozen=True, eq=False)
class _Run:
    steps: list[Step]
    primal: Floats
    dual: Floats


def _start() -> Document:
    first, second = cluster((-1.5, -0.7), 1.5, 7, seed=13), cluster((1.4, 0.8), 1.5, 7, seed=14)
    return points_by_class(HARD_MARGIN | Settings(C=5.0), first, second)


def view(state: State) -> View:
    require_svm(state.document, kernel="linear", loss="hinge", scale="none", class_weight=None)
    if is_hard_margin(state.document.settings):
        raise InputError("This lesson needs a finite C. Move its slider.")
    problem, C = two_classes(state.document, _MAX_POINTS), state["C"]
    run = state.remember("run", state.document, lambda: _solve(problem, C))
    last = len(run.steps) - 1
    index = min(state["step"], last)
    step, primal, dual = run.steps[index], run.primal[index], run.dual[index]
    violations = kkt_violations(step.alpha, problem.signs * step.scores, C)
    at_bound = int((step.alpha >= C).sum())

    tallest = max(float(earlier.alpha.max()) for earlier in run.steps)
    marks: list[Mark] = [bar_level(C, len(step.alpha), "C")] if tallest >= 0.9 * C else []
    if step.pair is not None:
        pair = np.array(step.pair)
        tops = np.column_stack([pair + 1, step.alpha[pair]])
        marks.append(Markers(tops, "accent", "diamond", 8.0))
    return View(
        overlays=tuple(_overlays(state, problem, step, violations > _TOLERANCE)),
        show_svm=state["svm"],
        readouts=(
            Readout("Primal objective", rounded(primal, 5)),
            Readout("Dual objective", rounded(dual, 5)),
            Readout("Duality gap", rounded(primal - dual, 3)),
            Readout("KKT violators", str((violations > _TOLERANCE).sum())),
            Readout("Worst violation", rounded(violations.max(), 3)),
            Readout("α above 0", str(np.count_nonzero(step.alpha))),
            Readout("α at C", str(at_bound)),
        ),
        plots=(
            Plot(_objective_chart(run, index), aspect=0.55),
            Plot(alpha_chart(step.alpha, problem.labels, tallest, *marks), aspect=0.45),
        ),
        note=_note(run, index),
        task_met=at_bound > 0 and primal - dual < _GOAL_GAP * primal,
        last_step=last,
    )


def _solve(problem: TwoClasses, C: float) -> _Run:
    gram, upper = problem.points @ problem.points.T, np.full(len(problem.signs), C)
    solver = smo_steps(gram, problem.signs, upper, _TOLERANCE)
    steps = list(itertools.islice(solver, _MAX_STEPS + 1))
    primal, dual = np.array([objectives(s.alpha, problem.signs * s.scores, C) for s in steps]).T
    return _Run(steps, primal, dual)


def _overlays(state: State, problem: TwoClasses, step: Step, violates: Bools) -> list[Mark]:
    points, support = problem.points, step.alpha > 0
    w = (step.alpha * problem.signs) @ points
    marks: list[Mark] = [Lines(line_across(w, step.bias, state.viewport), "accent", 2.0)]
    marks += [
        Lines(line_across(w, step.bias + side, state.viewport), "accent", 1.0, "dashed")
        for side in (-1, 1)
    ]
    if step.pair is not None:
        sizes = 18 + 18 * np.sqrt(step.alpha[support] / (step.alpha.max() or 1.0))
        marks += [
            Lines(points[list(step.pair)], "second", 2.0, "dotted", legend="The pair just moved"),
            Markers(points[support], "text", size=sizes, hollow=True, legend="α > 0, by size"),
        ]
    marks.append(
        Markers(points[violates], "bad", "diamond", 17.0, hollow=True, legend="Breaks KKT")
    )
    return marks


def _objective_chart(run: _Run, index: int) -> Chart:
    steps = np.arange(index + 1)
    marks: list[Mark] = []
    for (name, ink), values in zip(_OBJECTIVES.items(), (run.primal, run.dual), strict=True):
        curve = np.column_stack([steps, values[: index + 1]])[values[: index + 1] > 0]
        marks += [Lines(curve, ink, legend=name), Markers(curve[-1:], ink, size=7.0)]
    # The primal starts far above the optimum, so a linear axis would flatten the meeting.
    low = run.dual[run.dual > 0].min(initial=run.primal.min())
    y_axis = Axis("objective", (low / 1.5, 1.5 * run.primal.max()), log=True)
    x_axis = Axis("step", (-0.02 * len(run.steps), len(run.steps) - 0.5))
    return Chart(tuple(marks), x_axis, y_axis, "The primal and the dual")


def _note(run: _Run, index: int) -> str:
    step = run.steps[index]
    if step.pair is None:
        return "Every α starts at 0. Press Step or Play."
    if step.violation <= _TOLERANCE:
        return "The KKT conditions hold, so this is the optimum."
    if index == _MAX_STEPS:
        return "The run ends here, short of the optimum. The full solver adds Newton steps."
    before = run.steps[index - 1].alpha
    moves = (
        f"α of point {row + 1}: {rounded(before[row], 3)} → {rounded(step.alpha[row], 3)}"
        for row in step.pair
    )
    return "\n".join(moves)


LESSON = Lesson(
    task=(
        "Change C or the points so that some α ends at its bound C, "
        f"and step until the gap is under {_GOAL_GAP:.0%} of the primal."
    ),
    start=_start,
    view=view,
    controls=(
        Stepper("step", "SMO step", tooltip="Go through the solve, one pair at a time"),
        Slider(
            "C",
            "C",
            low=0.01,
            high=100,
            log=True,
            tooltip="The price of slack, and the bound on every α",
            link=Link(
                lambda document: document.settings[COST],
                lambda document, C: change_settings(document, C=C),
            ),
        ),
        Toggle("svm", "Show the optimum", tooltip="The finished SVM's boundary and margins"),
    ),
)
