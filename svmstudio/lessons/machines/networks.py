"""The two answers to XOR, more neurons or a kernel, and how each is trained."""

import itertools
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Choice, Settings, Slider
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Place,
    Plot,
    Readout,
    State,
    percent,
)
from svmstudio.lessons.inputs import TwoClasses, fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.machines.starts import HARD_MARGIN, overlapping, points_by_class, xor
from svmstudio.lessons.sketch import line_across, sides, vector
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Axis, Chart, Label, Lines, Mark
from svmstudio.svm.settings import COST, is_hard_margin
from svmstudio.svm.solver.stepwise import smo_steps
from svmstudio.theory.machines import objectives
from svmstudio.theory.networks import descend_hinge, train_networks

_MAX_POINTS = 200
_STARTS = 12
_STEPS = 200
_QUADRATIC = HARD_MARGIN | Settings(kernel="poly", degree=2, gamma=1.0)
_CORNERS = ((1, 1), (-1, -1)), ((1, -1), (-1, 1))
_FINEST = 1e-5  # share of the optimum, below which the chart does not go


def output(state: State) -> Output:
    problem = two_classes(state.document, _MAX_POINTS)
    return {"network": _network, "svm": _svm, "descent": _descent}[state["machine"]](state, problem)


def _network(state: State, problem: TwoClasses) -> Output:
    networks, losses = state.remember(
        "networks",
        (state.document.training_data, state["neurons"]),
        lambda: train_networks(
            problem.points, problem.signs, state["neurons"], _STARTS, state.monitor
        ),
    )
    # With no start chosen, the best of them stands for what so many neurons can do.
    chosen = state["seed"] - 1 if state["seed"] else int(losses[:, -1].argmin())
    network, mesh = networks.only(chosen), Mesh.over(state.viewport, 120)
    wrong = (problem.signs * networks.scores(problem.points) <= 0).sum(axis=1)
    scores = network.scores(mesh.points)[0]
    overlays: tuple[Mark, ...] = (
        *sides(mesh, scores, problem),
        *(
            Lines(line_across(w[:2], w[2], state.viewport), "muted", 1.5, "dashed", legend="Neuron")
            for w in network.hidden[0].T
        ),
        Lines(mesh.zero_line(scores), "accent", 2.0, legend="Network"),
    )
    return Output(
        overlays=overlays,
        show_svm=False,
        numbers={
            "wrong": int(wrong[chosen]),
            "loss": losses[chosen, -1],
            "least_loss": losses[:, -1].min(),
            "stuck": int(np.count_nonzero(wrong > wrong.min())),
        },
        plots={"runs": Plot(_runs_chart(list(losses), chosen, "epoch", "loss"))},
    )


def _svm(state: State, problem: TwoClasses) -> Output:
    require_svm(state.document, scale="none", loss="hinge")
    fit = solved(state.scene)
    machine, probe = fit.machines[0], np.array([state["probe"]])
    numbers: Numbers = {
        "wrong": int(np.count_nonzero(machine.functional_margins <= 0)),
        "alphas": ", ".join(dict.fromkeys(f"{alpha:.3g}" for alpha in machine.alpha[:4])),
        "at": vector(probe[0]),
        "f": fit.model.scores(probe)[0, 0],
    }
    plots = {}
    if state.wants("runs", "optima"):
        gram = fit.model.kernel.matrix(problem.points, problem.points)
        runs = state.remember("orders", fit, lambda: _smo_runs(state, gram, problem.signs))
        ends = np.sort([run[-1] for run in runs])
        numbers["optima"] = 1 + int(np.count_nonzero(np.diff(ends) > 1e-3 * abs(ends[-1])))
        plots["runs"] = Plot(_runs_chart(runs, -1, "SMO step", "dual objective"))
    marks = (Label(state["probe"], "x", "accent", (0.5, -0.6)),) * ("probe" in state.wanted)
    return Output(overlays=marks, numbers=numbers, plots=plots)


def _smo_runs(state: State, gram: Floats, signs: Floats) -> list[Floats]:
    """SMO starts with the first violator that it meets, so each order takes a path of its own."""
    rng = np.random.default_rng(0)
    orders = (rng.permutation(len(signs)) for _ in range(_STARTS))
    return [_smo(state, gram[np.ix_(rows, rows)], signs[rows], 2000)[:, 1] for rows in orders]


