"""Marks for a known distribution, and for the boundary of any rule that is not an SVM."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from contourpy import FillType, contour_generator

from svmstudio.base.arrays import Floats, Ints
from svmstudio.theory.distribution import Distribution
from svmstudio.workspace.field.contours import level_lines
from svmstudio.workspace.field.grid import Grid
from svmstudio.workspace.marks import Ink, Lines, Range
from svmstudio.workspace.shorthand import UNIT_CIRCLE
from svmstudio.workspace.viewport import Viewport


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


def ellipses(distribution: Distribution, classes: tuple[str, ...]) -> tuple[Lines, ...]:
    """One and two standard deviations around each component, in the colours of `classes`."""
    return tuple(
        Lines(
            component.place(deviations * UNIT_CIRCLE),
            class_ink(distribution.classes[index], classes),
            width=1.0,
            opacity=0.9 / deviations,
        )
        for index, component, _ in distribution.components
        for deviations in (1, 2)
    )


def class_ink(name: str, classes: tuple[str, ...]) -> Ink:
    return classes.index(name) if name in classes else "muted"


def bayes_boundary(distribution: Distribution, mesh: Mesh) -> Lines:
    joint = distribution.log_likelihoods(mesh.points) + np.log(distribution.priors)
    return Lines(mesh.borders(joint), "good", width=2.0, legend="Bayes boundary")
