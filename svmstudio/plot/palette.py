"""The colours of every picture, light and dark."""

import colorsys
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from svmstudio.plot.marks import Heatmap, Ink

Rgb = tuple[int, int, int]

# After Okabe and Ito's colour-blind safe set.
_CLASS_COLOURS = (
    "#2b7bd0",
    "#f08c1a",
    "#12a077",
    "#e58bc4",
    "#6cc9f2",
    "#9a6220",
    "#e0d65a",
    "#8a4a9e",
    "#767b83",
    "#86c440",
)
# The four that would fade on dark paper, in the same hues.
_LIGHTENED = {0: "#5397ef", 5: "#b97d3a", 7: "#b370c4", 8: "#8b9198"}
_FIXED = {"black": "#000000", "white": "#ffffff"}
_GOLDEN_TURN = 0.381966  # steps round the colour wheel that never come back to the same hue
_VIRIDIS = (
    "#440154",
    "#472d7b",
    "#3b528b",
    "#2c728e",
    "#21918c",
    "#28ae80",
    "#5ec962",
    "#addc30",
    "#fde725",
)


@dataclass(frozen=True, eq=False)
class Palette:
    dark: bool
    roles: Mapping[str, str]
    grid: str

    def colour(self, ink: Ink) -> str:
        if isinstance(ink, str):
            return _FIXED.get(ink) or self.roles[ink]
        return class_colour(ink, self.dark)

    def rgb(self, ink: Ink) -> Rgb:
        return _rgb(self.colour(ink))

    def ramp(self, name: str) -> NDArray[np.uint8]:
        """256 RGB colours from low to high. Diverging runs from the first class to the second."""
        stops = {
            "sequential": _VIRIDIS,
            "diverging": (self.colour(0), self.colour("paper"), self.colour(1)),
            "grey": ("#000000", "#ffffff"),
        }[name]
        places = np.linspace(0, 255, len(stops))
        channels = np.array([_rgb(stop) for stop in stops]).T
        ramp = np.column_stack([np.interp(np.arange(256), places, values) for values in channels])
        return np.rint(ramp).astype(np.uint8)

    def pixels(self, heatmap: Heatmap) -> NDArray[np.uint8]:
        """The heatmap's cells as RGBA."""
        low, high = heatmap.levels
        values = heatmap.values
        fractions = (values - low) / (high - low) if high != low else np.full(values.shape, 0.5)
        steps = np.rint(255 * np.nan_to_num(fractions).clip(0, 1)).astype(np.uint8)
        alpha = np.where(np.isnan(values), 0, round(255 * heatmap.opacity)).astype(np.uint8)
        return np.dstack([self.ramp(heatmap.colours)[steps], alpha])


LIGHT = Palette(
    dark=False,
    roles={
        "text": "#1d232b",
        "muted": "#68717d",
        "paper": "#ffffff",
        "accent": "#7040d8",
        "second": "#00838f",
        "third": "#a36a00",
        "good": "#1a7f45",
        "bad": "#d1213b",
    },
    grid="#e4e7ec",
)
DARK = Palette(
    dark=True,
    roles={
        "text": "#e9ecf1",
        "muted": "#9aa3b0",
        "paper": "#171a20",
        "accent": "#b79aff",
        "second": "#45d0d9",
        "third": "#ecc65a",
        "good": "#58cf8a",
        "bad": "#ff6678",
    },
    grid="#2d323b",
)


def class_colour(index: int, dark: bool = False) -> str:
    if dark and index in _LIGHTENED:
        return _LIGHTENED[index]
    if index < len(_CLASS_COLOURS):
        return _CLASS_COLOURS[index]
    lightness = ((0.68, 0.75, 0.82) if dark else (0.42, 0.54, 0.66))[index % 3]
    channels = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, lightness, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def class_rgb(count: int) -> NDArray[np.uint8]:
    """One RGB row for each of the first `count` classes."""
    return np.array([_rgb(class_colour(index)) for index in range(count)], np.uint8).reshape(-1, 3)


def _rgb(colour: str) -> Rgb:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue
