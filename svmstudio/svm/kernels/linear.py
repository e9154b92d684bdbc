"""The linear kernel."""

from svmstudio.base.arrays import Floats
from svmstudio.data.scaling import learn_scaling
from svmstudio.svm.kernels.kernel import Kernel


class Linear(Kernel):
    name = "linear"
    title = "Linear"
    formula = "x·z"
    latex = r"x \cdot z"
    source = "s"
    is_linear = True

    @staticmethod
    def transform(values: Floats, count: int, gamma: float, degree: int, coef0: float) -> None:
        """K is s itself."""

    def interpolation_nodes(self, half_width: float, reach: float) -> float:
        return 2

    def spanning_features(self, points: Floats) -> Floats:
        return learn_scaling(points, "minmax").apply(points)


def normal_vector(centres: Floats, coefficients: Floats) -> Floats:
    """w = Σ cⱼzⱼ, accurate even where the centres lie far from the origin."""
    # Where the coefficients add up to 0, any centre may serve as the origin.
    is_balanced = abs(coefficients.sum()) < 1e-12 * abs(coefficients).sum()
    w: Floats = coefficients @ (centres - centres[0] if is_balanced else centres)
    return w
