"""The RBF kernel."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.svm.kernels.kernel import Kernel


class Rbf(Kernel):
    name = "rbf"
    title = "RBF"
    formula = "exp(−γ‖x − z‖²)"
    latex = r"\exp(-\gamma \Vert x - z \Vert^2)"
    source = "exp(-gamma * s)"
    parameters = ("gamma",)
    uses_distance = True

    def profile(self, s: Floats) -> Floats:
        return np.exp(-self.gamma * s)
