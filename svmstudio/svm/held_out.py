"""f at the same rows for one fit after another, as along a search's path of C."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.data.sparse import Matrix
from svmstudio.svm.fit import Fit

_MOST_VALUES = 10_000_000  # that are kept: 80 MB
_FEWEST_FEATURES = 20  # With fewer, a value of K is computed about as fast as it is fetched.


class HeldOut:
    """Keeps K between these rows and each training row that has been a support vector."""

    def __init__(self, X: Matrix) -> None:
        self.X = X
        self._origin: tuple[object, ...] = (None,)  # the data, kernel and scaling of the kept K

    def scores(self, fit: Fit) -> Floats | None:
        """As `Model.scores`. None where that is as quick, or K would take too much memory."""
        from svmstudio.svm.expansion import as_columns, kernel_matrix  # Imports numba.

        model, count = fit.model, self.X.shape[0]
        kernel, vectors = model.kernel, model.support_vectors
        is_cheap = vectors.shape[1] < _FEWEST_FEATURES and not kernel.is_pairwise
        if is_cheap or kernel.is_linear or not 0 < count * len(fit.data) <= _MOST_VALUES:
            return None
        with np.errstate(all="ignore"):
            origin = fit.data, kernel, model.scaling
            if any(new is not old for new, old in zip(origin, self._origin, strict=False)):
                self._origin, self._points = origin, model.scaled(model.scaling.encode(self.X))
                self._values = np.empty((len(fit.data), count))
                self._is_known = np.zeros(len(fit.data), dtype=bool)
            if len(new := np.flatnonzero(~self._is_known[fit.support])):
                rows = fit.support[new]
                self._values[rows] = kernel_matrix(kernel, vectors.take(new, axis=0), self._points)
                self._is_known[rows] = True
            sums = as_columns(model.sums, len(vectors)).T @ self._values[fit.support]
            scores: Floats = sums.T + [machine.intercept for machine in model.machines]
        return scores
