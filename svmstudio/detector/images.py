"""Image files as 8-bit RGB pixels, the right way up."""

import io
import struct
import threading
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes
from svmstudio.base.limits import MAX_PIXELS

Pixels = NDArray[np.uint8]  # (rows, columns, RGB), from the top left

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".gif")
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM", "GIF")
_BACKDROP = (128, 128, 128, 255)  # behind what is transparent: both dark and light shapes show
_FAILURES = (OSError, ValueError, SyntaxError, EOFError, struct.error)
_WARNINGS_LOCK = threading.Lock()  # The warning filters are shared by all threads.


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
