"""What a trained model, a loaded one or a failure means for a document, in numbers and in words."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NoSolutionError, NotSeparableError, StudioError
from svmstudio.base.parameters import effective
from svmstudio.base.wording import listing
from svmstudio.data.dataset import Target
from svmstudio.data.preparation import scaling_advice
from svmstudio.data.scaling import SCALE
from svmstudio.data.sparse import matching_rows, same_values
from svmstudio.data.tasks import Task
from svmstudio.learners import LEARNER, LEARNERS, PARAMETERS
from svmstudio.learners.predictor import UNSCORED, Predictor, score_rows
from svmstudio.svm.fit import Fit
from svmstudio.svm.model import Model
from svmstudio.svm.report import Status
from svmstudio.svm.settings import KERNEL
from svmstudio.workspace.document import Document

_MOST_ROWS_NAMED = 12
_INVITATIONS = {
    Task.REGRESSION: "Click to add points. Across is x, and up is the value to predict.",
    Task.ONE_CLASS: "Click to add points, and an outline is drawn round most of them.",
}


class Outcome(Enum):
    NEEDS_POINTS = auto()  # fewer than two classes have training points
    SOLVING = auto()  # an intermediate result of a long solve
    SOLVED = auto()
    LOADED = auto()  # the document's own model, not a fit
    NO_BOUNDARY = auto()  # f is constant
    ONE_CLASS_WINS = auto()  # every point is predicted to be of one class
    UNCONFIRMED = auto()  # there is a model, but the solver stopped short of a proven optimum
    NOT_SEPARABLE = auto()
    FAILED = auto()


def _no_rows() -> Ints:
    return np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What is known of a document whatever the view. Rows are those of the document."""

    outcome: Outcome
    message: str = ""  # plain text for the user; empty when all is well
    suggests_scaling: bool = False  # standardising the features is the likely remedy
    is_stopped: bool = False  # training was cancelled, and could go on
    predictor: Predictor | None = None  # its training rows are the document's `training_rows`
    predictions: Ints | None = None  # a class of the document for each row; −1 if unscorable
    free_support: Ints = field(default_factory=_no_rows)
    bounded_support: Ints = field(default_factory=_no_rows)
    misclassified: Ints = field(default_factory=_no_rows)
    witness: Ints = field(default_factory=_no_rows)  # the rows that rule out a hard margin
    accuracy: float | None = None  # on the training rows
    test_accuracy: float | None = None
    coverage: tuple[int, int] = (0, 0)  # the training rows that were scored, and those on offer
    test_coverage: tuple[int, int] = (0, 0)
    # A regression and a one-class model have no `predictions`, but these.
    values: Floats | None = None  # f for each row; NaN if unscorable
    outliers: Ints = field(default_factory=_no_rows)
    rmse: float | None = None  # on the training rows
    test_rmse: float | None = None

    def measured(self, document: Document, values: Floats) -> "Result":
        """With these values of f, and how they compare with the truth, where there is one."""
        data, is_regression = document.posed_data, document.task == Task.REGRESSION
        losses = (values - data.y) ** 2 if is_regression else 0 * values + ((values > 0) != data.y)
        training, test = (
            losses[~np.isnan(losses) & (document.is_test == t)] for t in (False, True)
        )
        result = replace(
            self,
            values=values,
            coverage=(len(training), document.rows_offered(False)),
            test_coverage=(len(test), document.rows_offered(True)),
        )
        means = [float(each.mean()) if len(each) else None for each in (training, test)]
        if is_regression:
            rmse, test_rmse = (mean and mean**0.5 for mean in means)
            return replace(result, rmse=rmse, test_rmse=test_rmse)
        has_truth = data.target == Target.CLASSES
        accuracy, tested = (1 - m if has_truth and m is not None else None for m in means)
        outliers = np.flatnonzero(values <= 0)
        return replace(result, outliers=outliers, accuracy=accuracy, test_accuracy=tested)

    def judged(self, document: Document, predictions: Ints) -> "Result":
        """With these predictions, and how they compare with the labels."""
        scored, is_test = predictions >= 0, document.is_test
        wrong = (scored & (predictions != document.data.y)).nonzero()[0]
        tested = int(np.count_nonzero(scored & is_test))
        trained = int(np.count_nonzero(scored)) - tested
        test_errors = int(np.count_nonzero(is_test[wrong]))
        return replace(
            self,
            coverage=(trained, document.rows_offered(False)),
            test_coverage=(tested, document.rows_offered(True)),
            predictions=predictions,
            misclassified=wrong,
            accuracy=(trained - len(wrong) + test_errors) / trained if trained else None,
            test_accuracy=(tested - test_errors) / tested if tested else None,
        )

    @property
    def model(self) -> Model | None:
        """Only an SVM has one."""
        return self.predictor.model if self.predictor else None

    @property
    def fit(self) -> Fit | None:
        """Only an SVM that was trained here has one."""
        return self.predictor.fit if self.predictor else None

    @property
    def support_count(self) -> int | None:
        support = self.predictor.support if self.predictor else None
        return None if support is None else support.count

    def support_rows(self, document: Document) -> Ints:
        """Those of a loaded model are found by their values, and may not be among the rows."""
        support = self.predictor.support if self.predictor else None
        if self.predictor is None or support is None or support.free is not None:
            return np.union1d(self.free_support, self.bounded_support)
        rows = matching_rows(self.predictor.scaling.encode(document.posed_data.X), support.vectors)
        return rows.compress(rows >= 0)

    @property
    def margin_width(self) -> float | None:
        """2/‖w‖ in the kernel's feature space; with several machines, the narrowest."""
        support = self.predictor.support if self.predictor else None
        return support.margin_width if support and self.outcome != Outcome.NO_BOUNDARY else None

    @property
    def seconds(self) -> float | None:
        return self.predictor.seconds if self.predictor else None


