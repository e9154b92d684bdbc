"""`SVC` and `NuSVC`: this project's solver behind scikit-learn's interface for classifiers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError, NotSeparableError
from svmstudio.base.limits import check_class_count
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset, Target
from svmstudio.data.folds import MAX_SEED
from svmstudio.estimator.base import BaseSvm, KernelChoice
from svmstudio.svm.calibration import fit_sigmoids, held_out_scores, machine_scorer, training_scores
from svmstudio.svm.fit import Fit
from svmstudio.svm.probability import Sigmoids
from svmstudio.svm.settings import C_SVC, NU_SVC
from svmstudio.svm.training import not_separable


def _has_probabilities(estimator: "Classifier") -> bool:
    """scikit-learn's own default, which programs copy from its estimators, is "deprecated"."""
    return bool(estimator.probability) and estimator.probability != "deprecated"


class Classifier(ClassifierMixin, BaseSvm):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of X. A row's weight multiplies its C; zero leaves the row out."""
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise InputError("decision_function_shape must be 'ovr' or 'ovo'.")
        data, classes = self._labelled(X, y, sample_weight)
        try:
            fit = self._train(data)
        except NotSeparableError as error:
            by_name = dict(zip(data.classes, classes.tolist(), strict=True))
            sides = [by_name.get(str(side)) for side in error.sides]
            raise not_separable(sides, error.witness) from None
        labels = data.y[fit.support]
        self.classes_, self._trained_classes = classes, fit.dataset_classes
        self.n_support_ = np.bincount(labels, minlength=len(classes)).astype(np.int32)
        self.n_iter_ = np.array([m.report.iterations for m in fit.machines], dtype=np.int32)
        self._publish(fit, labels.argsort(kind="stable"), _dual_coefficients(fit))
        self.probA_ = self.probB_ = np.empty(0)
        if _has_probabilities(self):
            self._calibrate(fit, self._weights(data.X, sample_weight))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. A tied vote goes to the earliest class, unless `break_ties`."""
        check_is_fitted(self)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise InputError("break_ties must be False with decision_function_shape='ovo'.")
        if self.break_ties and len(self._model.classes) > 2:
            winners = self._f(X).argmax(axis=1)
        else:
            winners = self._model.classify(self._rows(X), self._threads())
        labels: NDArray[Any] = self.classes_[self._trained_classes[winners]]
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

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """One column for each class. As in scikit-learn, `predict` goes by f, and may differ."""
        rows, model = self._rows(X), self._model
        if not len(getattr(self, "probA_", ())):
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        sigmoids = Sigmoids(model.pairs, -self.probA_, self.probB_ * self._offset_sign)
        table = np.zeros((rows.shape[0], len(self.classes_)))
        table[:, self._trained_classes] = sigmoids.probabilities(
            model.scores(rows, self._threads())
        )
        return table

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            logarithms: Floats = np.log(self.predict_proba(X))
        return logarithms

    @property
    def _offset_sign(self) -> int:
        """LIBSVM's sigmoid is 1/(1 + exp(A·f + B)), and of two classes it turns f round."""
        return 1 if len(self._model.classes) == 2 else -1

    def _calibrate(self, fit: Fit, row_weights: Floats | None) -> None:
        assert fit.model.settings is not None
        state = check_random_state(0 if self.random_state is None else self.random_state)
        own, seed = training_scores(fit), int(state.randint(MAX_SEED, dtype=np.int64))
        scorer = machine_scorer(fit.model.settings, self._threads(), self._limits())
        held_out = held_out_scores(fit.data, own, scorer, Monitor(), seed)
        sigmoids = fit_sigmoids(replace(fit.data, weights=row_weights), own, held_out)
        self.probA_, self.probB_ = -sigmoids.slopes, sigmoids.offsets * self._offset_sign

    def _labelled(self, X: Any, y: Any, sample_weight: Any) -> tuple[Dataset, NDArray[Any]]:
        X, y = self._checked(X, y)
        if not _are_whole(y):
            check_classification_targets(y)
        classes, labels = _encode(y)
        check_class_count("y", len(classes))
        if len(classes) < 2:
            raise InputError("y has 1 class. Training needs two classes or more.")

        self.class_weight_ = np.ones(len(classes))
        if self.class_weight is not None:
            self.class_weight_ = compute_class_weight(self.class_weight, classes=classes, y=y)
        weights = None if self.class_weight is None else self.class_weight_[labels]
        if (own := self._weights(X, sample_weight)) is not None:
            if np.ptp(labels[own > 0]) == 0:
                raise InputError(
                    "Invalid input - all samples with positive weights belong to the same class."
                )
            weights = self.class_weight_[labels] * own
        return self._dataset(X, labels, weights, Target.CLASSES, len(classes)), classes


class SVC(Classifier):
    """A support vector classifier that replaces `sklearn.svm.SVC`.

    Parameters
    ----------
    C : float, default=1.0
        The cost of slack. Infinity is the hard margin, for which `fit` raises
        `NotSeparableError` if the classes overlap.
    kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"} or callable, default="rbf"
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
    break_ties, probability, random_state, max_iter, cache_size, verbose
        As in scikit-learn. `shrinking` is accepted, and changes nothing.
    sparse_output : bool, default=False
        After a fit to a sparse X, make `support_vectors_`, `dual_coef_` and `coef_` sparse.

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

    _variant = C_SVC

    def __init__(
        self,
        C: float = 1.0,
        kernel: KernelChoice = "rbf",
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
        break_ties: bool = False,
        probability: bool | str = False,
        random_state: Any = None,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        n_jobs: int | None = -1,
        sparse_output: bool = False,
    ) -> None:
        self._keep(locals())


class NuSVC(Classifier):
    """Replaces `sklearn.svm.NuSVC`. It is `SVC` with `nu` in place of `C` and `loss`.

    Parameters
    ----------
    nu : float, default=0.5
        At least the share of margin errors, and at most the share of support vectors. One that
        is too large raises a `ValueError`, which names the largest that works.
    """

    _variant = NU_SVC

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: KernelChoice = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        class_weight: Mapping[Any, float] | str | None = None,
        multiclass: str = "ovo",
        warm_start: bool = False,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        probability: bool | str = False,
        random_state: Any = None,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        n_jobs: int | None = -1,
        sparse_output: bool = False,
    ) -> None:
        self._keep(locals())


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


def _are_whole(y: NDArray[Any]) -> bool:
    """Such labels are classes for certain."""
    if y.dtype.kind == "f":
        return bool((y == np.rint(y)).all() and np.abs(y).max() < 2**53)
    return y.dtype.kind in "iub"


def _encode(y: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's index among them."""
    if y.dtype.kind in "if" and (least := int(y.min())) + 1000 > int(y.max()):
        places = y.astype(np.intp) - least
        is_used = np.bincount(places) > 0
        return (is_used.nonzero()[0] + least).astype(y.dtype), (is_used.cumsum() - 1).take(places)
    classes = np.unique(y)
    return classes, classes.searchsorted(y)
