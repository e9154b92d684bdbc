"""Logistic regression."""

from dataclasses import replace

from svmstudio.base.parameters import Settings
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import Estimator, ScikitLearner
from svmstudio.svm.settings import COST

# It plays the same part as the SVM's C, and so shares its flag and its value.
LOGISTIC_COST = replace(
    COST,
    infinity="No penalty",
    section="",
    tooltip="The cost of a poor fit: a small C keeps the weights small",
)


class Logistic(ScikitLearner):
    name = "logistic"
    title = "Logistic regression"
    caption = "The log-odds are w·x + b"
    parameters = (LOGISTIC_COST, SCALE, CLASS_WEIGHT, IMPUTE, *TEXT_PARAMETERS)
    scored_by = "decision_function"
    remedy = "No line does better, or C is too small. Raise C, or balance the class weights."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        arguments = {"C": settings[LOGISTIC_COST], "max_iter": 1_000}
        return Estimator("sklearn.linear_model.LogisticRegression", arguments)
