"""Four ways to build one classifier from binary machines, and where each is undecided."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Choice, Settings, Toggle
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Output,
    Place,
    Plot,
    Readout,
    State,
    percent,
)
from svmstudio.lessons.inputs import plane_data, require_svm
from svmstudio.lessons.machines.starts import HARD_MARGIN, cluster, points_by_class
from svmstudio.lessons.sketch import REGION_OPACITY
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Area, Axis, Bars, Chart, Label, Lines, Mark, bars
from svmstudio.svm.fit import Fit
from svmstudio.svm.training import train
from svmstudio.theory.machines import (
    AMBIGUOUS,
    by_largest_score,
    by_sign,
    by_sign_without_last,
    by_votes,
)
from svmstudio.workspace.document import Document

_FEWER, _SIGNS, _DUELS, _LARGEST = "fewer", "signs", "duels", "largest"
_RULES = {
    _FEWER: "K − 1 by sign",
    _SIGNS: "K by sign",
    _DUELS: "One-vs-one",
    _LARGEST: "Largest score",
}
_MAX_CLASSES = 9
_NOTES = {
    _FEWER: "The last class has no machine, and gets what nobody claims. Hatched: several claims.",
    _SIGNS: "Hatched: no machine says yes, or several do.",
    _DUELS: "Hatched: the vote is tied. Outside this lesson, a tie goes to the earliest class.",
    _LARGEST: "The same K machines, but the highest f(x) wins, so nothing is left undecided.",
}


@dataclass(frozen=True, eq=False)
class _Machines:
    against_rest: Fit
    duels: Fit

    def scores(self, rule: str, points: Floats) -> Floats:
        return (self.duels if rule == _DUELS else self.against_rest).model.scores(points)

    def decide(self, rule: str, scores: Floats) -> Ints:
        """The document's class for each row of scores, or AMBIGUOUS."""
        if rule == _DUELS:
            winners = by_votes(self.duels.model.votes(scores))
        else:
            winners = {
                _FEWER: by_sign_without_last,
                _SIGNS: by_sign,
                _LARGEST: by_largest_score,
            }[rule](scores)
        return np.where(winners == AMBIGUOUS, AMBIGUOUS, self.duels.dataset_classes[winners])

    def classify(self, rule: str, points: Floats) -> Ints:
        return self.decide(rule, self.scores(rule, points))


def _start() -> Document:
    return points_by_class(
        HARD_MARGIN | Settings(C=10.0, tol=1e-5),
        [*cluster((-2.3, -1.0), 0.9, 6, seed=1), (-1.0, 0.1)],
        [*cluster((2.0, -1.4), 0.9, 6, seed=2), (0.2, -1.5)],
        [*cluster((0.3, 2.3), 0.9, 6, seed=3), (1.4, 0.9)],
    )


