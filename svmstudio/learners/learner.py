"""What every learner offers, and the part that those from scikit-learn have in common."""

import importlib
import os
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Parameter, Settings, effective
from svmstudio.data.dataset import Dataset
from svmstudio.data.preparation import CLASS_WEIGHT, prepare_rows
from svmstudio.data.sparse import Matrix, SparsePoints, as_sparse, dense, rows_where, with_rows
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import Calibrator, LogOdds, Shares, scores_of, with_decision
from svmstudio.svm.calibration import Scores

SEED = 0
_LARGEST_VALUE = 1e38  # Trees work in single precision.


@dataclass(frozen=True)
class Estimator:
    """A learner as a scikit-learn script writes it."""

    path: str  # such as "sklearn.tree.DecisionTreeClassifier"; a bare name if it has a `source`
    arguments: "dict[str, Any]" = field(default_factory=dict)
    source: str = ""  # the definition of a class that no library has
    remark: str = ""
    positional: tuple[Any, ...] = ()  # for a script only; they may hold other estimators

    def build(self) -> Any:
        module, _, name = self.path.rpartition(".")
        return getattr(importlib.import_module(module), name)(**self.arguments)


class Learner(ABC):
    """One thread at a time may use an instance, which may start each fit from its last."""

    name: ClassVar[str]
    title: ClassVar[str]
    caption: ClassVar[str]  # a line on how it decides
    parameters: ClassVar[tuple[Parameter, ...]]
    task: ClassVar[Task] = Task.CLASSIFICATION  # `fit` takes data that is `posed` for it
    resumes: ClassVar[bool] = False  # a cancelled fit gives its state, and the next goes on from it
    has_probabilities: ClassVar[bool] = False  # of its own, which need no calibration
    has_model_file: ClassVar[bool] = False
    remedy: ClassVar[str] = ""  # for a model that gives every point the same class

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads  # None: all cores
        self._calibrator = Calibrator()

    @abstractmethod
    def fit(
        self,
        data: Dataset,
        settings: Settings,
        monitor: Monitor,
        on_interim: Callable[[Predictor], None] | None = None,
        *,
        draft: bool = False,
    ) -> Predictor:
        """A long fit may show its state to `on_interim`, and a `draft` may take shortcuts."""

    def rescore(self, predictor: Predictor, X: Matrix) -> Floats | None:
        """Its `scores`, where those of the same rows after earlier fits make them quicker."""
        return None

    @classmethod
    @abstractmethod
    def estimator(cls, settings: Settings) -> Estimator:
        """The same method in scikit-learn's terms, without the scaling and the weights."""

    @classmethod
    def suited(cls, settings: Settings, X: Floats) -> Settings:
        """The settings that can be used on these rows."""
        return settings

    @classmethod
    def takes_weights(cls) -> bool:
        return CLASS_WEIGHT in cls.parameters


