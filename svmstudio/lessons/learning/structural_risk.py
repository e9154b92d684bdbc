"""Choosing among nested classes by the VC bound, by cross-validation and by the true risk."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmstudio.analysis.validation import cross_validate
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds, make_folds
from svmstudio.lessons.learning.charts import (
    HINGE_NOTE,
    convergence_note,
    degree_axis,
    marker,
    risk_axis,
    risk_text,
    series,
)
from svmstudio.lessons.learning.known import (
    DELTA,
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
from svmstudio.plot.marks import Chart, Lines
from svmstudio.theory.distribution import WAVE, Distribution
from svmstudio.theory.polynomials import Trial, fit_and_measure, minimise_hinge
from svmstudio.theory.risk import FINE
from svmstudio.theory.vc import bound_verdict, polynomial_dimension, vc_confidence
from svmstudio.workspace.document import Document

_HIGHEST = 7


@dataclass(frozen=True, eq=False)
class _Candidate:
    degree: int
    trial: Trial
    validation_risk: float
    confidence: float = math.inf

    @property
    def bound(self) -> float:
        return self.trial.training_risk + self.confidence


def view(state: State) -> Iterator[View]:
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    folds = make_folds(sample)
    candidates = []
    for degree in range(1, _HIGHEST + 1):
        state.monitor.step((degree - 1) / _HIGHEST, f"Degree {degree}")
        candidate = state.remember(
            f"degree {degree}",
            (distribution, state.document.training_data),
            partial(_candidate, distribution, sample, folds, degree, state.monitor),
        )
        # All the bounds must hold at once, so the classes share δ between them.
        delta = state["delta"] / _HIGHEST
        confidence = vc_confidence(polynomial_dimension(degree), len(sample), delta)
        candidates.append(replace(candidate, confidence=confidence))
        yield _view(state.document, candidates, folds)


def _candidate(
    distribution: Distribution, sample: Dataset, folds: Folds, degree: int, monitor: Monitor
) -> _Candidate:
    terms = polynomial_dimension(degree)
    validation = cross_validate(
        sample,
        Settings(),
        folds,
        monitor.silent(),
        lambda rows, _, watcher: minimise_hinge(rows, terms, watcher),
    )
    # Neighbouring degrees can differ by less than the coarse nodes resolve.
    trial = fit_and_measure(distribution, sample, terms, monitor, FINE)
    return _Candidate(degree, trial, 1 - validation.predictions.accuracy)


def _view(document: Document, candidates: list[_Candidate], folds: Folds) -> View:
    # `min` keeps the first of equals, so a tie goes to the simpler class.
    structural = min(candidates, key=lambda candidate: candidate.bound)
    validated = min(candidates, key=lambda candidate: candidate.validation_risk)
    best = min(candidates, key=lambda candidate: candidate.trial.true_risk)
    mesh = Mesh.around(known_distribution(document).extent())

    def boundary(candidate: _Candidate) -> Lines:
        return Lines(mesh.boundary(candidate.trial.curve.scores), width=2.0)

    def described(candidate: _Candidate) -> str:
        return f"degree {candidate.degree}, R = {risk_text(candidate.trial.true_risk)}"

    return View(
        overlays=(
            *backdrop(document),
            replace(boundary(structural), ink="bad", width=3.0, legend="SRM"),
            replace(boundary(validated), ink="second", dash="dashed", legend="Cross-validation"),
        ),
        show_svm=False,
        readouts=(
            Readout("SRM", described(structural)),
            Readout(f"{folds.count}-fold validation", described(validated)),
            Readout("True best", described(best)),
            Readout("SRM's bound", f"R ≤ {risk_text(structural.bound)}"),
        ),
        plots=(
            Plot(_bound_chart(candidates, structural)),
            Plot(_validation_chart(candidates, validated, best)),
        ),
        note=f"The least bound {bound_verdict(structural.bound)}. {HINGE_NOTE}"
        + convergence_note([candidate.trial for candidate in candidates]),
        task_met=len(candidates) == _HIGHEST and structural.degree > 1 and structural.bound < 0.5,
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
    return Chart(marks, degree_axis(_HIGHEST), risk_axis(top), "SRM minimises the sum")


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
    return Chart(marks, degree_axis(_HIGHEST), y, "The estimate and the truth")


LESSON = Lesson(
    task="Give SRM enough points to prefer a curve to a line, with a bound below 50%.",
    start=lambda: starting_sample(WAVE, 60),
    view=view,
    controls=(SAMPLE_SIZE, DELTA, NEW_SAMPLE),
    handles=component_handles,
    slow=True,
)
