"""The lessons on the perceptron and the support vector machine."""

from svmstudio.lessons.entry import Entry

ENTRIES = (Entry("support-vectors", "Support vectors", f"{__name__}.support_vectors"),)