def _smo(state: State, gram: Floats, signs: Floats, most: int) -> Floats:
    """The primal and the dual objective at each step."""
    state.monitor.check()
    C = min(state.document.settings[COST], 1e9)
    steps = itertools.islice(smo_steps(gram, signs, np.full(len(signs), C), 1e-6), most + 1)
    return np.array([objectives(step.alpha, signs * step.scores, C) for step in steps])


def _descent(state: State, problem: TwoClasses) -> Output:
    require_svm(state.document, kernel="linear", scale="none", loss="hinge")
    if is_hard_margin(state.document.settings):
        raise InputError("Gradient descent needs a finite C. Undo, or restart the step.")
    fit, points, signs = solved(state.scene), problem.points, problem.signs
    path = descend_hinge(points, signs, state.document.settings[COST], state["rate"], _STEPS)
    smo, least = _smo(state, points @ points.T, signs, _STEPS)[:, 0], fit.report.dual_objective
    marks: list[Mark] = []
    for values, ink, name in ((path[:, 3], "accent", "Descent"), (smo, "second", "SMO")):
        curve = np.column_stack(
            [np.arange(len(values)), 100 * np.maximum(values / least - 1, _FINEST)]
        )
        marks.append(Lines(curve, ink, legend=name))  # type: ignore[arg-type]
    y_axis = Axis("% above the optimum", (100 * _FINEST, 1e4), log=True)
    return Output(
        overlays=(
            Lines(line_across(*fitted_line(fit), state.viewport), "second", 2.0, legend="Optimum"),
            Lines(
                line_across(path[-1, :2], path[-1, 2], state.viewport),
                "accent",
                2.0,
                legend="Descent",
            ),
        ),
        show_svm=False,
        numbers={"excess": path[-20:, 3].max() / least - 1, "smo_steps": len(smo) - 1},
        plots={"runs": Plot(Chart(tuple(marks), Axis("step", (0.0, _STEPS)), y_axis))},
    )


def _runs_chart(runs: list[Floats], chosen: int, across: str, up: str) -> Chart:
    lines = [
        Lines(np.column_stack([np.arange(1, len(run) + 1), run]), "muted", 1.0) for run in runs
    ]
    lines += [replace(lines[chosen], ink="accent", width=2.5)] * (chosen >= 0)
    top = 1.1 * max(max(run[-1] for run in runs), 0.8 * (chosen >= 0))
    return Chart(tuple(lines), Axis(across, log=True), Axis(up, (0.0, top)), f"{len(runs)} runs")


EXPERIMENT = Experiment(
    points={
        "xor": lambda: xor(_QUADRATIC),
        "corners": lambda: points_by_class(_QUADRATIC, *_CORNERS),
        "overlapping": lambda: overlapping(1.0),
    },
    output=output,
    charts={CANVAS: "The points", "runs": "The training runs"},
    readouts={
        "wrong": Readout("Points wrong"),
        "loss": Readout("Final loss"),
        "least_loss": Readout("Least of 12 starts"),
        "stuck": Readout("Starts that get stuck"),
        "alphas": Readout("α", None),
        "at": Readout("x", None),
        "f": Readout("f(x)"),
        "optima": Readout("Different end values"),
        "excess": Readout("Above the optimum", percent),
        "smo_steps": Readout("SMO's steps"),
    },
    controls=(
        Choice(
            "machine",
            "Machine",
            options={"network": "Network", "svm": "SVM", "descent": "Hinge descent"},
            tooltip="What is trained",
        ),
        Slider(
            "neurons", "Hidden neurons", low=1, high=8, default=1, whole=True, tooltip="How many"
        ),
        Slider(
            "seed",
            "Random start",
            low=0,
            high=_STARTS,
            whole=True,
            tooltip="Which first weights to descend from. 0 is the start that ends best",
        ),
        Slider(
            "rate",
            "Step size η",
            low=1e-5,
            high=1.0,
            default=0.3,
            log=True,
            tooltip="Of gradient descent on the hinge loss",
        ),
        Place("probe", "x", default=(0.5, 1.4), tooltip="Drag to read f here"),
    ),
)
