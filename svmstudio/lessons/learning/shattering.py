"""A family shatters some points if it can give them every labelling."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Choice, Number, Slider
from svmstudio.lessons.experiment import (
    CANVAS,
    Change,
    Experiment,
    Numbers,
    Output,
    Plot,
    Point,
    Readout,
    State,
    Values,
    yes_or_no,
)
from svmstudio.lessons.learning.charts import band
from svmstudio.lessons.sketch import class_markers
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Area, Axis, Chart, Lines, Mark, Picture
from svmstudio.plot.palette import class_rgb
from svmstudio.theory.separability import cover_count, labellings
from svmstudio.theory.vc import (
    FAMILIES,
    Discriminant,
    Family,
    realisations,
    shattering_frequency,
    sines_at_points,
)
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import relabel_points

_MOST_POINTS = 8
_BATCH = 32

# The gallery.
_PIXELS = 40  # across a tile
_GUTTER = 2  # pixels on each side of it
_PITCH = _PIXELS + 2 * _GUTTER
_HALF = _PIXELS / _PITCH / 2
_TINT = 60
_FRAME = _HALF * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]])

_MOST_SINE_POINTS = 40
_BASE = 2  # spreads the points widely enough to be seen together
_WAVES_DRAWN = 16


class _Gallery:
    """A tile for each labelling, one unit apart in reading order. `add` fills the next."""

    def __init__(self, points: Floats) -> None:
        self.signs = labellings(len(points))
        self.size = len(self.signs)
        self._centre: Floats = (points.min(axis=0) + points.max(axis=0)) / 2
        self._reach = 1.35 * float(np.abs(points - self._centre).max()) or 1.0
        # The stage is wider than it is tall.
        self._columns = min(max(8, 2 ** math.ceil(len(points) / 2)), self.size // 2)
        self._rows = math.ceil(self.size / self._columns)
        row, column = np.divmod(np.arange(self.size), self._columns)
        self._middles = np.column_stack([column + 0.5, self._rows - row - 0.5])
        self._points = (points - self._centre) / self._reach * _HALF
        self._mesh = Mesh(*[np.linspace(-_HALF, _HALF, _PIXELS)] * 2)
        self.clear()

    @property
    def complete(self) -> bool:
        return len(self.found) == self.size

    def clear(self) -> None:
        self.found: list[Discriminant | None] = []
        self._lines = [np.empty((0, 2))]
        self._pixels = np.zeros((self._rows * _PITCH, self._columns * _PITCH, 4), np.uint8)

    def add(self, found: Discriminant | None) -> None:
        middle = self._middles[len(self.found)]
        self.found.append(found)
        if found is None:
            return
        scores = found(self._centre + self._mesh.points / _HALF * self._reach)
        self._lines += [middle + self._mesh.zero_line(scores), np.full((1, 2), np.nan)]
        left, bottom = middle.astype(np.intp) * _PITCH + _GUTTER
        tile = self._pixels[bottom : bottom + _PIXELS, left : left + _PIXELS]
        tile[..., :3] = class_rgb(2)[(scores > 0).astype(np.intp)].reshape(_PIXELS, _PIXELS, 3)
        tile[..., 3] = _TINT

    def tile_at(self, at: Point) -> int | None:
        hits = np.flatnonzero(np.abs(self._middles - at).max(axis=1) <= 0.5)
        return int(hits[0]) if len(hits) else None

    def chart(self, current: int) -> Chart:
        impossible = [tile for tile, found in enumerate(self.found) if found is None]
        across, up = (0.0, float(self._columns)), (0.0, float(self._rows))
        places = (self._middles[:, np.newaxis] + self._points).reshape(-1, 2)
        size = min(7.0, 28 / self._rows)
        marks: tuple[Mark, ...] = (
            Picture(self._pixels.copy(), across, up, smooth=False),
            Area(self._frames(impossible), "bad", opacity=0.35, hatched=True),
            Lines(self._frames(impossible), "bad", width=1.0),
            Lines(np.vstack(self._lines), "text", width=1.0),
            Lines(self._frames([current]), "accent", width=2.5),
            *class_markers(places, (self.signs > 0).astype(np.intp).ravel(), size),
        )
        title = f"All {self.size} labellings" + ("; hatched: impossible" if impossible else "")
        return Chart(marks, Axis("", across), Axis("", up), title, True, show_axes=False)

    def _frames(self, tiles: list[int]) -> Floats:
        corners: Floats = self._middles[tiles][:, np.newaxis] + _FRAME
        return corners.reshape(-1, 2)


def output(state: State) -> Iterator[Output]:
    if state.wants("sine", "frequency", "matched"):
        yield _sine_view(state.values)
        return
    family, points = FAMILIES[state["family"]], _points(state.document)
    # Relabelling the points changes nothing in the gallery, so it is kept.
    gallery = state.remember("gallery", (family, points.tobytes()), lambda: _Gallery(points))
    if not gallery.complete:
        gallery.clear()
        for found in realisations(family, points):
            state.monitor.step(len(gallery.found) / gallery.size, "Trying every labelling")
            gallery.add(found)
            if len(gallery.found) % _BATCH == 0 and not gallery.complete:
                yield _output(state.document, family, gallery)
    yield _output(state.document, family, gallery)


def _points(document: Document) -> Floats:
    if not len(document):
        raise InputError("Click on the canvas to place a point.")
    if len(document) > _MOST_POINTS:
        raise InputError(f"The gallery takes up to {_MOST_POINTS} points. Delete some, or undo.")
    return document.points


def _output(document: Document, family: Family, gallery: _Gallery) -> Output:
    count = len(document)
    current = int((document.data.y > 0) @ 2 ** np.arange(count))
    realised = sum(found is not None for found in gallery.found)
    numbers: Numbers = {
        "tally": f"{realised} of {gallery.size}",
        "dimension": family.vc_dimension,
    }
    if gallery.complete:
        numbers |= {"realised": realised, "shattered": realised == gallery.size}
        if failures := [i.bit_count() for i, found in enumerate(gallery.found) if found is None]:
            numbers["smallest_side"] = min(failures)
    if np.isfinite(family.vc_dimension):
        numbers["cover"] = cover_count(count, int(family.vc_dimension) - 1)
    overlays: tuple[Mark, ...] = ()
    if current < len(gallery.found):
        numbers["possible"] = (found := gallery.found[current]) is not None
        if found is not None:
            line = Mesh.around(document.points).boundary(found)
            overlays = (Lines(line, "accent", width=2.0, legend="Separator"),)
    plots = {
        "gallery": Plot(gallery.chart(current), on_click=partial(_choose_tile, document, gallery)),
        "labels": Plot(_label_chart(document, overlays), on_click=partial(_relabel, document)),
    }
    return Output(overlays=overlays, show_svm=False, numbers=numbers, plots=plots, lacks=("sine",))


def _label_chart(document: Document, separator: tuple[Mark, ...]) -> Chart:
    box = document.viewport(900, 800)
    marks = (*separator, *class_markers(document.points, document.data.y, 18.0))
    x, y = Axis(range=box.x_range), Axis(range=box.y_range)
    return Chart(marks, x, y, "Click a point to flip its label", equal_scales=True)


def _relabel(document: Document, values: Values, at: Point) -> Change:
    row = int(np.linalg.norm(document.points - at, axis=1).argmin())
    relabelled = relabel_points(document, [row], int(document.data.y[row] == 0))
    return Change(document=relabelled, label="Relabel Point")


def _choose_tile(document: Document, gallery: _Gallery, values: Values, at: Point) -> Change:
    tile = gallery.tile_at(at)
    if tile is None:
        return Change()
    positive = gallery.signs[tile] > 0
    relabelled = relabel_points(relabel_points(document, ~positive, 0), positive, 1)
    return Change(document=relabelled, label="Relabel Points")


def _sine_view(values: Values) -> Output:
    """The family with one parameter and an infinite VC dimension."""
    count = values["count"]
    signs = np.array([-1.0 if values["flipped"] >> place & 1 else 1.0 for place in range(count)])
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
        *class_markers(
            places,
            (signs > 0).astype(np.intp),
            14.0 if count <= 10 else 9.0 if count <= 20 else 6.0,
        ),
    )
    chart = Chart(
        marks,
        Axis("x", across, log=True),
        Axis("sin ax", (-1.2, 1.2)),
        "Click a point to flip its label",
    )
    return Output(
        show_svm=False,
        numbers={"frequency": frequency, "matched": int(np.count_nonzero(np.sign(sines) == signs))},
        plots={"sine": Plot(chart, on_click=_flip)},
        lacks=(CANVAS, "gallery", "labels"),
        note="In the grey band the wave is too fast to draw." if drawn_to < across[1] else "",
    )


def _flip(values: Values, at: Point) -> Change:
    place = min(max(round(-math.log(at[0], _BASE)), 1), values["count"])
    return Change(values={"flipped": values["flipped"] ^ (1 << (place - 1))})


def _circle() -> Document:
    angles = np.radians([10, 75, 130, 195, 245, 310])
    return Document.of_points(
        2 * np.column_stack([np.cos(angles), np.sin(angles)]), [0, 0, 0, 1, 1, 1]
    )


_TRIANGLE = [(-2.0, -1.2), (2.0, -0.8), (0.2, 1.8)]

EXPERIMENT = Experiment(
    points={
        "triangle": lambda: Document.of_points(_TRIANGLE, [0, 1, 0]),
        "four": lambda: Document.of_points([*_TRIANGLE, (2.4, 1.6)], [0, 1, 0, 1]),
        "circle": _circle,
    },
    output=output,
    charts={
        CANVAS: "The points",
        "gallery": "Every labelling",
        "labels": "Labels to click",
        "sine": "sign(sin ax)",
    },
    readouts={
        "tally": Readout("Labellings realised", None),
        "realised": Readout("Labellings realised"),
        "shattered": Readout("Shattered", yes_or_no),
        "possible": Readout("This one is possible", yes_or_no),
        "smallest_side": Readout("Fewest cut off in vain"),
        "dimension": Readout("VC dimension"),
        "cover": Readout("Cover's count"),
        "frequency": Readout("a", lambda multiple: f"{multiple:,.0f} π"),
        "matched": Readout("Labels matched"),
    },
    controls=(
        Choice(
            "family",
            "Family",
            tooltip="The classifiers to try",
            options={name: family.title for name, family in FAMILIES.items()},
        ),
        Slider(
            "count",
            "Points n",
            tooltip="How many points the sine must label",
            default=5,
            low=1,
            high=_MOST_SINE_POINTS,
            whole=True,
        ),
        Number(
            "flipped",
            "Labels",
            tooltip="Clicked in `sine`: a bit for each point that is negative",
            low=0,
            high=2**_MOST_SINE_POINTS,
            whole=True,
            section=None,
        ),
    ),
    slow={"gallery"},
)
