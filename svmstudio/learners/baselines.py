"""The majority class and the mean: the scores that any other learner has to beat."""

from svmstudio.base.parameters import Settings
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.tasks import Task
from svmstudio.learners.learner import Estimator, ScikitLearner


class Baseline(ScikitLearner):
    """It has no class weights: balanced ones would leave the largest class to rounding error."""

    parameters = (IMPUTE,)
    remedy = "This is the score that any other learner has to beat."

    @classmethod
    def takes_weights(cls) -> bool:
        return True


class Majority(Baseline):
    name = "majority"
    title = "Majority class"
    caption = "Always names the largest class"

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        return Estimator("sklearn.dummy.DummyClassifier", {"strategy": "prior"})


class Mean(Baseline):
    name = "mean"
    title = "Mean"
    caption = "Always predicts the mean of the target"
    task = Task.REGRESSION
    scored_by = "predict"

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        return Estimator("sklearn.dummy.DummyRegressor")
