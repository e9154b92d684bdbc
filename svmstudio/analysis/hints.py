"""Short advice for the mistakes that beginners make.

That one class is always predicted is said by the scene's own outcome.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from threading import Timer

import numpy as np

from svmstudio.analysis.scoring import IMBALANCE_RATIO, METRICS, has_rare_class
from svmstudio.analysis.validation import cross_validate
from svmstudio.base.arrays import Ints
from svmstudio.base.errors import Cancelled, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings, effective
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import make_folds
from svmstudio.data.preparation import CLASS_WEIGHT, offset_advice, scaling_advice
from svmstudio.data.scaling import SCALE
from svmstudio.data.sparse import is_sparse
from svmstudio.data.tasks import Task
from svmstudio.learners import PARAMETERS, task_of
from svmstudio.learners.predictor import Predictor
from svmstudio.svm.kernels.standard import GAMMA
from svmstudio.svm.settings import COST, KERNEL
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views.components import sample_of

FEWEST_POINTS = 20  # Below this, shares of the points say little.
SPREAD_RATIO = 10.0
SUPPORT_SHARE = 0.9
POOR_RECALL = 0.8
LARGE_GAP = 0.15
LEAST_GAIN = 0.01
_MOST_ROWS_CHECKED = 2_000
_LONGEST_CHECK_SECONDS = 10.0
_LONGEST_FIT_SECONDS = 0.5  # Nobody asked for the validation behind a hint, so it must be cheap.


@dataclass(frozen=True)
class Advice:
    text: str
    remedy: str = "Tune"  # a button's caption
    changes: Mapping[str, object] = field(default_factory=dict)  # to the settings; none: tune
    metric: str = ""  # the one that the changes are meant to raise, if not the usual


def first_hint(
    document: Document,
    result: Result,
    dismissed: Collection[str] = (),
    monitor: Monitor | None = None,
) -> tuple[str, Advice] | None:
    """The name and advice of the first rule that applies. Causes come before their symptoms."""
    predictor, predictions, data = result.predictor, result.predictions, document.training_data
    if predictor is None or len(data) < FEWEST_POINTS:
        return None
    if predictor.threshold is not None:  # It trades accuracy away on purpose.
        return None
    settings = effective(PARAMETERS, document.settings)
    own = np.empty(0, np.intp) if predictions is None else predictions[document.training_rows]
    case, rules = _Case(data, settings, predictor, own, monitor or Monitor()), RULES
    if document.task == Task.REGRESSION:
        rules = {"unscaled": _unscaled, "target": lambda _: _unsuited_to_target(document, result)}
    elif predictions is None:
        return None
    for name, rule in rules.items():
        if name not in dismissed and (advice := rule(case)) and (advice := _checked(case, advice)):
            return name, advice
    return None


def _unsuited_to_target(document: Document, result: Result) -> Advice | None:
    """C and ε are in the target's units, and their defaults are meant for a spread of about 1."""
    data, cost = document.training_data, document.settings[COST]
    if result.support_count is None:
        return None
    spread = float(np.nanstd(data.y))
    if SPREAD_RATIO * cost > spread or len(result.bounded_support) < len(result.free_support):
        return None
    return Advice(
        f"C = {cost:g} is small beside the spread of {data.label_name}, which is {spread:.3g}, "
        "so f may be too flat."
    )


@dataclass(frozen=True, eq=False)
class _Case:
    data: Dataset
    settings: Settings  # those in force, so a remedy that the learner lacks is absent
    predictor: Predictor
    predictions: Ints
    monitor: Monitor

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.predictions == self.data.y))

    @property
    def support_share(self) -> float | None:
        support = self.predictor.support
        return None if support is None else support.count / len(self.data)


def _checked(case: _Case, advice: Advice) -> Advice | None:
    """A remedy is offered only if cross-validation finds that it helps, and then with the gain."""
    if not advice.changes:
        return advice
    try:
        gain = _gain(case.data, case.settings, advice, case.monitor)
    except StudioError:
        return None
    return replace(advice, text=f"{advice.text} {gain}") if gain else None


def _gain(data: Dataset, settings: Settings, advice: Advice, monitor: Monitor) -> str | None:
    """A sentence, if the advice's changes raise a score."""
    tried = data.take(sample_of(np.arange(len(data)), _MOST_ROWS_CHECKED))
    folds = make_folds(tried)
    before, after = (
        cross_validate(tried, each, folds, monitor).predictions
        for each in (settings, settings | advice.changes)
    )
    sample = f" on {len(tried):,} of the points" * (len(tried) < len(data))
    for name in [advice.metric] if advice.metric else _telling_metrics(tried, settings):
        metric = METRICS[name]
        old, new = metric.measure(before), metric.measure(after)
        if new - old >= LEAST_GAIN:
            form = ".0%" if metric.is_percent else ".2f"
            rise = f"would rise from {old:{form}} to {new:{form}}"
            return f"Cross-validated {metric.title}{sample} {rise}."
    return None


