"""1-NN settles inside the Cover–Hart band; with k ≈ √n the rule reaches the Bayes risk."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Slider
from svmstudio.data.dataset import Dataset
from svmstudio.lessons.learning.charts import (
    band,
    choose_whole,
    level,
    marker,
    risk_axis,
    risk_text,
    series,
)
from svmstudio.lessons.learning.known import (
    NEW_SAMPLE,
    SAMPLE_SIZE,
    backdrop,
    canvas_sample,
    component_handles,
    known_distribution,
    starting_sample,
)
from svmstudio.lessons.lesson import Lesson, Plot, Readout, State, View
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Axis, Chart, Lines
from svmstudio.theory.distribution import TWO_GAUSSIANS, Distribution
from svmstudio.theory.neighbours import Neighbours, cover_hart_ceiling, neighbour_trial
from svmstudio.theory.risk import COARSE, Risk, bayes_risk, integrator

_MOST_K = 200
# The number of samples of each size. Small samples vary most, and cost least.
_REPEATS = {10: 40, 30: 30, 100: 20, 300: 10, 1000: 6, 3000: 3, 10_000: 2, 30_000: 1}
_CLOSE = 0.015


def view(state: State) -> Iterator[View]:
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    rule, k = Neighbours(sample.X, sample.y, 2), min(state["k"], len(sample))
    risks = state.remember(
        "risks",
        (distribution, state.document.training_data),
        lambda: _risks_by_k(distribution, sample, rule, state.monitor),
    )
    training_risk, risk = risks[k - 1]
    best = bayes_risk(distribution).value
    mesh = Mesh.around(distribution.extent(), 480 if k < 10 else 240)
    borders = mesh.borders_of_decisions(rule.classify(mesh.points, k, state.monitor))
    by_k = Plot(_k_chart(risks, k, best), on_click=choose_whole("k", len(risks)))
    shown = View(
        overlays=(*backdrop(state.document), Lines(borders, "accent", legend=f"{k}-NN")),
        show_svm=False,
        readouts=(
            Readout("Training risk", risk_text(training_risk)),
            Readout("True risk", str(risk)),
            Readout("Bayes risk R*", risk_text(best)),
            Readout("2R*(1 − R*)", risk_text(cover_hart_ceiling(best))),
            Readout(
                "1-NN as n → ∞", risk_text(integrator(distribution).nearest_neighbour_limit.value)
            ),
        ),
        note="The band holds only for 1-NN's limit: a small sample can lie above it. "
        "The second chart averages fresh samples of each size.",
        task_met=risk.value - best <= _CLOSE,
    )
    means: dict[int, list[float]] = {}
    yield replace(shown, plots=(by_k, Plot(_growth_chart(means, best))))
    for done, (count, repeats) in enumerate(_REPEATS.items()):
        trials = []
        for repeat in range(repeats):
            state.monitor.step(done / len(_REPEATS), f"Samples of {count:,} points")
            trials.append(neighbour_trial(distribution, count, repeat))
        means[count] = np.mean(trials, axis=0).tolist()
        yield replace(shown, plots=(by_k, Plot(_growth_chart(means, best))))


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
    return Chart(marks, Axis("k", across, log=True), risk_axis(top), "On the points shown")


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
    return Chart(marks, Axis("n", across, log=True), risk_axis(top), "True risk as n grows")


LESSON = Lesson(
    task="Find a k whose true risk is within 1.5 percentage points of the Bayes risk.",
    start=lambda: starting_sample(TWO_GAUSSIANS, 200),
    view=view,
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
    ),
    handles=component_handles,
    slow=True,
)
