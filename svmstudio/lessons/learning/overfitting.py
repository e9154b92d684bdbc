"""A richer class fits the sample better, and sooner or later fits the distribution worse."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Slider
from svmstudio.lessons.learning.charts import (
    HINGE_NOTE,
    choose_whole,
    convergence_note,
    degree_axis,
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
from svmstudio.plot.marks import Bars, Chart, Lines, Mark, bars
from svmstudio.theory.distribution import WAVE
from svmstudio.theory.polynomials import (
    LARGE_SAMPLE,
    Trial,
    curve_trial,
    fit_and_measure,
    large_sample_trial,
)
from svmstudio.theory.risk import COARSE, integrator
from svmstudio.theory.vc import polynomial_dimension

_HIGHEST = 8
_DEGREES = np.arange(1, _HIGHEST + 1)
_REPEATS = 30
_REPEATS_DRAWN = 4
_FAR = 0.1


@dataclass
class _Results:
    """Each list of trials runs over the degrees."""

    bayes: float
    repeats: list[list[Trial]] = field(default_factory=list)
    large: list[Trial] = field(default_factory=list)

    def means(self) -> Floats:
        """Two rows: the training risk and the true risk."""
        risks = [[(t.training_risk, t.true_risk) for t in trials] for trials in self.repeats]
        return np.mean(risks, axis=0).T if risks else np.full((2, _HIGHEST), np.nan)

    def best_in_class(self, degree: int) -> float:
        """The least true risk seen so far in this class, which holds the lower degrees too."""
        seen = [trial for trials in (self.large, *self.repeats) for trial in trials[:degree]]
        return min(trial.true_risk for trial in seen)


def view(state: State) -> Iterator[View]:
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    degree, mesh = state["degree"], Mesh.around(distribution.extent())
    own = fit_and_measure(distribution, sample, polynomial_dimension(degree), state.monitor)
    results = _Results(integrator(distribution, COARSE).bayes_risk.value)
    boundary = Lines(mesh.boundary(own.curve.scores), "accent", 2.0, legend="This sample")
    overlays: list[Mark] = [*backdrop(state.document), boundary]
    yield _view(degree, own, results, overlays)

    for repeat in range(_REPEATS):
        trials = []
        for terms in map(polynomial_dimension, _DEGREES.tolist()):
            state.monitor.step(0.7 * repeat / _REPEATS, f"Sample {repeat + 1} of {_REPEATS}")
            trials.append(curve_trial(distribution, len(sample), terms, repeat))
        results.repeats.append(trials)
        if repeat < _REPEATS_DRAWN:
            line = mesh.boundary(trials[degree - 1].curve.scores)
            overlays.insert(0, Lines(line, "muted", 1.0, opacity=0.45, legend="Other samples"))
        yield _view(degree, own, results, overlays)

    for done, terms in enumerate(map(polynomial_dimension, _DEGREES.tolist())):
        state.monitor.step(0.7 + 0.3 * done / _HIGHEST, f"Best curve of degree {done + 1}")
        results.large.append(large_sample_trial(distribution, terms))
        yield _view(degree, own, results, overlays)


def _view(degree: int, own: Trial, results: _Results, overlays: list[Mark]) -> View:
    estimation = approximation = "…"
    if degree <= len(results.large):
        best = min(results.best_in_class(degree), own.true_risk)
        estimation, approximation = risk_text(own.true_risk - best), risk_text(best - results.bayes)
    choose = choose_whole("degree", _HIGHEST)
    return View(
        overlays=tuple(overlays),
        show_svm=False,
        readouts=(
            Readout("Training risk", risk_text(own.training_risk)),
            Readout("True risk", risk_text(own.true_risk)),
            Readout("= Bayes risk", risk_text(results.bayes)),
            Readout("+ approximation error", approximation),
            Readout("+ estimation error", estimation),
        ),
        plots=(
            Plot(_risk_chart(degree, own, results), on_click=choose),
            Plot(_excess_chart(results), on_click=choose),
        ),
        note=f"{HINGE_NOTE} “Best in class” is estimated from a sample of {LARGE_SAMPLE:,} points, "
        "so the approximation error may be overstated."
        + convergence_note([own, *results.large, *(t for row in results.repeats for t in row)]),
        task_met=own.training_risk == 0 and own.true_risk - results.bayes >= _FAR,
    )


def _risk_chart(degree: int, own: Trial, results: _Results) -> Chart:
    training, true = results.means()
    known = range(1, len(results.large) + 1)
    marks = (
        level((0.5, _HIGHEST + 0.5), results.bayes, "good", "R*"),
        series(known, list(map(results.best_in_class, known)), "third", "Best", "dotted"),
        series(_DEGREES, training, "text", "Training"),
        series(_DEGREES, true, "accent", "True"),
        marker(degree, own.training_risk, "text"),
        marker(degree, own.true_risk, "accent"),
    )
    top = float(np.nanmax([*true, own.true_risk, own.training_risk]))
    title = f"Mean of {len(results.repeats)} samples; dots: yours"
    return Chart(marks, degree_axis(_HIGHEST), risk_axis(top), title)


def _excess_chart(results: _Results) -> Chart:
    degrees = _DEGREES[: len(results.large)]
    approximation = np.array([results.best_in_class(d) for d in degrees]) - results.bayes
    excess = results.means()[1, : len(degrees)] - results.bayes
    edges = np.arange(len(degrees) + 1, dtype=np.float64) + 0.5
    estimation = bars(edges, 100 * (excess - approximation), 100 * approximation)
    marks = (
        Bars(estimation, "accent", opacity=0.55, legend="Estimation"),
        Bars(bars(edges, 100 * approximation), "third", opacity=0.7, legend="Approximation"),
    )
    y = risk_axis(excess.max(initial=0.05), "R − R* (%)")
    return Chart(marks, degree_axis(_HIGHEST), y, "The mean excess risk, split")


LESSON = Lesson(
    task="Overfit: make no training mistake, yet end 10 percentage points above the Bayes risk.",
    start=lambda: starting_sample(WAVE, 80),
    view=view,
    controls=(
        Slider(
            "degree",
            "Degree",
            tooltip="The class holds every curve up to this degree",
            default=1,
            low=1,
            high=_HIGHEST,
            whole=True,
        ),
        SAMPLE_SIZE,
        NEW_SAMPLE,
    ),
    handles=component_handles,
    slow=True,
)
