"""Models side by side: the ghosts of their boundaries, and their scores on the same folds.

An entry is a model that the user has pinned, or a rival that is trained on the points as they are.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.analysis.assessment import (
    TEST,
    TRAINING,
    VALIDATION,
    Assessment,
    TextTable,
    accuracy_text,
    assess,
    same_rows,
)
from svmstudio.analysis.scoring import UNKNOWN
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.learners import summary, train
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import field_layers
from svmstudio.plot.marks import Dash, Ink, Lines
from svmstudio.theory.pictures import ellipses
from svmstudio.theory.risk import BayesClassifier
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import shown_distribution

_PIN_INKS: tuple[Ink, ...] = ("accent", "second", "third")
_PIN_DASHES: tuple[Dash, ...] = ("solid", "dotted")
MAX_PINS = len(_PIN_INKS) * len(_PIN_DASHES)

CURRENT, NEIGHBOURS, PERCEPTRON, BAYES = "Current", "k-NN", "Perceptron", "Bayes"
RIVALS = (NEIGHBOURS, PERCEPTRON, BAYES)


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    document: Document  # with the settings that gave the predictor
    predictor: Predictor
    ink: Ink = "text"
    dash: Dash = "solid"
    legend: str = ""  # of its ghost, where that says more than the name

    @property
    def summary(self) -> str:
        loaded = ", loaded" * (self.document.model is not None)
        return f"{self.name}: {summary(self.predictor.settings)}{loaded}"

    def ghost(self, document: Document, viewport: Viewport, draft: bool = False) -> list[Lines]:
        """Its boundary on the plane that `document` shows, if that has the same columns."""
        if self.document.data.columns != document.data.columns:
            return []
        predictor = self.predictor
        layers = field_layers(predictor, document.projection, predictor.classes, viewport, draft)
        legend = (self.legend or self.name) + " (not settled)" * (not predictor.is_settled)
        return [
            Lines(mark.points, self.ink, 2.0, self.dash, opacity=0.7, legend=legend)
            for mark in layers["boundary"]
            if isinstance(mark, Lines)
        ]


def new_pin(pins: Collection[Entry], document: Document, predictor: Predictor) -> Entry:
    """With the first name and stroke that no other pin has."""
    for index in range(MAX_PINS):
        name, (dash, ink) = f"Pin {index + 1}", divmod(index, len(_PIN_INKS))
        if all(pin.name != name for pin in pins):
            return Entry(name, document, predictor, _PIN_INKS[ink], _PIN_DASHES[dash])
    raise InputError(f"At most {MAX_PINS} models can be pinned. Unpin one first.")


def rivals(document: Document, names: Collection[str], k: int, monitor: Monitor) -> Iterator[Entry]:
    """Those of the named `RIVALS` that apply to the document."""
    if BAYES in names and document.distribution is not None:
        bayes = BayesClassifier.of(document.distribution)
        yield Entry(BAYES, document, bayes, "good", legend="Bayes boundary")
    if _obstacle_to_rivals(document):
        return

    def trained(**choice: object) -> tuple[Document, Predictor]:
        own = replace(document, settings=document.settings | choice, model=None)
        return own, train(own.training_data, own.settings, monitor)

    if NEIGHBOURS in names:
        legend = f"{min(k, len(document.training_rows))}-NN"
        yield Entry(NEIGHBOURS, *trained(learner="knn", neighbours=k), "accent", legend=legend)
    if PERCEPTRON in names:
        yield Entry(PERCEPTRON, *trained(learner="perceptron"), "bad", "dashed")


def rival_marks(
    document: Document,
    viewport: Viewport,
    draft: bool,
    names: Collection[str],
    k: int,
    monitor: Monitor,
) -> list[Lines]:
    known = shown_distribution(document)
    if known is None:
        names = [name for name in names if name != BAYES]
    marks = list(ellipses(known, document.data.classes)) if known and BAYES in names else []
    for rival in rivals(document, names, k, monitor):
        marks += rival.ghost(document, viewport, draft)
    return marks


def compare_with_rivals(
    document: Document, predictor: Predictor | None, k: int, monitor: Monitor
) -> Iterator[dict[Entry, Assessment]]:
    if obstacle := _obstacle_to_rivals(document):
        raise InputError(obstacle)
    current = [] if predictor is None else [Entry(CURRENT, document, predictor)]
    return assess_all([*rivals(document, RIVALS, k, monitor), *current], monitor)


def _obstacle_to_rivals(document: Document) -> str:
    if document.projection.is_slice:
        return "The comparison needs data of two features. Train on the two that are shown first."
    if np.count_nonzero(document.training_data.class_counts) < 2:
        return "Add points of two classes to compare the classifiers."
    return ""


def assess_all(entries: Iterable[Entry], monitor: Monitor) -> Iterator[dict[Entry, Assessment]]:
    """Each result holds the earlier ones, since the window may see only the newest."""
    scores: dict[Entry, Assessment] = {}
    for entry in entries:
        for assessment in assess(entry.document, entry.predictor, monitor):
            yield (scores := scores | {entry: assessment})


def comparison_table(
    current: Assessment | None,
    pins: Iterable[Entry],
    scores: Mapping[Entry, Assessment],
    document: Document,
) -> TextTable:
    """A pin keeps the scores that it had. They are stale once the points differ from its own."""

    def row(name: str, assessment: Assessment | None) -> tuple[str, ...]:
        sets, support = (TRAINING, VALIDATION, TEST), assessment and assessment.predictor.support
        count = f"{support.count:,}" if support else UNKNOWN
        return name, *(accuracy_text(assessment, s, with_spread=False) for s in sets), count

    pinned = (
        row(pin.name + ("" if same_rows(pin.document, document) else " (stale)"), scores.get(pin))
        for pin in pins
    )
    return TextTable(("Model", "Training", "CV", "Test", "SVs"), (row(CURRENT, current), *pinned))
