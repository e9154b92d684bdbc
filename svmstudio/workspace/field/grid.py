"""Where f is evaluated: as finely as the screen deserves and a frame can afford."""

import math
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.model import Model
from svmstudio.workspace.marks import Range
from svmstudio.workspace.projection import Projection
from svmstudio.workspace.viewport import Viewport


@dataclass(frozen=True)
class _Quality:
    cell: float  # in pixels, at the finest
    nodes: int
    scores: int  # nodes × machines, which is what takes memory
    products: int  # nodes × terms of f, which is what takes time
    extra_lines: int  # along each axis, for narrow peaks


_DRAFT = _Quality(cell=3.5, nodes=200 * 160, scores=400_000, products=60_000_000, extra_lines=60)
_FINAL = _Quality(
    cell=2.0, nodes=250_000, scores=20_000_000, products=3_000_000_000, extra_lines=500
)
_FEWEST_NODES = 1_200
# The other kernels factor into a part in x and a part in y, and so cost one product a term.
_TERM_COSTS = {"linear": 0, "sigmoid": 20}
# Lines through a narrow peak, in standard deviations from its centre: the best that fits is used.
_PEAK_OFFSETS = (np.arange(-4, 4.5, 0.5), np.arange(-3.0, 4.0), np.zeros(1))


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


def choose_grid(model: Model, projection: Projection, viewport: Viewport, draft: bool) -> Grid:
    quality = _DRAFT if draft else _FINAL
    terms = sum(len(machine.support) for machine in model.machines)
    terms *= _TERM_COSTS.get(model.kernel.name, 1)
    affordable = min(quality.scores / len(model.machines), quality.products / max(terms, 1))
    nodes = max(_FEWEST_NODES, min(quality.nodes, affordable))
    width, height = max(viewport.width, 1), max(viewport.height, 1)
    cell = max(quality.cell, math.sqrt(width * height / nodes))
    even = [_even(viewport.x_range, width / cell), _even(viewport.y_range, height / cell)]
    # With the extra lines the grid may cost a few times what is affordable, and no more.
    spare = min(quality.extra_lines, int(math.sqrt(affordable)))
    xs, ys = _through_peaks(even, model, projection, spare)
    return Grid(xs, ys, np.searchsorted(xs, even[0]), np.searchsorted(ys, even[1]))


def _even(span: Range, cells: float) -> Floats:
    return np.linspace(min(span), max(span), max(math.ceil(cells), 2) + 1)


def _through_peaks(
    even: list[Floats], model: Model, projection: Projection, spare: int
) -> list[Floats]:
    """A narrow RBF makes an island round each support vector, which an even grid steps over."""
    if not model.kernel.uses_distance:
        return even
    directions = np.array([projection.plane.across, projection.plane.up]) / model.scaling.spread
    with np.errstate(divide="ignore", over="ignore"):
        deviations = 1 / (math.sqrt(2 * model.kernel.gamma) * np.linalg.norm(directions, axis=1))
    cells = np.array([lines[1] - lines[0] for lines in even])
    narrow = (deviations > 0) & (deviations < 2 * cells)
    if not narrow.any():
        return even
    centres = projection.points(model.scaling.undo(model.support_vectors))
    low, high = np.array([lines[[0, -1]] for lines in even]).T
    centres = centres[((centres >= low - cells) & (centres <= high + cells)).all(axis=1)]
    return [
        _with_peaks(lines, centres[:, axis], deviations[axis], spare) if narrow[axis] else lines
        for axis, lines in enumerate(even)
    ]


def _with_peaks(lines: Floats, centres: Floats, deviation: float, spare: int) -> Floats:
    centres = np.unique(centres)
    for offsets in _PEAK_OFFSETS:
        if len(centres) * len(offsets) <= spare:
            extra = (centres[:, np.newaxis] + deviation * offsets).ravel()
            return np.union1d(lines, extra[(extra > lines[0]) & (extra < lines[-1])])
    # Too many peaks to give each a line of its own: halve the cells instead.
    return np.union1d(lines, lines[:-1] / 2 + lines[1:] / 2) if len(lines) <= spare else lines
