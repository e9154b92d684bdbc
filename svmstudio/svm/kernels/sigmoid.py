"""The sigmoid kernel."""

import math

from svmstudio.base.arrays import Floats
from svmstudio.svm.kernels.exponential import exp_of_negative
from svmstudio.svm.kernels.kernel import Kernel


class Sigmoid(Kernel):
    name = "sigmoid"
    title = "Sigmoid"
    formula = "tanh(γ x·z + r)"
    latex = r"\tanh(\gamma\, x \cdot z + r)"
    source = "tanh(gamma * s + coef0)"
    parameters = ("gamma", "coef0")

    @staticmethod
    def transform(values: Floats, count: int, gamma: float, degree: int, coef0: float) -> None:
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
