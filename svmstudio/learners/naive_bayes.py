"""Gaussian naive Bayes."""

from svmstudio.base.parameters import POSITIVE, Settings, Slider, Sweep
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import Estimator, ScikitLearner

_DECADES = tuple(float(f"1e{power}") for power in range(-15, 4))

SMOOTHING = Slider(
    "smoothing",
    "Smoothing",
    default=1e-9,
    low=POSITIVE,
    log=True,
    span=(1e-9, 10),
    sweep=Sweep(1e-9, steps=_DECADES, larger_is_simpler=True),
    tooltip="The share of the largest variance that is added to every variance",
)


class NaiveBayes(ScikitLearner):
    name = "naive-bayes"
    title = "Naive Bayes"
    caption = "Independent Gaussian features in each class"
    parameters = (SMOOTHING, SCALE, CLASS_WEIGHT, IMPUTE, *TEXT_PARAMETERS)
    scored_by = "predict_log_proba"
    takes_sparse = False
    remedy = "Taken one by one, the features say too little. Lower the smoothing."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        return Estimator("sklearn.naive_bayes.GaussianNB", {"var_smoothing": settings[SMOOTHING]})
