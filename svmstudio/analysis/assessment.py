"""A model's scores in training, under cross-validation and on the test rows, and their tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from svmstudio.analysis.metrics import (
    ClassMetrics,
    Predictions,
    ThresholdCurves,
    class_metrics,
    predict,
    threshold_curves,
)
from svmstudio.analysis.reliability import PosteriorMaps, by_true_posterior
from svmstudio.analysis.scoring import METRICS, UNKNOWN, mean_and_spread
from svmstudio.analysis.thresholds import Alarms
from svmstudio.analysis.validation import Validation, cross_validate
from svmstudio.base.arrays import Ints
from svmstudio.base.errors import NotSeparableError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import covering
from svmstudio.data.dataset import Dataset, Target
from svmstudio.data.folds import DEFAULT_FOLDS, make_folds
from svmstudio.data.sparse import same_values
from svmstudio.data.tasks import Task, usual_class
from svmstudio.learners import same_training
from svmstudio.learners.predictor import Predictor
from svmstudio.theory.risk import Risk, bayes_risk, true_risk
from svmstudio.workspace.document import Document

TRAINING, TEST, VALIDATION = "Training", "Test", "Cross-validated"


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Every metric of one set of predictions."""

    predictions: Predictions  # whose rows are the document's
    by_class: ClassMetrics
    curves: tuple[ThresholdCurves, ...]

    @classmethod
    def of(cls, rows: Ints, predictions: Predictions) -> "Scorecard":
        """`rows` gives the document's row for each row of the dataset that was predicted."""
        placed = replace(predictions, rows=rows[predictions.rows])
        return cls(placed, class_metrics(placed), threshold_curves(placed))

    def decided_by(self, predictor: Predictor) -> "Scorecard":
        found = self.predictions.decided_by(predictor)
        return replace(self, predictions=found, by_class=class_metrics(found))

    def rows_in_cell(self, true_row: int, predicted_column: int) -> Ints:
        """The document's rows that one cell of the confusion matrix counts."""
        truth, predicted = self.by_class.labels[[true_row, predicted_column]]
        return self.predictions.rows_where(truth, predicted)

    def cell_of(self, rows: Ints) -> tuple[int, int] | None:
        """The cell that counts these rows of the document, if they all lie in one."""
        predictions = self.predictions
        chosen = np.isin(predictions.rows, rows)
        truth, predicted = predictions.truth[chosen], predictions.predicted[chosen]
        if not len(truth) or np.ptp(truth) or np.ptp(predicted):
            return None
        row, column = np.searchsorted(self.by_class.labels, [truth[0], predicted[0]]).tolist()
        return row, column


