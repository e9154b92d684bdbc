"""An outlier under the hard margin, the hinge loss and the squared hinge loss."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.parameters import Choice, Settings
from svmstudio.lessons.inputs import fitted_line, require_svm, solved, two_classes
from svmstudio.lessons.lesson import Button, Change, Lesson, Plot, Readout, State, View
from svmstudio.lessons.machines.starts import HARD_MARGIN, LOWER_LEFT, UPPER_RIGHT, points_by_class
from svmstudio.lessons.sketch import class_markers, line_across, rounded
from svmstudio.plot.marks import Axis, Chart, Ink, Lines, Mark, segments
from svmstudio.svm.settings import COST, LOSS, is_hard_margin
from svmstudio.svm.training import train
from svmstudio.theory.separability import is_separable
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings
from svmstudio.workspace.result import Outcome

_OUTLIER = (-0.9, -0.2)
_FARTHEST = 3.0
_RIVALS: dict[str, dict[str, dict[str, Any]]] = {
    "Nothing": {},
    "C = 10 and 0.05": {"C = 10": {"C": 10.0}, "C = 0.05": {"C": 0.05}},
    "The three machines": {
        "Hinge": {"loss": "hinge"},
        "Squared hinge": {"loss": "squared_hinge"},
        "Hard margin": {"C": math.inf},
    },
}
_RIVAL_INKS: tuple[Ink, ...] = ("accent", "second", "third")


def _start() -> Document:
    return points_by_class(HARD_MARGIN, LOWER_LEFT, (*UPPER_RIGHT, _OUTLIER))


def view(state: State) -> View:
    require_svm(state.document, kernel="linear", scale="none", class_weight=None)
    problem = two_classes(state.document)
    overlays, rival_readouts = _rivals(state)
    if state.scene.result.outcome == Outcome.NOT_SEPARABLE:
        note = "No line separates the classes, so there is no hard margin. Choose a finite C."
        curves = _loss_plot(np.empty(0), problem.labels[:0], squared=False)
        return View(
            overlays=tuple(overlays), readouts=tuple(rival_readouts), plots=(curves,), note=note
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
    readouts = [
        Readout("Margin width", rounded(machine.margin_width)),
        Readout("Points with slack", str(paying.sum())),
        Readout("Misclassified", str(wrong)),
        Readout("½‖w‖²", rounded(float(w @ w) / 2)),
    ]
    if not is_hard_margin(settings):
        penalty = settings[COST] * float(slack @ slack / 2 if squared else slack.sum())
        readouts.append(Readout("(C/2) Σ ξᵢ²" if squared else "C Σ ξᵢ", rounded(round(penalty, 5))))
    return View(
        overlays=tuple(overlays),
        readouts=(*readouts, *rival_readouts),
        plots=(_loss_plot(margins, problem.labels, squared),),
        task_met=wrong == 1 and not is_separable(problem.points, problem.signs),
    )


def _rivals(state: State) -> tuple[list[Mark], list[Readout]]:
    """The boundaries that other settings give on the same points."""
    document = state.document
    # With no slack allowed the losses could not differ, so they are then compared at C = 1.
    base = (
        document.settings | Settings(C=1.0)
        if is_hard_margin(document.settings)
        else document.settings
    )
    marks: list[Mark] = []
    readouts = []
    for (name, changes), ink in zip(_RIVALS[state["compare"]].items(), _RIVAL_INKS, strict=False):
        settings = base | changes
        try:
            fit = train(document.training_data, settings, state.monitor.silent())
        except NoSolutionError:
            readouts.append(Readout(f"{name}: width", "none"))
            continue
        legend = name if "C" in changes else f"{name}, C = {rounded(settings[COST])}"
        marks.append(Lines(line_across(*fitted_line(fit), state.viewport), ink, 2.0, legend=legend))
        readouts.append(Readout(f"{name}: width", rounded(fit.machines[0].margin_width)))
    return marks, readouts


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
    return Plot(Chart(marks, x_axis, y_axis, "The three losses"), aspect=0.7)


def _set_c(C: float) -> Callable[[State], Change]:
    return lambda state: Change(document=change_settings(state.document, C=C), label="Change C")


LESSON = Lesson(
    task=(
        "Drag the outlier in among the other class until no hard margin exists. "
        "Then find a C at which just one point is misclassified."
    ),
    start=_start,
    view=view,
    controls=(
        Button("strict", "C = 10", tooltip="Make slack dear", action=_set_c(10.0)),
        Button("lenient", "C = 0.05", tooltip="Make slack cheap", action=_set_c(0.05)),
        Choice(
            "compare",
            "Overlay",
            options=tuple(_RIVALS),
            tooltip="Draw the boundaries of other settings on the same points",
        ),
    ),
    workbench_controls=("C", "loss"),
)
