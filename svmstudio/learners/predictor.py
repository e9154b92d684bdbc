"""What any learner's training gives, and the one way to apply it to rows that may be unusable."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.data.projection import Plane
from svmstudio.data.scaling import Scaling
from svmstudio.data.sparse import Matrix, rows_where
from svmstudio.data.tasks import Task
from svmstudio.svm.fit import Fit
from svmstudio.svm.kernels.standard import Linear
from svmstudio.svm.model import Model
from svmstudio.svm.probability import Calibration, Threshold, cut, likeliest
from svmstudio.svm.report import Status

UNSCORED = -1

_VALUES_PER_STEP = 2_000_000
_PRODUCTS_PER_STEP = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Support:
    """The rows that a model rests on."""

    vectors: Matrix  # in the data's own units
    free: Ints | None = None  # rows of the training data; None where that data is not known
    bounded: Ints | None = None
    margin_width: float | None = None  # the narrowest, where there are several

    @property
    def count(self) -> int:
        return int(self.vectors.shape[0])


@dataclass(eq=False, kw_only=True)
class Predictor(ABC):
    """A trained model. It takes encoded rows in the data's own units, and never changes.

    Only `scores` is needed. All else is an ability that a learner may add, or has a plain default.
    """

    task: Task = Task.CLASSIFICATION
    classes: tuple[str, ...]  # sorted; none for a regression, and `NOVELTY_CLASSES` for one class
    features: tuple[Feature, ...]
    label_name: str = "class"
    scaling: Scaling
    settings: Settings  # as far as they are known, with numbers in place of rules such as "scale"
    seconds: float | None = None  # of training; None for a model that was not trained here
    is_settled: bool = True  # False if training ran into its limit, yet the model is usable
    caveat: str = ""  # what the user should know of a model that is nonetheless usable

    status: Status | None = None  # for a learner that can prove its optimum
    is_draft: bool = False  # a shortcut was taken that only a moving picture can afford
    score_count: int = 0  # the columns of `scores`; by default, as `scores` describes
    row_cost: float = 1_000  # roughly the products that scoring a row takes
    grid_cost: float | None = None  # the same for a node of `scores_on_grid`, where it differs
    margin_levels: tuple[float, ...] = ()  # of `confidences`, at which lines are drawn
    model: Model | None = None  # an SVM's own numbers, for the inspector and the model files
    fit: Fit | None = None
    calibration: Calibration | None = None  # without one, it has no probabilities
    goes_by_probability: bool = False  # its predictions and its shading follow them
    threshold: Threshold | None = None  # without one, the likeliest class is predicted

    def __post_init__(self) -> None:
        self.score_count = self.score_count or _score_columns(self.classes)

    @abstractmethod
    def scores(self, X: Matrix) -> Floats:
        """With two classes one column, f, which is positive for the second. Else one for each.

        A regression has one column, which is its prediction.
        """

    def decide(self, scores: Floats) -> Ints:
        """The index in `classes` of each prediction. Scores lie along the last axis."""
        if self.task == Task.REGRESSION:
            return np.zeros(scores.shape[:-1], np.intp)
        if self.goes_by_probability and self.calibration:
            return likeliest(self.calibration.probabilities(scores), self.threshold)
        if scores.shape[-1] == 1:
            return (scores[..., 0] > 0).astype(np.intp)
        winners: Ints = scores.argmax(axis=-1)
        return winners

    def classify(self, X: Matrix) -> Ints:
        return self.decide(self.scores(X))

    def class_scores(self, scores: Floats) -> Floats:
        """As scikit-learn's decision function, but always with a last axis."""
        return scores

    def confidences(self, scores: Floats) -> Floats:
        """Along the first axis, how firmly each class holds a place: 0 at its border, 1 firmly."""
        by_class = np.moveaxis(scores, -1, 0)
        if len(by_class) == 1:
            return np.concatenate([-by_class, by_class])
        second, best = np.partition(by_class, -2, axis=0)[-2:]
        leads: Floats = by_class - np.where(by_class == best, second, best)
        return leads

    def deciding_scores(
        self, first: Ints, second: Ints, before: Floats, after: Floats
    ) -> tuple[Floats, Floats]:
        """What changes sign between each two places at which different classes win."""
        if not (self.goes_by_probability and self.calibration):
            return score_gaps(first, second, before, after)
        before, after = map(self.calibration.probabilities, (before, after))
        start, end = score_gaps(first, second, before, after)
        if self.threshold is not None:
            positive, least = self.threshold.positive, self.threshold.probability
            is_its_border = (first == positive) | (second == positive)
            start = np.where(is_its_border, before[:, positive] - least, start)
            end = np.where(is_its_border, after[:, positive] - least, end)
        return start, end

    @property
    def cut(self) -> float:
        """Where there is one score, the f at which the prediction changes."""
        calibration = self.calibration if self.goes_by_probability else None
        return 0.0 if calibration is None else cut(calibration, self.threshold)

    def probabilities(self, X: Matrix) -> Floats | None:
        """One column for each class."""
        return self.calibration.probabilities(self.scores(X)) if self.calibration else None

    def scores_on_grid(self, plane: Plane, xs: Floats, ys: Floats) -> Floats:
        """`scores` with the axes (y, x, score)."""
        lines = max(1, _VALUES_PER_STEP // (len(xs) * len(plane.origin)))
        blocks = (plane.grid_rows(xs, ys[top : top + lines]) for top in range(0, len(ys), lines))
        return np.concatenate(list(map(self.scores, blocks))).reshape(len(ys), len(xs), -1)

    def kernel_matrix(self, X: Matrix, others: Dataset) -> Floats:
        """K between the rows of X and the others. Without a kernel, that of the scaled features."""
        kernel = Linear() if self.model is None else self.model.kernel
        centres = kernel.centres(self.scaling.apply(others.X), others)
        return kernel.matrix(self.scaling.apply(X), centres)

    @property
    def training_scores(self) -> Floats | None:
        """`scores` of the training rows, where training has left them behind."""
        return None

    @property
    def support(self) -> Support | None:
        return None

    @property
    def peak_widths(self) -> Floats | None:
        """Along each column, the deviation of the bump that each support vector makes in f."""
        return None

    @property
    def is_finished(self) -> bool:
        return self.status in (None, Status.CONVERGED)

    @property
    def is_constant(self) -> bool:
        """Whether the scores are known to be the same everywhere, but for rounding error."""
        return False

    def facts(self) -> Iterator[tuple[str, str]]:
        """Named lines on what training found."""
        return iter(())

    def figures(self) -> dict[str, Any]:
        """The same for programs. The keys are public."""
        return {}


def same_fit(first: Predictor | None, second: Predictor | None) -> bool:
    """Whether they have the same probabilities, and so differ at most in their threshold."""
    if first is None or second is None or first.calibration is None:
        return False
    return (
        first.calibration is second.calibration
        and first.fit is second.fit
        and first.scaling is second.scaling
    )


def _score_columns(classes: tuple[str, ...]) -> int:
    return len(classes) if len(classes) > 2 else 1


def score_gaps(first: Ints, second: Ints, before: Floats, after: Floats) -> tuple[Floats, Floats]:
    """Where the largest score wins, a border is where two classes' scores are equal."""
    rows = np.arange(len(first))
    return before[rows, first] - before[rows, second], after[rows, first] - after[rows, second]


@dataclass(frozen=True, eq=False)
class Scored:
    predictions: Ints  # indices into the predictor's classes (0 for a regression), or UNSCORED
    scores: Floats  # its `class_scores`; NaN where unscored
    probabilities: Floats | None = None  # likewise, where the predictor has any

    @property
    def values(self) -> Floats:
        """f, where there is one score: a regression's prediction."""
        return self.scores[:, 0]


def score_rows(
    predictor: Predictor,
    X: Matrix,
    wanted: Bools | None = None,
    monitor: Monitor | None = None,
    known: Floats | None = None,
) -> Scored:
    """Leaves out rows with a value that the model cannot fill in, and those at which it overflows.

    `known` are the predictor's `scores` of these rows, where they need not be computed again.
    """
    monitor = monitor or Monitor()
    predictions = np.full(X.shape[0], UNSCORED, dtype=np.intp)
    scores = np.full((X.shape[0], _score_columns(predictor.classes)), np.nan)
    calibration, shape = predictor.calibration, (X.shape[0], len(predictor.classes))
    probabilities = np.full(shape, np.nan) if calibration else None
    can_fill = predictor.scaling.fill is not None
    is_usable = ~rows_where(X, np.isinf if can_fill else lambda values: ~np.isfinite(values))
    usable = np.flatnonzero(is_usable if wanted is None else is_usable & wanted)
    step = 1 + int(
        min(
            _VALUES_PER_STEP / predictor.score_count,
            _PRODUCTS_PER_STEP / (1 + predictor.row_cost),
        )
    )
    for start in range(0, len(usable), step):
        monitor.step(start / len(usable), "Predicting")
        rows = usable[start : start + step]
        with np.errstate(all="ignore"):
            f = predictor.scores(X[rows]) if known is None else known[rows]
        finite = np.isfinite(f).all(axis=1)
        rows, f = rows[finite], f[finite]
        predictions[rows], scores[rows] = predictor.decide(f), predictor.class_scores(f)
        if calibration and probabilities is not None:
            probabilities[rows] = calibration.probabilities(f)
    return Scored(predictions, scores, probabilities)
