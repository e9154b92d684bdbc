"""The classic tables that come with scikit-learn."""

from dataclasses import dataclass

import numpy as np

from svmstudio.data.dataset import Dataset, Feature


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    loader: str  # in sklearn.datasets
    label_name: str
    scale: str = "none"

    def load(self) -> Dataset:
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
)