class ScikitLearner(Learner):
    """A learner that is its `estimator`. A subclass needs only that and its descriptions."""

    has_probabilities = True
    # Of the estimator: the smoothest of its measures of each class.
    scored_by: ClassVar[str] = "predict_proba"
    # Sparse rows are then not centred, so the method must not depend on where the origin is.
    takes_sparse: ClassVar[bool] = True

    def fit(
        self,
        data: Dataset,
        settings: Settings,
        monitor: Monitor,
        on_interim: Callable[[Predictor], None] | None = None,
        *,
        draft: bool = False,
    ) -> Predictor:
        predictor = self._fit(data, settings, monitor)
        if self.task == Task.REGRESSION:
            return predictor
        if self.has_probabilities:
            calibration = Shares() if self.scored_by == "predict_proba" else LogOdds()
            return with_decision(replace(predictor, calibration=calibration), settings)
        if draft:
            return self._calibrator.quick(predictor, data, settings)

        def score_fold(training: Dataset, held_out: Dataset, monitor: Monitor) -> Scores:
            return scores_of(self._fit(training, settings, monitor), held_out)

        return self._calibrator.full(predictor, data, settings, score_fold, monitor)

    def _fit(self, data: Dataset, settings: Settings, monitor: Monitor) -> Predictor:
        rows = prepare_rows(data, effective(self.parameters, settings), self.task)
        counted = rows.counted
        targets = data.y if self.task == Task.REGRESSION else rows.labels
        X, y, weights = rows.points[counted], targets[counted], rows.weights[counted]
        stays_sparse = isinstance(X, SparsePoints) and self.takes_sparse
        X = SparsePoints.of(X).matrix if stays_sparse else dense(X)
        settings = self.suited(rows.settings, X)
        estimator, is_weighted = self.build(settings), weights.min() < weights.max()
        takes_weights = self.takes_weights() and bool((weights != 1).any())
        began = time.perf_counter()
        monitor.step(None, "Training")
        _ignore_warnings()
        try:
            with np.errstate(all="ignore"):
                self.train(estimator, X, y, weights if takes_weights else None, monitor)
        except (ValueError, np.linalg.LinAlgError) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise NoSolutionError(
                f"{self.title} cannot be trained on these points: {cause}. "
                "Add or rescale points, or choose another learner."
            ) from error
        caveats = [self.unsettled(estimator)]
        if is_weighted and not takes_weights:
            caveats.append(f"{self.title} takes no weights, so every row counts the same.")
        return ScikitPredictor(
            task=self.task,
            classes=rows.classes,
            features=data.features,
            label_name=data.label_name,
            scaling=rows.scaling.uncentred if stays_sparse else rows.scaling,
            settings=settings | {"learner": self.name},
            seconds=time.perf_counter() - began,
            is_settled=not caveats[0],
            caveat=" ".join(filter(None, caveats)),
            row_cost=self.row_cost(settings, X),
            estimator=estimator,
            scored_by=self.scored_by,
            takes_sparse=stays_sparse,
        )

    def build(self, settings: Settings) -> Any:
        return self.estimator(settings).build()

    def train(
        self, estimator: Any, X: Floats, y: Ints, weights: Floats | None, monitor: Monitor
    ) -> None:
        """Where this can take long, a learner watches the `monitor`."""
        estimator.fit(X, y, **({} if weights is None else {"sample_weight": weights}))

    def unsettled(self, estimator: Any) -> str:
        """Why training ended too soon, if it did."""
        limit = getattr(estimator, "max_iter", None)
        if limit is None or np.max(estimator.n_iter_) < limit:
            return ""
        return f"Training was still improving when it ended, after {limit:,} iterations."

    def row_cost(self, settings: Settings, X: Floats) -> float:
        return 1_000 + 20 * int(X.shape[1])


@dataclass(eq=False, kw_only=True)
class ScikitPredictor(Predictor):
    estimator: Any
    scored_by: str
    takes_sparse: bool = False

    def scores(self, X: Matrix) -> Floats:
        values = self._ask(X)
        return values[:, 1:] - values[:, :1] if values.shape[1] == 2 else values

    def _ask(self, X: Matrix) -> Floats:
        """NaN for a row that scikit-learn would refuse, along with all the others."""
        X = self.scaling.encode(X)
        if self.takes_sparse:
            points = SparsePoints.of(self.scaling.apply(as_sparse(X))).matrix
        else:
            points = self.scaling.apply(dense(X))
        refused = rows_where(points, lambda values: ~(np.abs(values) < _LARGEST_VALUE))
        if refused.any():
            points = with_rows(points, refused, np.zeros((refused.sum(), X.shape[1])))
        _ignore_warnings()
        with np.errstate(all="ignore"):
            answers = getattr(self.estimator, self.scored_by)(points)
        values = np.array(answers, np.float64).reshape(len(refused), -1)
        values[refused] = np.nan
        return values


def _ignore_warnings() -> None:
    """What matters in them reaches the user as a caveat. Catching them is not thread-safe."""
    warnings.filterwarnings("ignore", module=r"sklearn\.")
    # For each tree a forest empties the filters, which all threads share, so some slip through.
    if not isinstance(warnings.showwarning, _WithoutScikit):
        warnings.showwarning = _WithoutScikit(warnings.showwarning)


@dataclass(frozen=True)
class _WithoutScikit:
    show: Callable[..., None]

    def __call__(self, message: Any, category: Any, filename: str, *rest: Any, **more: Any) -> None:
        if f"{os.sep}sklearn{os.sep}" not in filename:
            self.show(message, category, filename, *rest, **more)
