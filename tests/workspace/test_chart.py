import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from svmstudio.plot.export import chart_bytes
from svmstudio.plot.palette import LIGHT
from svmstudio.workspace.scene import scene_chart
from tests.workspace.scenes import document_of, scene_of


def far_away_chart(offset):
    chart = scene_chart(scene_of(document_of([(offset, 0)], [(offset + 2, 0)], C=10)))
    marks = (replace(m, legend="") if hasattr(m, "legend") else m for m in chart.marks)
    return replace(chart, marks=tuple(marks), show_axes=False)


def test_a_large_png_far_from_the_origin_keeps_markers_rings_and_curves_aligned():
    image = Image.open(io.BytesIO(chart_bytes(far_away_chart(1e6), "png", dpi=400)))
    pixels = np.asarray(image.convert("RGB"), dtype=np.int16)

    def columns_of(ink, within):
        return np.flatnonzero((np.abs(pixels - LIGHT.rgb(ink)).max(axis=2) < within).any(axis=0))

    def middle(columns):
        return (columns[0] + columns[-1]) / 2

    dark = columns_of("text", 45)
    left_ring, boundary, right_ring = np.split(dark, np.flatnonzero(np.diff(dark) > 50) + 1)
    # A class's colour is that of its marker and of the margin through it.
    first, second = columns_of(0, 12), columns_of(1, 12)
    assert max(np.ptp(first), np.ptp(second)) < np.ptp(left_ring)
    assert middle(first) == pytest.approx(middle(left_ring), abs=1.5)
    assert middle(second) == pytest.approx(middle(right_ring), abs=1.5)
    assert middle(boundary) == pytest.approx((middle(first) + middle(second)) / 2, abs=1.5)
    assert len(boundary) >= 5, "lines scale with the resolution"


def test_an_svg_far_from_the_origin_is_the_same_drawing_as_one_near_it():
    def coordinates(offset):
        svg = chart_bytes(far_away_chart(offset), "svg").decode()
        paths = " ".join(re.findall(r'\s(?:d|x|y)="([^"]*)"', svg))
        return [float(number) for number in re.findall(r"-?[\d.]+", paths)]

    near = coordinates(0)
    assert len(near) > 20
    assert coordinates(1e6) == pytest.approx(near, abs=0.01)
