"""A model's decision function over a view: shaded regions, the boundary and the margins."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.model import Model
from svmstudio.workspace.document import Document
from svmstudio.workspace.field.contours import level_lines, region_borders
from svmstudio.workspace.field.grid import Grid, choose_grid
from svmstudio.workspace.field.shading import shade
from svmstudio.workspace.marks import Lines
from svmstudio.workspace.scene import Layers
from svmstudio.workspace.viewport import Viewport

_NO_POINTS = np.empty((0, 2))
_MARGIN_WIDTH = 1.3
_FADED = 1e-90


def field_layers(document: Document, model: Model, viewport: Viewport, draft: bool) -> Layers:
    """Where f overflows, nothing is drawn."""
    grid = choose_grid(model, document.projection, viewport, draft)
    inks = [document.data.classes.index(name) for name in model.classes]
    with np.errstate(all="ignore"):
        scores = model.scores_on_grid(document.plane, grid.xs, grid.ys)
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
