"""`SVR` and `NuSVR`: support vector regression behind scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import assert_all_finite

from svmstudio.base.arrays import Floats
from svmstudio.data.dataset import Target
from svmstudio.estimator.base import BaseSvm, KernelChoice
from svmstudio.svm import settings


class Regressor(RegressorMixin, BaseSvm):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of X. A row's weight multiplies its C; zero leaves the row out."""
        X, y = self._checked(X, y)
        targets = np.array(y, np.float64)
        if y.dtype.kind not in "fiub":
            assert_all_finite(targets, input_name="y")
        fit = self._train(
            self._dataset(X, targets, self._weights(X, sample_weight), Target.NUMBERS)
        )
        self.epsilon_ = fit.model.tube
        self._publish_single(fit)
        return self

    def predict(self, X: Any) -> Floats:
        return self._f(X)


class SVR(Regressor):
    """Replaces `sklearn.svm.SVR`. The keywords and attributes that `SVC` has too mean the same.

    Parameters
    ----------
    C : float, default=1.0
        The cost of each unit by which a row lies outside the tube.
    epsilon : float, default=0.1
        Half the height of the tube, in the units of y.
    """

    _variant = settings.SVR

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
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


class NuSVR(Regressor):
    """Replaces `sklearn.svm.NuSVR`. It is `SVR` with `nu` in place of `epsilon`.

    Parameters
    ----------
    nu : float, default=0.5
        At least the share of rows outside the tube, and at most the share of support vectors.

    Attributes
    ----------
    epsilon_ : float
        Half the height of the tube that was found.
    """

    _variant = settings.NU_SVR

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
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
