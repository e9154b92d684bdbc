"""What every learner settles before it trains: the classes, the weights and the scaling."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_class_count
from svmstudio.base.parameters import MORE_SETTINGS, Parameter, Settings
from svmstudio.base.wording import shown
from svmstudio.data.dataset import Dataset, Target, sorted_classes
from svmstudio.data.scaling import IMPUTE, Scaling
from svmstudio.data.sparse import Matrix, Points, compact, is_sparse, stored_values
from svmstudio.data.strings import without_strings
from svmstudio.data.tasks import NOVELTY_CLASSES, Task
from svmstudio.data.vocabulary import learn_encoding

# A feature whose range is this many times another's all but hides it from an unscaled kernel.
_WIDE_RATIO = 20
# γ is taken from the variance of all values together, which columns so far apart inflate.
_FAR_RATIO = 10
# A class's name may itself hold "=" or ",", as in "<=50K".
_ONE_WEIGHT = re.compile(r"(.+?)=([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?:,|\Z)", re.DOTALL)


class ClassWeights(Parameter):
    """None, "balanced", or pairs of a class's name and its weight. An unlisted class weighs 1."""

    def check(self, value: Any) -> Any:
        if value is None or value == "balanced":
            return value
        if not isinstance(value, tuple | Mapping):
            raise self.refusal(value, "'balanced', or a weight for each class")
        for name, weight in dict(value).items():
            if not (isinstance(weight, int | float) and 0 <= weight < math.inf):
                raise InputError(f"The weight of {name} cannot be {weight!r}. Use 0 or more.")
        return tuple((name, float(weight)) for name, weight in dict(value).items())

    def parse(self, text: str) -> Any:
        if text in ("balanced", "none"):
            return None if text == "none" else text
        if not text or _ONE_WEIGHT.sub("", text):
            raise self.refusal(text, "balanced, none, or weights such as yes=5,no=1")
        return self.check({name.strip(): float(w) for name, w in _ONE_WEIGHT.findall(text)})

    def store(self, value: Any) -> Any:
        return dict(value) if isinstance(value, tuple) else value

    def text(self, value: Any, digits: int = 6) -> str:
        if isinstance(value, tuple):
            return ", ".join(f"{name}: {weight:.{digits}g}" for name, weight in value)
        return str(value or "equal").capitalize()

    def phrase(self, value: Any, digits: int = 6) -> str:
        return "weighted by class" if isinstance(value, tuple) else super().phrase(value)


CLASS_WEIGHT = ClassWeights(
    "class_weight",
    "Class weights",
    default=None,
    section=MORE_SETTINGS,
    tooltip="Multiplies the cost of an error in each class; balanced favours the small classes",
)


@dataclass(frozen=True, eq=False)
class Prepared:
    data: Dataset
    settings: Settings
    classes: tuple[str, ...]  # those that take part, sorted
    labels: Ints  # indices into `classes`, or all 1 for another task; −1 for a row of weight zero
    weights: Floats
    scaling: Scaling
    points: Points  # scaled

    @property
    def counted(self) -> Ints | slice:
        """The rows whose weight is above zero."""
        return slice(None) if self.labels.min() >= 0 else np.flatnonzero(self.labels >= 0)


def prepare_rows(
    data: Dataset, settings: Settings, task: Task = Task.CLASSIFICATION, *, raw: bool = False
) -> Prepared:
    """With `raw`, the rows are to reach a kernel as they are."""
    weights = row_weights(data, settings)
    if task == Task.REGRESSION:
        weights = weights * _has_target(data)
    counted = weights > 0
    if task == Task.CLASSIFICATION:
        classes, labels = _classes_among(data, counted)
    elif counted.any():
        classes, labels = (NOVELTY_CLASSES if task == Task.ONE_CLASS else ()), 2 * counted - 1
    else:
        raise InputError(f"The data has no rows{' with a weight above zero' * bool(len(data))}.")

    X = compact(data.X)
    if not (is_sparse(X) or data.has_strings):
        # numba would compile its loops again for a read-only array.
        X = np.asarray(X, np.float64, order="C")
        X = X if X.flags.behaved else X.copy()
    _check_values(X, settings[IMPUTE] and not raw)
    if raw:
        scaling = Scaling.identity(X.shape[1])
    else:
        scaling = learn_encoding(X if counted.all() else X[counted], data.features, settings)
    return Prepared(data, settings, classes, labels, weights, scaling, scaling.apply(X))