def _telling_metrics(data: Dataset, settings: Settings) -> list[str]:
    """A rare class may be missed before and after a change, however much better it is ranked."""
    if (task := task_of(settings)) != Task.CLASSIFICATION:
        return ["r2" if task == Task.REGRESSION else "balanced"]
    if not has_rare_class(data.class_counts):
        return ["accuracy"]
    return ["balanced" if settings[CLASS_WEIGHT] else "accuracy", "roc"]


def checked_scaling_advice(data: Dataset, settings: Settings, monitor: Monitor) -> str | None:
    """For data that was just read. None where validation finds that standardising is no help."""
    if not (cause := scaling_advice(data)):
        return None
    if len(data) >= FEWEST_POINTS and task_of(settings) != Task.ONE_CLASS:
        advice = Advice(cause, "Standardise", {SCALE.name: "standard"})
        monitor.step(None, "Trying standardised features")
        limited = monitor.silent()
        (timer := Timer(_LONGEST_CHECK_SECONDS, limited.cancel)).start()
        try:
            gain = _gain(data, settings, advice, limited)
            return gain and f"{cause} Standardising is advised. {gain}"
        except (StudioError, Cancelled):
            monitor.check()
        finally:
            timer.cancel()
    return f"{cause} Standardising is usual then, but cross-validation could not check it here."


def _unscaled(case: _Case) -> Advice | None:
    data = case.data
    if case.settings.get(SCALE.name) != "none" or is_sparse(data.X) or data.has_strings:
        return None
    # A rare category's 0/1 column has a small spread in any units.
    is_number = [not feature.categories for feature in data.features for _ in feature.columns]
    spreads = case.predictor.scaling.apply(data.X).std(axis=0)
    varying = np.flatnonzero(np.array(is_number) & (spreads > 0))
    if len(varying) < 2:
        return None
    wide, narrow = varying[spreads[varying].argmax()], varying[spreads[varying].argmin()]
    ratio = spreads[wide] / spreads[narrow]
    if ratio < SPREAD_RATIO:
        # Map coordinates, for one, have like spreads but lie far apart.
        advice = offset_advice(data) if KERNEL.name in case.settings else None
        return Advice(advice, "Standardise", {SCALE.name: "standard"}) if advice else None
    return Advice(
        f"{data.columns[wide]} varies {ratio:,.0f} times as much as {data.columns[narrow]}, "
        f"so it dominates the {'kernel' if KERNEL.name in case.settings else 'model'}.",
        "Standardise",
        {SCALE.name: "standard"},
    )


def _imbalance(case: _Case) -> Advice | None:
    data, sizes = case.data, case.data.class_counts
    if CLASS_WEIGHT.name not in case.settings or case.settings[CLASS_WEIGHT] is not None:
        return None
    if case.predictor.goes_by_probability:  # Calibration would undo the weights.
        return None
    for label in sorted(map(data.classes.index, case.predictor.classes), key=sizes.item):
        recall = np.mean(case.predictions[data.y == label] == label)
        if sizes.max() >= IMBALANCE_RATIO * sizes[label] and recall < POOR_RECALL:
            return Advice(
                f"Class {data.classes[label]} has {sizes[label]:,} of {len(data):,} points and "
                f"{recall:.0%} of them are found in training, which accuracy hides.",
                "Balance the classes",
                {CLASS_WEIGHT.name: "balanced"},
                "balanced",
            )
    return None


def _all_support(case: _Case) -> Advice | None:
    share, support = case.support_share, case.predictor.support
    if share is None or share < SUPPORT_SHARE or support is None or support.bounded is None:
        return None
    is_linear = case.settings.get(KERNEL.name) == "linear"
    if is_linear and len(support.bounded) < support.count / 2:
        return None  # That is usual with more features than rows, as in text.
    memorises = GAMMA.name in case.settings and case.accuracy > 0.95
    is_narrow = memorises and len(support.bounded) < SUPPORT_SHARE * support.count
    cause = "γ may be too large" if is_narrow else "C may be too small, or the kernel too simple"
    return Advice(f"{share:.0%} of the points are support vectors: {cause}.")


def _gap(case: _Case) -> Advice | None:
    data, accuracy, share = case.data, case.accuracy, case.support_share
    # Leaving out a point that is not a support vector changes nothing, which bounds the gap.
    if share is not None and accuracy - (1 - share) < LARGE_GAP:
        return None
    if (case.predictor.seconds or 0) > _LONGEST_FIT_SECONDS:
        return None
    try:
        validated = cross_validate(data, case.settings, make_folds(data), case.monitor).accuracy
    except StudioError:
        return None
    if not accuracy - validated >= LARGE_GAP:
        return None
    return Advice(
        f"The model overfits: {accuracy:.0%} right in training, "
        f"but {validated:.0%} under cross-validation."
    )


RULES: dict[str, Callable[[_Case], Advice | None]] = {
    "unscaled": _unscaled,
    "imbalance": _imbalance,
    "gap": _gap,
    "all support": _all_support,
}
