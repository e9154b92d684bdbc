"""The scikit-learn classes. Pickles name them by this package, whichever module holds them."""

from svmstudio.estimator.pickles import revive_released_names
from svmstudio.estimator.svc import SVC

__all__ = ["SVC"]

SVC.__module__ = __name__
revive_released_names()
