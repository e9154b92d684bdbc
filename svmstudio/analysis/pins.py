"""Models set aside for comparison: their ghost boundaries, and a table of their scores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from svmstudio.analysis.assessment import (
    TEST,
    TRAINING,
    UNKNOWN,
    VALIDATION,
    Assessment,
    TextTable,
    accuracy_text,
    model_summary,
    same_rows,
)
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import field_layers
from svmstudio.plot.marks import Dash, Ink, Lines
from svmstudio.svm.fit import Fit
from svmstudio.svm.model import Model
from svmstudio.workspace.document import Document

_INKS: tuple[Ink, ...] = ("accent", "second", "third")
_DASHES: tuple[Dash, ...] = ("solid", "dotted")
MAX_PINS = len(_INKS) * len(_DASHES)


@dataclass(frozen=True, eq=False)
class Pin:
    number: int  # from 1 to MAX_PINS; it chooses the ghost's stroke
    document: Document
    trained: Fit | Model

    @property
    def name(self) -> str:
        return f"Pin {self.number}"

    @property
    def model(self) -> Model:
        return self.trained.model if isinstance(self.trained, Fit) else self.trained


def ghost_marks(pin: Pin, document: Document, viewport: Viewport) -> tuple[Lines, ...]:
    """The pin's boundary on the plane that `document` shows, if it has the same columns."""
    if pin.document.data.columns != document.data.columns:
        return ()
    layers = field_layers(
        pin.model, document.projection, pin.document.data.classes, viewport, draft=False
    )
    dash, ink = divmod(pin.number - 1, len(_INKS))
    return tuple(
        Lines(mark.points, _INKS[ink], 2.0, _DASHES[dash], opacity=0.7, legend=pin.name)
        for mark in layers["boundary"]
        if isinstance(mark, Lines)
    )


def pin_summary(pin: Pin) -> str:
    """What tells the pins apart: the kernel, its numbers, and any other choice that is unusual."""
    settings = pin.model.settings
    parts = [model_summary(pin.model)]
    if pin.document.model is not None:
        parts.append("loaded")
    if settings is not None:
        parts += [] if settings.scale == "none" else [f"{settings.scale} scaling"]
        parts += [] if settings.class_weight is None else ["weighted"]
        parts += [] if settings.loss == "hinge" else ["squared hinge"]
    return f"{pin.name}: {', '.join(parts)}"


def comparison_table(
    current: Assessment | None,
    pins: Iterable[Pin],
    scores: Mapping[Pin, Assessment],
    document: Document,
) -> TextTable:
    """A pin keeps the scores that it had. They are stale once the points differ from its own."""

    def row(name: str, assessment: Assessment | None) -> tuple[str, ...]:
        sets = (TRAINING, VALIDATION, TEST)
        support = f"{len(assessment.model.support_vectors):,}" if assessment else UNKNOWN
        return name, *(accuracy_text(assessment, s, with_spread=False) for s in sets), support

    pinned = (
        row(pin.name + ("" if same_rows(pin.document, document) else " (stale)"), scores.get(pin))
        for pin in pins
    )
    return TextTable(("Model", "Training", "CV", "Test", "SVs"), (row("Current", current), *pinned))
