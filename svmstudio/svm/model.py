"""A trained machine: all that is needed to score new rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.parameters import Settings
from svmstudio.base.threads import map_in_threads
from svmstudio.data.dataset import Feature
from svmstudio.data.projection import Plane
from svmstudio.data.scaling import Scaling
from svmstudio.data.sparse import Matrix, Points, as_sparse, compact, is_sparse
from svmstudio.data.tasks import Task
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.kernel import Sums
from svmstudio.svm.kernels.standard import normal_vector
from svmstudio.svm.probability import ClassPair, Sigmoids, Threshold
from svmstudio.svm.report import Report, combine_reports
from svmstudio.svm.settings import VARIANTS, Variant, variant_of

Value = TypeVar("Value", bound=np.generic)

# One-vs-rest scores this close differ only by rounding, as those of constant machines do.
TIE_TOLERANCE = 1e-8

_ROWS_PER_BLOCK = 16_384
_VALUES_PER_BLOCK = 4_000_000


def class_pairs(count: int, one_vs_rest: bool) -> list[ClassPair]:
    """The machines of a model of `count` classes, ordered and signed as in scikit-learn.

    A regression has no classes, and one machine.
    """
    if count <= 2:
        return [(1, 0)]
    return [(c, None) for c in range(count)] if one_vs_rest else list(combinations(range(count), 2))


@dataclass(frozen=True, eq=False)
class Machine:
    """One binary SVM: f(x) = Σ coefficient·K(support vector, x) + intercept."""

    positive: int  # the class that f > 0 votes for
    negative: int | None  # the class that f ≤ 0 votes for; None for "all the rest"
    support: Ints  # rows of the model's `support_vectors`
    coefficients: Floats  # αᵢyᵢ
    intercept: float
    report: Report | None = None  # None for a model that another program trained
    normal: Floats | None = None  # w for scaled rows, where a linear model's file gave it


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """Its methods take encoded rows in the data's own units, and scale them."""

    task: Task = Task.CLASSIFICATION
    classes: tuple[str, ...]  # sorted; none for a regression, and `NOVELTY_CLASSES` for one class
    features: tuple[Feature, ...]
    label_name: str
    scaling: Scaling
    kernel: Kernel  # with gamma as a number
    support_vectors: Points  # scaled
    machines: tuple[Machine, ...]  # in the order of `class_pairs`
    settings: Settings | None = None  # None for a model that another program trained
    tie_order: tuple[int, ...] = ()  # classes, tie winners first; empty means sorted order
    tube: float | None = None  # a regression's ε, where it is known
    # With these, a `Predictor` and the exports go by probability. `decide` only counts votes.
    calibration: Sigmoids | None = None
    threshold: Threshold | None = None

    @property
    def variant(self) -> Variant:
        """For a model that another program trained, the first that learns its task."""
        if self.settings is not None:
            return variant_of(self.settings)
        return next(variant for variant in VARIANTS.values() if variant.task == self.task)

    @property
    def pairs(self) -> tuple[ClassPair, ...]:
        return tuple((machine.positive, machine.negative) for machine in self.machines)

    @property
    def one_vs_rest(self) -> bool:
        return self.machines[0].negative is None

    @property
    def report(self) -> Report | None:
        reports = [machine.report for machine in self.machines if machine.report is not None]
        return combine_reports(reports) if reports else None

    def scores(self, X: Matrix, threads: int | None = None) -> Floats:
        """f for each row (first axis) and each machine (second axis)."""
        return self._in_blocks(X, lambda scores: scores, threads)

    def classify(self, X: Matrix, threads: int | None = None) -> Ints:
        """The index in `classes` of each row's prediction."""
        return self._in_blocks(X, self.decide, threads)

    def decision_function(self, X: Matrix, threads: int | None = None) -> Floats:
        """`class_scores` of the rows."""
        return self._in_blocks(X, self.class_scores, threads)

    def scores_on_grid(self, plane: Plane, xs: Floats, ys: Floats) -> Floats:
        """f with the axes (y, x, machine). Far faster than `scores` on the same rows."""
        from svmstudio.svm.expansion import expand_on_grid

        spread, model = self.scaling.spread, self.in_fewest_terms
        scaled = Plane(self.scaling.apply(plane.origin), plane.across / spread, plane.up / spread)
        with np.errstate(over="ignore", invalid="ignore"):
            values = expand_on_grid(self.kernel, model._centres, model.sums, scaled, xs, ys)
        values += self._intercepts[:, np.newaxis, np.newaxis]
        return np.moveaxis(values, 0, -1)

    def decide(self, scores: Floats) -> Ints:
        """The class with the most votes, or the largest score; the last axis is the machine.

        A tie goes to the earliest class.
        """
        if len(self.machines) == 1 and (negative := self.machines[0].negative) is not None:
            return np.where(scores[..., 0] > 0, self.machines[0].positive, negative)
        tally = scores if self.one_vs_rest else self.votes(scores)
        order = np.array(self.tie_order or range(len(self.classes)), dtype=np.intp)
        ranked = tally[..., order]
        is_best = ranked >= ranked.max(axis=-1, keepdims=True) - TIE_TOLERANCE
        winners: Ints = order[is_best.argmax(axis=-1)]
        return winners

    def votes(self, scores: Floats) -> Floats:
        """The one-vs-one votes for each class, along the last axis."""
        tally = np.zeros((len(self.classes), *scores.shape[:-1]))
        for index, machine in enumerate(self.machines):
            wins = scores[..., index] > 0
            tally[machine.positive] += wins
            tally[machine.negative] += ~wins
        return np.moveaxis(tally, 0, -1)

    def class_scores(self, scores: Floats) -> Floats:
        """scikit-learn's decision function: f for two classes, else one column for each class."""
        if len(self.classes) <= 2:
            return scores[..., 0]
        if self.one_vs_rest:
            return scores
        confidence = np.zeros((*scores.shape[:-1], len(self.classes)))
        for index, machine in enumerate(self.machines):
            confidence[..., machine.positive] += scores[..., index]
            confidence[..., machine.negative] -= scores[..., index]
        # Squeezed into (−1/3, 1/3), confidence orders equal votes and never outweighs one.
        squeezed: Floats = confidence / (3 * (np.abs(confidence) + 1))
        return self.votes(scores) + squeezed

    def hyperplane(self, machine: Machine) -> tuple[Floats, float] | None:
        """w and b in the data's own units, for the linear kernel."""
        if not self.kernel.is_linear:
            return None
        w = self._normal(machine) / self.scaling.spread
        return w, machine.intercept - float(w @ self.scaling.offset)

    @cached_property
    def normals(self) -> Floats:
        """For the linear kernel, each machine's w for scaled rows."""
        return np.array([self._normal(machine) for machine in self.machines])

    @cached_property
    def in_fewest_terms(self) -> "Model":
        """The same f, for what takes only sums of kernels. A linear machine is one term, w·x."""
        if not self.kernel.is_linear:
            return self
        machines = (
            replace(machine, support=np.array([index]), coefficients=np.ones(1))
            for index, machine in enumerate(self.machines)
        )
        return replace(self, support_vectors=self.normals, machines=tuple(machines))

    def without_support(self) -> "Model":
        """A linear model as w and b alone."""
        machines = (
            replace(machine, support=np.zeros(0, np.intp), coefficients=np.zeros(0), normal=w)
            for machine, w in zip(self.machines, self.normals, strict=True)
        )
        vectors = np.zeros((0, len(self.scaling.offset)))
        return replace(self, support_vectors=vectors, machines=tuple(machines))

    @property
    def knows_support(self) -> bool:
        return self.support_vectors.shape[0] > 0 or self.machines[0].normal is None

    def _normal(self, machine: Machine) -> Floats:
        if machine.normal is not None:
            return machine.normal
        return normal_vector(self.support_vectors[machine.support], machine.coefficients)

    def _sums_at(self, points: Floats) -> Floats:
        """f − b for each scaled row (first axis) and each machine (second axis)."""
        if self.kernel.is_linear:
            return points @ self._normal_columns
        from svmstudio.svm.expansion import expand_several

        return expand_several(self.kernel, self._centres, self.sums, points).T

    def _in_blocks(
        self, X: Matrix, finish: Callable[[Floats], NDArray[Value]], threads: int | None
    ) -> NDArray[Value]:
        """Blocks bound the memory, share out the work, and let Ctrl+C through."""

        def score(block: Matrix) -> NDArray[Value]:
            with np.errstate(over="ignore", invalid="ignore"):
                return finish(self._sums_at(self.scaled(block)) + self._intercepts)

        X = self.scaling.encode(X)
        scaling, is_few = self.scaling, X.shape[0] * len(self.machines) <= _VALUES_PER_BLOCK
        is_plain = scaling.fill is None and not scaling.rescales
        if self.kernel.is_linear and is_sparse(X) and is_plain and is_few:
            # Cutting the rows into blocks would take longer than the product.
            return finish(X @ self._normal_columns + self._intercepts)
        X = X if self._needs_sparse else compact(X)
        count, width = X.shape[0], X.size // max(X.shape[0], 1)
        size = max(256, min(_ROWS_PER_BLOCK, _VALUES_PER_BLOCK // (len(self.machines) + width)))
        blocks = (
            [X[first : first + size] for first in range(0, count, size)] if count > size else [X]
        )
        return np.concatenate(map_in_threads(score, blocks, threads))

    def scaled(self, X: Matrix) -> Points:
        """Rows that the scaling has encoded, as the kernel takes them."""
        stays_sparse = self._needs_sparse or is_sparse(X)
        return self.scaling.apply(as_sparse(X) if stays_sparse else np.asarray(X, self._dtype))

    @property
    def _needs_sparse(self) -> bool:
        takes_dense = self.kernel.is_linear or self.kernel.takes_raw_rows
        return is_sparse(self.support_vectors) and not takes_dense

    @property
    def _dtype(self) -> type:
        return object if self.kernel.takes_strings else np.float64

    @cached_property
    def _normal_columns(self) -> Floats:
        return np.array(self.normals.T, order="C")

    @cached_property
    def _centres(self) -> Points:
        if is_sparse(self.support_vectors):
            return self.support_vectors
        return np.array(self.support_vectors, dtype=self._dtype, order="C")

    @cached_property
    def sums(self) -> Sums:
        return [(machine.support, machine.coefficients) for machine in self.machines]

    @cached_property
    def _intercepts(self) -> Floats:
        return np.array([machine.intercept for machine in self.machines])
