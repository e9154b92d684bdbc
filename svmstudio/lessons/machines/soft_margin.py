"""An outlier under the hard margin, the hinge loss and the squared hinge loss."""

import math
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.parameters import Choice, Settings
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    varied,
    yes_or_no,
)
from svmstudio.lessons.inputs import fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.machines.starts import HARD_MARGIN, LOWER_LEFT, UPPER_RIGHT, points_by_class
from svmstudio.lessons.sketch import class_markers, line_across
from svmstudio.plot.marks import Axis, Chart, Ink, Lines, Mark, segments
from svmstudio.svm.settings import COST, LOSS, is_hard_margin
from svmstudio.svm.training import train
from svmstudio.theory.separability import is_separable
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import place_points
from svmstudio.workspace.result import Outcome

_FARTHEST = 3.0
_OVERLAYS = {"none": "Nothing", "prices": "C = 10 and 0.05", "losses": "The three machines"}
_RIVALS: dict[str, dict[str, dict[str, Any]]] = {
    "none": {},
    "prices": {"C = 10": {"C": 10.0}, "C = 0.05": {"C": 0.05}},
    "losses": {
        "Hinge": {"loss": "hinge"},
        "Squared hinge": {"loss": "squared_hinge"},
        "Hard margin": {"C": math.inf},
    },
}
_RIVAL_INKS: tuple[Ink, ...] = ("accent", "second", "third")


def _with_outlier(x: float, y: float, C: float) -> Document:
    return points_by_class(HARD_MARGIN | Settings(C=C), LOWER_LEFT, (*UPPER_RIGHT, (x, y)))


def output(state: State) -> Output:
    require_svm(state.document, kernel="linear", scale="none", class_weight=None)
    problem = two_classes(state.document)
    overlays = _rivals(state)
    if state.scene.result.outcome == Outcome.NOT_SEPARABLE:
        return Output(
            overlays=tuple(overlays),
            numbers={"separable": False},
            plots={"losses": _loss_plot(np.empty(0), problem.labels[:0], squared=False)},
            note="No line separates the classes, so there is no hard margin.",
        )

    fit = solved(state.scene)
    machine, settings = fit.machines[0], state.document.settings
    margins, slack = machine.functional_margins, machine.slack
    paying, wrong = slack > 1e-5, int((margins <= 0).sum())
    w, _ = fitted_line(fit)
    if w.any():
        ends = problem.points + np.outer(problem.signs * slack, w / (w @ w))
        strokes = segments(problem.points[paying], ends[paying])
        overlays.append(Lines(strokes, "bad", legend="Slack" if paying.any() else ""))

    squared = settings[LOSS] == "squared_hinge"
    worst = int(margins.argmin())
    numbers: Numbers = {
        "separable": is_separable(problem.points, problem.signs),
        "width": machine.margin_width,
        "paying": int(paying.sum()),
        "wrong": wrong,
        "norm_term": float(w @ w) / 2,
        "worst_margin": margins[worst],
        "worst_slack": slack[worst],
        "worst_alpha": machine.alpha[worst],
    }
    if not is_hard_margin(settings):
        penalty = settings[COST] * float(slack @ slack / 2 if squared else slack.sum())
        numbers |= {"price": settings[COST], "slack_term": round(penalty, 5)}
    plots = {"losses": _loss_plot(margins, problem.labels, squared)}
    return Output(overlays=tuple(overlays), numbers=numbers, plots=plots)


def _rivals(state: State) -> list[Mark]:
    """The boundaries that other settings give on the same points."""
    document = state.document
    # With no slack allowed the losses could not differ, so they are then compared at C = 1.
    base = (
        document.settings | Settings(C=1.0)
        if is_hard_margin(document.settings)
        else document.settings
    )
    marks: list[Mark] = []
    for (name, changes), ink in zip(_RIVALS[state["compare"]].items(), _RIVAL_INKS, strict=False):
        settings = base | changes
        try:
            fit = train(document.training_data, settings, state.monitor.silent())
        except NoSolutionError:
            continue
        marks.append(Lines(line_across(*fitted_line(fit), state.viewport), ink, 2.0, legend=name))
    return marks


def _loss_plot(margins: Floats, labels: Ints, squared: bool) -> Plot:
    # Points far beyond the margin lose nothing, and would squeeze the rest of the chart.
    margins = np.minimum(margins, _FARTHEST)
    low, high = min(-1.0, margins.min(initial=0) - 0.3), _FARTHEST + 0.2
    along = np.concatenate([np.linspace(low, 1, 60), [high]])
    hinge, slack = np.maximum(0, 1 - along), np.maximum(0, 1 - margins)
    zero_one = np.array([[low, 1], [0, 1], [0, 0], [high, 0]])
    in_use, other = (slack**2, slack) if squared else (slack, slack**2)
    marks: tuple[Mark, ...] = (
        Lines(zero_one, "muted", legend="0-1"),
        Lines(np.column_stack([along, hinge]), "accent", legend="hinge ξ"),
        Lines(np.column_stack([along, hinge**2]), "second", legend="squared ξ²"),
        *class_markers(np.column_stack([margins, margins <= 0]), labels, 5.0),
        *class_markers(np.column_stack([margins, other]), labels, 5.0),
        *class_markers(np.column_stack([margins, in_use]), labels, 9.0),
    )
    top = max(3.0, 1.1 * float(slack.max(initial=0)) ** 2)
    y_axis = Axis("loss", (-0.05 * top, top))
    x_axis = Axis(f"y·f(x), capped at {_FARTHEST:g}", (low, high))
    return Plot(Chart(marks, x_axis, y_axis))


def _vary(document: Document, seed: int) -> Document:
    """Turning and resizing change no slack, so the odd point, which is the last, moves as well."""
    nudge = np.random.default_rng(seed).uniform(-0.6, 0.6, 2)
    return varied(place_points(document, [len(document) - 1], [document.points[-1] + nudge]), seed)


EXPERIMENT = Experiment(
    points={
        "stray": lambda: _with_outlier(-0.2, 0.4, math.inf),
        "crossed": lambda: _with_outlier(-2.0, -1.2, 1.0),
        "far": lambda: _with_outlier(-3.8, -2.8, 1.0),
    },
    output=output,
    vary=_vary,
    charts={CANVAS: "The points", "losses": "The three losses"},
    readouts={
        "separable": Readout("Separable", yes_or_no),
        "width": Readout("Margin width"),
        "paying": Readout("Points with slack"),
        "wrong": Readout("Misclassified"),
        "price": Readout("C"),
        "norm_term": Readout("½‖w‖²"),
        "slack_term": Readout("Cost of all slack"),
        "worst_margin": Readout("Outlier's y·f(x)"),
        "worst_slack": Readout("Outlier's slack ξ"),
        "worst_alpha": Readout("Outlier's α"),
    },
    controls=(
        Choice(
            "compare",
            "Overlay",
            options=_OVERLAYS,
            tooltip="Draw the boundaries of other settings on the same points",
        ),
    ),
)
