"""Short advice for the mistakes that beginners make.

That one class is always predicted is said by the scene's own outcome.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from svmstudio.analysis.validation import cross_validate
from svmstudio.base.errors import StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.data.folds import make_folds
from svmstudio.svm.fit import Fit

FEWEST_POINTS = 20  # Below this, shares of the points say little.
SPREAD_RATIO = 10.0
SUPPORT_SHARE = 0.9
IMBALANCE_RATIO = 4.0
POOR_RECALL = 0.8
LARGE_GAP = 0.15
_LONGEST_FIT_SECONDS = 0.5  # Nobody asked for the validation behind a hint, so it must be cheap.


@dataclass(frozen=True)
class Advice:
    text: str
    remedy: str = "Tune"  # a button's caption
    changes: Mapping[str, object] = field(default_factory=dict)  # to the settings; none: tune


def first_hint(
    fit: Fit, dismissed: Collection[str] = (), monitor: Monitor | None = None
) -> tuple[str, Advice] | None:
    """The name and advice of the first rule that applies. Causes come before their symptoms."""
    for name, rule in RULES.items():
        if name not in dismissed and (advice := rule(fit, monitor or Monitor())):
            return name, advice
    return None


def _unscaled(fit: Fit, _: Monitor) -> Advice | None:
    settings, data = fit.model.settings, fit.data
    if settings is None or settings.scale != "none" or len(data) < FEWEST_POINTS:
        return None
    # A rare category's 0/1 column has a small spread in any units.
    is_number = [not feature.categories for feature in data.features for _ in feature.columns]
    spreads = fit.model.scaling.apply(data.X).std(axis=0)
    varying = np.flatnonzero(np.array(is_number) & (spreads > 0))
    if len(varying) < 2:
        return None
    wide, narrow = varying[spreads[varying].argmax()], varying[spreads[varying].argmin()]
    ratio = spreads[wide] / spreads[narrow]
    if ratio < SPREAD_RATIO:
        return None
    return Advice(
        f"{data.columns[wide]} varies {ratio:,.0f} times as much as {data.columns[narrow]}, "
        "so it dominates the kernel.",
        "Standardise",
        {"scale": "standard"},
    )


def _imbalance(fit: Fit, _: Monitor) -> Advice | None:
    settings, data = fit.model.settings, fit.data
    if settings is None or settings.class_weight is not None or len(data) < FEWEST_POINTS:
        return None
    sizes = data.class_counts
    for label in fit.dataset_classes[np.argsort(sizes[fit.dataset_classes])]:
        recall = np.mean(fit.predictions[data.y == label] == label)
        if sizes.max() >= IMBALANCE_RATIO * sizes[label] and recall < POOR_RECALL:
            return Advice(
                f"Class {data.classes[label]} has {sizes[label]:,} of {len(data):,} points and "
                f"{recall:.0%} of them are found, which accuracy hides.",
                "Balance the classes",
                {"class_weight": "balanced"},
            )
    return None


def _all_support(fit: Fit, _: Monitor) -> Advice | None:
    share = len(fit.support) / len(fit.data)
    if len(fit.data) < FEWEST_POINTS or share < SUPPORT_SHARE:
        return None
    memorises = "gamma" in fit.model.kernel.parameters and fit.accuracy > 0.95
    is_narrow = memorises and len(fit.bounded_support) < SUPPORT_SHARE * len(fit.support)
    cause = "γ may be too large" if is_narrow else "C may be too small, or the kernel too simple"
    return Advice(f"{share:.0%} of the points are support vectors: {cause}.")


def _gap(fit: Fit, monitor: Monitor) -> Advice | None:
    settings, data = fit.model.settings, fit.data
    # Leaving out a point that is not a support vector changes nothing, which bounds the gap.
    largest_gap = fit.accuracy - (1 - len(fit.support) / len(data))
    if settings is None or len(data) < FEWEST_POINTS or largest_gap < LARGE_GAP:
        return None
    if fit.seconds > _LONGEST_FIT_SECONDS:
        return None
    try:
        validated = cross_validate(data, settings, make_folds(data), monitor).accuracy
    except StudioError:
        return None
    if fit.accuracy - validated < LARGE_GAP:
        return None
    return Advice(
        f"The model overfits: {fit.accuracy:.0%} right in training, "
        f"but {validated:.0%} under cross-validation."
    )


RULES: dict[str, Callable[[Fit, Monitor], Advice | None]] = {
    "unscaled": _unscaled,
    "imbalance": _imbalance,
    "gap": _gap,
    "all support": _all_support,
}