def _classes_among(data: Dataset, counted: Bools) -> tuple[tuple[str, ...], Ints]:
    if data.target != Target.CLASSES:
        raise InputError("The data has no classes to learn. Choose a column of class labels.")
    is_all = np.count_nonzero(counted) == len(counted)
    present = np.bincount(data.y if is_all else data.y[counted]).nonzero()[0].tolist()
    classes = tuple(sorted_classes(data.classes[index] for index in present))
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no rows"
        weighed = "" if is_all else " with a weight above zero"
        raise InputError(f"The data has {found}{weighed}. Training needs two classes or more.")
    check_class_count("The data", len(classes))
    position = np.array([classes.index(name) if name in classes else -1 for name in data.classes])
    labels = position.take(data.y)
    return classes, labels if is_all else np.where(counted, labels, -1)


def _has_target(data: Dataset) -> Bools:
    if data.target != Target.NUMBERS:
        raise InputError(
            "A regression needs a column of numbers to predict, and another to predict it from. "
            "Choose such a column as the label."
        )
    if (np.abs(data.y) >= 1e150).any():
        raise InputError(f"{data.label_name} is infinite or beyond 1e150. Correct or rescale it.")
    known: Bools = ~np.isnan(data.y)
    return known


def row_weights(data: Dataset, settings: Settings) -> Floats:
    """Each row's own weight times its class's."""
    if (weights := data.weights) is None:
        weights = np.ones(len(data))
    elif not 0 <= weights.min(initial=0) <= weights.max(initial=0) < np.inf:
        raise InputError("A row's weight is negative or not a number. Use weights of 0 or more.")
    if settings[CLASS_WEIGHT] is None:
        return weights
    return weights * class_weights(data, settings).take(data.y)


def class_weights(data: Dataset, settings: Settings) -> Floats:
    """One weight for each of the dataset's classes."""
    if settings[CLASS_WEIGHT] == "balanced":
        counts = (
            data.class_counts
            if data.weights is None
            else np.bincount(data.y[data.weights > 0], minlength=len(data.classes))
        )
        balanced: Floats = counts.sum() / (max(1, np.count_nonzero(counts)) * np.maximum(counts, 1))
        return balanced
    by_name = dict(settings[CLASS_WEIGHT] or ())
    return np.array([by_name.get(name, 1.0) for name in data.classes], dtype=np.float64)


def scaling_advice(data: Dataset) -> str | None:
    """A sentence, if the features differ so widely in range or in place that scaling is needed."""
    # The range of a sparse column mostly tells how rare it is.
    if not len(data) or is_sparse(data.X):
        return None
    _, ranges = _extents(data.X)
    if not len(varying := np.flatnonzero(ranges > 0)):
        return None
    widest, narrowest = varying[ranges[varying].argmax()], varying[ranges[varying].argmin()]
    if ranges[widest] / _WIDE_RATIO < ranges[narrowest]:
        return offset_advice(data)
    return (
        f"The ranges of the features differ widely: '{shown(data.columns[widest])}' spans "
        f"{ranges[widest]:,.6g} and '{shown(data.columns[narrowest])}' {ranges[narrowest]:,.6g}."
    )


def offset_advice(data: Dataset) -> str | None:
    """A sentence, if dense features that vary lie far apart for their ranges."""
    lowest, ranges = _extents(data.X)
    high, low = np.nanargmax(lowest), np.nanargmin(lowest)
    if lowest[high] / _FAR_RATIO - lowest[low] / _FAR_RATIO < np.nanmax(ranges):
        return None
    return (
        f"The features lie far apart for their ranges: '{shown(data.columns[high])}' starts at "
        f"{lowest[high]:,.7g} and '{shown(data.columns[low])}' at {lowest[low]:,.7g}."
    )


def _extents(X: Floats) -> tuple[Floats, Floats]:
    X = without_strings(X)
    with np.errstate(over="ignore", invalid="ignore"):
        return (lowest := np.fmin.reduce(X, axis=0)), np.fmax.reduce(X, axis=0) - lowest


def _check_values(X: Matrix, impute: bool) -> None:
    if X.shape[1] == 0:
        raise InputError("The data has no features. Choose at least one feature column.")
    values = stored_values(X)
    if np.vdot(values, values) < 1e300:  # the quickest pass over them all
        return
    if (np.abs(values) >= 1e150).any():
        raise InputError("A feature's value is infinite or beyond 1e150. Correct or rescale it.")
    if not impute and np.isnan(values).any():
        raise InputError("The data has missing values. Skip those rows, or fill them in.")
