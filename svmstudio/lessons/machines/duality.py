"""SMO pair by pair, until the primal and the dual objective meet."""

import itertools
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Link, Slider, Toggle
from svmstudio.learners.svm import SvmPredictor
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    Stepper,
    percent,
    rounded,
    yes_or_no,
)
from svmstudio.lessons.inputs import TwoClasses, require_svm, two_classes
from svmstudio.lessons.machines.starts import overlapping
from svmstudio.lessons.sketch import alpha_chart, as_point, bar_level, line_across
from svmstudio.plot.marks import Axis, Chart, Ink, Label, Lines, Mark, Markers
from svmstudio.svm.machines import Solved, assemble, prepare
from svmstudio.svm.settings import COST, is_hard_margin
from svmstudio.svm.solver import solution_at
from svmstudio.svm.solver.stepwise import SmoStep, smo_steps
from svmstudio.theory.machines import kkt_violations, objectives
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings
from svmstudio.workspace.result import Result, from_predictor

_MAX_POINTS = 300
_MAX_STEPS = 1000
_TOLERANCE = 1e-4
_OBJECTIVES: dict[str, Ink] = {"primal": "accent", "dual": "second"}


@dataclass(frozen=True, eq=False)
class _Trace:
    steps: list[SmoStep]
    primal: Floats
    dual: Floats


def output(state: State) -> Output:
    require_svm(state.document, kernel="linear", loss="hinge", scale="none", class_weight=None)
    if is_hard_margin(state.document.settings):
        raise InputError("This lesson needs a finite C. Move its slider.")
    problem, C = two_classes(state.document, _MAX_POINTS), state["C"]
    run = state.remember("run", state.document, lambda: _solve(problem, C))
    last = len(run.steps) - 1
    index = min(state["step"], last)
    step, primal, dual = run.steps[index], run.primal[index], run.dual[index]
    violations = kkt_violations(step.alpha, problem.signs * step.scores, C)

    tallest = max(float(earlier.alpha.max()) for earlier in run.steps)
    marks: list[Mark] = [bar_level(C, len(step.alpha), "C")] if tallest >= 0.9 * C else []
    if step.pair is not None:
        pair = np.array(step.pair)
        tops = np.column_stack([pair + 1, step.alpha[pair]])
        marks.append(Markers(tops, "accent", "diamond", 8.0))
    gaps = (run.primal - run.dual) / run.primal
    numbers: Numbers = {
        "step": index,
        "primal": primal,
        "dual": dual,
        "gap": gaps[index],
        "earlier_gap": gaps[:index].min(initial=1.0),
        "violators": int((violations > _TOLERANCE).sum()),
        "support": int(np.count_nonzero(step.alpha)),
        "bounded": int((step.alpha >= C).sum()),
        "solved": step.violation <= _TOLERANCE,
        "primal_rises": int((np.diff(run.primal[: index + 1]) > 1e-9).sum()),
        "dual_falls": int((np.diff(run.dual[: index + 1]) < -1e-9).sum()),
    }
    if step.pair is not None:
        before = run.steps[index - 1].alpha
        for name, row in zip(("first", "second"), step.pair, strict=True):
            label = "+1" if problem.signs[row] > 0 else "−1"
            numbers[f"{name}_was"] = f"y = {label}\tα = {rounded(before[row], 3)}"
            numbers[f"{name}_alpha"] = step.alpha[row]
    return Output(
        overlays=tuple(_overlays(state, problem, step, violations > _TOLERANCE)),
        show_svm=state["svm"],
        numbers=numbers,
        plots={
            "objectives": Plot(_objective_chart(run, index)),
            "alphas": Plot(alpha_chart(step.alpha, problem.labels, tallest, *marks)),
        },
        note="The run ends here, short of the optimum." if index == _MAX_STEPS else "",
        last_step=last,
        result=_result(state.document, step) if state.wants(CANVAS) else None,
    )


