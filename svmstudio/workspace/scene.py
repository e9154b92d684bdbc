"""One finished picture of a document, with the numbers that go with it."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Layers, Mark
from svmstudio.svm.fit import Fit
from svmstudio.svm.model import Model
from svmstudio.workspace.document import Document

# In drawing order. The lines come last, so that no crowd of points can bury them.
LAYERS = ("regions", "hulls", "misclassified", "support", "witness", "margins", "boundary")
# In a crowd the rings would merge and bury the points, and the points would bury the crosses.
_CROWDED_LAYERS = ("regions", "hulls", "support", "misclassified", "witness", "margins", "boundary")
_UNDER_POINTS = 3  # of either order
CROWD = 1_000  # points


class Outcome(Enum):
    NEEDS_POINTS = auto()  # fewer than two classes have training points
    SOLVING = auto()  # an intermediate result of a long solve
    SOLVED = auto()
    LOADED = auto()  # the document's own model, not a fit
    NO_BOUNDARY = auto()  # f is constant
    ONE_CLASS_WINS = auto()  # every point is predicted to be of one class
    UNCONFIRMED = auto()  # there is a model, but the solver stopped short of a proven optimum
    NOT_SEPARABLE = auto()
    FAILED = auto()


def _no_rows() -> Ints:
    return np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """What is known of a document whatever the view. Rows are those of the document."""

    outcome: Outcome
    message: str = ""  # plain text for the user; empty when all is well
    suggests_scaling: bool = False  # standardising the features is the likely remedy
    model: Model | None = None
    fit: Fit | None = None  # its rows are the document's `training_rows`
    predictions: Ints | None = None  # a class of the document for each row; −1 if unscorable
    free_support: Ints = field(default_factory=_no_rows)
    bounded_support: Ints = field(default_factory=_no_rows)
    misclassified: Ints = field(default_factory=_no_rows)
    witness: Ints = field(default_factory=_no_rows)  # the rows that rule out a hard margin
    accuracy: float | None = None  # on the training rows
    test_accuracy: float | None = None

    def judged(self, document: Document, predictions: Ints) -> "Solution":
        """With these predictions, and how they compare with the labels."""
        scored = predictions >= 0
        wrong = scored & (predictions != document.data.y)

        def accuracy(rows: Bools) -> float | None:
            count = np.count_nonzero(rows & scored)
            return float((count - np.count_nonzero(rows & wrong)) / count) if count else None

        return replace(
            self,
            predictions=predictions,
            misclassified=np.flatnonzero(wrong),
            accuracy=accuracy(~document.is_test),
            test_accuracy=accuracy(document.is_test),
        )

    @property
    def support_count(self) -> int | None:
        return None if self.model is None else len(self.model.support_vectors)

    @property
    def margin_width(self) -> float | None:
        """2/‖w‖ in the kernel's feature space; with several machines, the narrowest."""
        if self.fit is None:
            return None
        width = min(machine.margin_width for machine in self.fit.machines)
        return width if np.isfinite(width) and self.outcome != Outcome.NO_BOUNDARY else None

    @property
    def seconds(self) -> float | None:
        return None if self.fit is None else self.fit.seconds


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    document: Document
    viewport: Viewport
    solution: Solution
    layers: Layers = field(default_factory=dict)  # all but the points; see `point_marks`
    draft: bool = False  # drawn on the coarse grid that a drag uses

    @property
    def fit(self) -> Fit | None:
        return self.solution.fit

    @property
    def model(self) -> Model | None:
        return self.solution.model

    def marks_under_points(self, hidden: Collection[str] = ()) -> tuple[Mark, ...]:
        return self._marks(self._order[:_UNDER_POINTS], hidden)

    def marks_over_points(self, hidden: Collection[str] = ()) -> tuple[Mark, ...]:
        return self._marks(self._order[_UNDER_POINTS:], hidden)

    def probe(self, x: float, y: float) -> tuple[str, Floats] | None:
        """The class predicted at a position on the canvas, and f there for each machine."""
        if self.model is None:
            return None
        with np.errstate(all="ignore"):
            scores = self.model.scores(self.document.plane.rows(np.array([[x, y]])))
        if not np.isfinite(scores).all():
            return None
        return self.model.classes[self.model.decide(scores)[0]], scores[0]

    @property
    def _order(self) -> tuple[str, ...]:
        return _CROWDED_LAYERS if len(self.document) > CROWD else LAYERS

    def _marks(self, names: Collection[str], hidden: Collection[str]) -> tuple[Mark, ...]:
        shown = (name for name in names if name not in hidden)
        return tuple(mark for name in shown for mark in self.layers.get(name, ()))
