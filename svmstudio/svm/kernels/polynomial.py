"""The Polynomial kernel."""

from svmstudio.base.arrays import Floats
from svmstudio.svm.kernels.kernel import Kernel


class Polynomial(Kernel):
    name = "poly"
    title = "Polynomial"
    formula = "(γ x·z + r)ᵈ"
    latex = r"(\gamma\, x \cdot z + r)^d"
    source = "pow(gamma * s + coef0, degree)"
    parameters = ("gamma", "degree", "coef0")

    def profile(self, s: Floats) -> Floats:
        return (self.gamma * s + self.coef0) ** self.degree
