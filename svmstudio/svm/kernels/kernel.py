"""What every kernel offers, and helpers for its loop and its sums. This imports no numba."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.formulas import Term, parse
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Number, Parameter, Settings, in_force
from svmstudio.data.dataset import Dataset
from svmstudio.data.preparation import Prepared
from svmstudio.data.sparse import Points, SparsePoints, is_sparse

if TYPE_CHECKING:
    from svmstudio.svm.loops import NativeKernel

MEASURES = ("dot", "sqdist", "l1", "norms")  # of x and z; the last is ‖x‖·‖z‖
_MERCER_ROWS = 256

# For each of several machines: the support vectors that it uses, and their coefficients.
Sums = Sequence[tuple[Ints, Floats]]


class Kernel:
    """K(x, z) as a function of one number s: the dot product, or the squared distance.

    A new kernel needs the descriptions, its `parameters` and `transform`. The rest only makes it
    faster. One that `is_pairwise` has no such s, and gives its `matrix` and `diagonal` instead.
    An instance never changes, and has an attribute for each parameter.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    caption: ClassVar[str]  # the formula, in plain Unicode text
    latex: str  # its right side for matplotlib's mathtext, without the dollars
    formula: str  # for the exports: K as a user would type it, in terms of `MEASURES`
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    uses_distance = False
    is_pairwise = False
    takes_raw_rows: ClassVar[bool] = False  # which are neither scaled nor turned into TF-IDF
    takes_strings: ClassVar[bool] = False
    remark = ""  # on Mercer's condition, where that had to be tested
    is_linear: ClassVar[bool] = False
    is_product_over_axes: ClassVar[bool] = False
    grid_cost: ClassVar[int] = 20  # in products, of one term at one node of a grid

    def __init__(self, **values: Any) -> None:
        """Takes a value for each of its own parameters, and ignores any others."""
        used = in_force(self.parameters, given := Settings(**values))
        self.values = {p.name: p.check(given[p]) for p in used}
        for parameter in used:
            value = self.values[parameter.name]
            if isinstance(parameter, Number) and isinstance(value, str):
                raise parameter.refusal(value, parameter.expected)
            setattr(self, parameter.name, value)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.values == self.values

    def __hash__(self) -> int:
        return hash((self.name, *self.values.values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(**{self.values})"

    @staticmethod
    def transform(values: Floats, count: int, parameters: Floats) -> None:
        """Replace the first `count` values of s by K. numba compiles this loop."""

    @classmethod
    def values_for(cls, settings: Settings, points: Callable[[], Points]) -> dict[str, Any]:
        """Those in force, with a number from the scaled training rows in place of each rule."""
        values = {}
        for parameter in in_force(cls.parameters, settings):
            value = settings[parameter]
            rule = parameter.rules.get(value) if isinstance(parameter, Number) else None
            values[parameter.name] = rule(points()) if rule else value
        return values

    @property
    def numbers(self) -> dict[Number, float]:
        used = (p for p in self.parameters if isinstance(p, Number) and p.name in self.values)
        return {parameter: self.values[parameter.name] for parameter in used}

    @cached_property
    def term(self) -> Term:
        return parse(self.formula, [*MEASURES, *self.values])

    @classmethod
    def objection(cls, data: Dataset) -> str:
        """Why it cannot take such rows, and the remedy. Empty if it can."""
        return ""

    def on(self, rows: Prepared) -> Self:
        """With what is known of it on these rows. Raises if they prove it unusable."""
        return self

    def gram(self, rows: Prepared, monitor: Monitor) -> Floats | None:
        """All of K, where its values are too dear for the solver to ask for twice."""
        return None

    def centres(self, points: Points, data: Dataset) -> Points:
        """The scaled rows of `data`, as support vectors and as the second argument of `matrix`."""
        return points

    def explain_non_finite(self) -> None:
        """Raise, if the likely cause of a NaN in the solution lies with the kernel."""

    @property
    def steepness(self) -> float:
        """For a kernel of distance: how fast log K falls with s. Infinite where it is unknown."""
        return np.inf

    @property
    def satisfies_mercer(self) -> bool:
        """Whether every Gram matrix is positive semi-definite, which makes the problem convex."""
        return True

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        """How many Chebyshev nodes give K(·, z) to rounding error along a line segment.

        `reach` bounds the component of z along the segment.
        """
        return np.inf

    def spanning_features(self, points: Floats) -> Floats | None:
        """Well-scaled features that a hyperplane separates exactly when this kernel does."""
        return None

    @cached_property
    def native(self) -> "NativeKernel":
        from svmstudio.svm.loops import NativeKernel, address_of

        parameters = np.array(list(self.values.values()), np.float64)
        return NativeKernel(address_of(self.transform), self.uses_distance, parameters)

    def profile(self, s: Floats) -> Floats:
        """K for each value of s."""
        from svmstudio.svm.loops import transform

        values = np.array(s, dtype=np.float64, order="C")
        transform(self.native, values.reshape(-1))
        return values

    @cached_property
    def _at_zero(self) -> float:
        return float(self.profile(np.zeros(1))[0])

    def __reduce__(self) -> tuple[Callable[[], "Kernel"], tuple[()]]:
        """A copy leaves `native` behind, whose address holds only in this process."""
        return partial(type(self), **self.values), ()

    def diagonal(self, points: Points) -> Floats:
        """K(x, x) for each point."""
        if self.uses_distance:
            return np.full(len(points), self._at_zero)
        if isinstance(points, SparsePoints):
            return self.profile(points.squared_norms)
        return self.profile(np.einsum("ij,ij->i", points, points))

    def matrix(self, a: Points, b: Points) -> Floats:
        """K between every row of `a` and every row of `b`."""
        if is_sparse(a) or is_sparse(b):
            from svmstudio.svm.expansion.sparse import Index

            return Index(self, SparsePoints.of(b)).between(SparsePoints.of(a))
        if not self.uses_distance:
            return self.profile(a @ b.T)
        from scipy.spatial.distance import cdist

        return self.profile(cdist(a, b, "sqeuclidean"))


class Unproven(Kernel):
    """One that may or may not satisfy Mercer's condition, which is tested on some of the rows."""

    rounding: ClassVar[float] = 1e-12  # of its values, beside the largest
    has_passed = False

    @property
    def satisfies_mercer(self) -> bool:
        return self.has_passed

    def sample(self, rows: Prepared, chosen: Ints) -> Floats:
        points = rows.points[chosen]
        with np.errstate(all="ignore"):
            return self.matrix(points, self.centres(points, rows.data.take(chosen)))

    def on(self, rows: Prepared) -> Self:
        total = len(rows.data)
        count = min(total, _MERCER_ROWS)
        matrix = self.sample(rows, np.arange(count) * total // count)
        matrix.flat[:: count + 1] += self.rounding * count * np.abs(matrix).max() + 1e-300
        where = "these points" if count == total else f"{count} of these {total:,} points"
        tested = object.__new__(type(self))
        vars(tested).update(vars(self))
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            tested.has_passed = False
            tested.remark = (
                "This kernel fails Mercer's condition on these points: its Gram matrix has a "
                "negative eigenvalue. The result may be only a local optimum."
            )
        else:
            tested.has_passed, tested.remark = True, f"Mercer's condition holds on {where}."
        return tested


# Adding this leaves the nearest integer in a float's last bits.
_ROUNDER = 1.5 * 2.0**52
_LOG2_E = 1 / math.log(2)
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
# Taylor's series for |r| ≤ ln(2)/2, shortened by Chebyshev economisation.
_SERIES = (
    1.0,
    1.0,
    0.5000000000000019,
    0.16666666666666702,
    0.041666666666487974,
    0.00833333333330951,
    0.001388888895234707,
    0.00019841269909250933,
    2.480148544815057e-05,
    2.7557224927351573e-06,
    2.7632652169579545e-07,
    2.5114879796112005e-08,
)


def exp_of_negative(x: float) -> float:
    """exp(x) for x ≤ 0, as 2ᵏ·exp(r). LLVM can vectorise this, and not the C library's."""
    x = -709.0 if x < -709.0 else x  # The bits of 2ᵏ are then those of zero.
    shifted = x * _LOG2_E + _ROUNDER
    k = shifted - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    # Estrin's scheme keeps the chain of dependent operations short.
    c, r2 = _SERIES, r * r
    low = (c[2] + r * c[3]) + r2 * (c[4] + r * c[5])
    high = (c[6] + r * c[7]) + r2 * ((c[8] + r * c[9]) + r2 * (c[10] + r * c[11]))
    series = (c[0] + r * c[1]) + r2 * (low + r2 * r2 * high)
    two_to_k: Any = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return float(series * two_to_k)


def terms_by_centre(sums: Sums, count: int) -> tuple[Ints, Ints, Floats]:
    """As compressed sparse rows: each vector's first term, and each term's machine and weight."""
    centres = np.concatenate([support for support, _ in sums])
    outputs = np.repeat(np.arange(len(sums)), [len(support) for support, _ in sums])
    coefficients = np.concatenate([coefficients for _, coefficients in sums])
    order = np.argsort(centres, kind="stable")
    return centres[order].searchsorted(np.arange(count + 1)), outputs[order], coefficients[order]
