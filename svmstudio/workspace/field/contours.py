"""Level lines of f, and the borders between the regions of many classes."""

from collections.abc import Iterable
from functools import lru_cache
from typing import cast

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.model import Model
from svmstudio.workspace.field.grid import Grid


def level_lines(grid: Grid, values: Floats, levels: Iterable[float]) -> list[Floats]:
    """For each level, its curves with a row of NaN between them."""
    return [_place(grid, vertices) for vertices in _trace(values, levels)]


def region_borders(model: Model, grid: Grid, scores: Floats, winners: Ints) -> Floats:
    """The curves along which the predicted class changes, each drawn once.

    Each class's region is outlined through the middles of the grid's edges. Every vertex then
    slides along its edge to the zero of the function that decides between the two ends.
    """
    blank = np.where(np.isnan(scores[..., 0]), np.nan, 0.0)
    present = np.flatnonzero(np.bincount(winners.ravel()))
    borders = [np.empty((0, 2))]
    for label in present[:-1]:
        (vertices,) = _trace(blank + (winners == label), (0.5,))
        drawn = np.flatnonzero(~np.isnan(vertices[:, 0]))
        starts = np.floor(vertices[drawn] + 0.25).astype(np.intp)
        ends = np.ceil(vertices[drawn] - 0.25).astype(np.intp)
        first, second = (winners[nodes[:, 1], nodes[:, 0]] for nodes in (starts, ends))
        before, after = (scores[nodes[:, 1], nodes[:, 0]] for nodes in (starts, ends))
        shares = _crossings(model, first, second, before, after)
        vertices[drawn] = starts + shares[:, np.newaxis] * (ends - starts)
        # A border with an earlier class is drawn already. One vertex of it stays, to meet it.
        is_new = np.zeros(len(vertices) + 2, dtype=np.bool_)
        is_new[drawn + 1] = np.minimum(first, second) == label
        vertices[~(is_new[:-2] | is_new[1:-1] | is_new[2:])] = np.nan
        borders += [vertices, np.full((1, 2), np.nan)]
    joined = np.vstack(borders)
    lifted = np.isnan(joined[:, 0])
    # One lift of the pen stays after each curve but the last.
    return _place(grid, joined[~(lifted & np.roll(lifted, 1))][:-1])


def _crossings(model: Model, first: Ints, second: Ints, before: Floats, after: Floats) -> Floats:
    """How far along each edge the prediction changes from class `first` to `second`."""
    edges = np.arange(len(first))
    if model.one_vs_rest:
        start, end = (f[edges, first] - f[edges, second] for f in (before, after))
    else:
        # Votes change only where a machine changes sign. That is the machine for this very
        # pair, except round a tie, where it is one between either class and a third.
        sides = np.array([(machine.positive, machine.negative) for machine in model.machines])
        involves = np.zeros((len(model.classes), len(sides)), dtype=np.int8)
        involves[sides.T, np.arange(len(sides))] = 1
        flips = (before > 0) != (after > 0)
        deciding = ((involves[first] + involves[second] + 1) * flips).argmax(axis=1)
        start, end = before[edges, deciding], after[edges, deciding]
    shares: Floats = np.nan_to_num(start / (start - end), nan=0.5).clip(0, 1)
    return shares


def _trace(values: Floats, levels: Iterable[float]) -> list[Floats]:
    """Vertices as fractional (column, row) numbers, which keep their precision at any offset."""
    # Not `contour_generator`, whose masked arrays and fresh meshes cost more than the tracing.
    blank = np.isnan(values)
    tracer = SerialContourGenerator(
        *_node_numbers(*values.shape),
        values,
        blank if blank.any() else np.array(False),  # contourpy's "no mask", which is quicker
        corner_mask=False,
        line_type=LineType.ChunkCombinedNan,
        fill_type=FillType.OuterOffset,
        quad_as_tri=False,
        z_interp=ZInterp.Linear,
    )
    chunks = (cast("Floats | None", tracer.lines(level)[0][0]) for level in levels)
    return [np.empty((0, 2)) if chunk is None else chunk for chunk in chunks]


@lru_cache(maxsize=2)
def _node_numbers(rows: int, columns: int) -> tuple[Floats, Floats]:
    down, across = np.indices((rows, columns), dtype=np.float64)
    return across, down


def _place(grid: Grid, vertices: Floats) -> Floats:
    axes = enumerate((grid.xs, grid.ys))
    return np.column_stack([np.interp(vertices[:, n], np.arange(len(at)), at) for n, at in axes])
