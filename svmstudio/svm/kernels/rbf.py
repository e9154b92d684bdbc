"""The Gaussian radial basis function kernel."""

import math

from svmstudio.base.arrays import Floats
from svmstudio.svm.kernels.exponential import exp_of_negative
from svmstudio.svm.kernels.kernel import Kernel


class Rbf(Kernel):
    name = "rbf"
    title = "RBF"
    formula = "exp(−γ‖x − z‖²)"
    latex = r"\exp(-\gamma \Vert x - z \Vert^2)"
    source = "exp(-gamma * s)"
    parameters = ("gamma",)
    uses_distance = True
    is_product_over_axes = True

    @staticmethod
    def transform(values: Floats, count: int, gamma: float, degree: int, coef0: float) -> None:
        for k in range(count):
            values[k] = exp_of_negative(-gamma * values[k])

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        # With h = √γ·half_width, the k-th coefficient falls as exp(−k²/4h²).
        return 12 * math.sqrt(self.gamma) * half_width + 11
