"""The Sigmoid kernel."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.svm.kernels.kernel import Kernel


class Sigmoid(Kernel):
    name = "sigmoid"
    title = "Sigmoid"
    formula = "tanh(γ x·z + r)"
    latex = r"\tanh(\gamma\, x \cdot z + r)"
    source = "tanh(gamma * s + coef0)"
    parameters = ("gamma", "coef0")

    def profile(self, s: Floats) -> Floats:
        return np.tanh(self.gamma * s + self.coef0)
