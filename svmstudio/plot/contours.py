"""Meshes over a part of the plane, and the lines traced on them: levels, and borders of regions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp, contour_generator

from svmstudio.base.arrays import Floats, Ints
from svmstudio.plot.marks import Range
from svmstudio.svm.model import Model

_EMPTY_RANGE = (-3.0, 3.0)
_PADDING = 0.1


@dataclass(frozen=True)
class Viewport:
    x_range: Range
    y_range: Range
    width: int = 800  # in device-independent pixels
    height: int = 600

    @classmethod
    def around(cls, points: Floats, equal_scales: bool, width: int, height: int) -> "Viewport":
        """A view of all the points with some room to spare, in equal scales where they apply."""
        points = points if len(points) else np.array([_EMPTY_RANGE] * 2).T
        low, high = points.min(axis=0), points.max(axis=0)
        middle, spans = low / 2 + high / 2, high - low
        # Far from the origin, a smaller span could not be told from none.
        least = 1e-9 * np.abs(middle)
        spans = np.where(spans > least, spans, np.maximum(spans.max() or 4.0, 1e3 * least))
        spans = spans * (1 + 2 * _PADDING)
        if equal_scales:
            pixels = np.maximum([width, height], 1)
            spans = pixels * (spans / pixels).max()
        (left, bottom), (right, top) = (middle - spans / 2).tolist(), (middle + spans / 2).tolist()
        return cls((left, right), (bottom, top), width, height)


@dataclass(frozen=True, eq=False)
class Grid:
    """Evenly spaced lines from edge to edge of the view, with more through any narrow peaks."""

    xs: Floats
    ys: Floats
    even_columns: Ints
    even_rows: Ints

    @property
    def is_even(self) -> bool:
        return len(self.xs) == len(self.even_columns) and len(self.ys) == len(self.even_rows)


@dataclass(frozen=True)
class Mesh:
    """The points at which a rule is asked, so that its boundary can be traced."""

    x_range: Range
    y_range: Range
    steps: int = 160
    even: bool = True  # or else several times finer in the middle than at the edges

    @classmethod
    def over(cls, viewport: Viewport, steps: int = 160) -> "Mesh":
        return cls(viewport.x_range, viewport.y_range, steps)

    @classmethod
    def around(cls, points: Floats, steps: int = 240) -> "Mesh":
        """Fine among the points, and wide enough for any view of them: a pan needs no other."""
        low, high = points.min(axis=0), points.max(axis=0)
        middle, reach = (low + high) / 2, 2 * ((high - low).max() or 4.0)
        (left, bottom), (right, top) = (middle - reach).tolist(), (middle + reach).tolist()
        return cls((left, right), (bottom, top), steps, even=False)

    @cached_property
    def points(self) -> Floats:
        return np.stack(np.meshgrid(self._grid.xs, self._grid.ys), axis=-1).reshape(-1, 2)

    @cached_property
    def _grid(self) -> Grid:
        places = np.linspace(-1, 1, self.steps)
        if not self.even:
            places = np.sinh(3 * places) / np.sinh(3)
        xs, ys = (np.interp(places, (-1, 1), span) for span in (self.x_range, self.y_range))
        return Grid(xs, ys, np.arange(self.steps), np.arange(self.steps))

    def zero_line(self, values: Floats) -> Floats:
        """Points for `Lines`, where these values at `points` change sign."""
        return level_lines(self._grid, values.reshape(self.steps, self.steps), [0.0])[0]

    def positive_area(self, values: Floats) -> Floats:
        """Points for an `Area`, where these values at `points` are above 0."""
        field, rings = values.reshape(self.steps, self.steps), FillType.ChunkCombinedOffset
        tracer = contour_generator(self._grid.xs, self._grid.ys, field, fill_type=rings)
        (points,), (starts,) = tracer.filled(1e-300, np.inf)[:2]
        if points is None:
            return np.empty((0, 2))
        return np.insert(points, np.asarray(starts, np.intp)[1:-1], np.nan, axis=0)

    def boundary(self, discriminant: Callable[[Floats], Floats]) -> Floats:
        return self.zero_line(discriminant(self.points))

    def borders(self, scores: Floats) -> Floats:
        """Points for `Lines`, where the column with the largest score changes."""
        winners = np.unique(scores.argmax(axis=1))
        lines = [np.empty((0, 2))]
        # Each border is drawn once: by the earlier of the two classes that meet along it.
        for index in winners[:-1]:
            rivals = np.delete(scores, index, axis=1)
            lead = scores[:, index] - rivals.max(axis=1)
            drawn_already = rivals.argmax(axis=1) < index
            lines += [
                self.zero_line(np.where(drawn_already, np.nan, lead)),
                np.full((1, 2), np.nan),
            ]
        return np.vstack(lines)

    def borders_of_decisions(self, decisions: Ints) -> Floats:
        """As `borders`, for a rule that only names a class. Blurring smooths the mesh's steps."""
        from scipy.ndimage import gaussian_filter

        wins = (decisions[:, np.newaxis] == np.unique(decisions)).astype(np.float32)
        blurred = gaussian_filter(wins.reshape(self.steps, self.steps, -1), (0.7, 0.7, 0))
        return self.borders(blurred.reshape(len(decisions), -1))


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
