"""A linear SVM slides over a photograph, and each score can be traced to the edges behind it."""

from collections.abc import Iterator

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Slider, Toggle
from svmstudio.detector.boxes import overlaps
from svmstudio.detector.pictures import Placement, box_marks, picture, score_marks
from svmstudio.detector.scanning import FLOOR, Detections, Level, detect
from svmstudio.detector.scenes import Scene
from svmstudio.detector.training import Trained
from svmstudio.detector.windows import cut_patch, patch_features
from svmstudio.lessons.lesson import Button, Change, Lesson, Readout, State, View
from svmstudio.lessons.sketch import number
from svmstudio.lessons.vision import plates, samples
from svmstudio.lessons.vision.score_map import nearest_level, score_map, scored_levels, window_at
from svmstudio.plot.marks import Lines, Mark
from svmstudio.workspace.document import Document


def view(state: State) -> Iterator[View]:
    photograph: Scene = state["photograph"] or state.remember("sample", (), samples.astronaut)
    pixels, placement = photograph.read(), Placement(*photograph.size)
    backdrop = state.remember("backdrop", photograph, lambda: picture(pixels, *placement.ranges))
    if state["trained"] is None and "faces" not in state.memory:
        yield View(overlays=(backdrop,), show_svm=False, note="Training on 100 faces…")
    trained: Trained = state["trained"] or state.remember(
        "faces", (), lambda: samples.train_on_faces(state.monitor)
    )
    detector, layout, both = trained.detector, trained.detector.layout, (trained, photograph)
    if placement.width < layout.width or placement.height < layout.height:
        raise InputError(f"This photograph is smaller than the {layout.size} window. Open another.")
    every = state.remember("found", both, lambda: detect(detector, pixels, FLOOR, state.monitor))
    levels = state.remember("levels", both, lambda: scored_levels(detector, pixels, state.monitor))
    support = state.remember(
        "support", trained, lambda: plates.support_plate(trained, state.monitor)
    )

    found = every.above(state["threshold"])
    level, window = _chosen_window(state, found, levels, placement)
    patch = cut_patch(pixels, window, layout)
    features = patch_features(patch, layout).astype(np.float64)
    evidence = float(detector.weights @ features)
    overlays: list[Mark] = [backdrop]
    if state["map"]:
        overlays.append(score_map(level, placement))
    dashed = placement.outlines(window[np.newaxis])
    overlays += box_marks(found, placement)
    overlays += Lines(dashed, "black", 5.0), Lines(dashed, 1, 3.0, "dashed")
    overlays += score_marks(found, placement)
    yield View(
        overlays=tuple(overlays),
        show_svm=False,
        readouts=(
            Readout("Detections", f"{len(found):,}"),
            Readout("Window's w·x", number(evidence, 3)),
            Readout("b", number(detector.bias, 3)),
            Readout("Window's f(x)", number(evidence + detector.bias, 3)),
            Readout("Features", f"{layout.features:,}"),
            Readout("Training windows", f"{len(trained.sources):,}"),
            Readout("Support vectors", f"{np.count_nonzero(trained.alpha):,}"),
        ),
        plots=(
            plates.window_plate(patch, features, layout),
            plates.weights_plate(detector, features),
            support,
        ),
        task_met=state["photograph"] is None and _is_only_the_face(found),
    )


def _chosen_window(
    state: State, found: Detections, levels: list[Level], placement: Placement
) -> tuple[Level, Floats]:
    """A detection's window, or the middle one, as the user has moved and resized it."""
    centre, width = np.array([placement.width, placement.height]) / 2, placement.width / 4
    if len(found):
        window = found.windows[state["next"] % len(found)]
        centre, width = window[:2] + window[2:] / 2, window[2]
    if state["at"] is not None:
        centre = placement.to_pixels(np.array(state["at"]))
    level = nearest_level(levels, width * state["size"])
    return level, window_at(level, centre)


def _is_only_the_face(found: Detections) -> bool:
    return len(found) == 1 and overlaps(found.boxes, np.array([samples.ASTRONAUT_FACE])).max() > 0.5


LESSON = Lesson(
    task="Raise the threshold until the astronaut's face is the only detection.",
    start=Document.of_points,
    view=view,
    controls=(
        Slider(
            "threshold",
            "Threshold",
            low=FLOOR,
            high=2.0,
            default=0.0,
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
            action=lambda _: Change({"at": None, "size": 1.0}),
            tooltip="Move the dashed window to the next detection",
        ),
    ),
    # The user's own detector and photograph, and where they have put the window.
    variables={"trained": None, "photograph": None, "at": None},
    panel="svmstudio.gui.lessons.detector:DetectorPanel",
)
