"""Image files and folders of them, as 8-bit RGB pixels, the right way up."""

import io
import struct
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from svmstudio.base.arrays import Bools, Floats
from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes
from svmstudio.base.limits import MAX_PIXELS
from svmstudio.base.monitor import Monitor
from svmstudio.detector.model import Layout

Pixels = NDArray[np.uint8]  # (rows, columns, RGB), from the top left

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".gif")
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM", "GIF")
_BACKDROP = (128, 128, 128, 255)  # behind what is transparent: both dark and light shapes show
_FAILURES = (OSError, ValueError, SyntaxError, EOFError, struct.error)
_WARNINGS_LOCK = threading.Lock()  # The warning filters are shared by all threads.

Notify = Callable[[str], object]

_CLUTTER = {"thumbs.db", "desktop.ini"}


@dataclass(frozen=True, eq=False)
class AnnotatedImage:
    """An image and all the objects in it. The pixels are read anew for each use, to save memory."""

    name: str
    size: tuple[int, int]  # width, height
    read: Callable[[], Pixels]
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    # A difficult object is neither a positive nor background.
    difficult: Bools = field(default_factory=lambda: np.empty(0, dtype=bool))

    @classmethod
    def of_pixels(cls, name: str, pixels: Pixels) -> "AnnotatedImage":
        return cls(name, (pixels.shape[1], pixels.shape[0]), lambda: pixels)

    @property
    def targets(self) -> Floats:
        return self.boxes[~self.difficult]


def read_image(path: Path) -> Pixels:
    content = read_bytes(path)
    try:
        # Pillow warns of damaged metadata, which does no harm, and of sizes refused here anyway.
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height <= MAX_PIXELS:
                ImageOps.exif_transpose(image, in_place=True)
                return _as_rgb(image)
    except Image.DecompressionBombError:
        pass
    except _FAILURES as error:
        raise InputError(
            f"{path.name} is not an image, or is damaged. Save it again as PNG or JPEG."
        ) from error
    raise InputError(
        f"{path.name} is past the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down."
    )


def from_grey(grey: NDArray[np.floating]) -> Pixels:
    """Pixels from brightnesses between 0 and 1."""
    levels = np.rint(255 * grey.clip(0, 1)).astype(np.uint8)
    return np.repeat(levels[:, :, np.newaxis], 3, axis=2)


def _as_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255. Many cameras fill only 10 or 12 of the 16 bits.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0)
        white = 2 ** np.ceil(np.log2(max(float(values.max()), 1.0) + 1)) - 1
        return from_grey(values / np.float32(white))
    if image.has_transparency_data:
        backdrop = Image.new("RGBA", image.size, _BACKDROP)
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def read_folder(
    folder: Path, layout: Layout, notify: Notify, monitor: Monitor
) -> list[AnnotatedImage]:
    images = list(survey(files_in(folder), layout, notify, monitor).values())
    if not images:
        raise InputError(
            f"{folder} has no usable image. Put PNG or JPEG images of at least {layout.size} "
            "pixels in it, or use a smaller window."
        )
    return images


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


def survey(
    paths: Sequence[Path], layout: Layout, notify: Notify, monitor: Monitor
) -> dict[Path, AnnotatedImage]:
    """An image with no objects yet for each usable image."""
    return {
        path: AnnotatedImage(
            path.name, (pixels.shape[1], pixels.shape[0]), partial(read_image, path)
        )
        for path, pixels in usable_images(paths, layout, notify, monitor)
    }


def usable_images(
    paths: Sequence[Path], layout: Layout, notify: Notify, monitor: Monitor
) -> Iterator[tuple[Path, Pixels]]:
    """The others are named to `notify` and skipped."""
    for index, path in enumerate(paths):
        monitor.step(index / len(paths), path.name)
        try:
            pixels = _read_usable(path, layout)
        except InputError as error:
            notify(f"Skipped: {error}")
        else:
            yield path, pixels


def _read_usable(path: Path, layout: Layout) -> Pixels:
    pixels = read_image(path)
    height, width = pixels.shape[:2]
    if width < layout.width or height < layout.height:
        raise InputError(
            f"{path.name} is {width}×{height}, smaller than the {layout.size} window. "
            "Enlarge it, or train with a smaller window."
        )
    return pixels
