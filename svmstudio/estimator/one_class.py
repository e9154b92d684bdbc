"""`OneClassSVM`: novelty detection behind scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils.validation import _num_samples

from svmstudio.base.arrays import Floats, Ints
from svmstudio.data.dataset import Target
from svmstudio.estimator.base import BaseSvm, KernelChoice
from svmstudio.svm.settings import ONE_CLASS


class OneClassSVM(OutlierMixin, BaseSvm):  # type: ignore[misc]
    """Replaces `sklearn.svm.OneClassSVM`. What `SVC` has too means the same.

    Parameters
    ----------
    nu : float, default=0.5
        At least the share of outliers in training, and at most the share of support vectors.

    Attributes
    ----------
    offset_ : ndarray of shape (1,)
        `score_samples` less `decision_function`.
    """

    _variant = ONE_CLASS

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: KernelChoice = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        warm_start: bool = False,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        n_jobs: int | None = -1,
        sparse_output: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on the rows of X. `y` is ignored."""
        X, y = self._checked(X, np.zeros(_num_samples(X), np.intp))
        fit = self._train(self._dataset(X, y, self._weights(X, sample_weight), Target.NOTHING))
        self.offset_ = np.array([-fit.model.machines[0].intercept])
        self._publish_single(fit)
        return self

    def decision_function(self, X: Any) -> Floats:
        """f, which is positive for an inlier."""
        return self._f(X)

    def score_samples(self, X: Any) -> Floats:
        """f without its intercept: the lower, the more unusual."""
        scores: Floats = self._f(X) + self.offset_
        return scores

    def predict(self, X: Any) -> Ints:
        """+1 for an inlier, and −1 for an outlier."""
        return np.where(self._f(X) > 0, 1, -1).astype(np.intp)
