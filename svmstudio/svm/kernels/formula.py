"""A kernel that the user types, and the two built-in ones that are no function of s alone."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.formulas import Term, latex_of, names_in, with_values
from svmstudio.base.parameters import FormulaText, Number, Slider, Sweep
from svmstudio.data.preparation import Prepared
from svmstudio.data.sparse import Points, SparsePoints
from svmstudio.svm.kernels.interpreter import program_for
from svmstudio.svm.kernels.kernel import Kernel, Unproven
from svmstudio.svm.kernels.standard import COEF0, DEGREE, GAMMA
from svmstudio.svm.kernels.structure import degree_of, is_mercer

if TYPE_CHECKING:
    from svmstudio.svm.loops import NativeKernel

_TRIAL_NODES = 512
_MEASURES = {"dot": r"x \cdot z", "sqdist": r"\Vert x - z \Vert^2", "l1": r"\Vert x - z \Vert_1"}
_SYMBOLS = _MEASURES | {"gamma": r"\gamma", "degree": "d", "coef0": "r"}

FORMULA = FormulaText(
    "formula",
    "Formula",
    default="(1 + gamma*sqdist/degree)^-degree",
    symbols=_SYMBOLS,
    examples={
        "Rational quadratic": "(1 + gamma*sqdist/degree)^-degree",
        "Matérn 3/2": "(1 + sqrt(3*gamma*sqdist)) * exp(-sqrt(3*gamma*sqdist))",
        "Sum: RBF and linear": "exp(-gamma*sqdist) + coef0*dot",
        "Product: RBF and polynomial": "exp(-gamma*sqdist) * (dot + coef0)^degree",
        "No Mercer kernel: a wave": "cos(gamma*sqdist)",
    },
    tooltip="K(x, z) in terms of dot (x·z), sqdist (‖x − z‖²), l1 (‖x − z‖₁), gamma, degree and "
    "coef0, with + - * / ^ and exp, log, sqrt, tanh, cos, abs, min and max",
)


def _if_named(parameter: Number) -> Slider:
    """With a slider, and in force only while the formula names it."""
    slider = Slider(**{k: v for k, v in vars(parameter).items() if k != "expected"})
    return replace(slider, used_if=lambda s: slider.name in names_in(FORMULA.term(s[FORMULA])))


class Interpreted(Kernel):
    """Its `formula` is all that defines it."""

    @cached_property
    def inputs(self) -> list[str]:
        """The measures of a pair that K depends on. A constant needs one to be counted by."""
        return [name for name in _MEASURES if name in names_in(self.term)] or ["dot"]

    @cached_property
    def folded(self) -> Term:
        """With numbers for its parameters."""
        return with_values(self.term, self.values)

    @cached_property
    def native(self) -> "NativeKernel":
        from svmstudio.svm.kernels.measures import native_for

        return native_for(program_for(self.folded, self.inputs), self.uses_distance)

    def diagonal(self, points: Points) -> Floats:
        values = np.zeros((len(self.inputs), len(points)))
        if "dot" in self.inputs:
            values[0] = _squared_norms(points)
        return np.array(self.profile(values)[0])

    def matrix(self, a: Points, b: Points) -> Floats:
        from svmstudio.svm.kernels.measures import kernel_matrix

        return kernel_matrix(self, self.inputs, a, b)


class Formula(Interpreted, Unproven):
    name = "formula"
    title = "Formula"
    caption = ""  # Its control shows it typeset.
    parameters = (
        FORMULA,
        _if_named(GAMMA),
        replace(_if_named(DEGREE), span=(1, 10)),
        replace(_if_named(COEF0), default=1.0, span=(-5, 5), sweep=Sweep(0.01, 7)),
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.latex = latex_of(self.term, _SYMBOLS)
        self.uses_distance = self.inputs == ["sqdist"]
        self.is_pairwise = self.inputs not in (["dot"], ["sqdist"])
        self._is_proved = is_mercer(self.folded)
        self._node_counts: dict[int, float] = {}
        if self._is_proved:
            self.has_passed, self.remark = True, "Mercer's condition holds on any points."

    def on(self, rows: Prepared) -> Self:
        # No value of a Mercer kernel is larger than the largest K(x, x).
        if self._is_proved and np.isfinite(self.diagonal(rows.points)).all():
            return self
        return super().on(rows)

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        if not self.uses_distance:
            return math.inf if self.is_pairwise else degree_of(self.folded) + 1
        if not (self._is_proved and 0 < half_width < 1e100):
            return math.inf
        step = math.ceil(4 * math.log2(half_width))
        if step not in self._node_counts:
            self._node_counts[step] = self._count_nodes(2 ** (step / 4))
        return self._node_counts[step]

    def _count_nodes(self, half_width: float) -> float:
        """A Mercer kernel of distance is a mixture of bells, and so is sharpest at its centre.

        Its Chebyshev series is found for centres along the line, and cut at rounding error.
        """
        nodes = np.cos(np.linspace(0, np.pi, _TRIAL_NODES + 1))
        values = self.profile((half_width * (nodes - nodes[:: _TRIAL_NODES // 8, None])) ** 2)
        series = np.abs(np.fft.rfft(np.hstack([values, values[:, -2:0:-1]]))).max(axis=0)
        needed = np.flatnonzero(~(series <= 2e-15 * _TRIAL_NODES * values.max())).max(initial=0)
        return int(needed) + 3 if needed < _TRIAL_NODES / 2 else math.inf

    @cached_property
    def steepness(self) -> float:
        """The steepest slope of K beside K(x, x), which is how an error in s would grow."""
        if not self.uses_distance:
            return math.inf
        s = np.append(0, np.geomspace(1e-40, 1e40, 321))
        values = self.profile(s)
        with np.errstate(all="ignore"):
            rises = np.abs(np.diff(values)) - 1e-15 * np.abs(values[1:])  # less their rounding
            slope = float((rises / np.diff(s)).max() / abs(values[0]))
        return slope if slope > 0 else math.inf

    def sample(self, rows: Prepared, chosen: Ints) -> Floats:
        matrix = super().sample(rows, chosen)
        if not np.isfinite(matrix).all():
            first, second = chosen[np.argwhere(~np.isfinite(matrix))[0]] + 1
            pair = f"rows {first} and {second}" if first != second else f"row {first} with itself"
            raise _undefined(pair)
        return matrix

    def explain_non_finite(self) -> None:
        raise _undefined("some of these points")


def _undefined(where: str) -> InputError:
    return InputError(
        f"The formula gives NaN or infinity for {where}. Look for a division by zero, a log, "
        "root or fractional power of a negative number, or an exp that overflows."
    )


class Laplacian(Interpreted):
    name = "laplacian"
    title = "Laplacian"
    caption = "K(x, z) = exp(−γ‖x − z‖₁)"
    latex = r"\exp(-\gamma \Vert x - z \Vert_1)"
    formula = "exp(-gamma * l1)"
    parameters = (GAMMA,)
    is_pairwise = True


class Cosine(Kernel):
    name = "cosine"
    title = "Cosine"
    caption = "K(x, z) = x·z / (‖x‖ ‖z‖)"
    latex = r"x \cdot z \, / \, (\Vert x \Vert \, \Vert z \Vert)"
    formula = "dot / max(norms, 1e-300)"  # The origin is like nothing.
    is_pairwise = True

    def diagonal(self, points: Points) -> Floats:
        return (_squared_norms(points) > 0).astype(np.float64)

    def matrix(self, a: Points, b: Points) -> Floats:
        values = super().matrix(a, b)
        across, down = (np.sqrt(_squared_norms(points)) for points in (b, a))
        values /= np.where(across > 0, across, np.inf)
        values /= np.where(down > 0, down, np.inf)[:, np.newaxis]
        return values


def _squared_norms(points: Points) -> Floats:
    if isinstance(points, SparsePoints):
        return points.squared_norms
    norms: Floats = np.einsum("ij,ij->i", points, points)
    return norms
