from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from svmstudio.gui.drawing.frame import Frame
from svmstudio.gui.drawing.look import Look
from svmstudio.gui.drawing.markers import MarkerLayer
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.plot.marks import Area, Arrow, Heatmap, Label, Lines, Markers, Picture
from svmstudio.plot.palette import DARK, LIGHT
from tests.gui.drawing.rendering import painted
from tests.plot.reading import centre_of, inked

FRAME = Frame((0, 4), (0, 3), 400, 300, Look())


def crowd(points, ringed):
    return [
        Markers(points[::2], 0, size=4.5),
        Markers(points[1::2], 1, size=4.5),
        Markers(points[ringed], "text", size=11, hollow=True, opacity=0.5),
    ]


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_the_kept_layer_always_equals_a_fresh_painting(qapp, ratio):
    rng = np.random.default_rng(1)
    points, ringed = rng.uniform(-1, 5, (4000, 2)), rng.random(4000) < 0.1
    frame = replace(FRAME, width=400 * ratio, height=300 * ratio, pixel_ratio=ratio)
    kept = MarksPainter()
    for step in range(36):
        match step % 6:
            case 0:
                points = points.copy()
                points[rng.integers(0, len(points), 8)] = rng.uniform(-0.1, 4.1, (8, 2))
            case 1:
                ringed = ringed ^ (rng.random(len(points)) < 0.01)
            case 2:
                points, ringed = np.vstack([points, points[:6]]), np.append(ringed, ringed[:6])
            case 3 | 4:
                x, y = rng.integers(-40, 40, 2) / 100 * (step % 4 != 0, 1)
                (left, right), (bottom, top) = frame.x_range, frame.y_range
                frame = replace(frame, x_range=(left + x, right + x), y_range=(bottom + y, top + y))
            case 5:
                frame = replace(frame, look=Look(DARK if step % 12 == 5 else LIGHT))
        marks = crowd(points, ringed)
        assert np.array_equal(painted(marks, frame, kept), painted(marks, frame)), step


def test_a_drag_or_a_pan_stamps_only_a_few_of_100_000_markers(qapp, monkeypatch):
    points = np.random.default_rng(2).uniform((0, 0), (4, 3), (100_000, 2))
    moved = points.copy()
    moved[0] = (2, 2)
    layer, image = MarkerLayer(), QImage(400, 300, QImage.Format.Format_RGB32)
    counts = []
    monkeypatch.setattr(
        layer, "_stamp", lambda stamps, _: counts.append(sum(len(each.xs) for each in stamps))
    )
    for shown, x_range in ((points, (0, 4)), (moved, (0, 4)), (moved, (0.05, 4.05))):
        with QPainter(image) as painter:
            layer.paint(painter, [Markers(shown, 0, size=3)], replace(FRAME, x_range=x_range))
    assert counts[0] == 100_000
    assert 0 < counts[1] < 4_000
    assert counts[2] < 20_000


def test_presentation_scale_enlarges_a_marker_in_place(qapp):
    marks = [Markers(np.array([[1.0, 2.0]]), 0, size=20)]
    small, large = (
        inked(painted(marks, replace(FRAME, look=Look(scale=scale))), LIGHT.rgb(0))
        for scale in (1, 2)
    )
    assert large.sum() / small.sum() == pytest.approx(4, rel=0.1)
    assert centre_of(large) == pytest.approx([100, 100], abs=0.1)


def test_a_spike_in_a_dense_curve_is_kept(qapp):
    points = np.column_stack([np.linspace(0, 4, 5000), np.full(5000, 0.5)])
    points[2500, 1] = 2.5
    assert inked(painted([Lines(points, width=2)], FRAME), LIGHT.rgb("text"))[52:60].any()


def test_marks_that_are_far_away_or_not_numbers_paint_nothing(qapp):
    wild = np.array([[np.nan, 1], [np.inf, 1], [1e300, 1e300], [2e300, 1e300], [1e30, 5e30]])
    marks = [
        Markers(wild, 0),
        Lines(wild, dash="dashed"),
        Area(wild, 0),
        Arrow((1e300, 1e300), (2e300, 1e300)),
        Label((np.nan, 1e300), "lost"),
        Heatmap(np.eye(2), (1e30, 2e30), (0, 1), (0, 1)),
        Lines(np.empty((0, 2))),
    ]
    assert (painted(marks, FRAME) == 255).all()


def test_a_deep_zoom_still_shows_the_cell_and_the_dashed_line_under_it(qapp):
    frame = replace(FRAME, x_range=(0.25, 0.250004), y_range=(0.25, 0.250003))
    line = Lines(np.array([[-9, 0.250001], [9, 0.250001]]), "bad", 2, "dashed")
    pixels = painted([Heatmap(np.eye(200), (0, 1), (0, 1), (1, 9), "grey"), line], frame)
    assert (pixels[50] == 0).all()
    assert inked(pixels, LIGHT.rgb("bad"))[200].mean() == pytest.approx(0.6, abs=0.1)


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_a_draft_backdrop_is_within_a_shade_of_the_smooth_one(qapp, ratio):
    pixels = np.zeros((45, 60, 4), np.uint8)
    pixels[..., 0] = 255
    pixels[..., 3] = 10 + np.add.outer(np.arange(45), np.arange(60))
    marks = [Picture(pixels, FRAME.x_range, FRAME.y_range, smooth=True)]
    frame = replace(FRAME, width=401 * ratio, height=301 * ratio, pixel_ratio=ratio)
    draft = MarksPainter()
    draft.paint = partial(draft.paint, draft=True)
    gaps = np.abs(painted(marks, frame, draft).astype(int) - painted(marks, frame))
    assert gaps[:-1, :-1].max() <= 2
