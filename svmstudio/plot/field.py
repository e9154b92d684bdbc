"""A model's decision function over a view: shaded regions, the boundary and the margins."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.data.projection import Projection
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.marks import Area, Layers, Lines, Mark, Picture, Range
from svmstudio.plot.palette import class_rgb
from svmstudio.svm.probability import likeliest

_NO_POINTS = np.empty((0, 2))
_MARGIN_WIDTH = 1.3
_FEWEST_NODES = 1_200
# A sum of wide bells bends so gently that a draft's curves need fewer nodes. In pixels.
_COARSEST_SMOOTH_CELL, _CELLS_IN_A_BELL = 7.0, 10
# Lines through a narrow peak, in standard deviations from its centre: the best that fits is used.
_PEAK_OFFSETS = (np.arange(-4, 4.5, 0.5), np.arange(-3.0, 4.0), np.zeros(1))

_ALPHAS = tuple(range(18, 57))  # of 255, from the boundary to the margin
# One for each tenth of probability. The edges between the bands are then its contours.
_BAND_ALPHAS = (4, 8, 13, 18, 24, 31, 46, 62, 80, 100)
_BANDS = Area(_NO_POINTS, "muted", legend="Probability, in tenths")


def field_layers(
    predictor: Predictor,
    projection: Projection,
    classes: tuple[str, ...],
    viewport: Viewport,
    draft: bool,
) -> Layers:
    """In the colours of `classes`. Where the scores overflow, nothing is drawn."""
    mesh = choose_mesh(predictor, projection, viewport, draft)
    inks = [classes.index(name) for name in predictor.classes]
    with np.errstate(all="ignore"):
        scores = predictor.scores_on_grid(projection.plane, mesh.xs, mesh.ys)
        if not np.isfinite(scores.sum()):
            scores = np.where(np.isfinite(scores).all(axis=2, keepdims=True), scores, np.nan)
        if predictor.score_count == 1:
            f = scores[..., 0]
            winners, confidence = (f > 0).astype(np.intp), np.abs(f)
            levels = (predictor.cut, -1.0, 1.0) if predictor.margin_levels else (predictor.cut,)
            boundary, *sides = mesh.level_lines(f, levels)
            margins = [_margin(side, ink) for side, ink in zip(sides, inks, strict=False)]
        else:
            winners, by_class = predictor.decide(scores), predictor.confidences(scores)
            confidence = np.take_along_axis(by_class, winners[np.newaxis], axis=0)[0]
            boundary = mesh.borders(scores, winners, predictor.deciding_scores)
            margins = [
                _margin(mesh.level_lines(values, [level])[0], ink, level)
                for ink, values in zip(inks, by_class, strict=True)
                for level in predictor.margin_levels
            ]
        if predictor.goes_by_probability:
            winners, confidence = _likelihoods(predictor, scores)
        if not mesh.is_even:
            even = np.ix_(mesh.even_rows, mesh.even_columns)
            winners, confidence = winners[even], confidence[even]
        regions = _regions(mesh, winners, confidence, inks, predictor.goes_by_probability)
    return _layers(regions, boundary, margins)


def outline_layers(
    predictor: Predictor,
    projection: Projection,
    ink: int,
    highest: float,
    viewport: Viewport,
    draft: bool,
) -> Layers:
    """Of a one-class model. Only the inside is shaded, more deeply up to f = `highest`."""
    mesh = choose_mesh(predictor, projection, viewport, draft)
    with np.errstate(all="ignore"):
        f = predictor.scores_on_grid(projection.plane, mesh.xs, mesh.ys)[..., 0]
        (outline,) = mesh.level_lines(f := np.where(np.isfinite(f), f, np.nan), [0.0])
        f = f[np.ix_(mesh.even_rows, mesh.even_columns)]
        depth = np.where(f > 0, 0.3 + 0.7 * f / highest, np.nan)
        inside = _shade(mesh, np.zeros(f.shape, np.intp), depth, [ink])
    return {"regions": (inside,), "boundary": (Lines(outline, "text", 2.0, legend="Outline"),)}


def straight_layers(
    viewport: Viewport, inks: list[int], has_margins: bool, probable: Predictor | None = None
) -> Layers:
    """For a picture whose horizontal axis is f itself, perhaps that of a `probable` predictor."""
    mesh = Mesh(_even(viewport.x_range, viewport.width / 2), np.array(viewport.y_range))
    f = np.tile(mesh.xs, (2, 1))
    # Past the edges, so that a pan does not uncover the ends before the next frame.
    ends = mesh.ys + np.ptp(mesh.ys) * np.array([-1, 1])
    places = -1.0, probable.cut if probable else 0.0, 1.0
    left, boundary, right = (np.column_stack([[x, x], ends]) for x in places)
    margins = [_margin(left, inks[0]), _margin(right, inks[1])] if has_margins else []
    winners, confidence = (f > 0).astype(np.intp), np.abs(f)
    if probable:
        winners, confidence = _likelihoods(probable, f[..., np.newaxis])
    return _layers(_regions(mesh, winners, confidence, inks, bool(probable)), boundary, margins)


def _likelihoods(predictor: Predictor, scores: Floats) -> tuple[Ints, Floats]:
    """The predicted class at each place, and its probability."""
    assert predictor.calibration is not None
    probabilities = predictor.calibration.probabilities(scores)
    winners = likeliest(probabilities, predictor.threshold)
    return winners, np.take_along_axis(probabilities, winners[..., np.newaxis], axis=-1)[..., 0]


def _regions(
    mesh: Mesh, winners: Ints, confidence: Floats, inks: list[int], is_probability: bool
) -> tuple[Mark, ...]:
    if is_probability:
        return _shade(mesh, winners, confidence, inks, _BAND_ALPHAS), _BANDS
    return (_shade(mesh, winners, confidence, inks),)


def fading_layers(
    mesh: Mesh, scores: Floats, strength: Floats, is_known: Bools, inks: list[int]
) -> Layers:
    """Regions of the top score, which fade out where `strength` falls from 1 to 0.

    Borders end where the scores are no longer known.
    """
    winners = scores.argmax(axis=2)
    regions = _shade(mesh, winners, np.full(mesh.shape, 0.75), inks)
    regions.pixels[..., 3] = regions.pixels[..., 3] * strength
    known = np.where(is_known[..., np.newaxis], scores, np.nan)
    return _layers((regions,), mesh.borders(known, winners), [], width=1.0)


def _layers(
    regions: tuple[Mark, ...], boundary: Floats, margins: list[Lines], width: float = 2.0
) -> Layers:
    if margins:
        margins.append(Lines(_NO_POINTS, "muted", _MARGIN_WIDTH, "dashed", legend="Margin, f = ±1"))
    return {
        "regions": regions,
        "margins": tuple(margins),
        "boundary": (Lines(boundary, "text", width, legend="Boundary"),),
    }


def _margin(points: Floats, ink: int, level: float = 1.0) -> Lines:
    """The far side of a margin, which faces away from its class, is drawn more lightly."""
    if level < 0:
        return Lines(points, ink, 1.0, "dotted", opacity=0.7)
    return Lines(points, ink, _MARGIN_WIDTH, "dashed")


@dataclass(frozen=True, eq=False)
class FieldMesh(Mesh):
    """Evenly spaced lines from edge to edge of the view, with more through any narrow peaks."""

    even_columns: Ints
    even_rows: Ints

    @property
    def is_even(self) -> bool:
        return self.shape == (len(self.even_rows), len(self.even_columns))

    def _place(self, vertices: Floats) -> Floats:
        if not self.is_even:
            return super()._place(vertices)
        corner, cell = self.corner_and_cell
        points: Floats = corner + cell * vertices
        return points

    @cached_property
    def corner_and_cell(self) -> Floats:
        """Of the even lines."""
        low, high = np.array([self.xs[[0, -1]], self.ys[[0, -1]]]).T
        return np.array([low, (high - low) / (len(self.even_columns) - 1, len(self.even_rows) - 1)])


@dataclass(frozen=True)
class _Quality:
    cell: float  # in pixels, at the finest
    nodes: int
    scores: int  # nodes × scores, which is what takes memory
    products: int  # nodes × terms of f, which is what takes time
    extra_lines: int  # along each axis, for narrow peaks


_DRAFT = _Quality(cell=3.5, nodes=200 * 160, scores=400_000, products=60_000_000, extra_lines=60)

_FINAL = _Quality(
    cell=2.0, nodes=250_000, scores=20_000_000, products=3_000_000_000, extra_lines=500
)


def choose_mesh(
    predictor: Predictor, projection: Projection, viewport: Viewport, draft: bool
) -> FieldMesh:
    """As fine as the screen deserves and a frame can afford."""
    quality = _DRAFT if draft else _FINAL
    cost = predictor.row_cost if predictor.grid_cost is None else predictor.grid_cost
    affordable = min(quality.scores / predictor.score_count, quality.products / max(cost, 1))
    nodes = max(_FEWEST_NODES, min(quality.nodes, affordable))
    width, height = max(viewport.width, 1), max(viewport.height, 1)
    cell = max(quality.cell, math.sqrt(width * height / nodes))
    deviations = _deviations(predictor, projection)
    if draft and predictor.score_count == 1 and not predictor.goes_by_probability:
        (left, right), (bottom, top) = viewport.x_range, viewport.y_range
        bell = min(deviations / (abs(right - left) / width, abs(top - bottom) / height))
        cell = max(cell, min(_COARSEST_SMOOTH_CELL, bell / _CELLS_IN_A_BELL))
    even = _even_mesh(viewport, math.ceil(width / cell), math.ceil(height / cell))
    # With the extra lines the grid may cost a few times what is affordable, and no more.
    spare = min(quality.extra_lines, int(math.sqrt(affordable)))
    return _through_peaks(even, deviations, predictor, projection, spare)


@lru_cache(maxsize=8)
def _even_mesh(viewport: Viewport, columns: int, rows: int) -> FieldMesh:
    """The frames of a drag share one."""
    xs, ys = _even(viewport.x_range, columns), _even(viewport.y_range, rows)
    return FieldMesh(xs, ys, np.arange(len(xs)), np.arange(len(ys)))


def _even(span: Range, cells: float) -> Floats:
    return np.linspace(min(span), max(span), max(math.ceil(cells), 2) + 1)


def _through_peaks(
    even: FieldMesh, deviations: Floats, predictor: Predictor, projection: Projection, spare: int
) -> FieldMesh:
    """A narrow RBF makes an island round each support vector, which an even grid steps over."""
    low, cells = even.corner_and_cell
    narrow = [0 < each < 2 * cell for each, cell in zip(deviations, cells, strict=True)]
    if not any(narrow) or predictor.support is None:
        return even
    centres, high = projection.points(predictor.support.vectors), (even.xs[-1], even.ys[-1])
    centres = centres[((centres >= low - cells) & (centres <= high + cells)).all(axis=1)]
    xs, ys = (
        _with_peaks(lines, centres[:, axis], deviations[axis], spare) if narrow[axis] else lines
        for axis, lines in enumerate((even.xs, even.ys))
    )
    return FieldMesh(xs, ys, np.searchsorted(xs, even.xs), np.searchsorted(ys, even.ys))


def _deviations(predictor: Predictor, projection: Projection) -> Floats:
    """Of the bell round a support vector, across and up; 0 where there is no such bell."""
    widths = predictor.peak_widths
    if widths is None:
        return np.zeros(2)
    directions = np.array([projection.plane.across, projection.plane.up])
    with np.errstate(all="ignore"):
        deviations: Floats = np.add.reduce((directions / widths) ** 2, axis=1) ** -0.5
    return deviations


def _with_peaks(lines: Floats, centres: Floats, deviation: float, spare: int) -> Floats:
    centres = np.unique(centres)
    for offsets in _PEAK_OFFSETS:
        if len(centres) * len(offsets) <= spare:
            extra = (centres[:, np.newaxis] + deviation * offsets).ravel()
            return np.union1d(lines, extra[(extra > lines[0]) & (extra < lines[-1])])
    # Too many peaks to give each a line of its own: halve the cells instead.
    return np.union1d(lines, lines[:-1] / 2 + lines[1:] / 2) if len(lines) <= spare else lines


def _shade(
    mesh: Mesh,
    winners: Ints,
    confidence: Floats,
    inks: list[int],
    alphas: tuple[int, ...] = _ALPHAS,
) -> Picture:
    """The colours are translucent, so one picture suits light and dark backgrounds."""
    entries = np.fmin(np.fmax(confidence * len(alphas), 0), len(alphas) - 1).astype(np.int32)
    entries += np.multiply(winners, len(alphas), dtype=np.int32, casting="unsafe")
    packed = _colour_table(tuple(inks), alphas).take(entries, mode="clip")
    packed[np.isnan(confidence)] = 0
    rows, columns = packed.shape
    pixels = np.ascontiguousarray(packed).view(np.uint8).reshape(rows, columns, 4)
    return Picture(pixels, _outer_edges(mesh.xs, columns), _outer_edges(mesh.ys, rows))


@lru_cache(maxsize=8)
def _colour_table(inks: tuple[int, ...], alphas: tuple[int, ...]) -> NDArray[np.uint32]:
    """Every shade of every class, with a pixel's four bytes as one number for a quick look-up."""
    table = np.empty((len(inks), len(alphas), 4), dtype=np.uint8)
    table[..., :3] = class_rgb(max(inks) + 1)[list(inks), np.newaxis]
    table[..., 3] = alphas
    return table.view(np.uint32).ravel()


def _outer_edges(lines: Floats, count: int) -> Range:
    """A node is the centre of its pixel."""
    half = (lines[-1] - lines[0]) / (count - 1) / 2
    return float(lines[0] - half), float(lines[-1] + half)
