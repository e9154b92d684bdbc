"""`SVC`: this project's solver behind scikit-learn's interface."""

import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_class_count, check_shape
from svmstudio.base.parameters import Settings
from svmstudio.base.threads import usable_cores
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.sparse import Matrix, as_sparse, dense
from svmstudio.estimator.pickles import packed, unpacked
from svmstudio.svm.fit import Fit
from svmstudio.svm.kernels.standard import COEF0, DEGREE, GAMMA
from svmstudio.svm.report import Status
from svmstudio.svm.training import Trainer


class SVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A support vector classifier that replaces `sklearn.svm.SVC`.

    Parameters
    ----------
    C : float, default=1.0
        The cost of slack. Infinity is the hard margin, for which `fit` raises
        `NotSeparableError` if the classes overlap.
    kernel : {"linear", "poly", "rbf", "sigmoid"}, default="rbf"
    degree, gamma, coef0, tol, class_weight
        As in scikit-learn.
    loss : {"hinge", "squared_hinge"}, default="hinge"
        C·Σξ, or (C/2)·Σξ².
    multiclass : {"ovo", "ovr"}, default="ovo"
        Train one machine for each pair of classes, or one for each class.
    warm_start : bool, default=False
        Start `fit` from the last solution. The data and the settings may have changed.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        With many classes, one score for each class or one for each machine.
    n_jobs : int or None, default=-1
        Threads for class pairs and large predictions: -1 is all cores, None is one.

    Attributes
    ----------
    classes_, support_, support_vectors_, dual_coef_, intercept_, coef_, n_support_, n_iter_
        As in scikit-learn, with the same shapes and signs. With `multiclass="ovr"` and many
        classes, `dual_coef_` has one row for each class.
    status_ : str
        "converged", "not converged" or "below numerical precision"; the last two also warn.
    primal_objective_, dual_objective_, duality_gap_ : float
        Summed over the machines.
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        class_weight: Mapping[Any, float] | str | None = None,
        loss: str = "hinge",
        multiclass: str = "ovo",
        warm_start: bool = False,
        *,
        decision_function_shape: str = "ovr",
        n_jobs: int | None = -1,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.class_weight = class_weight
        self.loss = loss
        self.multiclass = multiclass
        self.warm_start = warm_start
        self.decision_function_shape = decision_function_shape
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of X. A row's weight multiplies its C; zero leaves the row out."""
        settings = self._settings()
        data, classes = self._dataset(X, y, sample_weight)
        trainer = getattr(self, "_trainer", None) if self.warm_start else None
        trainer = trainer or Trainer()
        trainer.threads = self._threads()
        fit = trainer.fit(data, settings)
        self._trainer = trainer if self.warm_start else None
        self.classes_ = classes
        self._publish(fit)
        if self.fit_status_:
            warnings.warn(fit.report.status.explanation, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. A tied vote goes to the earliest class."""
        rows = self._rows(X)
        winners = self._trained_classes[self._model.classify(rows, self._threads())]
        labels: NDArray[Any] = self.classes_[winners]
        return labels

    def decision_function(self, X: Any) -> Floats:
        """f for two classes, positive for the second; otherwise one column for each class."""
        rows, model = self._rows(X), self._model
        if self.decision_function_shape == "ovo" and len(model.classes) > 2:
            return model.scores(rows, self._threads())
        scores = model.decision_function(rows, self._threads())
        if len(model.classes) == len(self.classes_):
            return scores
        # A class whose rows all weigh zero keeps its column, and never wins.
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        padded = np.repeat(scores.min(axis=1, keepdims=True) - 1, len(self.classes_), axis=1)
        padded[:, self._trained_classes] = scores
        return padded

    @cached_property
    def support_vectors_(self) -> Floats:
        """Made when first asked for, since a sparse fit can make it far larger than X."""
        check_is_fitted(self)
        places = self.support_.argsort().argsort()
        return dense(self._model.support_vectors.take(places, axis=0))

    @property
    def coef_(self) -> Floats:
        """w of each machine."""
        check_is_fitted(self)
        planes = [self._model.hyperplane(machine) for machine in self._model.machines]
        if planes[0] is None:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return np.array([plane[0] for plane in planes if plane])

    def __getstate__(self) -> dict[str, Any]:
        return packed(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(unpacked(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _settings(self) -> Settings:
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise InputError("decision_function_shape must be 'ovr' or 'ovo'.")
        # Training checks the rest. As in scikit-learn, these count even if the kernel ignores them.
        own = {p.name: p.check(getattr(self, p.name)) for p in (DEGREE, GAMMA, COEF0)}
        names = ("C", "kernel", "tol", "loss", "multiclass")
        return Settings(**own, **{name: getattr(self, name) for name in names})

    def _threads(self) -> int:
        jobs = self.n_jobs or 1
        return max(1, jobs if jobs > 0 else usable_cores() + 1 + jobs)

    def _dataset(self, X: Any, y: Any, sample_weight: Any) -> tuple[Dataset, NDArray[Any]]:
        _check_limits(X)
        if _is_plain(X) and _are_plain_labels(y, len(X)):
            # scikit-learn's checks take longer than a small or a warm fit.
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
            check_classification_targets(y)
        classes, labels = _encode(y)
        check_class_count("y", len(classes))
        if len(classes) < 2:
            raise InputError("y has 1 class. Training needs two classes or more.")

        self.class_weight_ = np.ones(len(classes))
        if self.class_weight is not None:
            self.class_weight_ = compute_class_weight(self.class_weight, classes=classes, y=y)
        weights = None if self.class_weight is None else self.class_weight_[labels]
        if sample_weight is not None:
            own = _check_sample_weight(sample_weight, X, dtype=np.float64)
            weights = self.class_weight_[labels] * own
        # A warm start compares with these rows later, when the caller may have edited its own.
        X = X.copy() if self.warm_start else X
        X = as_sparse(X) if sparse.issparse(X) else X
        names = tuple(str(index) for index in range(len(classes)))
        return Dataset(X, labels, names, numbered_features(X.shape[1]), weights=weights), classes

    def _rows(self, X: Any) -> Matrix:
        check_is_fitted(self)
        if sparse.issparse(X):
            _check_limits(X)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        rows: Matrix = as_sparse(X) if sparse.issparse(X) else X
        return rows

    def _publish(self, fit: Fit) -> None:
        model, report = fit.model, fit.report
        self._model, self._trained_classes = model, fit.dataset_classes
        labels = fit.data.y[fit.support]
        by_class = labels.argsort(kind="stable")
        self.__dict__.pop("support_vectors_", None)
        self.support_ = fit.support[by_class].astype(np.int32)
        self.n_support_ = np.bincount(labels, minlength=len(self.classes_)).astype(np.int32)
        self.dual_coef_ = _dual_coefficients(fit).take(by_class, axis=1)
        self.intercept_ = np.array([machine.intercept for machine in model.machines])
        self.n_iter_ = np.array([m.report.iterations for m in fit.machines], dtype=np.int32)
        self.shape_fit_ = fit.data.X.shape
        self.fit_status_ = int(report.status != Status.CONVERGED)
        self.status_ = report.status.value
        self.primal_objective_ = report.primal_objective
        self.dual_objective_ = report.dual_objective
        self.duality_gap_ = report.duality_gap


def _dual_coefficients(fit: Fit) -> Floats:
    """LIBSVM's layout: a support vector's coefficient against each other class, in class order."""
    model = fit.model
    if len(model.machines) == 1:
        return model.machines[0].coefficients[np.newaxis]
    table = np.zeros((len(model.classes) - (not model.one_vs_rest), len(fit.support)))
    for machine in model.machines:
        rows: Ints | int = machine.positive
        if machine.negative is not None:
            own, other = machine.positive, machine.negative
            rows = np.where(machine.coefficients > 0, other - (other > own), own - (own > other))
        table[rows, machine.support] = machine.coefficients
    return table


def _encode(y: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's index among them."""
    if y.dtype.kind == "i" and y.min() >= 0 and y.max() < 1000:
        is_used = np.bincount(y) > 0
        return is_used.nonzero()[0].astype(y.dtype), (is_used.cumsum() - 1).take(y)
    classes = np.unique(y)
    return classes, classes.searchsorted(y)


def _check_limits(X: Any) -> None:
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2:
        check_shape("X", shape[0], shape[1], X.nnz if sparse.issparse(X) else None)


def _is_plain(X: Any) -> bool:
    is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64
    return is_matrix and X.size > 0 and bool(np.isfinite(X).all())


def _are_plain_labels(y: Any, count: int) -> bool:
    return type(y) is np.ndarray and y.shape == (count,) and y.dtype.kind in "iub"
