"""A linear SVM slides over a photograph, and each score can be traced to the edges behind it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError, import_extra
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Slider, Toggle
from svmstudio.detector.boxes import overlaps
from svmstudio.detector.hog import cut_patch, patch_features
from svmstudio.detector.images import AnnotatedImage, Pixels, from_grey
from svmstudio.detector.model import Detector, Layout
from svmstudio.detector.pictures import ImagePlane, box_marks, picture, score_marks
from svmstudio.detector.scanning import FLOOR, Detections, Level, detect, scan
from svmstudio.detector.training import Recipe, Trained, train_on_crops
from svmstudio.lessons.experiment import (
    CANVAS,
    Button,
    Change,
    Experiment,
    Numbers,
    Output,
    Place,
    Readout,
    State,
    percent,
)
from svmstudio.lessons.vision import plates
from svmstudio.plot.marks import Heatmap, Lines, Mark
from svmstudio.workspace.document import Document

_ASTRONAUT_FACE = (178.0, 72.0, 94.0, 100.0)
_RECIPE = Recipe(Layout(24, 24, cell=3), C=0.03, rounds=2)
_FACES = 100  # The crops after these show no face.
_SCORE_RANGE = (-3.5, 3.5)


# The sample and its detector never change, so they outlast the step and the lesson.
_SAMPLE_MEMORY: dict[str, Any] = {}


def output(state: State) -> Iterator[Output]:
    shared, monitor = replace(state, memory=_SAMPLE_MEMORY), state.monitor
    is_sample = state["photograph"] is None and state["trained"] is None
    kept = shared if is_sample else state
    photograph: AnnotatedImage = state["photograph"] or shared.remember("sample", (), _astronaut)
    pixels, placement = photograph.read(), ImagePlane(*photograph.size)
    backdrop = kept.remember("backdrop", photograph, lambda: picture(pixels, *placement.ranges))
    if state["trained"] is None and "faces" not in _SAMPLE_MEMORY:
        yield Output(overlays=(backdrop,), show_svm=False, note="Training on 100 faces…")
    trained: Trained = state["trained"] or shared.remember(
        "faces", (), lambda: _train_on_faces(monitor)
    )
    detector, layout, both = trained.detector, trained.detector.layout, (trained, photograph)
    if placement.width < layout.width or placement.height < layout.height:
        raise InputError(f"This photograph is smaller than the {layout.size} window. Open another.")
    every = kept.remember("found", both, lambda: detect(detector, pixels, FLOOR, monitor))
    levels = kept.remember("levels", both, lambda: _scored_levels(detector, pixels, monitor))

    found = every.above(state["threshold"])
    level, window = _chosen_window(state, found, levels, placement)
    patch = cut_patch(pixels, window, layout)
    features = patch_features(patch, layout).astype(np.float64)
    evidence = float(detector.weights @ features)
    overlays: list[Mark] = [backdrop]
    if state["map"]:
        overlays.append(_score_map(level, placement))
    dashed = placement.outlines(window[np.newaxis])
    overlays += box_marks(found, placement)
    overlays += Lines(dashed, "black", 5.0), Lines(dashed, 1, 3.0, "dashed")
    overlays += score_marks(found, placement)
    numbers: Numbers = {
        "detections": len(found),
        "evidence": evidence,
        "b": detector.bias,
        "score": evidence + detector.bias,
        "features": layout.features,
        "windows": len(trained.cutouts),
        "support": int(np.count_nonzero(trained.alpha)),
        "background_support": int(np.count_nonzero(trained.alpha[trained.signs < 0])),
    }
    if is_sample:
        face = np.array([_ASTRONAUT_FACE])
        hits = int(np.count_nonzero(overlaps(found.boxes, face) > 0.5))
        numbers |= {"faces": hits, "false_alarms": len(found) - hits}
        numbers["overlap"] = float(overlaps(window[np.newaxis], face)[0, 0])
        numbers["worst_alarm"] = every.scores[overlaps(every.boxes, face)[:, 0] <= 0.5].max()
    plots = {
        "window": plates.window_plate(patch, features, layout),
        "weights": plates.weights_plate(detector, features),
    }
    if state.wants("examples"):
        plots["examples"] = kept.remember(
            "examples", trained, lambda: plates.support_plate(trained, monitor)
        )
    yield Output(overlays=tuple(overlays), show_svm=False, numbers=numbers, plots=plots)


def _chosen_window(
    state: State, found: Detections, levels: list[Level], placement: ImagePlane
) -> tuple[Level, Floats]:
    """A detection's window, or the middle one, as the user has moved and resized it."""
    centre, width = np.array([placement.width, placement.height]) / 2, placement.width / 4
    if len(found):
        window = found.windows[state["next"] % len(found)]
        centre, width = window[:2] + window[2:] / 2, window[2]
    if state["moved"]:
        centre = placement.to_pixels(np.array(state["at"]))
    level = _nearest_level(levels, width * state["size"])
    return level, _window_at(level, centre)


