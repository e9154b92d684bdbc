"""Linear discriminant analysis."""

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings, Slider, Sweep
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import Estimator, ScikitLearner

_MOST_SHRUNK_COLUMNS = 5_000  # Shrinkage needs the whole covariance matrix.

SHRINKAGE = Slider(
    "shrinkage",
    "Shrinkage",
    default=0.0,
    low=0.0,
    high=1.0,
    sweep=Sweep(0.0, 7, (0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0), larger_is_simpler=True),
    tooltip="How far the covariance is pulled towards a sphere, which helps with few points",
)


class LinearDiscriminant(ScikitLearner):
    name = "lda"
    title = "LDA"
    caption = "A Gaussian for each class, all of one shape"
    parameters = (SHRINKAGE, SCALE, IMPUTE, *TEXT_PARAMETERS)
    scored_by = "decision_function"
    takes_sparse = False
    remedy = "The classes' means lie too close for a line to part them. Try another learner."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        shrinkage = settings[SHRINKAGE]
        arguments = {"solver": "lsqr", "shrinkage": shrinkage} if shrinkage else {}
        return Estimator("sklearn.discriminant_analysis.LinearDiscriminantAnalysis", arguments)

    @classmethod
    def suited(cls, settings: Settings, X: Floats) -> Settings:
        if settings[SHRINKAGE] and X.shape[1] > _MOST_SHRUNK_COLUMNS:
            raise InputError(
                f"Shrinkage takes at most {_MOST_SHRUNK_COLUMNS:,} features. Set it to 0."
            )
        return settings