def _result(document: Document, step: SmoStep) -> Result:
    """The step as a fit that was stopped, which is how the inspector can read it."""
    preparation = prepare(document.training_data, document.settings)
    (pair,) = preparation.pairs
    rows, problem = preparation.problem_of(pair)
    beta = np.where(preparation.labels[rows] == pair[0], 1.0, -1.0) * step.alpha[rows]
    fit = assemble(preparation, [Solved(pair, rows, problem, solution_at(problem, beta))], 0.0)
    return from_predictor(document, SvmPredictor.of(fit.model, fit))


def _solve(problem: TwoClasses, C: float) -> _Trace:
    gram, upper = problem.points @ problem.points.T, np.full(len(problem.signs), C)
    solver = smo_steps(gram, problem.signs, upper, _TOLERANCE)
    steps = list(itertools.islice(solver, _MAX_STEPS + 1))
    primal, dual = np.array([objectives(s.alpha, problem.signs * s.scores, C) for s in steps]).T
    return _Trace(steps, primal, dual)


def _overlays(state: State, problem: TwoClasses, step: SmoStep, violates: Bools) -> list[Mark]:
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
            Lines(points[list(step.pair)], "second", 2.0, "dotted", legend="Last pair"),
            Markers(points[support], "text", size=sizes, hollow=True, legend="α, by size"),
            *(
                Label(as_point(points[row]), name, anchor=(-1.6, 0.5), scale=1.2)
                for row, name in zip(step.pair, ("xᵢ", "xⱼ"), strict=True)
            ),
        ]
    marks.append(
        Markers(points[violates], "bad", "diamond", 17.0, hollow=True, legend="Breaks KKT")
    )
    return marks


def _objective_chart(run: _Trace, index: int) -> Chart:
    steps = np.arange(index + 1)
    marks: list[Mark] = []
    for (name, ink), values in zip(_OBJECTIVES.items(), (run.primal, run.dual), strict=True):
        curve = np.column_stack([steps, values[: index + 1]])[values[: index + 1] > 0]
        marks += [Lines(curve, ink, legend=name), Markers(curve[-1:], ink, size=7.0)]
    # The primal starts far above the optimum, so a linear axis would flatten the meeting.
    low = run.dual[run.dual > 0].min(initial=run.primal.min())
    y_axis = Axis("objective", (low / 1.5, 1.5 * run.primal.max()), log=True)
    x_axis = Axis("step", (-0.02 * len(run.steps), len(run.steps) - 0.5))
    return Chart(tuple(marks), x_axis, y_axis)


EXPERIMENT = Experiment(
    points={"overlapping": lambda: overlapping(5.0)},
    output=output,
    charts={CANVAS: "The points", "objectives": "The objectives", "alphas": "The multipliers"},
    readouts={
        "step": Readout("Steps taken"),
        "primal": Readout("Primal objective"),
        "dual": Readout("Dual objective"),
        "gap": Readout("Gap, of the primal", percent),
        "earlier_gap": Readout("Least gap before", percent),
        "violators": Readout("KKT violators"),
        "support": Readout("α above 0"),
        "bounded": Readout("α at C"),
        "solved": Readout("At the optimum", yes_or_no),
        "primal_rises": Readout("Times the primal rose"),
        "dual_falls": Readout("Times the dual fell"),
        "first_was": Readout("Point i had", None),
        "second_was": Readout("Point j had", None),
        "first_alpha": Readout("New αᵢ"),
        "second_alpha": Readout("New αⱼ"),
    },
    controls=(
        Stepper("step", "SMO step", tooltip="Go through the solve, one pair at a time"),
        Slider(
            "C",
            "C",
            low=0.01,
            high=100,
            log=True,
            tooltip="The cost of slack, and the bound on every α",
            link=Link(
                lambda document: document.settings[COST],
                lambda document, C: change_settings(document, C=C),
            ),
        ),
        Toggle("svm", "Show the optimum", tooltip="The finished SVM's boundary and margins"),
    ),
)
