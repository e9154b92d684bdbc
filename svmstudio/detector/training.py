"""Trains a detector: a linear SVM, refitted after each round of hard-negative mining."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.detector.boxes import background_rows, corrected, corrections, suppress
from svmstudio.detector.hog import Singles, cut_patch, patch_features
from svmstudio.detector.images import AnnotatedImage, Pixels
from svmstudio.detector.model import MARGIN, MAX_MAGNIFICATION, Detector, Framing, Layout
from svmstudio.detector.scanning import FLOOR, candidates
from svmstudio.svm.report import Status
from svmstudio.svm.training import train

MOST_WINDOWS = 10_000
_MOST_VALUES = MOST_WINDOWS * Layout().features
_CLASSES = ("background", "object")
_OBJECT_WEIGHT = 3.0

# For learning to tighten boxes.
_FEWEST_OBJECTS = 10
_TRIES_PER_OBJECT = 16
_SHIFT = 0.06  # standard deviations: of the window's longer side, and of its log scale
_STRETCH = 0.12
_PENALTY = 100.0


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


@dataclass(frozen=True)
class Cutout:
    """Where a window that the SVM trains on came from."""

    image: AnnotatedImage
    window: tuple[float, ...]
    mirrored: bool = False

    def patch(self, layout: Layout, pixels: Pixels | None = None) -> Pixels:
        """`pixels` are the image's, if they are at hand."""
        pixels = self.image.read() if pixels is None else pixels
        patch = cut_patch(pixels, np.array(self.window), layout)
        return patch[:, ::-1] if self.mirrored else patch


Examples = dict[Cutout, Singles]


@dataclass(frozen=True, eq=False)
class Trained:
    """A detector and the windows of its last fit. The arrays run in parallel with `cutouts`."""

    detector: Detector
    cutouts: tuple[Cutout, ...]
    signs: Floats
    alpha: Floats
    scores: Floats
    mined: tuple[int, ...] = ()  # the hard negatives that each round added

    @property
    def accuracy(self) -> float:
        return float(np.mean((self.scores > 0) == (self.signs > 0)))


def train_on_images(images: Sequence[AnnotatedImage], recipe: Recipe, monitor: Monitor) -> Trained:
    """The images' boxes are the objects, and all the rest of them is background."""
    boxes = np.concatenate([image.targets for image in images])
    if not len(boxes):
        raise InputError("There is no box to learn from. Give some that are not marked difficult.")
    framing = Framing.of_shape(recipe.layout, float(np.median(boxes[:, 2] / boxes[:, 3])))
    small = np.percentile(framing.windows_around(boxes)[:, 2], 5)
    magnification = float(np.clip(recipe.layout.width / small, 1, MAX_MAGNIFICATION))
    blank = Detector(framing, np.zeros(recipe.layout.features), 0.0, None, magnification)
    trained = _train(blank, images, images, recipe, monitor.part(0, 0.85))
    most = recipe.most_windows // 2
    tightening = _learn_tightening(images, framing, most, monitor.part(0.85, 1))
    return replace(trained, detector=replace(trained.detector, tightening=tightening))


