"""Formulas as outlines, which can be filled at any size and in any colour."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.figures.export import MATPLOTLIB_LOCK

_SIZE = 100.0  # large, so that flattened curves stay smooth


@dataclass(frozen=True, eq=False)
class Outline:
    """In units of the font's size, with y upwards from the baseline."""

    rings: tuple[Floats, ...]  # filled by winding number
    left: float
    right: float
    bottom: float
    top: float


@lru_cache(maxsize=512)
def typeset(latex: str) -> Outline:
    """`latex` is matplotlib's mathtext without the dollars. Bad syntax raises ValueError."""
    with MATPLOTLIB_LOCK:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import TextPath

        font = FontProperties(family="DejaVu Sans", math_fontfamily="stix")
        path = TextPath((0, 0), f"${latex}$", size=_SIZE, prop=font, usetex=False)
        path.should_simplify = False
        rings = tuple(np.asarray(ring) / _SIZE for ring in path.to_polygons())
    corners = np.vstack(rings or [np.zeros((1, 2))])
    (left, bottom), (right, top) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return Outline(rings, left, right, bottom, top)