@dataclass(frozen=True, eq=False)
class Assessment:
    document: Document
    predictor: Predictor
    cards: dict[str, Scorecard] = field(default_factory=dict)  # by TRAINING, TEST or VALIDATION
    validation: Validation | None = None
    true_risk: Risk | None = None  # where the distribution is known
    posterior_maps: PosteriorMaps | None = None  # likewise, if the model has probabilities
    notes: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether cross-validation has ended, with a score or with the reason for none."""
        return self.validation is not None or bool(self.notes)

    @property
    def risks(self) -> str:
        """What the truth is, where that needs saying."""
        if self.predictor.task == Task.ONE_CLASS and (usual := usual_class(self.document.data)):
            return f"Class {usual} counts as the true inliers, and any other as outliers."
        known = self.document.distribution if self.true_risk else None
        return f"True risk {self.true_risk}. Bayes risk {bayes_risk(known)}." if known else ""

    def accuracy(self, name: str) -> float | None:
        """Under cross-validation it is the mean over the folds."""
        if name == VALIDATION and self.validation:
            return self.validation.accuracy
        return self.cards[name].predictions.accuracy if name in self.cards else None

    def coverage(self, name: str) -> str:
        """The number of rows that a score rests on: "11 of 1,595"."""
        scored, total = len(self.cards[name].predictions), self.document.rows_offered(name == TEST)
        return covering(scored, total).rpartition(" ")[0]

    @property
    def fairest(self) -> str | None:
        """The set of predictions that says most about new data."""
        return next((name for name in (TEST, VALIDATION, TRAINING) if name in self.cards), None)


def assess(
    document: Document,
    predictor: Predictor,
    monitor: Monitor,
    folds: int = DEFAULT_FOLDS,
    seed: int = 0,
) -> Iterator[Assessment]:
    """Yields the quick scores first, then all. A model from elsewhere is not cross-validated."""
    monitor.step(None, "Scoring")
    training = predict(predictor, document.training_data, predictor.training_scores)
    sets = {
        TRAINING: (document.training_rows, training),
        TEST: (np.flatnonzero(document.is_test), predict(predictor, document.test_data)),
    }
    known = document.distribution if document.task == Task.CLASSIFICATION else None
    quick = Assessment(
        document,
        predictor,
        {name: Scorecard.of(rows, found) for name, (rows, found) in sets.items() if len(found)},
        true_risk=true_risk(known, predictor, monitor) if known else None,
        posterior_maps=PosteriorMaps.of(document, predictor),
    )
    if predictor.seconds is None:
        yield replace(quick, notes=("A loaded model cannot be cross-validated. Refit it first.",))
        return
    if predictor.status is not None and not predictor.is_finished:
        yield replace(quick, notes=(f"Not cross-validated. {predictor.status.explanation}",))
        return
    yield quick
    data = document.training_data
    try:
        validation = cross_validate(data, document.settings, make_folds(data, folds, seed), monitor)
    except NotSeparableError:
        yield replace(
            quick, notes=("A fold has no hard margin. Use a finite C to cross-validate.",)
        )
    except StudioError as error:
        yield replace(quick, notes=(str(error),))
    else:
        if not len(validation.predictions):
            yield replace(quick, notes=("No fold gave a model that can score its points.",))
            return
        card = Scorecard.of(document.training_rows, validation.predictions)
        cards_now = quick.cards | {VALIDATION: card}
        yield replace(quick, cards=cards_now, validation=validation, notes=validation.notes)


def at_threshold(
    assessment: Assessment, document: Document, predictor: Predictor, monitor: Monitor
) -> Iterator[Assessment]:
    """For the same fit under another threshold. The true risk is slower, and follows."""
    validation = assessment.validation
    moved = replace(
        assessment,
        document=document,
        predictor=predictor,
        cards={name: card.decided_by(predictor) for name, card in assessment.cards.items()},
        validation=validation and validation.decided_by(predictor),
    )
    yield moved
    if document.distribution is not None:
        yield replace(moved, true_risk=true_risk(document.distribution, predictor, monitor))


def same_training_rows(first: Document, second: Document) -> bool:
    if first.data is second.data and first.is_test is second.is_test:
        return True
    return _same_rows(first.training_data, second.training_data)


def same_rows(first: Document, second: Document) -> bool:
    return np.array_equal(first.is_test, second.is_test) and _same_rows(first.data, second.data)


def same_experiment(first: Document, second: Document) -> bool:
    """Whether an assessment of one document holds for the other, but for its threshold."""
    same_truth = (first.model, first.distribution) == (second.model, second.distribution)
    return (
        same_truth and same_training(first.settings, second.settings) and same_rows(first, second)
    )


def _same_rows(first: Dataset, second: Dataset) -> bool:
    return first is second or (
        first.classes == second.classes
        and np.array_equal(first.y, second.y)
        and same_values(first.X, second.X)
        and np.array_equal(np.asarray(first.weights), np.asarray(second.weights))
    )


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def percent(share: float | None, spread: float | None = None) -> str:
    if share is None or math.isnan(share):
        return UNKNOWN
    return f"{share:.1%}" + ("" if spread is None else f" ± {100 * spread:.1f}")


def accuracy_text(assessment: Assessment | None, name: str) -> str:
    validation = assessment.validation if assessment and name == VALIDATION else None
    spread = validation.spread if validation else None
    return percent(assessment.accuracy(name) if assessment else None, spread)


def accuracy_table(assessment: Assessment | None, document: Document | None = None) -> TextTable:
    """Until there is an assessment, the `document` decides the columns."""
    document = assessment.document if assessment else document
    if document is not None and document.task != Task.CLASSIFICATION:
        return _task_table(assessment, document.posed_data.target)
    cards = assessment.cards if assessment else {}
    rows = tuple(
        (
            name,
            accuracy_text(assessment, name),
            percent(cards[name].predictions.balanced_accuracy) if name in cards else UNKNOWN,
            assessment.coverage(name) if assessment and name in cards else UNKNOWN,
        )
        for name in (TRAINING, VALIDATION, TEST)
    )
    return TextTable(("", "Accuracy", "Balanced", "Rows"), rows)


def _task_table(assessment: Assessment | None, target: Target) -> TextTable:
    """A regression's errors, or a one-class model's outliers and how well they match any labels."""
    by_target = {Target.NUMBERS: ("rmse", "mae", "r2"), Target.CLASSES: ("roc", "balanced")}
    metrics = [METRICS[name] for name in by_target.get(target, ())]
    has_outliers = target != Target.NUMBERS

    def cells(name: str) -> list[str]:
        if assessment is None or name not in assessment.cards:
            return [UNKNOWN] * (has_outliers + len(metrics) + 1)
        found, validation = assessment.cards[name].predictions, assessment.validation
        texts = [metric.text(metric.measure(found)) for metric in metrics]
        if name == VALIDATION and validation and not has_outliers:
            mean, spread = map(float, mean_and_spread(validation.fold_rmses))
            texts[0] = metrics[0].text(mean, spread)
        return [percent(found.outlier_share)] * has_outliers + [*texts, assessment.coverage(name)]

    headings = ["Outliers"] * has_outliers + [m.heading.removesuffix(" accuracy") for m in metrics]
    rows = tuple((name, *cells(name)) for name in (TRAINING, VALIDATION, TEST))
    return TextTable(("", *headings, "Rows"), rows)


def probability_table(assessment: Assessment, compared: str) -> TextTable:
    """Two yardsticks follow, on the rows of the `compared` set."""
    sets = [name for name in (TRAINING, VALIDATION, TEST) if name in assessment.cards]
    scored = {name: assessment.cards[name].predictions for name in sets}
    found, trained = scored[compared], scored.get(TRAINING, scored[compared])
    shares = np.bincount(trained.truth, minlength=len(found.classes)) / len(trained)
    scored["Base rates"] = replace(found, probabilities=np.tile(shares, (len(found), 1)))
    if (best := by_true_posterior(assessment.document, found)) is not None:
        scored["True posterior"] = best
    rows = tuple((name, f"{p.log_loss:.3f}", f"{p.brier:.3f}") for name, p in scored.items())
    return TextTable(("", "Log loss", "Brier score"), rows)


def alarms_table(alarms: Alarms, classes: tuple[str, ...], positive: str) -> TextTable:
    """The confusion matrix of one class against the rest."""
    others = [name for name in classes if name != positive]
    rest = others[0] if len(others) == 1 else "the rest"
    rows = (
        (positive, f"{alarms.hits:,}", f"{alarms.misses:,}"),
        (rest, f"{alarms.false_alarms:,}", f"{alarms.rejections:,}"),
    )
    return TextTable(("True \\ predicted", positive, rest), rows)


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
