"""The screen and the export are two renderers, and each is the other's judge."""

import io

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.look import Look
from svmstudio.plot.figure import build_figure, house_style
from svmstudio.plot.marks import (
    Area,
    Arrow,
    Axis,
    Chart,
    Heatmap,
    Label,
    Lines,
    Markers,
    Picture,
    bars,
    segments,
)
from svmstudio.plot.palette import DARK, LIGHT
from svmstudio.plot.shapes import OUTLINES
from tests.gui.drawing.rendering import painted
from tests.plot.reading import pixels_of

SIDE, RATIO = 192, 2
TURN = np.linspace(0, 2 * np.pi, 300)
CIRCLE = np.column_stack([np.cos(TURN), np.sin(TURN)])
GAP = np.full((1, 2), np.nan)
PLACES = np.array([[-1.0, 1.0], [0.5, -0.5], [1.5, 1.0]])
CELLS = np.array([[0.0, 1.0, 2.0], [3.0, np.nan, 5.0]])

MARKS = {
    **{shape: Markers(PLACES, 0, shape, size=20) for shape in OUTLINES},
    "sizes": Markers(PLACES, 1, size=np.array([8.0, 16, 30]), opacity=0.6),
    "rings": Markers(PLACES, "text", size=24, hollow=True),
    "dotted rings": Markers(PLACES, "text", size=24, hollow=True, dash="dotted"),
    "curve": Lines(CIRCLE * (1.5, 1), width=2),
    "dashes": Lines(np.array([[-1.5, -1], [1.5, 1.2]]), "accent", 2, "dashed"),
    "segments": Lines(segments(PLACES, PLACES - (0.3, 0.8)), "bad", 3),
    "far line": Lines(np.array([[-1e4, -2e4], [1e4, 2e4]]), width=2),
    "hole": Area(np.vstack([1.5 * CIRCLE, GAP, CIRCLE, GAP, 0.5 * CIRCLE]), 2, 0.7),
    "bars": Area(bars(np.array([-1.0, 0, 1]), np.array([1.0, -1.5])), 1, 0.9),
    "arrow": Arrow((-1, -1), (1, 0.5), width=3),
    "heatmap": Heatmap(CELLS, (-1.5, 1.5), (-1, 1), (0, 5)),
    "picture": Picture(np.uint8([[[255, 0, 0, 255]], [[0, 0, 255, 128]]]), (0, 3), (-1, 1), False),
}


def both(mark, palette=LIGHT, y_range=(-2, 2)):
    chart = Chart((mark,), Axis(range=(-2, 2)), Axis(range=y_range), show_axes=False)
    stream = io.BytesIO()
    with house_style(palette):
        figure = build_figure(chart, palette, (7, 5))
        figure.set_size_inches(SIDE / 96, SIDE / 96)
        figure.savefig(stream, format="png", dpi=96 * RATIO)
    frame = Frame((-2, 2), y_range, SIDE * RATIO, SIDE * RATIO, Look(palette), RATIO)
    paper = palette.rgb("paper")
    return painted([mark], frame) - paper, pixels_of(stream.getvalue()) - paper


def disagreement(screen, export, blur):
    """The share of the ink that differs, once antialiasing is blurred away."""
    screen, export = (gaussian_filter(p.astype(float), (blur, blur, 0)) for p in (screen, export))
    return np.abs(screen - export).sum() / np.abs(export).sum()


@pytest.mark.parametrize("name", MARKS)
def test_both_renderers_put_the_same_ink_in_the_same_place(qapp, name):
    assert disagreement(*both(MARKS[name]), blur=3) < 0.15


@pytest.mark.parametrize("name", ["heatmap", "triangle", "arrow"])
def test_they_agree_in_the_dark_with_an_axis_turned_over(qapp, name):
    assert disagreement(*both(MARKS[name], DARK, y_range=(2, -2)), blur=3) < 0.15


def test_the_measure_tells_two_shapes_apart(qapp):
    assert disagreement(both(MARKS["square"])[0], both(MARKS["circle"])[1], blur=3) > 0.15


def test_hatching_is_equally_dense(qapp):
    screen, export = both(Area(1.5 * CIRCLE, "text", hatched=True))
    assert disagreement(screen, export, blur=10) < 0.15


@pytest.mark.parametrize(("anchor", "side"), [((0, 0), (1, -1)), ((1, 1), (-1, 1))])
def test_a_label_lies_on_the_side_that_its_anchor_leaves(qapp, anchor, side):
    for pixels in both(Label((0, 0), "margin", anchor=anchor)):
        rows, columns = np.nonzero(np.abs(pixels).max(axis=2) > 100)
        offsets = (np.column_stack([columns, rows]) - SIDE * RATIO / 2) * side
        assert (offsets.min(axis=0) > -3).all()
        assert (offsets.min(axis=0) < 14).all()
