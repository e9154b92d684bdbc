"""The scikit-learn classes. Pickles name them by this package, whichever module holds them."""

from svmstudio.estimator.one_class import OneClassSVM
from svmstudio.estimator.pickles import revive_released_names
from svmstudio.estimator.svc import SVC, NuSVC
from svmstudio.estimator.svr import SVR, NuSVR

__all__ = ["SVC", "SVR", "NuSVC", "NuSVR", "OneClassSVM"]

for _estimator in (SVC, NuSVC, OneClassSVM, SVR, NuSVR):
    _estimator.__module__ = __name__
revive_released_names()
