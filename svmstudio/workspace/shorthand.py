"""Builds the point lists of common marks."""

import numpy as np

from svmstudio.base.arrays import Floats

_TURN = np.linspace(0, 2 * np.pi, 97)
UNIT_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def segments(starts: Floats, ends: Floats) -> Floats:
    """Points for `Lines`: one separate stroke from each start to its end."""
    return np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)


def bars(edges: Floats, heights: Floats, base: float | Floats = 0.0) -> Floats:
    """Points for an `Area`: a bar between each two neighbouring edges, standing on `base`."""
    left, right = edges[:-1], edges[1:]
    bottom = np.broadcast_to(base, left.shape)
    top, lift = bottom + heights, np.full(left.shape, np.nan)
    xs = np.column_stack([left, right, right, left, lift])
    ys = np.column_stack([bottom, bottom, top, top, lift])
    return np.column_stack([xs.ravel(), ys.ravel()])