def invitation(document: Document) -> Result | None:
    """What to click next, or None where there is enough to train on."""
    data = document.training_data
    if document.task != Task.CLASSIFICATION:
        return (
            None
            if len(data) >= 2
            else Result(outcome=Outcome.NEEDS_POINTS, message=_INVITATIONS[document.task])
        )
    counts = data.class_counts
    if np.count_nonzero(counts) >= 2:
        return None
    if not counts.any():
        message = "Click to add a point. Right-click to add one of another class."
    elif len(data.classes) < 2:
        message = "A boundary needs two classes. Add a class, then click to add its points."
    else:
        missing = data.classes[int(counts.argmin())]
        message = (
            f"A boundary needs a second class. Right-click, or choose class {missing} and click."
        )
    return Result(outcome=Outcome.NEEDS_POINTS, message=message)


def from_predictor(document: Document, predictor: Predictor, *, interim: bool = False) -> Result:
    """Of a model that was trained on the document's training rows, or else was loaded."""
    rows = document.training_rows
    result = Result(outcome=Outcome.LOADED, predictor=predictor)
    if predictor.task == Task.CLASSIFICATION:
        result = result.judged(document, _predict(document, predictor))
    else:
        result = result.measured(document, _values(document, predictor))
    if predictor.seconds is None:
        return result
    outcome, message = Outcome.SOLVING, ""
    if not interim:
        outcome, message = _verdict(document, predictor, result.predictions)
    is_stopped = predictor.status == Status.STOPPED and not interim
    suggests_scaling = outcome == Outcome.UNCONFIRMED and not is_stopped and _can_scale(document)
    suggests_scaling |= outcome == Outcome.ONE_CLASS_WINS and bool(_scaling_remedy(document))
    support = predictor.support
    free, bounded = (support.free, support.bounded) if support else (None, None)
    return replace(
        result,
        outcome=outcome,
        message=message,
        suggests_scaling=suggests_scaling,
        is_stopped=is_stopped,
        free_support=_no_rows() if free is None else rows[free],
        bounded_support=_no_rows() if bounded is None else rows[bounded],
    )


def from_cancellation() -> Result:
    message = "Training was stopped, and this learner has no model until it ends."
    return Result(outcome=Outcome.FAILED, message=message, is_stopped=True)


