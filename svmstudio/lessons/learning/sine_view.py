"""The shattering lesson's last family: one parameter, and an infinite VC dimension."""

import math

import numpy as np

from svmstudio.lessons.learning.charts import band
from svmstudio.lessons.lesson import Change, Plot, Point, Readout, Values, View
from svmstudio.lessons.sketch import class_markers
from svmstudio.plot.marks import Axis, Chart, Lines, Mark
from svmstudio.theory.sine import shattering_frequency, sines_at_points

MOST_SINE_POINTS = 40
_BASE = 2  # spreads the points widely enough to be seen together
_WAVES_DRAWN = 16


def sine_view(values: Values) -> View:
    count = values["count"]
    heads = np.random.default_rng(values["labels"]).random(count) < 0.5
    signs = np.where(heads ^ np.isin(np.arange(1, count + 1), list(values["flipped"])), -1.0, 1.0)
    frequency = shattering_frequency(signs, _BASE)
    sines = sines_at_points(frequency, count, _BASE)
    places = np.column_stack([float(_BASE) ** -np.arange(1, count + 1), sines])
    across = (float(places[-1, 0]) / 2, 0.7)
    drawn_to = min(across[1], 2 * _WAVES_DRAWN / frequency)
    xs = np.geomspace(across[0], drawn_to, 3000)
    marks: tuple[Mark, ...] = (
        band((drawn_to, across[1]), -0.01, 0.01, "muted", ""),
        Lines(np.column_stack([xs, np.sin(np.pi * frequency * xs)]), "muted", width=1.0),
        Lines(np.column_stack([across, [0.0, 0.0]]), "text", width=1.0),
        *class_markers(places, (signs > 0).astype(np.intp), 9.0 if count <= 20 else 6.0),
    )
    chart = Chart(
        marks,
        Axis("x", across, log=True),
        Axis("sin ax", (-1.2, 1.2)),
        "Click a point to flip its label",
    )
    return View(
        show_svm=False,
        readouts=(
            Readout("a", f"{frequency:,} π"),
            Readout("Labels matched", f"{np.count_nonzero(np.sign(sines) == signs)} of {count}"),
            Readout("Parameters", "1"),
            Readout("VC dimension", "∞"),
        ),
        plots=(Plot(chart, on_click=_flip, aspect=0.8),),
        note="These points are x = ½, ¼, ⅛, ... on a line, not those on the canvas. The binary "
        "digits of a/π hold their labels, so every labelling has its a."
        + (" In the grey band the wave is too fast to draw." if drawn_to < across[1] else ""),
    )


def _flip(values: Values, at: Point) -> Change:
    place = min(max(round(-math.log(at[0], _BASE)), 1), values["count"])
    return Change(values={"flipped": values["flipped"] ^ {place}})
