"""What a view is: a way from a document and its predictor to positions, layers and an agreement."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import UNSCORED, Predictor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Layers
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result


@dataclass(frozen=True)
class Probe:
    """What the picture says at one place."""

    prediction: str
    f: float | None = None  # with several classes, the score that decides how near the boundary is
    probability: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Placement:
    """Where a view puts the rows, whatever part is in sight. A subclass draws the model there."""

    points: Floats  # for each row of the document; NaN for one that is not shown
    labels: tuple[str, str]
    equal_scales: bool = False
    has_units: bool = True  # False leaves the axes without numbers
    title: str = ""  # what the picture is; empty where it is simply the whole model
    caution: str = ""  # how it might be misread
    regions: Ints | None = None  # the document's class that is shaded under each row, or UNSCORED
    classes_shown: list[int] | None = None  # where those are not all
    machine: int | None = None  # of several binary SVMs, the one whose support vectors are ringed
    # For a view whose best arrangement is slow to find: the one in use, the search for a new one,
    # and whether that is worth running unasked. Its result comes back through `View.place`.
    layout: object = None
    lay_out: Callable[[Monitor], object] | None = None
    wants_layout: bool = False

    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        return {}

    def probe(self, x: float, y: float) -> Probe | None:
        return None

    @cached_property
    def shown_points(self) -> Floats:
        missing = np.isnan(self.points[:, 0])
        return self.points[~missing] if missing.any() else self.points

    @property
    def extent(self) -> Floats:
        """The positions that a fitted view must hold."""
        return self.shown_points

    def viewport(self, width: int = 800, height: int = 600) -> Viewport:
        return Viewport.around(self.extent, self.equal_scales, width, height)

    def agreement(self, result: Result, rows: Ints | slice = slice(None)) -> float | None:
        """The share of the rows shown that lie in the region of their predicted class."""
        if self.regions is None or result.predictions is None:
            return None
        regions, predictions = self.regions[rows], result.predictions[rows]
        counts = (regions != UNSCORED) & (predictions != UNSCORED)
        return float(np.mean(regions[counts] == predictions[counts])) if counts.any() else None

    def agreement_words(self, result: Result) -> str:
        share = self.agreement(result)
        if share is None or not self.title:
            return ""
        if share == 1:
            return "Every point lies in the region of its predicted class."
        # Rounded down, so that it never claims 100%.
        percent = math.floor(1000 * share) / 10
        return f"{percent:g}% of the points lie in the region of their predicted class."


class View(ABC):
    """One thread at a time may use an instance, which may start each frame from its last."""

    name: ClassVar[str]
    title: ClassVar[str]
    tip: ClassVar[str]
    # Each place stands for a row, by the document's projection. Points can then be added and
    # moved, and overlays drawn; otherwise they can only be selected.
    is_editable: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def applies(cls, document: Document) -> bool:
        """Whether it can be chosen. It is asked with every edit, so it must be quick."""

    @classmethod
    def suits(cls, document: Document) -> bool:
        """Whether it may be the default."""
        return cls.applies(document)

    @abstractmethod
    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        """`layout` is the last result of a `Placement.lay_out`, perhaps of another document."""


def projected(document: Document) -> Placement:
    """The points alone, for when there is no model to draw."""
    projection = document.projection
    if projection.has_strings:
        lengths = [sum(len(v) for v in row if isinstance(v, str)) for row in document.data.X]
        points = np.column_stack([lengths, np.arange(len(document)) + 1.0])
        return Placement(points=points, labels=("Characters", "Row"))
    return Placement(
        points=document.points, labels=projection.labels, equal_scales=document.equal_scales
    )


def row_scores(document: Document, result: Result, predictor: Predictor) -> Floats:
    """The predictor's `scores` of all the document's rows; NaN for one that it cannot score."""
    known = predictor.training_scores
    if known is not None and len(known) == len(document):
        return known
    assert result.predictions is not None
    scores = np.full((len(document), predictor.score_count), np.nan)
    wanted = result.predictions != UNSCORED
    if known is not None:
        scores[document.training_rows] = known
        wanted &= document.is_test
    if wanted.any():
        scores[wanted] = predictor.scores(document.data.X[np.flatnonzero(wanted)])
    return scores


def class_inks(document: Document, predictor: Predictor) -> list[int]:
    """The document's index of each of the predictor's classes."""
    return [document.data.classes.index(name) for name in predictor.classes]


def is_table_of_classes(document: Document) -> bool:
    return document.projection.is_slice and document.task == Task.CLASSIFICATION


def slice_words(document: Document) -> tuple[str, str]:
    """The title and the caution of a plane. One that is the whole model needs neither."""
    if not document.projection.is_slice:
        return "", ""
    through = document.projection.through_name or "the centre"
    return f"A slice of {of_features(document)}, through {through}", "The points lie off the slice."


def of_features(document: Document) -> str:
    if len(features := document.data.features) == 1 and features[0].kind:
        return f"the model of {features[0].kind}s"
    return f"the model of {counted(len(document.data.features), 'feature')}"
