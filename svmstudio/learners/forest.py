"""A random forest."""

from dataclasses import replace
from typing import Any

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings, Slider, Sweep
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import SEED, Estimator, ScikitLearner
from svmstudio.learners.tree import DEPTH, DEPTHS, LEAF

_ROWS_PER_STEP = 50_000  # over all the trees that are grown between two looks at the monitor

TREES = Slider(
    "trees",
    "Trees",
    default=50,
    low=1,
    high=1_000,
    whole=True,
    span=(1, 200),
    tooltip="How many trees vote",
)
FOREST_DEPTH = replace(DEPTH, default=15, sweep=Sweep(1, steps=DEPTHS, brief=(4, 8)))


class Forest(ScikitLearner):
    name = "forest"
    title = "Random forest"
    caption = "Trees grown on random samples vote"
    parameters = (TREES, FOREST_DEPTH, LEAF, CLASS_WEIGHT, IMPUTE, *TEXT_PARAMETERS)
    remedy = "The trees are too small. Raise the depth, or balance the class weights."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        arguments = {
            "n_estimators": settings[TREES],
            "max_depth": settings[FOREST_DEPTH],
            "min_samples_leaf": settings[LEAF],
            "random_state": SEED,
        }
        return Estimator("sklearn.ensemble.RandomForestClassifier", arguments)

    def train(
        self, estimator: Any, X: Floats, y: Ints, weights: Floats | None, monitor: Monitor
    ) -> None:
        """Grown a few trees at a time, it is the same forest, and can be stopped."""
        total, step = estimator.n_estimators, 1 + _ROWS_PER_STEP // len(y)
        for grown in range(0, total, step):
            monitor.step(grown / total, "Training")
            estimator.set_params(n_estimators=min(grown + step, total), warm_start=True)
            super().train(estimator, X, y, weights, monitor)

    def row_cost(self, settings: Settings, X: Floats) -> float:
        return super().row_cost(settings, X) + 200 * int(settings[TREES])
