"""What a model says about labelled rows, beside the truth."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.dataset import Dataset
from svmstudio.svm.model import Model


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: tuple[str, ...]  # the dataset's, then any that only the model knows
    truth: Ints
    predicted: Ints
    confidence: Floats  # (rows, classes), larger for a likelier class; NaN if the model lacks it

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted))

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        sizes = np.bincount(self.truth)
        hits = np.bincount(self.truth, weights=self.truth == self.predicted)
        return float(np.mean(hits[sizes > 0] / sizes[sizes > 0]))

    def rows_where(self, truth: int, predicted: int) -> Ints:
        return np.flatnonzero((self.truth == truth) & (self.predicted == predicted))


def predict(model: Model, data: Dataset, scores: Floats | None = None) -> Predictions:
    """Classes are matched by name. Pass the model's `scores` of the rows where they are known."""
    if scores is None:
        scores = model.scores(data.X)
    classes = data.classes + tuple(name for name in model.classes if name not in data.classes)
    positions = np.array([classes.index(name) for name in model.classes], np.intp)
    by_class = model.class_scores(scores)
    confidence = np.full((len(data), len(classes)), np.nan)
    confidence[:, positions] = (
        np.column_stack([-by_class, by_class]) if by_class.ndim == 1 else by_class
    )
    return Predictions(classes, data.y, positions[model.decide(scores)], confidence)
