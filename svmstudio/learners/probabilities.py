"""Probabilities and a threshold, for any classifier: their parameters, and how it gains them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import MORE_SETTINGS, Number, Parameter, Settings, Toggle
from svmstudio.data.dataset import Dataset
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import Predictor
from svmstudio.svm.calibration import FoldScorer, Scores, doubts, fit_sigmoids, held_out_scores
from svmstudio.svm.model import Model
from svmstudio.svm.probability import Calibration, Sigmoids, Threshold, logit, sigmoid

NO_PROBABILITIES = (
    "This model has no probabilities. "
    "Train a classifier with --probability, or with svm-train -b 1."
)
_NOT_VALIDATED = "The probabilities were not cross-validated, and may be too sure."


class ClassName(Parameter):
    """Empty for no choice."""

    def check(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.refusal(value, "the name of a class")
        return value

    def phrase(self, value: Any, digits: int = 6) -> str:
        return f"{self.label.lower()}: {value}"


class OptionalNumber(Number):
    def check(self, value: Any) -> Any:
        return None if value is None else super().check(value)

    def parse(self, text: str) -> Any:
        return None if text == "none" else super().parse(text)


PROBABILITY = Toggle(
    "probability",
    "Probabilities",
    section=MORE_SETTINGS,
    tooltip="Predict and shade by probability. An SVM's are calibrated by cross-validation, "
    "which takes five more fits",
)
POSITIVE_CLASS = ClassName(
    "positive",
    "Positive class",
    default="",
    section=None,
    tooltip="The class that the threshold is for; of two, it is otherwise the rarer",
)
THRESHOLD = OptionalNumber(
    "threshold",
    "Threshold",
    default=None,
    low=0.0,
    high=1.0,
    section=None,
    tooltip="Predict the positive class wherever its probability is at least this, "
    "in place of the likeliest class",
)
DECISION_NAMES = (PROBABILITY.name, POSITIVE_CLASS.name, THRESHOLD.name)


def asks_for_probabilities(settings: Settings) -> bool:
    """A threshold is one of probability, so it needs them too."""
    return bool(settings[PROBABILITY]) or settings[THRESHOLD] is not None


class LogOdds(Calibration):
    """For scores that are the logarithms of probabilities, but for a constant."""

    def probabilities(self, scores: Floats) -> Floats:
        if scores.shape[-1] == 1:
            return sigmoid(np.concatenate([-scores, scores], axis=-1))
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return shares

    def score_at(self, probability: float) -> float:
        return logit(probability)


class Shares(Calibration):
    """For scores that are the probabilities themselves, or of two classes their difference."""

    def probabilities(self, scores: Floats) -> Floats:
        if scores.shape[-1] > 1:
            return scores
        # Rounded, so that three votes of five still reach a threshold of 0.6.
        shares: Floats = np.round((1 + np.concatenate([-scores, scores], axis=-1)) / 2, 14)
        return shares

    def score_at(self, probability: float) -> float:
        return 2 * probability - 1


def with_decision(predictor: Predictor, settings: Settings) -> Predictor:
    """The same trained model, predicting as these settings ask. It takes no training."""
    own = {name: value for name, value in predictor.settings.items() if name not in DECISION_NAMES}
    is_asked = asks_for_probabilities(settings) and predictor.calibration is not None
    if not (is_asked or predictor.goes_by_probability):
        return predictor
    positive, threshold = settings[POSITIVE_CLASS] or predictor.classes[-1], None
    if is_asked and settings[THRESHOLD] is not None and positive in predictor.classes:
        threshold = Threshold(predictor.classes.index(positive), settings[THRESHOLD])
    model = predictor.model
    if model is not None and isinstance(predictor.calibration, Sigmoids):
        model = replace(model, calibration=predictor.calibration, threshold=threshold)
    said = _decision_settings(predictor.classes, threshold) if is_asked else {}
    return replace(
        predictor,
        settings=Settings(**own, **said),
        goes_by_probability=is_asked,
        threshold=threshold,
        model=model,
    )


def model_decision(model: Model) -> Mapping[str, Any]:
    """The settings that ask for a model's own way of predicting."""
    return {} if model.calibration is None else _decision_settings(model.classes, model.threshold)


def _decision_settings(classes: tuple[str, ...], threshold: Threshold | None) -> dict[str, Any]:
    said: dict[str, Any] = {PROBABILITY.name: True}
    if threshold is not None:
        said[POSITIVE_CLASS.name] = classes[threshold.positive]
        said[THRESHOLD.name] = threshold.probability
    return said


@dataclass
class Calibrator:
    """Gives probabilities to the predictors of a learner that has only scores."""

    _last: tuple[tuple[str, ...], Sigmoids] | None = None

    def full(
        self,
        predictor: Predictor,
        data: Dataset,
        settings: Settings,
        score_fold: FoldScorer,
        monitor: Monitor,
    ) -> Predictor:
        if not _is_wanted(predictor, settings):
            return predictor
        own = scores_of(predictor, data, predictor.training_scores)
        held_out = held_out_scores(data, own, score_fold, monitor)
        self._last = predictor.classes, (sigmoids := fit_sigmoids(data, own, held_out))
        return _calibrated(predictor, settings, sigmoids, doubts(data, own, held_out))

    def quick(self, predictor: Predictor, data: Dataset, settings: Settings) -> Predictor:
        """For a drag or an unfinished fit. The last sigmoids serve if they can."""
        if not _is_wanted(predictor, settings):
            return predictor
        own = scores_of(predictor, data, predictor.training_scores)
        classes, sigmoids = self._last or ((), None)
        if sigmoids is None or (classes, list(sigmoids.pairs)) != (own.classes, own.pairs):
            sigmoids = fit_sigmoids(data, own, None)
        if predictor.is_finished:
            return replace(_calibrated(predictor, settings, sigmoids, ""), is_draft=True)
        return _calibrated(predictor, settings, sigmoids, _NOT_VALIDATED)


def scores_of(predictor: Predictor, data: Dataset, known: Floats | None = None) -> Scores:
    one_vs_rest = predictor.model is None or predictor.model.one_vs_rest
    values = predictor.scores(data.X) if known is None else known
    return Scores(values, predictor.classes, one_vs_rest)


def _is_wanted(predictor: Predictor, settings: Settings) -> bool:
    return predictor.task == Task.CLASSIFICATION and asks_for_probabilities(settings)


def _calibrated(
    predictor: Predictor, settings: Settings, sigmoids: Sigmoids, doubt: str
) -> Predictor:
    caveat = f"{predictor.caveat} {doubt}".strip()
    return with_decision(replace(predictor, calibration=sigmoids, caveat=caveat), settings)
