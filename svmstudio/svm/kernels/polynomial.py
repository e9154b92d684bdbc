"""The polynomial kernel."""

import math
from itertools import combinations_with_replacement

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.data.scaling import learn_scaling
from svmstudio.svm.kernels.kernel import Kernel

_MAX_MONOMIALS = 2_000


class Polynomial(Kernel):
    name = "poly"
    title = "Polynomial"
    formula = "(γ x·z + r)ᵈ"
    latex = r"(\gamma\, x \cdot z + r)^d"
    source = "pow(gamma * s + coef0, degree)"
    parameters = ("gamma", "degree", "coef0")

    @staticmethod
    def transform(values: Floats, count: int, gamma: float, degree: int, coef0: float) -> None:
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
