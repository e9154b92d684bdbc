"""Reads rendered pictures back as pixels."""

import io

import numpy as np
from PIL import Image


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def inked(pixels, rgb, tolerance=40):
    return np.abs(pixels - rgb).max(axis=2) <= tolerance


def centre_of(mask):
    """(x, y) in pixels from the top left corner."""
    rows, columns = np.nonzero(mask)
    assert len(rows), "nothing of that colour was drawn"
    return np.array([columns.mean(), rows.mean()]) + 0.5