def output(state: State) -> Output:
    require_svm(state.document)
    data = plane_data(state.document)
    count = int(np.count_nonzero(data.class_counts))
    if not 3 <= count <= _MAX_CLASSES:
        raise InputError(f"This lesson needs points of 3 to {_MAX_CLASSES} classes, not {count}.")
    machines = state.remember("machines", state.document, lambda: _train(state))
    rule, mesh = state["rule"], Mesh.over(state.viewport, 160)
    inputs = (machines, state.viewport)
    shares = state.remember("shares", inputs, lambda: _undecided_shares(machines, mesh))
    overlays: tuple[Mark, ...] = ()
    if state.wants(CANVAS):
        overlays = state.remember(
            "picture",
            (inputs, rule, state["lines"]),
            lambda: _picture(machines, rule, mesh, state["lines"]),
        )
    verdicts = machines.classify(rule, data.X)
    return Output(
        overlays=overlays,
        show_svm=False,
        numbers={
            "machines": {_FEWER: count - 1, _DUELS: count * (count - 1) // 2}.get(rule, count),
            "wrong": int(np.count_nonzero(verdicts != data.y)),
            "undecided": int(np.count_nonzero(verdicts == AMBIGUOUS)),
            "duels_wrong": int(np.count_nonzero(machines.classify(_DUELS, data.X) != data.y)),
            "area": shares[list(_RULES).index(rule)] / 100,
            "claims": _claims(machines, np.array([state["probe"]])),
            "poll": _poll(state, machines),
        },
        plots={"shares": Plot(_share_chart(shares))},
        note=_NOTES[rule],
    )


def _claims(machines: _Machines, probe: Floats) -> int:
    return int(np.count_nonzero(machines.scores(_SIGNS, probe) > 0))


def _train(state: State) -> _Machines:
    data, settings, monitor = state.document.training_data, state.document.settings, state.monitor
    return _Machines(
        train(data, settings | Settings(multiclass="ovr"), monitor.silent()),
        train(data, settings | Settings(multiclass="ovo"), monitor.silent()),
    )


def _picture(machines: _Machines, rule: str, mesh: Mesh, lines: bool) -> tuple[Mark, ...]:
    scores = machines.scores(rule, mesh.points)
    winners = machines.decide(rule, scores)
    if rule == _FEWER:
        scores = scores[:, :-1]
    # This falls to 0 wherever the verdict can change, which puts the outlines between the nodes.
    if rule == _LARGEST:
        firmness = np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)
    else:
        firmness = abs(scores).min(axis=1)

    def region(winner: int) -> Floats:
        return mesh.positive_area(np.where(winners == winner, firmness, -firmness))

    classes = machines.duels.dataset_classes.tolist()
    marks: list[Mark] = [Area(region(k), k, REGION_OPACITY) for k in classes]
    if rule == _LARGEST:
        marks.append(Lines(mesh.borders(scores), "text"))
    else:
        marks.append(Area(region(AMBIGUOUS), "muted", 0.7, hatched=True, legend="Undecided"))
    if lines:
        for index, column in enumerate(scores.T):
            curve = mesh.zero_line(column)
            marks.append(Lines(curve, "text") if rule == _DUELS else Lines(curve, classes[index]))
    return tuple(marks)


def _poll(state: State, machines: _Machines) -> str:
    at = state["probe"] if "probe" in state.wanted else state.cursor
    if at is None:
        return "–"
    model, rule = machines.duels.model, state["rule"]
    scores = machines.scores(rule, np.array([at]))[0]
    if rule == _DUELS:
        tally = zip(model.classes, model.votes(scores), strict=True)
        return ", ".join(f"{name} {votes:.0f}" for name, votes in tally)
    claims = np.flatnonzero(scores[: -1 if rule == _FEWER else None] > 0)
    return ", ".join(model.classes[k] for k in claims) or "nobody"


def _undecided_shares(machines: _Machines, mesh: Mesh) -> Floats:
    points = mesh.points
    return np.array([100 * np.mean(machines.classify(r, points) == AMBIGUOUS) for r in _RULES])


def _share_chart(shares: Floats) -> Chart:
    marks: list[Mark] = []
    for place, share in enumerate(shares):
        marks += [
            Bars(bars(place + np.array([-0.3, 0.3]), np.array([share])), "muted", 0.7),
            Label((place, share), f"{share:.2g}%", anchor=(0.5, 0.0)),
        ]
    ticks = tuple(enumerate(("K − 1", "K", "one-vs-one", "largest")))
    y_axis = Axis("% of the view", (0.0, 1.25 * max(shares.max(), 1.0)))
    return Chart(tuple(marks), Axis(range=(-0.6, 3.6), ticks=ticks), y_axis, "Left undecided")


EXPERIMENT = Experiment(
    points={"three-groups": _start},
    output=output,
    charts={CANVAS: "The points", "shares": "What is left undecided"},
    readouts={
        "machines": Readout("Machines"),
        "wrong": Readout("Points not right"),
        "undecided": Readout("Points undecided"),
        "duels_wrong": Readout("Wrong by one-vs-one"),
        "area": Readout("View undecided", percent),
        "claims": Readout("Machines that say yes"),
        "poll": Readout("Claimed by", None),
    },
    controls=(
        Choice(
            "rule",
            "Rule",
            options=_RULES,
            default=_SIGNS,
            tooltip="How the binary machines' answers are combined",
        ),
        Toggle("lines", "Show each machine", default=True, tooltip="Where each one has f(x) = 0"),
        Place(
            "probe", "x", default=(-2.2, 2.2), tooltip="Drag to ask the machines about this place"
        ),
    ),
    follows_cursor=True,
)
