"""The learners. Whatever is in `LEARNERS` has its place in the window, the commands and the files.

Importing this package imports neither numba nor scikit-learn.
"""

from dataclasses import replace

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Choice, Parameter, Settings, effective, in_force
from svmstudio.data.dataset import Dataset
from svmstudio.data.strings import Kind
from svmstudio.data.tasks import Task
from svmstudio.data.vocabulary import TERMS
from svmstudio.learners.baselines import Majority, Mean
from svmstudio.learners.forest import Forest
from svmstudio.learners.knn import NearestNeighbours
from svmstudio.learners.lda import LinearDiscriminant
from svmstudio.learners.learner import Learner
from svmstudio.learners.logistic import Logistic
from svmstudio.learners.mlp import Network
from svmstudio.learners.naive_bayes import NaiveBayes
from svmstudio.learners.perceptron import Perceptron
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import (
    POSITIVE_CLASS,
    PROBABILITY,
    THRESHOLD,
    asks_for_probabilities,
)
from svmstudio.learners.svm import Svm
from svmstudio.learners.svm_family import NuSvm, NuSvr, OneClassSvm, Svr
from svmstudio.learners.tree import Tree

LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner
    for learner in (
        Svm,
        NuSvm,
        OneClassSvm,
        Svr,
        NuSvr,
        Perceptron,
        NearestNeighbours,
        Logistic,
        LinearDiscriminant,
        NaiveBayes,
        Tree,
        Forest,
        Network,
        Majority,
        Mean,
    )
}
LEARNER = Choice(
    "learner", "Learner", options=LEARNERS, section="Learner", tooltip="How the model is trained"
)


def _for_classifiers(parameter: Parameter) -> Parameter:
    """One that has no control is in force only once it has been set."""

    def is_used(settings: Settings) -> bool:
        is_offered = parameter.section is not None or settings[parameter] != parameter.default
        return is_offered and task_of(settings) == Task.CLASSIFICATION

    return replace(parameter, used_if=is_used)


# The roots of all parameters. The learners' own, and their kernels', hang from the first.
PARAMETERS = (LEARNER, *map(_for_classifiers, (PROBABILITY, POSITIVE_CLASS, THRESHOLD)))


def learner_for(settings: Settings, threads: int | None = None) -> Learner:
    return LEARNERS[LEARNER.check(settings[LEARNER])](threads)


def task_of(settings: Settings) -> Task:
    return LEARNERS[LEARNER.check(settings[LEARNER])].task


def is_svm(settings: Settings) -> bool:
    """Whether its models have support vectors and margins. Only those have a model file."""
    return LEARNERS[settings[LEARNER]].has_model_file


def train(data: Dataset, settings: Settings, monitor: Monitor | None = None) -> Predictor:
    return learner_for(settings).fit(data, settings, monitor or Monitor())


def same_settings(first: Settings, second: Settings) -> bool:
    """Whether they ask for the same model. They may differ in what is not in force."""
    return first is second or effective(PARAMETERS, first) == effective(PARAMETERS, second)


def same_training(first: Settings, second: Settings) -> bool:
    """Whether `with_decision` turns the model of one into that of the other."""
    return first is second or _for_training(first) == _for_training(second)


def needs_calibration(settings: Settings) -> bool:
    learner = LEARNERS[settings[LEARNER]]
    lacks_them = learner.task == Task.CLASSIFICATION and not learner.has_probabilities
    return lacks_them and asks_for_probabilities(settings)


def _for_training(settings: Settings) -> tuple[Settings, bool]:
    return effective([LEARNER], settings), needs_calibration(settings)


def summary(settings: Settings, digits: int = 3) -> str:
    """Such as "SVM, RBF, C = 10, γ = 0.3". It names a minor setting only if that was changed."""
    shown = [
        parameter
        for parameter in in_force(PARAMETERS, settings)
        if parameter.name in settings
        and not (parameter.is_minor and settings[parameter] == parameter.default)
    ]
    shown.sort(key=lambda parameter: parameter.is_minor)
    return ", ".join(parameter.phrase(settings[parameter], digits) for parameter in shown)


def starting_settings(data: Dataset) -> Settings:
    """What rows with strings are best tried with first. Other rows take the usual defaults."""
    if not data.has_strings:
        return Settings()
    kinds = tuple(feature.kind for feature in data.features)
    own = {Kind.SEQUENCE: "spectrum", Kind.TREE: "tree"}.get(kinds[0] or Kind.TEXT)
    settings = Settings(kernel=own if own and len(kinds) == 1 else "linear")
    has_words = Kind.TEXT in kinds or Kind.TREE in kinds
    return settings | {TERMS.name: TERMS.default} if has_words else settings
