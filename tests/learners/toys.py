"""A learner and a kernel that the package has never heard of, each with a parameter of its own."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.parameters import POSITIVE, Settings, Slider, Sweep, effective
from svmstudio.data.preparation import prepare_rows
from svmstudio.learners.learner import Estimator, Learner
from svmstudio.learners.predictor import Predictor
from svmstudio.svm.kernels import Kernel

POWER = Slider(
    "power",
    "Power",
    default=2.0,
    low=0.5,
    high=8,
    sweep=Sweep(1, 3, (1, 2, 4, 8)),
    tooltip="Of the distance",
)
REACH = Slider(
    "reach",
    "Reach",
    default=1.0,
    low=POSITIVE,
    log=True,
    span=(0.01, 100),
    sweep=Sweep(0.3, 3),
    tooltip="The distance at which K is a half",
)


@dataclass(eq=False, kw_only=True)
class Centroids(Predictor):
    centres: np.ndarray

    def scores(self, X):
        nearness = -(np.abs(X[:, None] - self.centres) ** self.settings[POWER]).sum(axis=2)
        return np.diff(nearness) if len(self.classes) == 2 else nearness


class NearestCentroid(Learner):
    name, title, caption = "centroid", "Nearest centroid", "The nearest class mean wins"
    parameters = (POWER,)

    def fit(self, data, settings, monitor, on_interim=None, *, draft=False):
        rows = prepare_rows(data, effective(self.parameters, settings))
        centres = [rows.points[rows.labels == k].mean(axis=0) for k in range(len(rows.classes))]
        return Centroids(
            classes=rows.classes,
            features=data.features,
            scaling=rows.scaling,
            settings=Settings(learner=self.name) | rows.settings,
            seconds=0.0,
            centres=np.array(centres),
        )

    @classmethod
    def estimator(cls, settings):
        return Estimator("sklearn.neighbors.NearestCentroid")


class Cauchy(Kernel):
    name, title, caption = "cauchy", "Cauchy", "K(x, z) = 1 / (1 + ‖x − z‖² / reach²)"
    latex = r"1 / (1 + \Vert x - z \Vert^2 / \rho^2)"
    formula = "1 / (1 + sqdist / reach^2)"
    parameters = (REACH,)
    uses_distance = True

    @staticmethod
    def transform(values, count, parameters):
        for k in range(count):
            values[k] = 1 / (1 + values[k] / parameters[0] ** 2)
