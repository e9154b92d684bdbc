"""What each threshold would catch and cost, on cross-validated probabilities, and choosing one."""

from dataclasses import dataclass, replace

import numpy as np

from svmstudio.analysis.metrics import Predictions
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import POSITIVE, Number, Settings
from svmstudio.base.wording import counted, shown
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.learners import needs_calibration
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import POSITIVE_CLASS
from svmstudio.plot.marks import Chart, Markers

RECALL = Number(
    "recall",
    "Recall",
    default=0.8,
    low=POSITIVE,
    high=1.0,
    tooltip="Find at least this share of the positive class, with the fewest false alarms",
)
PRECISION = Number(
    "precision",
    "Precision",
    default=0.8,
    low=POSITIVE,
    high=1.0,
    tooltip="Find as many as can be while at least this share of the alarms are right",
)
MISS_COST = Number(
    "cost",
    "Cost of a miss",
    default=5.0,
    low=POSITIVE,
    tooltip="The least total cost, if a miss costs this much and a false alarm costs 1",
)
GOALS = {goal.name: goal for goal in (RECALL, PRECISION, MISS_COST)}


def positive_class(settings: Settings, predictions: Predictions) -> int:
    """The chosen one. Until there is a choice, the rarest, which is the one that needs it."""
    sizes = np.bincount(predictions.truth, minlength=len(predictions.classes))
    if (name := settings[POSITIVE_CLASS]) in predictions.classes:
        return predictions.classes.index(name)
    return int(min(sizes.nonzero()[0][::-1], key=lambda label: sizes[label]))


def weights_caveat(predictor: Predictor) -> str:
    """Empty unless calibration has undone class weights, and no threshold stands in for them."""
    settings = predictor.settings
    if not (settings[CLASS_WEIGHT] and needs_calibration(settings)) or predictor.threshold:
        return ""
    return "Calibration undoes the class weights. To favour a class, set a threshold."


@dataclass(frozen=True)
class Alarms:
    """How the predictions of one class fared."""

    hits: int
    false_alarms: int
    misses: int
    rejections: int  # the other rows that were rightly left alone

    @classmethod
    def of(cls, predictions: Predictions, positive: int) -> "Alarms":
        codes = 2 * (predictions.predicted != positive) + (predictions.truth != positive)
        return cls(*np.bincount(codes, minlength=4).tolist())

    @property
    def recall(self) -> float:
        return _share(self.hits, self.misses)

    @property
    def precision(self) -> float:
        return _share(self.hits, self.false_alarms)

    @property
    def false_rate(self) -> float:
        return _share(self.false_alarms, self.rejections)

    @property
    def words(self) -> str:
        precision = f"precision {self.precision:.1%}" if self.precision >= 0 else "no alarms"
        return f"recall {self.recall:.1%}, {precision}"

    @property
    def counts(self) -> str:
        found = f"{self.hits:,} of {self.hits + self.misses:,} found"
        return f"{found}, with {counted(self.false_alarms, 'false alarm')}"

    def marked(self, chart: Chart, is_roc: bool) -> Chart:
        """With a knob where these predictions lie on the chart's curve."""
        at = (self.false_rate, self.recall) if is_roc else (self.recall, self.precision)
        place = np.nan_to_num([at], nan=1.0)
        knob = Markers(place, "paper", size=17.0), Markers(place, "accent", size=13.0)
        return replace(chart, marks=(*chart.marks, *knob))


def _share(part: int, rest: int) -> float:
    return part / (part + rest) if part + rest else np.nan


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """One entry for each distinct probability of a class, from the highest down."""

    name: str
    levels: Floats
    hits: Ints  # among the rows at that level or above
    false_alarms: Ints

    @classmethod
    def of(cls, predictions: Predictions, positive: int) -> "Tradeoff":
        assert predictions.probabilities is not None
        levels, places = np.unique(-predictions.probabilities[:, positive], return_inverse=True)
        is_member = predictions.truth == positive
        hits, false_alarms = (
            np.bincount(places[rows], minlength=len(levels)).cumsum()
            for rows in (is_member, ~is_member)
        )
        return cls(predictions.classes[positive], -levels + 0.0, hits, false_alarms)

    @property
    def recall(self) -> Floats:
        return np.asarray(self.hits / max(self.hits[-1], 1))

    @property
    def precision(self) -> Floats:
        return np.asarray(self.hits / (self.hits + self.false_alarms))

    def nearest(self, x: float, y: float, is_roc: bool) -> float:
        """The threshold whose place on the curve is nearest to this one."""
        false_rate = self.false_alarms / max(self.false_alarms[-1], 1)
        xs, ys = (false_rate, self.recall) if is_roc else (self.recall, self.precision)
        return self._threshold(int(np.hypot(xs - x, ys - y).argmin()))

    def meeting(self, goal: Number, value: float) -> float:
        """The threshold for one of `GOALS`."""
        if goal is RECALL:
            return self._threshold(int((self.recall >= value).argmax()))
        if goal is MISS_COST:
            costs = self.false_alarms - value * self.hits  # beyond that of no alarm at all
            return self._threshold(int(costs.argmin())) if costs.min() <= 0 else 1.0
        if self.precision.max() < value:
            best = np.floor(1000 * self.precision.max()) / 1000
            raise InputError(
                f"No threshold gives '{shown(self.name)}' a precision of {value:g}. "
                f"Ask for {best:g} or less, or improve the model."
            )
        return self._threshold(int(np.where(self.precision >= value, self.hits, -1).argmax()))

    def alarms(self, threshold: float) -> Alarms:
        reached = self.levels >= threshold
        hits, false = (int(each[reached].max(initial=0)) for each in (self.hits, self.false_alarms))
        return Alarms(hits, false, int(self.hits[-1]) - hits, int(self.false_alarms[-1]) - false)

    def _threshold(self, index: int) -> float:
        """A short number near the middle of the gap below this level."""
        high = float(self.levels[index])
        low = float(self.levels[index + 1]) if index + 1 < len(self.levels) else 0.0
        tries = (float(f"{(high + low) / 2:.{digits}g}") for digits in range(2, 17))
        return next((each for each in tries if low < each < high), high)
