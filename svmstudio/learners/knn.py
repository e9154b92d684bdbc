"""k nearest neighbours."""

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Settings, Slider, Sweep
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import Estimator, ScikitLearner

_ODD_STEPS = (1, 3, 5, 7, 11, 15, 21, 31, 45, 65, 95, 135, 195, 275, 395, 565, 805)

NEIGHBOURS = Slider(
    "neighbours",
    "Neighbours k",
    symbol="k",
    default=5,
    low=1,
    high=999,
    whole=True,
    span=(1, 50),
    sweep=Sweep(1, steps=_ODD_STEPS, larger_is_simpler=True),
    tooltip="How many of the nearest points vote",
)


class NearestNeighbours(ScikitLearner):
    name = "knn"
    title = "k-NN"
    caption = "The k nearest points vote"
    parameters = (NEIGHBOURS, SCALE, IMPUTE, *TEXT_PARAMETERS)
    remedy = "k is too large for these points. Lower it."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        arguments = {"n_neighbors": settings[NEIGHBOURS]}
        return Estimator("sklearn.neighbors.KNeighborsClassifier", arguments)

    @classmethod
    def suited(cls, settings: Settings, X: Floats) -> Settings:
        return settings | {NEIGHBOURS.name: min(settings[NEIGHBOURS], X.shape[0])}

    def row_cost(self, settings: Settings, X: Floats) -> float:
        # A search tree helps only in few dimensions.
        search = X.size if X.shape[1] > 8 else 1_000 * X.shape[1]
        return float(search + 500 * settings[NEIGHBOURS])
