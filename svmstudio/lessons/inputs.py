"""What lessons need of the current points, or a plain word on what is missing."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.base.parameters import by_name
from svmstudio.data.dataset import Dataset, sorted_classes
from svmstudio.learners import LEARNER, PARAMETERS
from svmstudio.learners.svm import Svm
from svmstudio.svm.fit import Fit
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import Scene

MAX_POINTS = 2000


@dataclass(frozen=True, eq=False)
class TwoClasses:
    points: Floats
    signs: Floats  # y, with the SVM's convention: the second class in sorted order is +1
    negative: int  # indices into the document's classes, and so their inks
    positive: int

    @property
    def labels(self) -> Ints:
        return np.where(self.signs > 0, self.positive, self.negative)


def plane_data(document: Document, limit: int = MAX_POINTS) -> Dataset:
    """The training points, which must have two features and at least two classes."""
    data = document.training_data
    if data.X.shape[1] != 2 or np.isnan(data.X).any():
        raise InputError("This lesson needs complete points with two features. Restart the step.")
    if len(data) > limit:
        raise InputError(f"This lesson shows up to {limit:,} points. Delete some, or undo.")
    if np.count_nonzero(data.class_counts) < 2:
        raise InputError("Add points of two classes: left click for one, right click for the next.")
    return data


def two_classes(document: Document, limit: int = MAX_POINTS) -> TwoClasses:
    data = plane_data(document, limit)
    present = sorted_classes(data.classes[label] for label in np.unique(data.y))
    if len(present) > 2:
        raise InputError("This lesson needs exactly two classes. Delete or relabel the others.")
    negative, positive = map(data.classes.index, present)
    return TwoClasses(data.X, np.where(data.y == positive, 1.0, -1.0), negative, positive)


def require_svm(document: Document, **needed: object) -> None:
    """A lesson hides the controls that would spoil it, but other panels can still set them."""
    if document.settings[LEARNER] != Svm.name:
        raise InputError("This lesson needs the SVM as its learner. Undo, or restart the step.")
    parameters = by_name(PARAMETERS, document.settings)
    for name, value in needed.items():
        if document.settings[parameters[name]] != value:
            raise InputError(f"This lesson needs {name} = {value}. Undo, or restart the step.")


def solved(scene: Scene) -> Fit:
    require_svm(scene.document)
    if scene.fit is None:
        raise NoSolutionError(scene.result.message or "There is no fit. Restart the step.")
    return scene.fit


def fitted_line(fit: Fit) -> tuple[Floats, float]:
    """w and b of a two-class fit."""
    hyperplane = fit.model.hyperplane(fit.model.machines[0])
    if hyperplane is None:
        raise InputError("This lesson needs the linear kernel. Undo, or restart the step.")
    return hyperplane