def from_failure(document: Document, error: StudioError) -> Result:
    if not isinstance(error, NotSeparableError):
        return Result(
            outcome=Outcome.FAILED,
            message=str(error),
            suggests_scaling=isinstance(error, NoSolutionError) and _can_scale(document),
        )
    witness = document.training_rows[error.witness]
    named, X = _name_rows(witness), document.data.X[witness]
    if len(witness) == 2 and same_values(X[:1], X[1:]):
        cause = f"{named} lie at the same place but differ in class. Move one, or lower C."
    elif document.settings[KERNEL] == "linear":
        cause = (
            f"the classes' convex hulls overlap, as {named} show. "
            "Lower C for a soft margin, or try another kernel."
        )
    else:
        cause = f"this kernel cannot divide {named}. Lower C for a soft margin, or try another."
    return Result(outcome=Outcome.NOT_SEPARABLE, message=f"Not separable: {cause}", witness=witness)


def _can_scale(document: Document) -> bool:
    return effective(PARAMETERS, document.settings).get(SCALE.name) == "none"


def _scaling_remedy(document: Document) -> str | None:
    cause = scaling_advice(document.training_data) if _can_scale(document) else None
    return cause and f"{cause} Try standardising."


def _verdict(
    document: Document, predictor: Predictor, predictions: Ints | None
) -> tuple[Outcome, str]:
    if predictor.status is not None and not predictor.is_finished:
        explanation = (predictor.fit or predictor.status).explanation
        is_noise = predictor.fit is not None and predictor.fit.has_no_margin
        return Outcome.NO_BOUNDARY if is_noise else Outcome.UNCONFIRMED, explanation
    if predictions is None:
        if predictor.support is not None and not predictor.support.count:
            return Outcome.SOLVED, "Every point lies inside the tube, so f is flat. Lower ε."
        return Outcome.SOLVED, predictor.caveat
    predictions = predictions[document.training_rows]
    if predictor.is_constant:
        return Outcome.NO_BOUNDARY, (
            "There is no boundary: f is the same everywhere, because to this kernel the classes "
            "cancel out. Move a point, or try another kernel."
        )
    if predictions.max() == UNSCORED:
        return Outcome.NO_BOUNDARY, (
            "This learner finds no numbers that describe these points. "
            "Spread the points out, or choose another learner."
        )
    if predictions.min() == predictions.max():
        remedy = _scaling_remedy(document) or LEARNERS[document.settings[LEARNER]].remedy
        if predictor.threshold is not None:
            remedy = "No point's probability lies beyond the threshold. Move the threshold."
        name = document.data.classes[predictions[0]]
        return Outcome.ONE_CLASS_WINS, f"Everything is predicted {name}. {remedy}".strip()
    return Outcome.SOLVED, predictor.caveat


def _predict(document: Document, predictor: Predictor) -> Ints:
    # The last entry is where UNSCORED itself points.
    labels = np.array([*map(document.data.classes.index, predictor.classes), UNSCORED], np.intp)
    known = predictor.training_scores
    if known is None:
        return labels[score_rows(predictor, document.data.X).predictions]
    if len(known) == len(document):
        return labels[predictor.decide(known)]
    predictions = np.empty(len(document), dtype=np.intp)
    predictions[document.training_rows] = predictor.decide(known)
    predictions[document.is_test] = score_rows(predictor, document.test_data.X).predictions
    return labels[predictions]


def _values(document: Document, predictor: Predictor) -> Floats:
    known = predictor.training_scores
    if known is None:
        return score_rows(predictor, document.posed_data.X).values
    values = np.empty(len(document))
    values[document.training_rows] = known[:, 0]
    if document.is_test.any():
        values[document.is_test] = score_rows(predictor, document.test_data.X).values
    return values


def _name_rows(rows: Ints) -> str:
    if not 2 <= len(rows) <= _MOST_ROWS_NAMED:
        return "the highlighted points"
    return f"rows {listing((rows + 1).tolist(), _MOST_ROWS_NAMED, quote='')}"
