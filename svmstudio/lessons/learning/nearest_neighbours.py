"""1-NN settles inside the Cover–Hart band; with k ≈ √n the rule reaches the Bayes risk."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Slider
from svmstudio.data.dataset import Dataset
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
    yes_or_no,
)
from svmstudio.lessons.learning.charts import band, choose_whole, level, marker, risk_axis, series
from svmstudio.lessons.learning.known import (
    GAUSSIANS,
    NEW_SAMPLE,
    SAMPLE_SIZE,
    canvas_sample,
    known_distribution,
    starting_sample,
)
from svmstudio.lessons.sketch import REGION_OPACITY
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Area, Axis, Chart, Lines, Mark, Markers, segments
from svmstudio.theory.distribution import TWO_GAUSSIANS, Component, Distribution, Mixture
from svmstudio.theory.neighbours import Neighbours, cover_hart_ceiling, neighbour_trial
from svmstudio.theory.pictures import class_ink
from svmstudio.theory.risk import COARSE, Risk, bayes_risk, integrator

_MOST_K = 200
# The number of samples of each size. Small samples vary most, and cost least.
_REPEATS = {10: 40, 30: 30, 100: 20, 300: 10, 1000: 6, 3000: 3, 10_000: 2, 30_000: 1}
_APART = (Component((-3.2, 0.0), (0.7, 0.9)), Component((3.2, 0.0), (0.7, 0.9)))
_SHARED = Component((0.0, 0.0), (0.4, 0.9), weight=2 / 3)
# 1-NN's limit is at its ceiling where the posterior is equally sure everywhere,
_CEILING = Distribution(tuple(map(Mixture, "AB", zip(_APART))), noise=0.2, seed=1)
# and at its floor where the posterior is only ever 0, ½ or 1.
_FLOOR = Distribution(tuple(map(Mixture, "AB", ((own, _SHARED) for own in _APART))), seed=1)


def output(state: State) -> Iterator[Output]:
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    rule, k = Neighbours(sample.X, sample.y, 2), min(state["k"], len(sample))
    best, probe = bayes_risk(distribution).value, np.array([state["probe"]])
    voters = rule.nearest(probe, k)[0]
    numbers: Numbers = {
        "bayes": best,
        "ceiling": cover_hart_ceiling(best),
        "limit": integrator(distribution).nearest_neighbour_limit.value,
        "votes": "\t".join(
            f"{name} {np.count_nonzero(sample.y[voters] == label)}"
            for label, name in enumerate(sample.classes)
        ),
        "outvoted": bool(rule.classify(probe, k)[0] != sample.y[voters[0]]),
    }
    plots = {}
    if state.wants("by_k", "training", "risk", "excess"):
        risks = state.remember(
            "risks",
            (distribution, state.document.training_data),
            lambda: _risks_by_k(distribution, sample, rule, state.monitor),
        )
        training, risk = risks[k - 1]
        numbers |= {"training": training, "risk": risk.value, "excess": risk.value - best}
        plots["by_k"] = Plot(_k_chart(risks, k, best), on_click=choose_whole("k", len(risks)))
    overlays: list[Mark] = []
    if state.wants(CANVAS):
        overlays += state.remember("regions", (state.document, k), lambda: _regions(state, rule, k))
    if state.wants("probe"):
        overlays += [
            Lines(segments(sample.X[voters], probe.repeat(k, axis=0)), "text", 1.0, opacity=0.7),
            Markers(sample.X[voters], "text", size=17.0, hollow=True, legend="Voter"),
        ]
    shown = Output(overlays=tuple(overlays), show_svm=False, numbers=numbers, plots=plots)
    yield shown
    means: dict[int, list[float]] = {}
    for done, (count, repeats) in enumerate(_REPEATS.items() if state.wants("growth") else ()):
        trials = []
        for repeat in range(repeats):
            state.monitor.step(done / len(_REPEATS), f"Samples of {count:,} points")
            trials.append(neighbour_trial(distribution, count, repeat))
        means[count] = np.mean(trials, axis=0).tolist()
        yield replace(shown, plots={**plots, "growth": Plot(_growth_chart(means, best))})


def _regions(state: State, rule: Neighbours, k: int) -> list[Mark]:
    distribution = known_distribution(state.document)
    mesh = Mesh.around(distribution.extent(), 400 if k < 10 else 240)
    decisions = rule.classify(mesh.points, k, state.monitor).reshape(mesh.shape)
    lead = gaussian_filter(decisions - 0.5, 0.7)  # Blurring smooths the mesh's steps.
    inks = (class_ink(name, state.document.data.classes) for name in distribution.classes)
    return [
        *(
            Area(mesh.positive_area(side * lead), ink, 1.5 * REGION_OPACITY)
            for side, ink in zip((-1, 1), inks, strict=True)
        ),
        Lines(mesh.zero_line(lead), "muted", 1.0, legend=f"{k}-NN"),
    ]


def _risks_by_k(
    distribution: Distribution, sample: Dataset, rule: Neighbours, monitor: Monitor
) -> list[tuple[float, Risk]]:
    """The training risk and the true risk for k = 1, 2, 3, ..."""
    ks = range(1, min(_MOST_K, len(sample)) + 1)
    nodes = integrator(distribution, COARSE)
    training = np.mean(rule.classify_for_each(ks, sample.X, monitor) != sample.y, axis=1)
    true = map(nodes.risk_of_decisions, rule.classify_for_each(ks, nodes.nodes, monitor))
    return list(zip(training.tolist(), true, strict=True))


def _k_chart(risks: list[tuple[float, Risk]], k: int, best: float) -> Chart:
    training, true = np.array([(empirical, risk.value) for empirical, risk in risks]).T
    # An even k only adds ties, which would draw a saw.
    ks, across = np.arange(1, len(risks) + 1, 2), (1.0, float(len(risks)))
    marks = (
        level(across, best, "good", "R*"),
        series(ks, training[ks - 1], "text", "Training"),
        series(ks, true[ks - 1], "accent", "True"),
        marker(k, true[k - 1], "accent"),
    )
    top = max(true[: len(true) // 2 + 1].max(), true[k - 1])
    return Chart(marks, Axis("k", across, log=True), risk_axis(top))


def _growth_chart(means: dict[int, list[float]], best: float) -> Chart:
    nearest, several = np.reshape(list(means.values()), (-1, 2)).T
    across, ceiling = (float(min(_REPEATS)), float(max(_REPEATS))), cover_hart_ceiling(best)
    marks = (
        band(across, best, ceiling, "good", "Cover–Hart band"),
        level(across, best, "good", ""),
        series(list(means), nearest, "text", "1-NN"),
        series(list(means), several, "accent", "k ≈ √n"),
    )
    top = np.max([ceiling, *nearest, *several])
    return Chart(marks, Axis("n", across, log=True), risk_axis(top))


EXPERIMENT = Experiment(
    points={
        "overlapping": lambda: starting_sample(TWO_GAUSSIANS, 200),
        "ceiling": lambda: starting_sample(_CEILING, 200),
        "floor": lambda: starting_sample(_FLOOR, 200),
    },
    output=output,
    charts={CANVAS: "The points", "by_k": "Risk against k", "growth": "Risk as n grows"},
    readouts={
        "votes": Readout("Votes", None),
        "outvoted": Readout("Nearest is outvoted", yes_or_no),
        "training": Readout("Training risk", percent),
        "risk": Readout("True risk", percent),
        "excess": Readout("R − R*", percent),
        "bayes": Readout("Bayes risk R*", percent),
        "ceiling": Readout("2R*(1 − R*)", percent),
        "limit": Readout("1-NN as n → ∞", percent),
    },
    controls=(
        Slider(
            "k",
            "Neighbours k",
            tooltip="How many of the nearest points vote",
            default=1,
            low=1,
            high=_MOST_K,
            log=True,
            whole=True,
        ),
        SAMPLE_SIZE,
        NEW_SAMPLE,
        GAUSSIANS,
        Place("probe", "x", default=(-2.2, 1.6), tooltip="Drag to see who votes here"),
    ),
    slow={"by_k", "growth", "training", "risk", "excess"},
)
