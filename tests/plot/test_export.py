import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from svmstudio.base.errors import InputError
from svmstudio.plot.export import chart_bytes, save_chart, typeset
from svmstudio.plot.figure import build_figure, house_style
from svmstudio.plot.marks import Area, Arrow, Axis, Chart, Heatmap, Label, Lines, Markers
from svmstudio.plot.palette import LIGHT
from tests.plot.reading import centre_of, inked, pixels_of

POINT = np.array([[0.3, 0.6]])
NOTHING = np.empty((0, 2))
SIMPLE = Chart((Markers(POINT, 0, legend="A"), Lines(np.eye(2))), Axis("x"), Axis("y"), "Title")


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_ending_chooses_the_format_and_the_file_is_reproducible(tmp_path, name, start):
    save_chart(SIMPLE, tmp_path / name, dpi=50)
    first = (tmp_path / name).read_bytes()
    save_chart(SIMPLE, tmp_path / name, dpi=50)
    assert first.startswith(start)
    assert (tmp_path / name).read_bytes() == first


def test_an_unknown_ending_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf"):
        save_chart(SIMPLE, tmp_path / "a.gif")
    assert not list(tmp_path.iterdir())


def test_vector_files_hold_no_bitmap_and_no_type_3_font():
    assert b"<image" not in chart_bytes(SIMPLE, "svg")
    assert b"/Type3" not in chart_bytes(SIMPLE, "pdf")


def test_users_text_is_shown_as_typed():
    names = ["_other", "$5 or $6", r"$\nonsense$", "a<b & c --", "猫"]
    marks = tuple(Markers(POINT, index, legend=name) for index, name in enumerate(names))
    chart = Chart((*marks, Label((0.3, 0.6), names[2])), Axis(names[2]), Axis(names[3]), names[2])
    with house_style(LIGHT):
        legend = build_figure(chart, LIGHT, (7, 5)).axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == names
    drawing = ElementTree.fromstring(chart_bytes(replace(chart, subtitle="a\x01b"), "svg"))
    assert {*names, "ab"} <= {text.text for text in drawing.iterfind(".//{*}text")}


@pytest.mark.parametrize(("size", "text_size"), [((3.3, 2.5), 8), ((10, 6), 20)])
@pytest.mark.parametrize("count", [1, 3])
def test_a_figure_has_the_size_that_was_asked_for(size, text_size, count):
    marks = Markers(POINT, 0, legend="A class"), Lines(NOTHING, legend="Boundary")
    chart = Chart(marks, Axis("Across"), Axis("Up"), "A title")
    charts, heading = chart if count == 1 else [chart] * count, "Heading"
    png = chart_bytes(charts, "png", size=size, dpi=50, text_size=text_size, heading=heading)
    pixels = pixels_of(png)
    assert pixels.shape[1::-1] == (round(50 * size[0]), round(50 * size[1]))
    assert all((edge == 255).all() for edge in (*pixels[[0, -1]], pixels[:, 0], pixels[:, -1]))


def test_marks_far_from_the_origin_stay_aligned_and_scale_with_the_resolution():
    at = np.array([[1e6 + 0.3, 1e6 + 0.6]])
    marks = (
        Lines(at + np.array([[0, -0.2], [0, 0.2]]), "good", 2),
        Markers(at, 0, size=12),
        Markers(at, "bad", size=30, hollow=True),
    )
    chart = Chart(marks, Axis(range=(1e6, 1e6 + 1)), Axis(range=(1e6, 1e6 + 1)), show_axes=False)
    areas = []
    for dpi in (200, 400):
        pixels = pixels_of(chart_bytes(chart, "png", size=(3, 3), dpi=dpi))
        line, marker, ring = (inked(pixels, LIGHT.rgb(ink)) for ink in ("good", 0, "bad"))
        assert centre_of(ring) == pytest.approx(centre_of(marker), abs=1)
        assert centre_of(line) == pytest.approx(centre_of(marker), abs=1.5)
        areas.append(marker.sum())
    assert areas[1] / areas[0] == pytest.approx(4, rel=0.1)


def test_empty_and_degenerate_marks_export():
    marks = (
        Markers(NOTHING, 0, size=np.empty(0), hollow=True, dash="dotted", legend="none"),
        Lines(NOTHING, legend="line"),
        Area(NOTHING, 1, hatched=True, legend="area"),
        Arrow((1, 1), (1, 1), legend="arrow"),
        Label((np.nan, 1), "lost"),
        Heatmap(np.full((1, 1), np.nan), (1, 2), (1, 2), (3, 3), legend="flat"),
    )
    for chart in (Chart(marks, Axis(log=True), Axis()), Chart((), Axis(), Axis())):
        assert pixels_of(chart_bytes(chart, "png", dpi=40)).std() > 0


def test_threads_do_not_disturb_each_other():
    with ThreadPoolExecutor(3) as pool:
        formulas = [pool.submit(typeset, rf"\frac{{x_{n}}}{{2}}") for n in range(4)]
        pictures = list(pool.map(lambda _: chart_bytes(SIMPLE, "png", dpi=40), range(3)))
    assert len(set(pictures)) == 1
    assert all(formula.result().bottom < 0 < formula.result().top for formula in formulas)


def test_importing_the_exporter_does_not_import_matplotlib():
    code = "import sys, svmstudio.plot.export; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("stem", "all_fit"), [("kind", True), ("a long name " * 4, False)])
def test_the_legend_of_a_hundred_classes_is_smaller_than_the_plot(stem, all_fit):
    marks = [Markers(POINT, label, legend=f"{stem} {label}") for label in range(100)]
    chart = Chart((*marks, Lines(np.eye(2), legend="Boundary")), Axis("x"), Axis("y"))
    with house_style(LIGHT):
        (axes,) = build_figure(chart, LIGHT, (7, 5)).axes
        legend = axes.get_legend()
        assert legend.get_window_extent().height < 0.7 * axes.get_window_extent().height
    *classes, last = (text.get_text() for text in legend.get_texts())
    assert last == "Boundary"
    assert classes[-1] == ("kind 99" if all_fit else f"{101 - len(classes)} more")
