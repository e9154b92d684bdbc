"""A model's scores on its training rows, on the test rows and under cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NotSeparableError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.evaluation.folds import DEFAULT_FOLDS, make_folds
from svmstudio.evaluation.metrics import (
    ClassMetrics,
    ThresholdCurves,
    class_metrics,
    threshold_curves,
)
from svmstudio.evaluation.predictions import Predictions, predict
from svmstudio.evaluation.validation import Validation, cross_validate
from svmstudio.svm.dataset import Dataset
from svmstudio.svm.fit import Fit
from svmstudio.svm.model import Model
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings
from svmstudio.workspace.document import Document

TRAINING, TEST, VALIDATION = "Training", "Test", "Cross-validated"


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Every metric of one set of predictions."""

    rows: Ints  # the document's row of each prediction
    predictions: Predictions
    by_class: ClassMetrics
    curves: tuple[ThresholdCurves, ...]

    @classmethod
    def of(cls, rows: Ints, predictions: Predictions) -> "Scorecard":
        return cls(rows, predictions, class_metrics(predictions), threshold_curves(predictions))

    def rows_in_cell(self, true_row: int, predicted_column: int) -> Ints:
        """The document's rows that one cell of the confusion matrix counts."""
        truth, predicted = self.by_class.labels[[true_row, predicted_column]]
        return self.rows[self.predictions.rows_where(truth, predicted)]


@dataclass(frozen=True, eq=False)
class Assessment:
    document: Document
    model: Model
    cards: dict[str, Scorecard] = field(default_factory=dict)  # by TRAINING, TEST or VALIDATION
    validation: Validation | None = None
    risks: str = ""  # the true risk beside the Bayes risk, where the distribution is known
    notes: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether cross-validation has ended, with a score or with the reason for none."""
        return self.validation is not None or bool(self.notes)

    @property
    def fairest(self) -> str | None:
        """The set of predictions that says most about new data."""
        return next((name for name in (TEST, VALIDATION, TRAINING) if name in self.cards), None)


def assess(
    document: Document,
    trained: Fit | Model,
    monitor: Monitor,
    folds: int = DEFAULT_FOLDS,
    seed: int = 0,
) -> Iterator[Assessment]:
    """Yields the quick scores first, and then all of them. A bare model is not cross-validated."""
    model = trained.model if isinstance(trained, Fit) else trained
    known_scores = trained.scores if isinstance(trained, Fit) else None
    monitor.step(None, "Scoring")
    cards = {
        TRAINING: _score(model, document.training_data, document.training_rows, known_scores),
        TEST: _score(model, document.test_data, np.flatnonzero(document.is_test)),
    }
    quick = Assessment(
        document,
        model,
        {name: card for name, card in cards.items() if card is not None},
        risks=_risks(document, model, monitor),
    )
    if not isinstance(trained, Fit):
        yield replace(quick, notes=("A loaded model cannot be cross-validated. Refit it first.",))
        return
    if trained.report.status is not Status.CONVERGED:
        yield replace(quick, notes=(f"Not cross-validated. {trained.report.status.explanation}",))
        return
    yield quick
    data = document.training_data
    try:
        validation = cross_validate(data, document.settings, make_folds(data, folds, seed), monitor)
    except NotSeparableError:
        yield replace(quick, notes=("A fold has no hard margin. Use a finite C to validate.",))
    except StudioError as error:
        yield replace(quick, notes=(str(error),))
    else:
        card = Scorecard.of(document.training_rows, validation.predictions)
        cards_now = quick.cards | {VALIDATION: card}
        yield replace(quick, cards=cards_now, validation=validation, notes=validation.notes)


def same_training_rows(first: Document, second: Document) -> bool:
    if first.data is second.data and first.is_test is second.is_test:
        return True
    return _same_rows(first.training_data, second.training_data)


def same_rows(first: Document, second: Document) -> bool:
    return np.array_equal(first.is_test, second.is_test) and _same_rows(first.data, second.data)


def same_experiment(first: Document, second: Document) -> bool:
    """Whether an assessment of one document holds for the other."""

    def choices(document: Document) -> tuple[Settings, Model | None, object]:
        return document.settings, document.model, document.distribution

    return choices(first) == choices(second) and same_rows(first, second)


def _same_rows(first: Dataset, second: Dataset) -> bool:
    return first is second or (
        first.classes == second.classes
        and np.array_equal(first.y, second.y)
        and np.array_equal(first.X, second.X, equal_nan=True)
        and np.array_equal(np.asarray(first.weights), np.asarray(second.weights))
    )


def _score(
    model: Model, data: Dataset, rows: Ints, scores: Floats | None = None
) -> Scorecard | None:
    """Leaves out rows that the model cannot score, for a missing value or an overflow."""
    if not len(data):
        return None
    if scores is None:
        with np.errstate(all="ignore"):
            scores = model.scores(data.X)
    scorable = np.flatnonzero(np.isfinite(scores).all(axis=1))
    if not len(scorable):
        return None
    return Scorecard.of(rows[scorable], predict(model, data.take(scorable), scores[scorable]))


def _risks(document: Document, model: Model, monitor: Monitor) -> str:
    if document.distribution is None:
        return ""
    from svmstudio.theory.risk import bayes_risk, true_risk

    risk = true_risk(document.distribution, model, monitor)
    return f"True risk {risk}. Bayes risk {bayes_risk(document.distribution)}."
