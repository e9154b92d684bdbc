"""Cover's theorem, tested on random labellings of the points on the canvas."""

from collections.abc import Iterator

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.lessons.lesson import Plot, Readout, State, View
from svmstudio.lessons.sketch import number
from svmstudio.plot.marks import Axis, Chart, Ink, Lines, Mark, Markers
from svmstudio.theory.feature_maps import count_separable, quadratic
from svmstudio.theory.separability import cover_fraction

_LARGEST_SAMPLE = 18
_ROUNDS = 10
_TRIALS_A_ROUND = 20
_SPACES: dict[int, Ink] = {2: "third", 3: "accent", 5: "second"}


def cover_views(state: State, points: Floats) -> Iterator[View]:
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
        view = _view(sizes, counts, done * _TRIALS_A_ROUND)
        yield view
    state.memory["cover"] = inputs, view


def _view(sizes: range, counts: Floats, trials: int) -> View:
    measured = counts / trials
    formula = np.array([[cover_fraction(n, d) for n in sizes] for d in _SPACES])
    marks: list[Mark] = []
    for (d, ink), found, expected in zip(_SPACES.items(), measured, formula, strict=True):
        marks += [
            Lines(np.column_stack([sizes, expected]), ink, legend=f"d = {d}"),
            Markers(np.column_stack([sizes, found]), ink, size=6.0),
        ]
    y_axis = Axis("share separable", (-0.04, 1.04))
    chart = Chart(tuple(marks), Axis("n points"), y_axis, "Cover's formula, tested")
    return View(
        readouts=(
            Readout("Tosses for each dot", str(trials)),
            Readout("Mean difference", number(abs(measured - formula).mean(), 2)),
        ),
        plots=(Plot(chart, aspect=0.8),),
        note=(
            "Each dot labels n of your points by coin tosses: in the plane (d = 2), under the "
            "quadratic map (3), and under both together (5). The lines are the formula. It "
            "needs general position, so points in a row fall below it."
        ),
    )
