"""The Linear kernel."""

from svmstudio.base.arrays import Floats
from svmstudio.svm.kernels.kernel import Kernel


class Linear(Kernel):
    name = "linear"
    title = "Linear"
    formula = "x·z"
    latex = r"x \cdot z"
    source = "s"

    def profile(self, s: Floats) -> Floats:
        return s
