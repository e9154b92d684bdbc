"""`--threshold-for`, shared by `fit` and `tune`: a threshold that cross-validation chooses."""

import argparse

from svmstudio.analysis.inputs import Inputs
from svmstudio.analysis.thresholds import GOALS, Tradeoff, positive_class
from svmstudio.analysis.validation import cross_validate
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Number, Settings
from svmstudio.cli.output import note, progress
from svmstudio.cli.results import load_inputs
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds
from svmstudio.data.tasks import Task
from svmstudio.learners import task_of
from svmstudio.learners.probabilities import THRESHOLD

# Any threshold has the positive class checked, and the model calibrated.
_PLACEHOLDER = 0.5


def add_threshold_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("threshold").add_argument(
        "--threshold-for",
        type=_goal,
        metavar="recall=R|precision=P|cost=K",
        help="choose --threshold on cross-validated probabilities; K is the cost of a miss, "
        "where a false alarm costs 1",
    )


def load_for_goal(args: argparse.Namespace, defaults: Settings) -> tuple[Inputs, Settings]:
    """As `load_inputs`. With a goal, the settings have no threshold until `meet_goal`."""
    if not args.threshold_for:
        return load_inputs(args, defaults)
    if hasattr(args, THRESHOLD.name):
        raise InputError("--threshold and --threshold-for both set the threshold. Give one.")
    args.threshold = _PLACEHOLDER
    inputs, settings = load_inputs(args, defaults)
    return inputs, settings | {THRESHOLD.name: None}


def meet_goal(
    args: argparse.Namespace, data: Dataset, settings: Settings, folds: Folds | None = None
) -> Settings:
    if not args.threshold_for or task_of(settings) != Task.CLASSIFICATION:
        return settings
    with progress("Choosing the threshold") as monitor:
        calibrated = settings | {THRESHOLD.name: _PLACEHOLDER}
        found = cross_validate(data, calibrated, folds, monitor).predictions
    tradeoff = Tradeoff.of(found, positive_class(settings, found))
    threshold = tradeoff.meeting(*args.threshold_for)
    note(f"Cross-validation chose the threshold {threshold:g}: {tradeoff.alarms(threshold).words}.")
    return settings | {THRESHOLD.name: threshold}


def _goal(text: str) -> tuple[Number, float]:
    name, _, value = text.partition("=")
    if name not in GOALS:
        raise argparse.ArgumentTypeError("use recall=R, precision=P or cost=K")
    try:
        return GOALS[name], GOALS[name].parse(value)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
