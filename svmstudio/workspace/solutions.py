"""What a fit, a loaded model or a failure means for a document, in numbers and in words."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NoSolutionError, NotSeparableError, StudioError
from svmstudio.base.wording import listing
from svmstudio.svm.fit import Fit, MachineFit
from svmstudio.svm.model import Model
from svmstudio.svm.report import Status
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import Outcome, Solution

_UNSCORABLE = -1
_MOST_ROWS_NAMED = 12
_ROUNDING = 1e-9


def invitation(document: Document) -> Solution | None:
    """What to click next, or None where there is enough to train on."""
    data = document.training_data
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
    return Solution(outcome=Outcome.NEEDS_POINTS, message=message)


def from_fit(document: Document, fit: Fit, *, interim: bool = False) -> Solution:
    rows = document.training_rows
    predictions = fit.predictions
    if len(rows) < len(document):
        predictions = np.empty(len(document), dtype=np.intp)
        predictions[rows] = fit.predictions
        predictions[document.is_test] = _predict(document, fit.model, document.test_data.X)
    is_free = np.zeros(len(rows), dtype=np.bool_)
    is_free[fit.support] = True
    is_free[fit.bounded_support] = False
    status = fit.report.status
    outcome, message = (Outcome.SOLVING, "") if interim else _verdict(fit, status)
    struggled = outcome == Outcome.UNCONFIRMED and status != Status.STOPPED
    return Solution(
        outcome=outcome,
        message=message,
        suggests_scaling=struggled and document.settings.scale == "none",
        model=fit.model,
        fit=fit,
        free_support=rows[is_free],
        bounded_support=rows[fit.bounded_support],
    ).judged(document, predictions)


def from_model(document: Document, model: Model) -> Solution:
    predictions = _predict(document, model, document.data.X)
    return Solution(outcome=Outcome.LOADED, model=model).judged(document, predictions)


def from_failure(document: Document, error: StudioError) -> Solution:
    if not isinstance(error, NotSeparableError):
        return Solution(
            outcome=Outcome.FAILED,
            message=str(error),
            suggests_scaling=isinstance(error, NoSolutionError)
            and document.settings.scale == "none",
        )
    witness = document.training_rows[error.witness]
    named, X = _name_rows(witness), document.data.X[witness]
    if len(witness) == 2 and np.array_equal(X[0], X[1]):
        cause = f"{named} lie at the same place but differ in class. Move one, or lower C."
    elif document.settings.kernel == "linear":
        cause = (
            f"the classes' convex hulls overlap, as {named} show. "
            "Lower C for a soft margin, or try another kernel."
        )
    else:
        cause = f"this kernel cannot divide {named}. Lower C for a soft margin, or try another."
    return Solution(
        outcome=Outcome.NOT_SEPARABLE, message=f"Not separable: {cause}", witness=witness
    )


def _verdict(fit: Fit, status: Status) -> tuple[Outcome, str]:
    if status != Status.CONVERGED:
        return Outcome.UNCONFIRMED, status.explanation
    if all(_is_constant(fit, machine) for machine in fit.machines):
        return Outcome.NO_BOUNDARY, (
            "There is no boundary: f is the same everywhere, because to this kernel the classes "
            "cancel out. Move a point, or try another kernel."
        )
    if fit.predictions.min() == fit.predictions.max():
        return Outcome.ONE_CLASS_WINS, (
            f"Everything is predicted {fit.data.classes[fit.predictions[0]]}: C is too small for "
            "these points, or the kernel too simple. Raise C, or balance the class weights."
        )
    return Outcome.SOLVED, ""


def _is_constant(fit: Fit, machine: MachineFit) -> bool:
    """Whether f varies by no more than the rounding of its terms, however small those are."""
    variation = float(np.ptp(machine.scores))
    if variation > 1e-3:
        return False
    vectors = fit.model.support_vectors[:16]
    if variation == 0 or not len(vectors):
        return True
    contrast = np.ptp(fit.model.kernel.matrix(vectors, vectors))
    return bool(variation <= _ROUNDING * machine.alpha.max() * contrast)


def _predict(document: Document, model: Model, X: Floats) -> Ints:
    labels = np.array([document.data.classes.index(name) for name in model.classes], np.intp)
    predictions = np.full(len(X), _UNSCORABLE, dtype=np.intp)
    # In batches, because a score is kept for every machine.
    batch = max(1, 4_000_000 // len(model.machines))
    with np.errstate(all="ignore"):
        for start in range(0, len(X), batch):
            rows = X[start : start + batch]
            scores = model.scores(rows)
            scorable = np.isfinite(scores).all(axis=1)
            if model.scaling.fill is None:
                scorable &= ~np.isnan(rows).any(axis=1)
            predictions[start : start + batch][scorable] = labels[model.decide(scores[scorable])]
    return predictions


def _name_rows(rows: Ints) -> str:
    if not 2 <= len(rows) <= _MOST_ROWS_NAMED:
        return "the highlighted points"
    return f"rows {listing((rows + 1).tolist(), _MOST_ROWS_NAMED, quote='')}"
