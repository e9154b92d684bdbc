"""The lessons on the perceptron and the support vector machine."""

from svmstudio.lessons.entry import Entry

ENTRIES = (
    Entry("perceptron", "The perceptron", f"{__name__}.perceptron"),
    Entry("margin", "The maximum margin", f"{__name__}.margin"),
    Entry("support-vectors", "Support vectors", f"{__name__}.support_vectors"),
    Entry("duality", "Duality and SMO", f"{__name__}.duality"),
    Entry("soft-margin", "Outliers and the soft margin", f"{__name__}.soft_margin"),
    Entry("feature-maps", "Feature maps", f"{__name__}.feature_maps"),
    Entry("kernels", "Kernels", f"{__name__}.kernels"),
    Entry("multiclass", "More than two classes", f"{__name__}.multiclass"),
)
