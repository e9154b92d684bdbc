"""Meshes over a part of the plane, and the lines traced on them: levels, and borders of regions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp, contour_generator

from svmstudio.base.arrays import Floats, Ints
from svmstudio.learners.predictor import score_gaps
from svmstudio.plot.marks import Range

_EMPTY_RANGE = (-3.0, 3.0)
_PADDING = 0.1

Deciding = Callable[[Ints, Ints, Floats, Floats], tuple[Floats, Floats]]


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
class Mesh:
    """The places at which a rule is asked. Values come with the axes (y, x), or flat as `points`.

    Lines are points for `Lines`, with a row of NaN between one curve and the next.
    """

    xs: Floats
    ys: Floats

    @classmethod
    def over(cls, viewport: Viewport, steps: int = 160) -> "Mesh":
        return cls(np.linspace(*viewport.x_range, steps), np.linspace(*viewport.y_range, steps))

    @classmethod
    def around(cls, points: Floats, steps: int = 240) -> "Mesh":
        """Fine among the points, and wide enough for any view of them: a pan needs no other."""
        low, high = points.min(axis=0), points.max(axis=0)
        reach = 2 * ((high - low).max() or 4.0)
        offsets = reach * np.sinh(3 * np.linspace(-1, 1, steps)) / np.sinh(3)
        return cls(*(middle + offsets for middle in (low + high) / 2))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys), len(self.xs)

    @cached_property
    def points(self) -> Floats:
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)

    def level_lines(self, values: Floats, levels: Iterable[float]) -> list[Floats]:
        return [self._place(each) for each in _trace(values.reshape(self.shape), levels)]

    def zero_line(self, values: Floats) -> Floats:
        return self.level_lines(values, [0.0])[0]

    def boundary(self, discriminant: Callable[[Floats], Floats]) -> Floats:
        return self.zero_line(discriminant(self.points))

    def positive_area(self, values: Floats) -> Floats:
        """Points for an `Area`, where the values are above 0."""
        field, rings = values.reshape(self.shape), FillType.ChunkCombinedOffset
        tracer = contour_generator(self.xs, self.ys, field, fill_type=rings)
        (points,), (starts,) = tracer.filled(1e-300, np.inf)[:2]
        if points is None:
            return np.empty((0, 2))
        return np.insert(points, np.asarray(starts, np.intp)[1:-1], np.nan, axis=0)

    def borders(
        self, scores: Floats, winners: Ints | None = None, deciding: Deciding = score_gaps
    ) -> Floats:
        """The curves along which the winner changes, each drawn once. By default, the top score.

        Each class's region is outlined through the middles of the mesh's edges. Every vertex then
        slides along its edge to the zero of the function that decides between the two ends.
        """
        scores = scores.reshape(*self.shape, -1)
        winners = scores.argmax(axis=2) if winners is None else winners
        blank = np.where(np.isnan(scores[..., 0]), np.nan, 0.0)
        borders = [np.empty((0, 2))]
        for label in np.flatnonzero(np.bincount(winners.ravel()))[:-1]:
            (vertices,) = _trace(blank + (winners == label), (0.5,))
            drawn = np.flatnonzero(~np.isnan(vertices[:, 0]))
            starts = np.floor(vertices[drawn] + 0.25).astype(np.intp)
            ends = np.ceil(vertices[drawn] - 0.25).astype(np.intp)
            first, second = (winners[nodes[:, 1], nodes[:, 0]] for nodes in (starts, ends))
            before, after = (scores[nodes[:, 1], nodes[:, 0]] for nodes in (starts, ends))
            start, end = deciding(first, second, before, after)
            with np.errstate(all="ignore"):
                shares = np.nan_to_num(start / (start - end), nan=0.5).clip(0, 1)
            vertices[drawn] = starts + shares[:, np.newaxis] * (ends - starts)
            # A border with an earlier class is drawn already. One vertex of it stays, to meet it.
            is_new = np.zeros(len(vertices) + 2, dtype=np.bool_)
            is_new[drawn + 1] = np.minimum(first, second) == label
            vertices[~(is_new[:-2] | is_new[1:-1] | is_new[2:])] = np.nan
            borders += [vertices, np.full((1, 2), np.nan)]
        joined = np.vstack(borders)
        lifted = np.isnan(joined[:, 0])
        # One lift of the pen stays after each curve but the last.
        return self._place(joined[~(lifted & np.roll(lifted, 1))][:-1])

    def _place(self, vertices: Floats) -> Floats:
        axes = zip(vertices.T, (self.xs, self.ys), strict=True)
        return np.column_stack([np.interp(nodes, np.arange(len(at)), at) for nodes, at in axes])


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