def train_on_crops(
    crops: Sequence[AnnotatedImage],
    backgrounds: Sequence[AnnotatedImage],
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
    with_objects: Sequence[AnnotatedImage],
    with_background: Sequence[AnnotatedImage],
    recipe: Recipe,
    monitor: Monitor,
) -> Trained:
    most, framing = recipe.most_windows, blank.framing
    edges = np.linspace(0.15, 1, recipe.rounds + 1) if recipe.rounds else np.ones(1)
    start = monitor.part(0, edges[0])
    positives = _positives(with_objects, framing, most // 2, start.part(0, 0.3))
    negatives = _random_negatives(with_background, framing, most // 5, start.part(0.3, 0.8))
    if not negatives:
        raise InputError(
            "The objects fill the images, which leaves no background to learn from. "
            "Add images with more room round the objects, or with none."
        )
    trained = _fit(blank, positives, negatives, recipe, start.part(0.8, 1))
    mined: list[int] = []
    for number in range(recipe.rounds):
        stage = monitor.part(edges[number], edges[number + 1])
        hard = _hard_negatives(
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


def _positives(
    images: Sequence[AnnotatedImage], framing: Framing, most: int, monitor: Monitor
) -> Examples:
    """Each object and its mirror image, or an even sample where there are too many."""
    cutouts = [
        Cutout(image, tuple(window))
        for image in images
        for window in framing.windows_around(image.targets)
    ]
    cutouts = [cutouts[index] for index in _evenly(len(cutouts), most // 2)]
    both = [each for cutout in cutouts for each in (cutout, replace(cutout, mirrored=True))]
    return describe(both, framing.layout, monitor, "Cutting out the objects")


def _random_negatives(
    images: Sequence[AnnotatedImage], framing: Framing, most: int, monitor: Monitor
) -> Examples:
    share = -(-most // len(images))
    cutouts = [
        Cutout(image, tuple(window))
        for seed, image in enumerate(images)
        for window in framing.background_windows(image.size, image.boxes, share, seed)
    ]
    cutouts = [cutouts[index] for index in _evenly(len(cutouts), most)]
    return describe(cutouts, framing.layout, monitor, "Sampling the background")


def _hard_negatives(
    images: Sequence[AnnotatedImage],
    detector: Detector,
    known: Examples,
    most: int,
    monitor: Monitor,
) -> Examples:
    """New background windows that score inside the margin or beyond it, the worst first.

    They include windows on a part of an object, and those far too large for it.
    """
    share = -(-3 * most // len(images))
    found: list[tuple[float, Cutout]] = []
    for index, image in enumerate(images):
        monitor.step(0.85 * index / len(images), "Mining hard negatives")
        alarms = candidates(detector, image.read(), FLOOR, monitor.silent())
        alarms = alarms.take(background_rows(alarms.boxes, image.boxes))
        for row in suppress(alarms.boxes, alarms.scores, share)[0]:
            if (cutout := Cutout(image, tuple(alarms.windows[row]))) not in known:
                found.append((alarms.scores[row], cutout))
    worst = np.sort(np.argsort([-score for score, _ in found], kind="stable")[:most])
    cutouts = [found[index][1] for index in worst]
    return describe(cutouts, detector.layout, monitor.part(0.85, 1), "Mining hard negatives")


def describe(cutouts: Sequence[Cutout], layout: Layout, monitor: Monitor, stage: str) -> Examples:
    """The features of each. An image is read once for each run of cutouts in it."""
    examples: Examples = {}
    image = pixels = None
    for index, cutout in enumerate(cutouts):
        monitor.step(index / len(cutouts), stage)
        if cutout.image is not image:
            image, pixels = cutout.image, cutout.image.read()
        examples[cutout] = patch_features(cutout.patch(layout, pixels), layout)
    return examples


def _evenly(count: int, most: int) -> list[int]:
    """Up to `most` of `count` indices, evenly spaced."""
    taken = min(count, most)
    return [index * count // taken for index in range(taken)]


def _learn_tightening(
    images: Sequence[AnnotatedImage], framing: Framing, most: int, monitor: Monitor
) -> Floats | None:
    """How to move and stretch a window's box onto its object. None if the objects are too few.

    The sliding window has one shape and stops only at whole cells. Ridge regression on windows that
    were put slightly wrong on purpose tells, from the same features, how far off a window is.
    """
    from sklearn.linear_model import Ridge

    objects = [(image, box) for image in images for box in image.targets]
    if len(objects) < _FEWEST_OBJECTS:
        return None
    picks = _evenly(len(objects) * _TRIES_PER_OBJECT, most)
    tries = [objects[pick // _TRIES_PER_OBJECT] for pick in picks]
    boxes = np.array([box for _, box in tries])
    windows = _misplaced(framing.windows_around(boxes))
    wanted = corrections(framing.objects_in(windows), boxes)
    mirrored = np.arange(len(tries)) % 2 == 1
    wanted[mirrored, 0] *= -1
    cutouts = [
        Cutout(image, tuple(window), bool(flip))
        for (image, _), window, flip in zip(tries, windows, mirrored, strict=True)
    ]
    stage = "Learning to tighten boxes"
    X = np.array(list(describe(cutouts, framing.layout, monitor.part(0, 0.7), stage).values()))
    ridge = Ridge(_PENALTY, solver="cholesky", copy_X=False).fit(X, wanted.astype(np.float32))
    return np.column_stack([ridge.coef_, ridge.intercept_]).astype(np.float64)


def _misplaced(windows: Floats) -> Floats:
    random = np.random.default_rng(0)
    sizes = windows[:, 2:]
    shifts = random.normal(0, _SHIFT, sizes.shape) * np.sqrt(sizes.prod(axis=1))[:, None] / sizes
    stretches = random.normal(0, _STRETCH, (len(windows), 1))
    return corrected(windows, np.hstack([shifts, stretches, stretches]))
