"""Choosing among nested classes by the VC bound, by cross-validation and by the true risk."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmstudio.analysis.validation import cross_validate
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings, Slider
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds, make_folds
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
    marker,
    risk_axis,
    series,
)
from svmstudio.lessons.learning.known import (
    DELTA,
    GAUSSIANS,
    NEW_SAMPLE,
    SAMPLE_SIZE,
    canvas_sample,
    known_distribution,
    starting_sample,
)
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Chart, Lines
from svmstudio.theory.distribution import Component, Distribution, Mixture
from svmstudio.theory.polynomials import Trial, fit_and_measure, minimise_hinge
from svmstudio.theory.risk import FINE
from svmstudio.theory.vc import polynomial_dimension, vc_confidence

_HIGHEST = 7
# The classes lie on either side of a cubic, which a conic follows better than a line does.
_SPINE = [(2 * x, 0.18 * x**3 + 0.4 * x**2 - 0.864 * x - 1.6) for x in range(-3, 4)]
_BANKS = Distribution(
    tuple(
        Mixture(name, tuple(Component((x, y + shift), (0.5, 0.4)) for x, y in _SPINE))
        for name, shift in (("A", -0.55), ("B", 0.55))
    )
)


@dataclass(frozen=True, eq=False)
class _Candidate:
    degree: int
    trial: Trial
    validation_risk: float
    confidence: float = math.inf

    @property
    def bound(self) -> float:
        return self.trial.training_risk + self.confidence


def output(state: State) -> Iterator[Output]:
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    folds = make_folds(sample) if state.wants("validation", "cv_degree", "cv_risk") else None
    candidates = []
    for degree in range(1, _HIGHEST + 1):
        state.monitor.step((degree - 1) / _HIGHEST, f"Degree {degree}")
        candidate = state.remember(
            f"degree {degree}",
            (distribution, state.document.training_data, folds is None),
            partial(_candidate, distribution, sample, folds, degree, state.monitor),
        )
        # All the bounds must hold at once, so the classes share δ between them.
        delta = state["delta"] / _HIGHEST
        confidence = vc_confidence(polynomial_dimension(degree), len(sample), delta)
        candidates.append(replace(candidate, confidence=confidence))
        yield _output(state, candidates, folds is not None)


def _candidate(
    distribution: Distribution, sample: Dataset, folds: Folds | None, degree: int, monitor: Monitor
) -> _Candidate:
    terms = polynomial_dimension(degree)
    # Neighbouring degrees can differ by less than the coarse nodes resolve.
    trial = fit_and_measure(distribution, sample, terms, monitor, FINE)
    if folds is None:
        return _Candidate(degree, trial, math.nan)
    validation = cross_validate(
        sample,
        Settings(),
        folds,
        monitor.silent(),
        lambda rows, _, watcher: minimise_hinge(rows, terms, watcher),
    )
    return _Candidate(degree, trial, 1 - validation.predictions.accuracy)


def _output(state: State, candidates: list[_Candidate], validates: bool) -> Output:
    # `min` keeps the first of equals, so a tie goes to the simpler class.
    structural = min(candidates, key=lambda candidate: candidate.bound)
    best = min(candidates, key=lambda candidate: candidate.trial.true_risk)
    shown = (
        candidates[min(state["degree"], len(candidates)) - 1]
        if state.wants("degree")
        else structural
    )
    numbers: Numbers = {
        "training": shown.trial.training_risk,
        "confidence": shown.confidence,
        "bound": shown.bound,
        "srm_degree": structural.degree,
        "srm_risk": structural.trial.true_risk,
        "best_degree": best.degree,
        "best_risk": best.trial.true_risk,
    }
    curves = [(shown, Lines(np.empty(0), "text", 2.5, legend=f"Degree {shown.degree}"))]
    plots = {"bound": Plot(_bound_chart(candidates, shown), choose_whole("degree", _HIGHEST))}
    if validates:
        validated = min(candidates, key=lambda candidate: candidate.validation_risk)
        numbers |= {"cv_degree": validated.degree, "cv_risk": validated.trial.true_risk}
        style = Lines(np.empty(0), "second", 2.0, "dashed", legend="Cross-validation")
        curves.append((validated, style))
        plots["validation"] = Plot(_validation_chart(candidates, validated, best))
    mesh = Mesh.around(known_distribution(state.document).extent())
    return Output(
        overlays=tuple(
            replace(style, points=mesh.boundary(candidate.trial.curve.scores))
            for candidate, style in curves
            if state.wants(CANVAS)
        ),
        show_svm=False,
        numbers=numbers,
        plots=plots,
        note=HINGE_NOTE + convergence_note([candidate.trial for candidate in candidates]),
    )


def _bound_chart(candidates: list[_Candidate], chosen: _Candidate) -> Chart:
    degrees = np.arange(1, len(candidates) + 1)
    training = np.array([candidate.trial.training_risk for candidate in candidates])
    confidence = np.array([candidate.confidence for candidate in candidates])
    confidence[np.isinf(confidence)] = np.nan
    marks = (
        series(degrees, training, "text", "Empirical risk"),
        series(degrees, confidence, "third", "VC confidence"),
        series(degrees, training + confidence, "bad", "Sum"),
        marker(chosen.degree, chosen.bound if math.isfinite(chosen.bound) else math.nan, "bad"),
    )
    top = float(np.nanmax([*training, *(training + confidence)]))
    return Chart(marks, degree_axis(_HIGHEST), risk_axis(top))


def _validation_chart(
    candidates: list[_Candidate], validated: _Candidate, best: _Candidate
) -> Chart:
    degrees = np.arange(1, len(candidates) + 1)
    validation = [candidate.validation_risk for candidate in candidates]
    true = [candidate.trial.true_risk for candidate in candidates]
    marks = (
        series(degrees, validation, "second", "Cross-validation"),
        series(degrees, true, "accent", "True risk"),
        marker(validated.degree, validated.validation_risk, "second"),
        marker(best.degree, best.trial.true_risk, "accent"),
    )
    y = risk_axis(max(*validation, *true))
    return Chart(marks, degree_axis(_HIGHEST), y)


EXPERIMENT = Experiment(
    points={"cubic": lambda: starting_sample(_BANKS, 800)},
    output=output,
    charts={CANVAS: "The points", "bound": "The bound", "validation": "Cross-validation"},
    readouts={
        "training": Readout("Empirical risk", percent),
        "confidence": Readout("+ VC confidence", percent),
        "bound": Readout("= bound", percent),
        "srm_degree": Readout("SRM's degree"),
        "srm_risk": Readout("SRM's true risk", percent),
        "cv_degree": Readout("Validation's degree"),
        "cv_risk": Readout("Validation's true risk", percent),
        "best_degree": Readout("Best degree"),
        "best_risk": Readout("Best true risk", percent),
    },
    controls=(
        Slider(
            "degree",
            "Degree",
            tooltip="The class to look at, where a step offers this; otherwise it is SRM's",
            default=_HIGHEST,
            low=1,
            high=_HIGHEST,
            whole=True,
        ),
        SAMPLE_SIZE,
        DELTA,
        NEW_SAMPLE,
        GAUSSIANS,
    ),
    slow={CANVAS, "bound", "validation"},
)
