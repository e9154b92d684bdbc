"""The images that a detector learns from, or is judged on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.detector.images import Pixels, read_image
from svmstudio.detector.layout import Layout

Notify = Callable[[str], object]

_CLUTTER = {"thumbs.db", "desktop.ini"}


@dataclass(frozen=True, eq=False)
class Scene:
    """An image and all the objects in it. The pixels are read anew for each use, to save memory."""

    name: str
    size: tuple[int, int]  # width, height
    read: Callable[[], Pixels]
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    # A difficult object is neither a positive nor background.
    difficult: Bools = field(default_factory=lambda: np.empty(0, dtype=bool))

    @classmethod
    def of_pixels(cls, name: str, pixels: Pixels) -> "Scene":
        return cls(name, (pixels.shape[1], pixels.shape[0]), lambda: pixels)

    @property
    def targets(self) -> Floats:
        return self.boxes[~self.difficult]


def read_usable(path: Path, layout: Layout) -> Pixels:
    pixels = read_image(path)
    height, width = pixels.shape[:2]
    if width < layout.width or height < layout.height:
        raise InputError(
            f"{path.name} is {width}×{height}, smaller than the {layout.size} window. "
            "Enlarge it, or train with a smaller window."
        )
    return pixels


def usable_images(
    paths: Sequence[Path], layout: Layout, notify: Notify, monitor: Monitor
) -> Iterator[tuple[Path, Pixels]]:
    """The others are named to `notify` and skipped."""
    for index, path in enumerate(paths):
        monitor.step(index / len(paths), path.name)
        try:
            pixels = read_usable(path, layout)
        except InputError as error:
            notify(f"Skipped: {error}")
        else:
            yield path, pixels


def survey(
    paths: Sequence[Path], layout: Layout, notify: Notify, monitor: Monitor
) -> dict[Path, Scene]:
    """A scene with no objects yet for each usable image."""
    return {
        path: Scene(path.name, (pixels.shape[1], pixels.shape[0]), partial(read_image, path))
        for path, pixels in usable_images(paths, layout, notify, monitor)
    }


def files_in(folder: Path) -> list[Path]:
    """In a fixed order, with those of sub-folders, and without hidden ones."""
    try:
        next(folder.iterdir(), None)
        return sorted(
            path
            for path in folder.rglob("*")
            if path.is_file()
            and path.name.lower() not in _CLUTTER
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        )
    except OSError as error:
        raise InputError(
            f"Cannot read the folder {folder}: {(error.strerror or str(error)).lower()}. "
            "Check the name and the permissions."
        ) from error


def read_folder(folder: Path, layout: Layout, notify: Notify, monitor: Monitor) -> list[Scene]:
    scenes = list(survey(files_in(folder), layout, notify, monitor).values())
    if not scenes:
        raise InputError(
            f"{folder} has no usable image. Put PNG or JPEG images of at least {layout.size} "
            "pixels in it, or use a smaller window."
        )
    return scenes
