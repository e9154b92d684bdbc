"""The detector lesson's charts: rows of small pictures, each under its caption."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.detector.hog import gradient_magnitudes, without_ring
from svmstudio.detector.images import Pixels, from_grey
from svmstudio.detector.model import Detector, Layout
from svmstudio.detector.pictures import picture
from svmstudio.detector.training import Trained
from svmstudio.lessons.experiment import Plot
from svmstudio.plot.marks import Axis, Chart, Heatmap, Label, Mark, Range

# A plate is 1 wide.
_GAP = 0.015
_CAPTION = 0.07
_TALLEST = 0.5
_SHOWN = 8  # support vectors of each class

Tile = Callable[[Range, Range], Mark]

_GLYPH = 21  # pixels along a cell's side


def window_plate(patch: Pixels, features: Floats, layout: Layout) -> Plot:
    gradients, cells = (
        without_ring(gradient_magnitudes(patch), layout),
        cell_means(features, layout),
    )
    tiles = {
        "Window": _pixels(without_ring(patch, layout), smooth=False),
        "Gradients": _pixels(from_grey(gradients / (gradients.max() or 1)), smooth=False),
        "HOG, x": _glyphs(cells, cells.max()),
    }
    return _captioned(tiles, layout)


def weights_plate(detector: Detector, features: Floats) -> Plot:
    layout = detector.layout
    cells = cell_means(detector.weights, layout)
    brightest = float(np.percentile(np.abs(cells), 99))
    evidence = cell_totals(detector.weights * features, layout).sum(axis=2)[::-1]
    reach = float(np.abs(evidence).max()) or 1.0
    tiles: dict[str, Tile] = {
        "w > 0": _glyphs(cells, brightest),
        "w < 0": _glyphs(-cells, brightest),
        "w·x by cell": lambda x, y: Heatmap(evidence, x, y, (-reach, reach), "diverging"),
    }
    return _captioned(tiles, layout)


def support_plate(trained: Trained, monitor: Monitor) -> Plot:
    """The support vectors of each class with the largest α, and of those the lowest y·f(x)."""
    layout, top = trained.detector.layout, 0.0
    marks: list[Mark] = []
    order = np.lexsort((trained.signs * trained.scores, -trained.alpha))
    support = order[trained.alpha[order] > 0]
    for sign, name in (1, "objects"), (-1, "background"):
        rows = support[trained.signs[support] == sign]
        caption = f"Support vectors: {name} ({len(rows):,})"
        marks.append(Label((0.0, top - _CAPTION / 2), caption, anchor=(0.0, 0.5)))
        tiles = []
        # A window and its mirror image would look like one window shown twice.
        cutouts = dict.fromkeys(replace(trained.cutouts[row], mirrored=False) for row in rows)
        for cutout in list(cutouts)[:_SHOWN]:
            monitor.check()
            tiles.append(_pixels(without_ring(cutout.patch(layout), layout)))
        placed, top = _row(tiles, _SHOWN, top - _CAPTION, layout)
        marks += placed
    return _plot(marks, top)


def _pixels(pixels: Pixels, smooth: bool = True) -> Tile:
    return lambda x, y: picture(pixels, x, y, smooth)


def _glyphs(cells: Floats, brightest: float) -> Tile:
    return _pixels(from_grey(glyph_image(cells, brightest)))


def _captioned(tiles: dict[str, Tile], layout: Layout) -> Plot:
    marks, bottom = _row(list(tiles.values()), len(tiles), -_CAPTION, layout)
    marks += [Label(((k + 0.5) / len(tiles), -_CAPTION / 2), text) for k, text in enumerate(tiles)]
    return _plot(marks, bottom)


def _row(tiles: Sequence[Tile], slots: int, top: float, layout: Layout) -> tuple[list[Mark], float]:
    """The marks, and where the row ends."""
    aspect = layout.width / layout.height
    height = min((1 / slots - _GAP) / aspect, _TALLEST)
    middles, half = (np.arange(len(tiles)) + 0.5) / slots, height * aspect / 2
    marks = [
        tile((middle - half, middle + half), (top - height, top))
        for tile, middle in zip(tiles, middles.tolist(), strict=True)
    ]
    return marks, top - height


def _plot(marks: Sequence[Mark], bottom: float) -> Plot:
    x, y = Axis(range=(0.0, 1.0)), Axis(range=(bottom, 0.0))
    return Plot(Chart(tuple(marks), x, y, equal_scales=True, show_axes=False))


def cell_totals(values: Floats, layout: Layout) -> Floats:
    """(rows, columns, bins): a window's values, summed over the blocks that share each cell."""
    rows, columns, _ = layout.shape
    blocks = values.reshape(rows, columns, layout.block, layout.block, layout.bins)
    cells = np.zeros((layout.height // layout.cell, layout.width // layout.cell, layout.bins))
    for down, across in np.ndindex(layout.block, layout.block):
        cells[down : down + rows, across : across + columns] += blocks[:, :, down, across]
    return cells


def cell_means(values: Floats, layout: Layout) -> Floats:
    return cell_totals(values, layout) / cell_totals(np.ones(layout.features), layout)


def glyph_image(cells: Floats, brightest: float) -> Floats:
    """In each cell, a stroke along the edge that each positive bin sees. From 0 to 1, top first."""
    rows, columns, bins = cells.shape
    angles = (np.arange(bins) * np.pi / bins)[:, np.newaxis, np.newaxis]
    y, x = np.indices((_GLYPH, _GLYPH)) - _GLYPH // 2
    # A stroke is square to its gradient, so it fades with the distance along the gradient.
    strokes = (1.3 - np.abs(x * np.cos(angles) + y * np.sin(angles))).clip(0, 1)
    strokes *= np.hypot(x, y) < _GLYPH / 2 - 1
    strengths = (cells / (brightest or 1.0)).clip(0, 1)
    tiles = (strengths[..., np.newaxis, np.newaxis] * strokes).max(axis=2)
    image: Floats = tiles.transpose(0, 2, 1, 3).reshape(rows * _GLYPH, columns * _GLYPH)
    return image
