import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSizeF
from PySide6.QtGui import QGuiApplication

from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.drawing.legend import LegendLayout
from svmstudio.gui.drawing.look import Look, appearance
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.plot.marks import Axis, Chart, Heatmap, Markers
from svmstudio.plot.palette import DARK, LIGHT
from tests.gui.drawing.rendering import pixels_in
from tests.gui.driving import LEFT, load, settle, wait_until
from tests.gui.files.answering import save_figure
from tests.plot.reading import centre_of, inked

POINT = Markers(np.array([[100.0, 3.0]]), "bad", size=14)
CHART = Chart((POINT,), Axis("=C", (1, 1e3), log=True), Axis("score", (4, 0)), "a<b")


@pytest.fixture(autouse=True)
def _light_look(qapp):
    before = appearance().look
    appearance().set_look(Look())
    yield
    appearance().set_look(before)


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(view := ChartView())
    view.set_chart(CHART)
    view.resize(360, 260)
    view.show()
    return view


def seen(widget):
    return pixels_in(widget.grab().toImage())


def test_a_click_on_a_drawn_point_reports_its_coordinates(qtbot, view):
    x, y = centre_of(inked(seen(view), LIGHT.rgb("bad")))
    with qtbot.waitSignal(view.clicked) as click:
        qtbot.mouseClick(view, LEFT, pos=QPoint(round(x), round(y)))
    assert click.args == pytest.approx([100, 3], rel=0.03)


def test_a_drag_is_no_click_and_reports_its_pixels(qtbot, view):
    start = view.position_of(10, 1)
    with qtbot.assertNotEmitted(view.clicked), qtbot.waitSignal(view.turned) as turn:
        qtbot.mousePress(view, LEFT, pos=start)
        qtbot.mouseMove(view, start + QPoint(40, 20))
        qtbot.mouseRelease(view, LEFT, pos=start + QPoint(40, 20))
    assert turn.args == [40, 20]


def test_a_click_just_outside_stays_within_the_axes(qtbot, view):
    with qtbot.waitSignal(view.clicked) as click:
        qtbot.mouseClick(view, LEFT, pos=view.position_of(1e3, 4) + QPoint(2, 2))
    assert click.args == pytest.approx([1e3, 4])


def test_a_chart_follows_the_theme(view):
    appearance().set_look(Look(DARK))
    assert inked(seen(view), DARK.rgb("paper"), 2).mean() > 0.7


def test_equal_scales_are_equal_and_any_size_paints(view):
    heatmap = Heatmap(np.eye(2), (0, 4), (0, 2), (0, 1), legend="K")
    view.set_chart(Chart((heatmap,), Axis(), Axis(), equal_scales=True))
    step = view.position_of(2, 2) - view.position_of(0, 0)
    assert step.x() == pytest.approx(-step.y(), abs=1.5)
    for size in ((1, 1), (30, 400), (400, 30)):
        view.setFixedSize(*size)
        assert seen(view).shape[1::-1] == size


def test_a_chart_exports_its_numbers_and_its_picture(view, tmp_path, monkeypatch):
    view.actions()[0].trigger()
    save_figure(view, monkeypatch, tmp_path / "numbers", "CSV table (*.csv)")
    view.export()
    save_figure(view, monkeypatch, tmp_path / "chart.pdf")
    QGuiApplication.clipboard().clear()
    view.copy()
    wait_until(lambda: not QGuiApplication.clipboard().image().isNull())
    rows = list(csv.reader((tmp_path / "numbers.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["series", "'=C", "score"], ["markers 1", "100.0", "3.0"]]
    assert (tmp_path / "chart.pdf").read_bytes().startswith(b"%PDF")
    assert inked(pixels_in(QGuiApplication.clipboard().image()), LIGHT.rgb("bad")).any()
    QGuiApplication.clipboard().clear()


def test_a_hundred_classes_do_not_overflow_a_legend(qapp):
    entries = [Markers(POINT.points, k, legend=f"class {k} " * 20) for k in range(100)]
    size = LegendLayout(entries, Look(), QSizeF(200, 150)).size
    assert 0 < size.width() <= 201
    assert 100 < size.height() <= 150


def test_the_canvas_shows_a_point_where_the_mouse_finds_it(window):
    load(window, [[1e6, 0], [1e6 + 3, 2]], [0, 1], kernel="linear")
    window.workbench.set_display(model=False, legend=False)
    settle(window)
    drawn = centre_of(inked(seen(window.canvas.viewport()), LIGHT.rgb(1)))
    assert drawn == pytest.approx(window.canvas.to_pixel(1e6 + 3, 2).toTuple(), abs=1.01)


def shown(qtbot, widget, width):
    qtbot.addWidget(widget)
    widget.setFixedWidth(width)
    widget.show()
    wait_until(lambda: widget.ready)
    return widget


def test_formulas_become_pictures_and_the_rest_stays_text(qtbot):
    text = shown(qtbot, RichText(r"If a <b> c, **then** $x_1 * y_1$ and $$\sum_i a_i$$ end"), 300)
    assert text.toPlainText().split() == ["If", "a", "<b>", "c,", "then", "￼", "and", "￼", "end"]


def test_text_grows_to_fit_and_follows_the_presentation_scale(qtbot):
    text = shown(qtbot, RichText("The margin is $2/w$ wide. " * 8), 400)
    heights = [text.height()]
    text.setFixedWidth(200)
    heights.append(text.height())
    appearance().set_look(Look(scale=1.5))
    assert heights[0] < heights[1] < text.height()
    assert text.verticalScrollBar().maximum() == 0


def test_a_wide_formula_shrinks_instead_of_being_cut(qtbot):
    formula = shown(qtbot, RichText("$$" + "+".join(["x_1"] * 20) + "$$"), 200)
    pixels = seen(formula)
    columns = np.flatnonzero((np.abs(pixels - pixels[0, 0]).max(axis=2) > 30).any(axis=0))
    assert 0 < columns[0] < 15
    assert 185 < columns[-1] < 199
