"""Scores and settings as plain text, worded the same in the window, the report and the commands."""

import math
from dataclasses import dataclass

from svmstudio.evaluation.grid import SYMBOLS
from svmstudio.evaluation.metrics import ClassMetrics
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.model import Model
from svmstudio.workspace.assessment.scores import TEST, TRAINING, VALIDATION, Assessment

UNKNOWN = "–"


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