def _astronaut() -> AnnotatedImage:
    return AnnotatedImage.of_pixels("astronaut", import_extra("skimage.data", "images").astronaut())


def _train_on_faces(monitor: Monitor) -> Trained:
    data = import_extra("skimage.data", "images")
    faces = [
        AnnotatedImage.of_pixels("face", from_grey(crop)) for crop in data.lfw_subset()[:_FACES]
    ]
    # None of these shows a human face or needs a download. Half their size is enough.
    images = data.coffee(), data.rocket(), data.coins(), data.chelsea(), data.stereo_motorcycle()[0]
    halved = (Image.fromarray(image).convert("RGB").reduce(2) for image in images)
    backgrounds = [AnnotatedImage.of_pixels("background", np.asarray(image)) for image in halved]
    return train_on_crops(faces, backgrounds, _RECIPE, monitor, margin=0.0)


def _scored_levels(detector: Detector, pixels: Pixels, monitor: Monitor) -> list[Level]:
    """The pyramid without its features, which take far more memory than its scores."""
    nothing = np.empty(0, np.float32)
    levels = scan(detector, pixels, lambda level: replace(level, blocks=nothing), monitor)
    return [level for level in levels if level.scores.size]


def _nearest_level(levels: Sequence[Level], window_width: float) -> Level:
    return min(levels, key=lambda at: abs(np.log(at.zoom[0] * at.layout.width / window_width)))


def _window_at(level: Level, centre: Floats) -> Floats:
    """The nearest of the places where the sliding window stops."""
    steps = (centre - _first_centre(level)) / (level.zoom * level.layout.cell)
    columns, rows = np.rint([steps]).clip(0, np.array(level.scores.shape[::-1]) - 1).astype(int).T
    window: Floats = level.windows(rows, columns)[0]
    return window


def _score_map(level: Level, placement: ImagePlane) -> Heatmap:
    """Each score is drawn at its window's centre."""
    steps = np.array([(0, 0), level.scores.shape[::-1]]) - 0.5
    corners = _first_centre(level) + steps * level.zoom * level.layout.cell
    (left, top), (right, bottom) = placement.to_plane(corners).tolist()
    return Heatmap(
        level.scores[::-1], (left, right), (bottom, top), _SCORE_RANGE, "diverging", True, 0.8
    )


def _first_centre(level: Level) -> Floats:
    half = np.array([level.layout.width, level.layout.height]) / 2
    centre: Floats = (half - level.padding) * level.zoom
    return centre


EXPERIMENT = Experiment(
    points={"none": Document.of_points},
    output=output,
    charts={
        CANVAS: "The photograph",
        "window": "The window's edges",
        "weights": "The weights",
        "examples": "The support vectors",
    },
    readouts={
        "detections": Readout("Detections"),
        "faces": Readout("Faces found"),
        "false_alarms": Readout("False alarms"),
        "worst_alarm": Readout("Best false alarm's f"),
        "evidence": Readout("Window's w·x"),
        "b": Readout("b"),
        "score": Readout("Window's f(x)"),
        "overlap": Readout("Overlap with the face", percent),
        "features": Readout("Features"),
        "windows": Readout("Training windows"),
        "support": Readout("Support vectors"),
        "background_support": Readout("Of them, background"),
    },
    controls=(
        Slider(
            "threshold",
            "Threshold",
            low=FLOOR,
            high=2.0,
            default=1.4,
            tooltip="The least f(x) that counts as a detection",
        ),
        Slider(
            "size",
            "Window size",
            low=0.2,
            high=5.0,
            log=True,
            default=1.0,
            tooltip="The size of the dashed window, as a multiple of the detection's",
        ),
        Toggle("map", "Score map", tooltip="f(x) of every window of this size: orange is above 0"),
        Button(
            "next",
            "Next detection",
            action=lambda _: Change({"moved": False, "size": 1.0}),
            tooltip="Move the dashed window to the next detection",
        ),
        Place("at", "Window", default=(0.0, 0.0), on_canvas=False, tooltip="The window's centre"),
        Toggle("moved", "Moved", section=None, tooltip="The window is `at`, not on a detection"),
    ),
    variables={"trained": None, "photograph": None},  # the user's own
    vary=None,
    panel="svmstudio.gui.lessons.detector:DetectorPanel",
)
