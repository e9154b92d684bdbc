"""The lessons on statistical learning theory."""

from svmstudio.lessons.entry import Entry

ENTRIES: tuple[Entry, ...] = (
    Entry("bayes", "Risk and the Bayes classifier", f"{__name__}.bayes"),
    Entry("nearest-neighbours", "Nearest neighbours", f"{__name__}.nearest_neighbours"),
    Entry("overfitting", "Overfitting", f"{__name__}.overfitting"),
    Entry("shattering", "Shattering and the VC dimension", f"{__name__}.shattering"),
    Entry("vc-bound", "The VC bound", f"{__name__}.vc_bound"),
    Entry("structural-risk", "Structural risk minimisation", f"{__name__}.structural_risk"),
)
