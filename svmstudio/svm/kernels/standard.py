"""LIBSVM's four kernels: linear, polynomial, RBF and sigmoid."""

import math
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Alias, Number, Slider, Sweep
from svmstudio.data.scaling import learn_scaling
from svmstudio.data.sparse import Points, column_moments, is_sparse
from svmstudio.svm.kernels.kernel import Kernel, exp_of_negative

_MAX_DEGREE = 100
_MAX_MONOMIALS = 2_000
_MANY_VALUES = 50_000


def _gamma_by_variance(points: Points) -> float:
    if is_sparse(points):
        means, variances = column_moments(points)
        variance = float(variances.mean() + means.var())
    else:
        variance = _variance(points)
    return 1 / (points.shape[1] * variance) if variance > 1e-300 else 1.0


def _variance(values: Floats) -> float:
    if values.size > _MANY_VALUES:
        # This needs no copy, and is as good unless the mean dwarfs the spread.
        squares = float(np.vdot(values, values)) / values.size
        if (variance := squares - float(values.mean()) ** 2) > squares / 100:
            return variance
    centred = values - values.sum() / values.size
    return float(np.square(centred, out=centred).sum()) / values.size


def _gamma_by_width(points: Floats) -> float:
    return 1 / int(points.shape[1])


def _least_gamma(points: Floats) -> float:
    """A nearly linear boundary, in the units of the data. A search goes on from it to islands."""
    # Not the variance of all values together, which columns far from each other would inflate.
    variance = float(column_moments(points)[1].sum())
    typical = 1 / variance if 1e-200 < variance < 1e200 else 1.0
    return 10 ** ((round(2 * math.log10(typical)) - 5) / 2)


def sigma_from_gamma(gamma: float) -> float:
    return math.sqrt(1 / (2 * gamma)) if gamma > 0 else math.inf


GAMMA = Slider(
    "gamma",
    "γ",
    symbol="γ",
    latex=r"\gamma",
    default="scale",
    low=0.0,
    rules={"scale": _gamma_by_variance, "auto": _gamma_by_width},
    rule_tooltip="γ = 1 / (number of features × variance of the data)",
    log=True,
    span=(1e-3, 1e3),
    sweep=Sweep(_least_gamma, brief=(3, 4, 5, 6, 7)),
    tooltip="The kernel's scale: a larger γ lets the boundary bend more sharply",
)
SIGMA = Number("sigma", "σ", low=1e-150, high=1e150, tooltip="The width of the bell: γ = 1 / (2σ²)")
DEGREE = Number(
    "degree",
    "Degree d",
    symbol="degree",
    latex="d",
    default=3,
    low=0,
    high=_MAX_DEGREE,
    whole=True,
    sweep=Sweep(1, 5, range(1, _MAX_DEGREE + 1), brief=(1, 2)),
    tooltip="The polynomial's degree",
)
COEF0 = Number("coef0", "Constant r", symbol="r", default=0.0, tooltip="The kernel's constant term")


class Linear(Kernel):
    name = "linear"
    title = "Linear"
    caption = "K(x, z) = x·z"
    latex = r"x \cdot z"
    formula = "dot"
    is_linear = True
    grid_cost = 0

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        return 2

    def spanning_features(self, points: Floats) -> Floats:
        return learn_scaling(points, "minmax").apply(points)


def normal_vector(centres: Points, coefficients: Floats) -> Floats:
    """w = Σ cⱼzⱼ, accurate even where the centres lie far from the origin."""
    if is_sparse(centres):
        return np.asarray(coefficients @ centres)
    # Where the coefficients add up to 0, any centre may serve as the origin.
    is_balanced = abs(coefficients.sum()) < 1e-12 * abs(coefficients).sum()
    w: Floats = coefficients @ (centres - centres[0] if is_balanced else centres)
    return w


class Polynomial(Kernel):
    name = "poly"
    title = "Polynomial"
    caption = "K(x, z) = (γ x·z + r)ᵈ"
    latex = r"(\gamma\, x \cdot z + r)^d"
    formula = "(gamma * dot + coef0) ^ degree"
    # The textbook's polynomial has r = 1. A search varies the degree, which matters more than γ.
    parameters = (replace(GAMMA, sweep=None), DEGREE, replace(COEF0, default=1.0))
    grid_cost = 1

    gamma: float
    degree: int
    coef0: float

    @staticmethod
    def transform(values: Floats, count: int, parameters: Floats) -> None:
        gamma, degree, coef0 = parameters[0], int(parameters[1]), parameters[2]
        for k in range(count):
            base, power = gamma * values[k] + coef0, 1.0
            # A fixed number of squarings can be vectorised. Seven reach degree 127.
            for bit in range(7):
                power = power * base if (degree >> bit) & 1 else power
                base *= base
            values[k] = power

    @property
    def satisfies_mercer(self) -> bool:
        return self.coef0 >= 0 or self.degree <= 1

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        return self.degree + 1

    def spanning_features(self, points: Floats) -> Floats | None:
        if self.coef0 == 0:
            factors = points / np.maximum(np.abs(points).max(axis=0), np.finfo(float).tiny)
        else:
            # With the lower degrees present, moving the origin changes nothing.
            centred = learn_scaling(points, "minmax").apply(points)
            factors = np.column_stack([centred, np.ones(len(points))])
        count = factors.shape[1]
        if math.comb(count + self.degree - 1, self.degree) > _MAX_MONOMIALS:
            return None
        monomials = combinations_with_replacement(range(count), self.degree)
        return np.column_stack([factors[:, list(chosen)].prod(axis=1) for chosen in monomials])


class Rbf(Kernel):
    name = "rbf"
    title = "RBF"
    caption = "K(x, z) = exp(−γ‖x − z‖²)"
    latex = r"\exp(-\gamma \Vert x - z \Vert^2)"
    formula = "exp(-gamma * sqdist)"
    parameters = (replace(GAMMA, alias=Alias(SIGMA, lambda s: 1 / (2 * s**2), sigma_from_gamma)),)
    uses_distance = True
    is_product_over_axes = True
    grid_cost = 1

    gamma: float

    @staticmethod
    def transform(values: Floats, count: int, parameters: Floats) -> None:
        gamma = parameters[0]
        for k in range(count):
            values[k] = exp_of_negative(-gamma * values[k])

    @property
    def steepness(self) -> float:
        return self.gamma

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        # With h = √γ·half_width, the k-th coefficient falls as exp(−k²/4h²).
        return 12 * math.sqrt(self.gamma) * half_width + 11


class Sigmoid(Kernel):
    name = "sigmoid"
    title = "Sigmoid"
    caption = "K(x, z) = tanh(γ x·z + r)"
    latex = r"\tanh(\gamma\, x \cdot z + r)"
    formula = "tanh(gamma * dot + coef0)"
    parameters = (GAMMA, COEF0)

    gamma: float
    coef0: float

    @staticmethod
    def transform(values: Floats, count: int, parameters: Floats) -> None:
        gamma, coef0 = parameters[0], parameters[1]
        for k in range(count):
            argument = gamma * values[k] + coef0
            decay = exp_of_negative(-2 * abs(argument))
            values[k] = math.copysign((1 - decay) / (1 + decay), argument)

    @property
    def satisfies_mercer(self) -> bool:
        return False

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        # The poles of tanh at ±iπ/2 set the rate at which the coefficients fall.
        return 24 * self.gamma * reach * half_width + 18
