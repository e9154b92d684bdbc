import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmstudio.lessons.sketch import alpha_chart
from svmstudio.plot.axes import linear_ticks, linearise
from svmstudio.plot.legend import legend_entries
from svmstudio.plot.marks import Axis, Bars, Chart, Heatmap, Lines, Markers, bars
from svmstudio.plot.numbers import chart_numbers


@given(st.integers(-12, 12), st.floats(-1e4, 1e4), st.floats(1, 10), st.integers(3, 12))
def test_each_tick_says_where_it_is(power, start, length, most):
    low, high = start * 10.0**power, (start + length) * 10.0**power
    ticks = linear_ticks(low, high, most)
    assert 1 <= len(ticks) <= most + 1
    for place, text in ticks:
        assert low - 1e-6 * (high - low) <= place <= high + 1e-6 * (high - low)
        said = float(text.replace("−", "-").replace(",", ""))
        assert said == pytest.approx(place, rel=0, abs=1e-6 * (high - low))


def test_a_log_axis_places_values_by_their_logarithm_and_skips_the_rest():
    line = Lines(np.array([[0.0, 1], [10, 2], [1e4, 3]]))
    (placed,), x, _ = linearise(Chart((line,), Axis(range=(1, 1e4), log=True), Axis()))
    np.testing.assert_array_equal(placed.points[:, 0], [np.nan, 1, 4])
    assert [text for _, text in x.ticks(6)] == ["1", "10", "100", "1,000", "10⁴"]
    assert x.value(2) == 100


def test_ranges_leave_room_round_points_but_not_round_pictures():
    points = Markers(np.array([[0.0, 5], [10, 5]]), 0)
    _, x, y = linearise(Chart((points,), Axis(), Axis()))
    assert x.range == (-0.5, 10.5)
    assert y.range[0] < 5 < y.range[1]
    heatmap = Heatmap(np.eye(2), (0, 10), (0, 8), (0, 1))
    _, x, y = linearise(Chart((heatmap, points), Axis(), Axis()))
    assert (x.range, y.range) == ((0, 10), (0, 8))


def test_a_legend_lists_classes_first_and_merges_equal_names():
    points = np.zeros((1, 2))
    margin, other_margin = (Lines(points, ink, legend="Margin") for ink in (0, 1))
    namesake = Markers(points, 0, legend="Margin")
    assert legend_entries([margin, other_margin, Lines(points), namesake]) == [namesake, margin]


def test_a_charts_numbers_have_cell_centres_and_the_names_on_its_axes():
    heatmap = Heatmap(np.array([[7.0, 8.0]]), (1, 1e4), (-0.5, 0.5), (0, 9), legend="score")
    curve = Lines(np.array([[2.0, 3.0], [np.nan, np.nan]]), legend="curve")
    chart = Chart((heatmap, curve), Axis("C", log=True), Axis("class", ticks=((0, "cat"),)))
    header, rows = chart_numbers(chart)
    assert header == ("series", "C", "class", "value")
    assert list(rows) == [
        ("score", pytest.approx(10), "cat", 7),
        ("score", pytest.approx(1000), "cat", 8),
        ("curve", 2, 3, ""),
    ]


def test_a_bar_is_one_row_with_its_middle_and_its_own_height():
    stacked = Bars(bars(np.array([0.0, 1, 3]), np.array([4.0, -2]), 10.0), 0, legend="A")
    _, rows = chart_numbers(Chart((stacked,), Axis(), Axis()))
    assert list(rows) == [("A", 0.5, 4), ("A", 2, -2)]
    _, rows = chart_numbers(alpha_chart(np.array([0.5, 0, 0.25]), np.array([0, 1, 0])))
    assert sorted(row[1:] for row in rows) == [(1, 0.5), (2, 0), (3, 0.25)]
