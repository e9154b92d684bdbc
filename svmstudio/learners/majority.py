"""The majority class: the score that any other learner has to beat."""

from svmstudio.base.parameters import Settings
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE
from svmstudio.learners.learner import Estimator, ScikitLearner


class Majority(ScikitLearner):
    name = "majority"
    title = "Majority class"
    caption = "Always names the largest class"
    parameters = (CLASS_WEIGHT, IMPUTE)
    remedy = "This is the score that any other learner has to beat."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        return Estimator("sklearn.dummy.DummyClassifier", {"strategy": "prior"})
