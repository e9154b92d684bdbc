"""A richer class fits the sample better, and sooner or later fits the distribution worse."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Slider, Toggle
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    percent,
)
from svmstudio.lessons.learning.charts import (
    HINGE_NOTE,
    choose_whole,
    convergence_note,
    degree_axis,
    level,
    marker,
    risk_axis,
    series,
)
from svmstudio.lessons.learning.known import (
    GAUSSIANS,
    NEW_SAMPLE,
    SAMPLE_SIZE,
    canvas_sample,
    known_distribution,
    starting_sample,
)
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Bars, Chart, Lines, Mark, bars
from svmstudio.theory.distribution import WAVE
from svmstudio.theory.pictures import bayes_boundary
from svmstudio.theory.polynomials import (
    LARGE_SAMPLE,
    Trial,
    curve_trial,
    fit_and_measure,
    large_sample_trial,
    minimise_hinge,
)
from svmstudio.theory.risk import COARSE, integrator
from svmstudio.theory.vc import polynomial_dimension

_HIGHEST = 8
_DEGREES = np.arange(1, _HIGHEST + 1)
_REPEATS = 30
_REPEATS_DRAWN = 4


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

    def best_in_class(self, degree: int) -> Trial:
        """The curve of least true risk seen so far in this class, which holds the lower degrees."""
        seen = [trial for trials in (self.large, *self.repeats) for trial in trials[:degree]]
        return min(seen, key=lambda trial: trial.true_risk)


def output(state: State) -> Iterator[Output]:
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    degree, mesh = state["degree"], Mesh.around(distribution.extent())
    own = fit_and_measure(distribution, sample, polynomial_dimension(degree), state.monitor)
    results = _Results(integrator(distribution, COARSE).bayes_risk.value)
    numbers: Numbers = {
        "training": own.training_risk,
        "risk": own.true_risk,
        "bayes": results.bayes,
    }
    if degree > 1 and state.wants("simpler_training"):
        simpler = minimise_hinge(sample, polynomial_dimension(degree - 1), state.monitor)
        numbers["simpler_training"] = simpler.empirical_risk(sample)
    overlays: list[Mark] = []

    def draw(trial: Trial, style: Lines) -> None:
        if state.wants(CANVAS):
            line = replace(style, points=mesh.boundary(trial.curve.scores))
            overlays.insert(0 if style.ink == "muted" else len(overlays), line)

    draw(own, Lines(np.empty(0), "accent", 2.5, legend="This sample"))
    if state["boundary"]:
        overlays.insert(0, bayes_boundary(distribution, mesh))
    yield _output(degree, own, results, overlays, numbers)

    wants_all = state.wants("risks", "split", "best_degree")
    for repeat in range(_REPEATS if wants_all else 0):
        trials = []
        for terms in map(polynomial_dimension, _DEGREES.tolist()):
            state.monitor.step(0.7 * repeat / _REPEATS, f"Sample {repeat + 1} of {_REPEATS}")
            trials.append(curve_trial(distribution, len(sample), terms, repeat))
        results.repeats.append(trials)
        yield _output(degree, own, results, overlays, numbers)
    for repeat in range(_REPEATS_DRAWN * state["others"]):
        other = curve_trial(distribution, len(sample), polynomial_dimension(degree), repeat)
        draw(other, Lines(np.empty(0), "muted", 1.0, opacity=0.6, legend="Other samples"))

    wants_best = state.wants("best", "estimation", "approximation")
    for done in range(_HIGHEST if state.wants("split") else degree * wants_best):
        state.monitor.step(0.7 + 0.3 * done / _HIGHEST, f"Best curve of degree {done + 1}")
        results.large.append(large_sample_trial(distribution, polynomial_dimension(done + 1)))
        yield _output(degree, own, results, overlays, numbers)
    if wants_best:
        best = results.best_in_class(degree)
        draw(best, Lines(np.empty(0), "text", 3.0, "dashed", legend="Best in class"))
    yield _output(degree, own, results, overlays, numbers)


def _output(
    degree: int, own: Trial, results: _Results, overlays: list[Mark], known: Numbers
) -> Output:
    numbers, note = dict(known), HINGE_NOTE
    if degree <= len(results.large):
        best = min(results.best_in_class(degree).true_risk, own.true_risk)
        numbers |= {"estimation": own.true_risk - best, "approximation": best - results.bayes}
        numbers["best"] = best
        if len(results.large) > 1:
            note += f" The best curve is estimated from {LARGE_SAMPLE:,} points."
    if len(results.repeats) == _REPEATS:
        numbers["best_degree"] = int(results.means()[1].argmin()) + 1
    choose = choose_whole("degree", _HIGHEST)
    trials = [own, *results.large, *(trial for row in results.repeats for trial in row)]
    return Output(
        overlays=tuple(overlays),
        show_svm=False,
        numbers=numbers,
        plots={
            "risks": Plot(_risk_chart(degree, own, results), on_click=choose),
            "split": Plot(_excess_chart(results), on_click=choose),
        },
        note=note + convergence_note(trials),
    )


def _risk_chart(degree: int, own: Trial, results: _Results) -> Chart:
    training, true = results.means()
    marks = (
        level((0.5, _HIGHEST + 0.5), results.bayes, "good", "R*"),
        series(_DEGREES, training, "text", "Training"),
        series(_DEGREES, true, "accent", "True"),
        marker(degree, own.training_risk, "text"),
        marker(degree, own.true_risk, "accent", "This sample"),
    )
    top = float(np.nanmax([*true, own.true_risk, own.training_risk]))
    title = f"Mean of {len(results.repeats)} samples"
    return Chart(marks, degree_axis(_HIGHEST), risk_axis(top), title)


def _excess_chart(results: _Results) -> Chart:
    degrees = _DEGREES[: len(results.large)]
    approximation = np.array([results.best_in_class(d).true_risk for d in degrees]) - results.bayes
    excess = results.means()[1, : len(degrees)] - results.bayes
    edges = np.arange(len(degrees) + 1, dtype=np.float64) + 0.5
    estimation = bars(edges, 100 * (excess - approximation), 100 * approximation)
    marks = (
        Bars(estimation, "accent", opacity=0.55, legend="Estimation"),
        Bars(bars(edges, 100 * approximation), "third", opacity=0.7, legend="Approximation"),
    )
    y = risk_axis(excess.max(initial=0.05), "R − R* (%)")
    return Chart(marks, degree_axis(_HIGHEST), y)


EXPERIMENT = Experiment(
    points={"wave": lambda: starting_sample(WAVE, 60)},
    output=output,
    charts={CANVAS: "The points", "risks": "Risk against degree", "split": "The excess, split"},
    readouts={
        "training": Readout("Training risk", percent),
        "simpler_training": Readout("With one degree less", percent),
        "risk": Readout("True risk", percent),
        "best": Readout("Best in class", percent),
        "bayes": Readout("Bayes risk R*", percent),
        "approximation": Readout("Approximation error", percent),
        "estimation": Readout("Estimation error", percent),
        "best_degree": Readout("Best degree"),
    },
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
        GAUSSIANS,
        Toggle("others", "Show other samples", tooltip="The curves that four other samples give"),
        Toggle("boundary", "Show the Bayes boundary", tooltip="The best boundary of any shape"),
    ),
    slow={CANVAS, "risks", "split"},
)
