"""Trains a detector: a linear SVM, refitted after each round of hard-negative mining."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.detector import examples
from svmstudio.detector.examples import Examples, Source
from svmstudio.detector.layout import Layout
from svmstudio.detector.model import MARGIN, MAX_MAGNIFICATION, Detector, Framing
from svmstudio.detector.scenes import Scene
from svmstudio.detector.tightening import learn_tightening
from svmstudio.svm.report import Status
from svmstudio.svm.training import train

MOST_WINDOWS = 10_000
_MOST_VALUES = MOST_WINDOWS * Layout().features
_CLASSES = ("background", "object")
_OBJECT_WEIGHT = 3.0


@dataclass(frozen=True)
class Recipe:
    layout: Layout = field(default_factory=Layout)
    C: float = 0.01
    rounds: int = 3  # of mining

    def __post_init__(self) -> None:
        if not 0 < self.C < np.inf:
            raise InputError(f"C cannot be {self.C}. Use a positive, finite number such as 0.01.")
        if self.rounds < 0:
            raise InputError(f"There cannot be {self.rounds} rounds of mining. Use 0 or more.")

    @property
    def most_windows(self) -> int:
        return min(MOST_WINDOWS, _MOST_VALUES // self.layout.features)


@dataclass(frozen=True, eq=False)
class Trained:
    """A detector and the windows of its last fit. The arrays run in parallel with `sources`."""

    detector: Detector
    sources: tuple[Source, ...]
    signs: Floats
    alpha: Floats
    scores: Floats
    mined: tuple[int, ...] = ()  # the hard negatives that each round added

    @property
    def accuracy(self) -> float:
        return float(np.mean((self.scores > 0) == (self.signs > 0)))


def train_on_scenes(scenes: Sequence[Scene], recipe: Recipe, monitor: Monitor) -> Trained:
    """The scenes' boxes are the objects, and all the rest of them is background."""
    boxes = np.concatenate([scene.targets for scene in scenes])
    if not len(boxes):
        raise InputError("There is no box to learn from. Give some that are not marked difficult.")
    framing = Framing.of_shape(recipe.layout, float(np.median(boxes[:, 2] / boxes[:, 3])))
    small = np.percentile(framing.windows_around(boxes)[:, 2], 5)
    magnification = float(np.clip(recipe.layout.width / small, 1, MAX_MAGNIFICATION))
    blank = Detector(framing, np.zeros(recipe.layout.features), 0.0, None, magnification)
    trained = _train(blank, scenes, scenes, recipe, monitor.part(0, 0.85))
    most = recipe.most_windows // 2
    tightening = learn_tightening(scenes, framing, most, monitor.part(0.85, 1))
    return replace(trained, detector=replace(trained.detector, tightening=tightening))


def train_on_crops(
    crops: Sequence[Scene],
    backgrounds: Sequence[Scene],
    recipe: Recipe,
    monitor: Monitor,
    margin: float = MARGIN,
) -> Trained:
    """Each crop shows one object, with `margin` of each side left free. Backgrounds show none."""
    if not 0 <= margin <= 0.4:
        raise InputError(f"The margin cannot be {margin}. Use a fraction from 0 to 0.4.")
    sizes = np.array([crop.size for crop in crops])
    boxes = np.hstack([margin * sizes, (1 - 2 * margin) * sizes])
    crops = [
        replace(crop, boxes=box[np.newaxis], difficult=np.array([False]))
        for crop, box in zip(crops, boxes, strict=True)
    ]
    framing = Framing.of_shape(recipe.layout, float(np.median(sizes[:, 0] / sizes[:, 1])), margin)
    blank = Detector(framing, np.zeros(recipe.layout.features), 0.0)
    return _train(blank, crops, backgrounds, recipe, monitor)


def _train(
    blank: Detector,
    with_objects: Sequence[Scene],
    with_background: Sequence[Scene],
    recipe: Recipe,
    monitor: Monitor,
) -> Trained:
    most, framing = recipe.most_windows, blank.framing
    edges = np.linspace(0.15, 1, recipe.rounds + 1) if recipe.rounds else np.ones(1)
    start = monitor.part(0, edges[0])
    positives = examples.positives(with_objects, framing, most // 2, start.part(0, 0.3))
    negatives = examples.random_negatives(with_background, framing, most // 5, start.part(0.3, 0.8))
    if not negatives:
        raise InputError(
            "The objects fill the images, which leaves no background to learn from. "
            "Add images with more room round the objects, or with none."
        )
    trained = _fit(blank, positives, negatives, recipe, start.part(0.8, 1))
    mined: list[int] = []
    for number in range(recipe.rounds):
        stage = monitor.part(edges[number], edges[number + 1])
        hard = examples.hard_negatives(
            with_background, trained.detector, negatives, most // 4, stage.part(0, 0.8)
        )
        if not hard:
            break
        mined.append(len(hard))
        room = most - len(positives) - len(hard)
        negatives = _hardest(negatives, trained.scores[len(positives) :], room) | hard
        trained = _fit(blank, positives, negatives, recipe, stage.part(0.8, 1))
    return replace(trained, mined=tuple(mined))


def _hardest(negatives: Examples, scores: Floats, most: int) -> Examples:
    items = list(negatives.items())
    return dict(items[row] for row in np.sort(np.argsort(-scores, kind="stable")[:most]))


def _fit(
    blank: Detector, positives: Examples, negatives: Examples, recipe: Recipe, monitor: Monitor
) -> Trained:
    monitor.step(0, "Training")
    X = np.array([*positives.values(), *negatives.values()], dtype=np.float64)
    y = np.repeat(np.array([1, 0], dtype=np.intp), [len(positives), len(negatives)])
    settings = Settings(kernel="linear", C=recipe.C, class_weight=(("object", _OBJECT_WEIGHT),))
    # A warm start would keep the last round's rows, and so double the memory.
    fit = train(Dataset(X, y, _CLASSES, numbered_features(X.shape[1])), settings, monitor)
    monitor.check()
    if fit.report.status != Status.CONVERGED:
        raise NoSolutionError("The solver has not converged on these windows. Lower C.")
    line = fit.model.hyperplane(fit.model.machines[0])
    assert line is not None
    solved = fit.machines[0]
    detector = replace(blank, weights=line[0], bias=line[1])
    return Trained(detector, (*positives, *negatives), solved.signs, solved.alpha, solved.scores)
