"""A model's scores in training, under cross-validation and on the test rows, and their tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from svmstudio.analysis.grid import SYMBOLS
from svmstudio.analysis.metrics import (
    ClassMetrics,
    Predictions,
    ThresholdCurves,
    class_metrics,
    predict,
    threshold_curves,
)
from svmstudio.analysis.validation import Validation, cross_validate
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NotSeparableError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import DEFAULT_FOLDS, make_folds
from svmstudio.svm.fit import Fit
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.model import Model
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings
from svmstudio.workspace.document import Document

TRAINING, TEST, VALIDATION = "Training", "Test", "Cross-validated"

UNKNOWN = "–"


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


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def percent(share: float | None, spread: float | None = None) -> str:
    if share is None or math.isnan(share):
        return UNKNOWN
    return f"{share:.1%}" + ("" if spread is None else f" ± {100 * spread:.1f}")


def accuracy_text(assessment: Assessment | None, name: str, with_spread: bool = True) -> str:
    if assessment is None or name not in assessment.cards:
        return UNKNOWN
    if name == VALIDATION and (validation := assessment.validation):
        return percent(validation.accuracy, validation.spread if with_spread else None)
    return percent(assessment.cards[name].predictions.accuracy)


def accuracy_table(assessment: Assessment | None) -> TextTable:
    cards = assessment.cards if assessment else {}
    rows = tuple(
        (
            name,
            accuracy_text(assessment, name),
            percent(cards[name].predictions.balanced_accuracy) if name in cards else UNKNOWN,
        )
        for name in (TRAINING, VALIDATION, TEST)
    )
    return TextTable(("", "Accuracy", "Balanced"), rows)


def class_table(metrics: ClassMetrics) -> TextTable:
    columns = (metrics.names, metrics.precision, metrics.recall, metrics.f1, metrics.sizes)
    rows = tuple(
        (name, percent(precision), percent(recall), percent(f1), f"{size:,}")
        for name, precision, recall, f1, size in zip(*columns, strict=True)
    )
    return TextTable(("Class", "Precision", "Recall", "F1", "Points"), rows)


def confusion_table(metrics: ClassMetrics) -> TextTable:
    rows = tuple(
        (name, *(f"{count:,}" for count in counts))
        for name, counts in zip(metrics.names, metrics.confusion, strict=True)
    )
    return TextTable(("True \\ predicted", *metrics.names), rows)


def model_summary(model: Model) -> str:
    """The kernel and its numbers, such as "RBF, C = 10, γ = 0.3"."""
    parts = [model.kernel.title]
    if model.settings is not None:
        parts.append("hard margin" if model.settings.hard_margin else f"C = {model.settings.C:.3g}")
    for name in KERNELS[model.kernel.name].parameters:
        parts.append(f"{SYMBOLS.get(name, 'r')} = {getattr(model.kernel, name):.3g}")
    return ", ".join(parts)
