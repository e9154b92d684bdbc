"""The classic tables that come with scikit-learn, and small samples of strings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmstudio.data.dataset import Dataset, Feature
from svmstudio.data.string_samples import attachments, messages, motifs


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    loader: str | Callable[[], Dataset]  # a name is that of a function in sklearn.datasets
    label_name: str = ""
    scale: str = "none"

    def load(self) -> Dataset:
        if callable(self.loader):
            return self.loader()
        from sklearn import datasets

        bundle = getattr(datasets, self.loader)()
        return Dataset(
            np.asarray(bundle.data, dtype=np.float64),
            np.asarray(bundle.target, dtype=np.intp),
            tuple(map(str, bundle.target_names)),
            tuple(Feature(str(name)) for name in bundle.feature_names),
            self.label_name,
        )


SAMPLES = (
    Sample("Iris", "150 flowers of 3 species, 4 features", "load_iris", "species"),
    Sample("Wine", "178 wines of 3 cultivars, 13 features", "load_wine", "cultivar", "standard"),
    Sample(
        "Breast Cancer",
        "569 tumours, benign or malignant, 30 features",
        "load_breast_cancer",
        "diagnosis",
        "standard",
    ),
    Sample("Digits", "1,797 handwritten digits, 8 × 8 pixels", "load_digits", "digit"),
    Sample("Messages", "60 invented messages, written by a language model", messages),
    Sample("DNA Motif", "120 generated sequences, half of them with a planted motif", motifs),
    Sample(
        "Parse Trees", "100 generated sentences that differ only in their structure", attachments
    ),
)
