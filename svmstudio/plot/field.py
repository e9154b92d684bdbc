"""A model's decision function over a view: shaded regions, the boundary and the margins."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints
from svmstudio.data.projection import Projection
from svmstudio.plot.contours import Grid, Viewport, level_lines, region_borders
from svmstudio.plot.marks import Layers, Lines, Picture, Range
from svmstudio.plot.palette import class_rgb
from svmstudio.svm.model import Model

_NO_POINTS = np.empty((0, 2))
_MARGIN_WIDTH = 1.3
_FADED = 1e-90
_FEWEST_NODES = 1_200
# The other kernels factor into a part in x and a part in y, and so cost one product a term.
_TERM_COSTS = {"linear": 0, "sigmoid": 20}
# Lines through a narrow peak, in standard deviations from its centre: the best that fits is used.
_PEAK_OFFSETS = (np.arange(-4, 4.5, 0.5), np.arange(-3.0, 4.0), np.zeros(1))

_FAINTEST, _FULLEST = 18, 56  # alpha, of 255
_SHADES = _FULLEST - _FAINTEST + 1


def field_layers(
    model: Model, projection: Projection, classes: tuple[str, ...], viewport: Viewport, draft: bool
) -> Layers:
    """Where f overflows, nothing is drawn."""
    grid = choose_grid(model, projection, viewport, draft)
    inks = [classes.index(name) for name in model.classes]
    with np.errstate(all="ignore"):
        scores = model.scores_on_grid(projection.plane, grid.xs, grid.ys)
        if not np.isfinite(scores.sum()):
            scores = np.where(np.isfinite(scores).all(axis=2, keepdims=True), scores, np.nan)
        if model.kernel.uses_distance and any(m.intercept == 0 for m in model.machines):
            # f then fades until it underflows, axis by axis, which would make islands square.
            scores[np.abs(scores) < _FADED] = 0
        if len(model.machines) == 1:
            f = scores[..., 0]
            winners, confidence = (f > 0).astype(np.intp), np.abs(f)
            below, boundary, above = level_lines(grid, f, (-1.0, 0.0, 1.0))
            margins = [_margin(below, inks[0]), _margin(above, inks[1])]
        else:
            winners, confidence, boundary, margins = _many_classes(model, grid, scores, inks)
        regions = shade(grid, winners, confidence, inks)
    margins.append(Lines(_NO_POINTS, "muted", _MARGIN_WIDTH, "dashed", legend="Margin, f = ±1"))
    return {
        "regions": (regions,),
        "margins": tuple(margins),
        "boundary": (Lines(boundary, "text", 2.0, legend="Boundary"),),
    }


def _many_classes(
    model: Model, grid: Grid, scores: Floats, inks: list[int]
) -> tuple[Ints, Floats, Floats, list[Lines]]:
    """A class's margin encloses the places where all of its machines give it 1 or more."""
    winners = model.decide(scores)
    support = _least_support(model, scores)
    margins = []
    for ink, values in zip(inks, support, strict=True):
        if model.one_vs_rest:
            # The other side of this machine's margin, on which the rest's support vectors lie.
            (far,) = level_lines(grid, values, (-1.0,))
            margins.append(Lines(far, ink, 1.0, "dotted", opacity=0.7))
        margins.append(_margin(level_lines(grid, values, (1.0,))[0], ink))
    confidence = np.take_along_axis(support, winners[np.newaxis], axis=0)[0]
    return winners, confidence, region_borders(model, grid, scores, winners), margins


def _least_support(model: Model, scores: Floats) -> Floats:
    """For each class, the lowest of its machines' scores, counted in its favour."""
    support = np.full((len(model.classes), *scores.shape[:2]), np.inf)
    for index, machine in enumerate(model.machines):
        f = scores[..., index]
        np.minimum(support[machine.positive], f, out=support[machine.positive])
        if machine.negative is not None:
            np.minimum(support[machine.negative], -f, out=support[machine.negative])
    return support


def _margin(points: Floats, ink: int) -> Lines:
    return Lines(points, ink, _MARGIN_WIDTH, "dashed")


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


def shade(grid: Grid, winners: Ints, confidence: Floats, inks: list[int]) -> Picture:
    """The colours are translucent, so one picture suits light and dark backgrounds."""
    if not grid.is_even:
        even = np.ix_(grid.even_rows, grid.even_columns)
        winners, confidence = winners[even], confidence[even]
    entries = (confidence.clip(0, 1) * (_SHADES - 1)).astype(np.int32)
    entries += np.multiply(winners, _SHADES, dtype=np.int32, casting="unsafe")
    packed = _colour_table(tuple(inks)).take(entries, mode="clip")
    packed[np.isnan(confidence)] = 0
    rows, columns = packed.shape
    pixels = np.ascontiguousarray(packed).view(np.uint8).reshape(rows, columns, 4)
    return Picture(pixels, _outer_edges(grid.xs, columns), _outer_edges(grid.ys, rows))


@lru_cache(maxsize=8)
def _colour_table(inks: tuple[int, ...]) -> NDArray[np.uint32]:
    """Every shade of every class, with a pixel's four bytes as one number for a quick look-up."""
    table = np.empty((len(inks), _SHADES, 4), dtype=np.uint8)
    table[..., :3] = class_rgb(max(inks) + 1)[list(inks), np.newaxis]
    table[..., 3] = np.arange(_FAINTEST, _FULLEST + 1)
    return table.view(np.uint32).ravel()


def _outer_edges(lines: Floats, count: int) -> Range:
    """A node is the centre of its pixel."""
    half = (lines[-1] - lines[0]) / (count - 1) / 2
    return float(lines[0] - half), float(lines[-1] + half)
