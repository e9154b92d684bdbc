"""What the five estimators share: checking their input, fitting, their attributes and pickling."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import (
    _check_sample_weight,
    _num_samples,
    check_array,
    check_is_fitted,
    check_X_y,
    validate_data,
)

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_shape
from svmstudio.base.parameters import POSITIVE, Number, Settings
from svmstudio.base.threads import usable_cores
from svmstudio.data.dataset import Dataset, Target, numbered_features
from svmstudio.data.sparse import Matrix, as_sparse, dense
from svmstudio.estimator.pickles import packed, unpacked
from svmstudio.svm.fit import Fit
from svmstudio.svm.kernels.precomputed import Precomputed
from svmstudio.svm.kernels.standard import COEF0, DEGREE, GAMMA
from svmstudio.svm.model import Model
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Variant
from svmstudio.svm.solver.problem import Limits
from svmstudio.svm.training import Trainer

KernelChoice = str | Callable[[Any, Any], Any]

# Sparse rows count only their values, up to this many columns, each of which has a name too.
_WIDEST_SPARSE = 2**22
_MAX_ITER = Number("max_iter", "", low=-1, whole=True, tooltip="")
_CACHE_SIZE = Number("cache_size", "", low=POSITIVE, tooltip="")
# The settings that an estimator may have under the same name, besides those of the kernels.
_SETTINGS = ("C", "nu", "epsilon", "kernel", "tol", "loss", "multiclass")


class BaseSvm(BaseEstimator):  # type: ignore[misc]
    """A subclass names its `variant`, lists its keywords, and turns f into its predictions."""

    _variant: ClassVar[Variant]
    _model: Model
    n_iter_: Any

    def _keep(self, arguments: Mapping[str, Any]) -> None:
        """Store a constructor's `locals()`. scikit-learn wants them unchecked and unchanged."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    @cached_property
    def support_vectors_(self) -> Any:
        """Made when first asked for, since a sparse fit can make it far larger than X."""
        check_is_fitted(self)
        if isinstance(self._model.kernel, Precomputed):
            return np.empty((0, 0))
        vectors = self._model.support_vectors.take(self.support_.argsort().argsort(), axis=0)
        return self._output(getattr(vectors, "matrix", vectors))

    @property
    def coef_(self) -> Any:
        """w of each machine."""
        check_is_fitted(self)
        if not self._model.kernel.is_linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._output(self._model.normals.copy())

    @property
    def _gamma(self) -> float:
        """Private in scikit-learn too, but programs read it: it is what "scale" stood for."""
        return float(self._model.kernel.values.get(GAMMA.name, 0.0))

    def __getstate__(self) -> dict[str, Any]:
        return packed(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A keyword that is newer than the pickle takes its default."""
        keywords = inspect.signature(type(self)).parameters.values()
        self.__dict__.update({each.name: each.default for each in keywords} | unpacked(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == Precomputed.name
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def _checked(self, X: Any, y: Any) -> tuple[Matrix, NDArray[Any]]:
        """The training rows and their y.

        With a function for a kernel, X may hold anything, and the rows are its Gram matrix.
        """
        self._references = X if callable(self.kernel) else None
        if callable(self.kernel):
            gram: tuple[Matrix, NDArray[Any]] = check_X_y(self._gram(X), y, dtype=np.float64)
            return gram
        if self.kernel == Precomputed.name and sparse.issparse(X):
            raise TypeError("Sparse precomputed kernels cannot be used. Pass X.toarray().")
        _check_limits(X)
        if _is_plain(X) and _is_plain_target(y, X.shape[0]):
            # scikit-learn's checks take longer than a small or a warm fit.
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        # A warm start compares with these rows later, when the caller may have edited its own.
        X = X.copy() if self.warm_start else X
        return as_sparse(X) if sparse.issparse(X) else X, y

    def _gram(self, X: Any) -> Floats:
        values, columns = self.kernel(X, self._references), _num_samples(self._references)
        matrix: Floats = check_array(values.toarray() if sparse.issparse(values) else values)
        if matrix.shape != (_num_samples(X), columns):
            raise InputError(
                f"The kernel returned the shape {matrix.shape}. It must return a row for each item "
                "of its first argument, and a column for each of its second."
            )
        return matrix

    def _weights(self, X: Matrix, sample_weight: Any) -> Floats | None:
        """As in scikit-learn, a negative weight leaves its row out."""
        if sample_weight is None:
            return None
        if not (np.asarray(sample_weight, np.float64) > 0).any():
            raise InputError("Invalid input - all samples have zero or negative weights.")
        weights: Floats = _check_sample_weight(sample_weight, X, dtype=np.float64)
        return np.maximum(weights, 0.0)

    def _dataset(
        self, X: Matrix, y: NDArray[Any], weights: Floats | None, target: Target, classes: int = 0
    ) -> Dataset:
        """Classes are named by their places, which keeps numpy's order of the labels."""
        names, features = tuple(map(str, range(classes))), numbered_features(X.shape[1])
        is_gram = (callable(self.kernel) or self.kernel == Precomputed.name) and len(y) == X.shape[
            1
        ]
        own = np.arange(len(y)) if is_gram else None
        return Dataset(X, y, names, features, weights=weights, target=target, own_columns=own)

    def _train(self, data: Dataset) -> Fit:
        # Training checks the rest. As in scikit-learn, these count even if the kernel ignores them.
        own = {p.name: p.check(getattr(self, p.name)) for p in (DEGREE, GAMMA, COEF0)}
        own |= {name: getattr(self, name) for name in _SETTINGS if hasattr(self, name)}
        if callable(self.kernel):
            own["kernel"] = Precomputed.name
        trainer = getattr(self, "_trainer", None) if self.warm_start else None
        trainer = trainer or Trainer()
        trainer.threads, trainer.limits = self._threads(), self._limits()
        fit = trainer.fit(data, Settings(learner=self._variant.name, **own))
        self._trainer = trainer if self.warm_start else None
        return fit

    def _publish(self, fit: Fit, order: Ints | slice, coefficients: Floats) -> None:
        """`order` puts the support vectors, and the columns of their coefficients, in order."""
        model, report = fit.model, fit.report
        self._model = model
        self._is_sparse = bool(self.sparse_output) and sparse.issparse(fit.data.X)
        self.__dict__.pop("support_vectors_", None)
        self.support_ = fit.support[order].astype(np.int32)
        self.dual_coef_ = self._output(np.ascontiguousarray(coefficients[:, order]))
        self.intercept_ = np.array([machine.intercept for machine in model.machines])
        self.shape_fit_ = fit.data.X.shape
        self.fit_status_ = int(report.status != Status.CONVERGED)
        self.status_ = report.status.value
        self.primal_objective_ = report.primal_objective
        self.dual_objective_ = report.dual_objective
        self.duality_gap_ = report.duality_gap
        if self.verbose:
            print(
                f"[{type(self).__name__}] {report.status}, iterations: {report.iterations:,}, "
                f"support vectors: {len(fit.support):,}, duality gap: {report.duality_gap:.2g}"
            )
        if self.fit_status_:
            warnings.warn(self._why_unfinished(fit), ConvergenceWarning, stacklevel=3)

    def _publish_single(self, fit: Fit) -> None:
        """For a model of one machine and no classes."""
        self.n_support_ = np.array([len(fit.support)], np.int32)
        self.n_iter_ = int(fit.report.iterations)
        self._publish(fit, slice(None), fit.model.machines[0].coefficients[np.newaxis])

    def _why_unfinished(self, fit: Fit) -> str:
        if not any(0 <= self.max_iter <= machine.report.iterations for machine in fit.machines):
            return fit.explanation
        # Programs filter scikit-learn's warning by its words.
        return (
            f"Solver terminated early (max_iter={self.max_iter}).  Consider pre-processing "
            "your data with StandardScaler or MinMaxScaler."
        )

    def _rows(self, X: Any) -> Matrix:
        check_is_fitted(self)
        if getattr(self, "_references", None) is not None:
            return self._gram(X)
        if sparse.issparse(X):
            _check_limits(X)
        if not (
            _is_plain(X)
            and X.shape[1] == self.n_features_in_
            and not hasattr(self, "feature_names_in_")
        ):
            X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        # A product with w takes a row's entries in any order, and is quicker than sorting them.
        rows: Matrix = X if self._model.kernel.is_linear or not sparse.issparse(X) else as_sparse(X)
        return rows

    def _f(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self._model.decision_function(rows, self._threads())

    def _output(self, values: Matrix) -> Any:
        if not getattr(self, "_is_sparse", False):
            return dense(values)
        is_array = get_config().get("sparse_interface") == "sparray"
        return (sparse.csr_array if is_array else sparse.csr_matrix)(values)

    def _limits(self) -> Limits:
        most, room = _MAX_ITER.check(self.max_iter), _CACHE_SIZE.check(self.cache_size)
        return Limits(cache_megabytes=room) if most < 0 else Limits(most, room)

    def _threads(self) -> int:
        jobs = self.n_jobs or 1
        return max(1, jobs if jobs > 0 else usable_cores() + 1 + jobs)


def _check_limits(X: Any) -> None:
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2:
        check_shape(
            "X",
            shape[0],
            shape[1],
            X.nnz if sparse.issparse(X) and shape[1] <= _WIDEST_SPARSE else None,
        )


def _is_plain(X: Any) -> bool:
    if type(X) not in (np.ndarray, sparse.csr_array, sparse.csr_matrix):
        return False
    if X.ndim != 2 or X.dtype != np.float64 or not X.size:
        return False
    values = X.data if sparse.issparse(X) else X.ravel("K")
    return bool(np.isfinite(np.vdot(values, values)))


def _is_plain_target(y: Any, count: int) -> bool:
    is_vector = type(y) is np.ndarray and y.shape == (count,) and y.dtype.kind in "fiub"
    return is_vector and (y.dtype.kind != "f" or bool(np.isfinite(y).all()))
