"""A family shatters some points if it can give them every labelling."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Choice, Slider
from svmstudio.lessons.learning.charts import band
from svmstudio.lessons.lesson import (
    Button,
    Change,
    Lesson,
    Plot,
    Point,
    Readout,
    State,
    Values,
    View,
)
from svmstudio.lessons.sketch import class_markers, rounded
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
_SINE = "sign(sin ax)"
_BY_TITLE = {family.title: family for family in FAMILIES.values()}
_TASK_POINTS = 6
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
        self._columns = 4 if self.size <= 16 else 6
        self._rows = math.ceil(self.size / self._columns)
        row, column = np.divmod(np.arange(self.size), self._columns)
        self._middles = np.column_stack([column + 0.5, self._rows - row - 0.5])
        self._points = (points - self._centre) / self._reach * _HALF
        self._mesh = Mesh(*[np.linspace(-_HALF, _HALF, _PIXELS)] * 2)
        self.clear()

    @property
    def complete(self) -> bool:
        return len(self.found) == self.size

    @property
    def aspect(self) -> float:
        """Of the whole chart, whose title and borders take some room."""
        return 0.945 * self._rows / self._columns + 0.15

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
        marks: tuple[Mark, ...] = (
            Picture(self._pixels.copy(), across, up, smooth=False),
            Area(self._frames(impossible), "bad", opacity=0.35, hatched=True),
            Lines(self._frames(impossible), "bad", width=1.0),
            Lines(np.vstack(self._lines), "text", width=1.0),
            Lines(self._frames([current]), "accent", width=2.5),
            *class_markers(places, (self.signs > 0).astype(np.intp).ravel(), 30 / self._columns),
        )
        title = f"All {self.size} labellings" + ("; hatched: impossible" if impossible else "")
        return Chart(marks, Axis("", across), Axis("", up), title, True, show_axes=False)

    def _frames(self, tiles: list[int]) -> Floats:
        corners: Floats = self._middles[tiles][:, np.newaxis] + _FRAME
        return corners.reshape(-1, 2)


def view(state: State) -> Iterator[View]:
    if state["family"] == _SINE:
        yield _sine_view(state.values)
        return
    family, points = _BY_TITLE[state["family"]], _points(state.document)
    # Relabelling the points changes nothing in the gallery, so it is kept.
    gallery = state.remember("gallery", (family, points.tobytes()), lambda: _Gallery(points))
    if not gallery.complete:
        gallery.clear()
        for found in realisations(family, points):
            state.monitor.step(len(gallery.found) / gallery.size, "Trying every labelling")
            gallery.add(found)
            if len(gallery.found) % _BATCH == 0 and not gallery.complete:
                yield _view(state.document, family, gallery)
    yield _view(state.document, family, gallery)


def _points(document: Document) -> Floats:
    if not len(document):
        raise InputError("Click on the canvas to place a point.")
    if len(document) > _MOST_POINTS:
        raise InputError(f"The gallery takes up to {_MOST_POINTS} points. Delete some, or undo.")
    return document.points


def _view(document: Document, family: Family, gallery: _Gallery) -> View:
    count = len(document)
    current = int((document.data.y > 0) @ 2 ** np.arange(count))
    realised = sum(found is not None for found in gallery.found)
    shattered = realised == gallery.size
    readouts = [
        Readout("Labellings realised", f"{realised} of {gallery.size}"),
        Readout("Shattered", "yes" if shattered else "no" if gallery.complete else "…"),
        Readout("VC dimension", rounded(family.vc_dimension)),
    ]
    if np.isfinite(family.vc_dimension):
        most = cover_count(count, int(family.vc_dimension) - 1)
        readouts.append(Readout(f"Most for {count} points", f"{most} (Cover)"))

    note = "Click a tile to see its labelling on the canvas."
    overlays: tuple[Mark, ...] = ()
    if current < len(gallery.found):
        if found := gallery.found[current]:
            line = Mesh.around(document.points).boundary(found)
            overlays = (Lines(line, "accent", width=2.0, legend="Separator"),)
        else:
            note = f"No member of this family gives the labelling on the canvas. {note}"
    choose = partial(_choose_tile, document, gallery)
    return View(
        overlays=overlays,
        show_svm=False,
        readouts=tuple(readouts),
        plots=(Plot(gallery.chart(current), on_click=choose, aspect=gallery.aspect),),
        note=note,
        task_met=shattered and count >= _TASK_POINTS and family is FAMILIES["quadratics"],
    )


def _choose_tile(document: Document, gallery: _Gallery, values: Values, at: Point) -> Change:
    tile = gallery.tile_at(at)
    if tile is None:
        return Change()
    positive = gallery.signs[tile] > 0
    relabelled = relabel_points(relabel_points(document, ~positive, 0), positive, 1)
    return Change(document=relabelled, label="Relabel the points")


def _sine_view(values: Values) -> View:
    """The family with one parameter and an infinite VC dimension."""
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


LESSON = Lesson(
    task="Place six points that curves of degree 2 shatter.",
    start=lambda: Document.of_points([(-2.0, -1.2), (2.0, -0.8), (0.2, 1.8)], [0, 1, 0]),
    view=view,
    controls=(
        Choice("family", "Family", tooltip="The classifiers to try", options=(*_BY_TITLE, _SINE)),
        Slider(
            "count",
            "Points n",
            tooltip="How many points on the line",
            default=5,
            low=1,
            high=_MOST_SINE_POINTS,
            whole=True,
            shown_if={"family": _SINE},
        ),
        Button(
            "labels",
            "Other labels",
            tooltip="Toss a coin for each point",
            shown_if={"family": _SINE},
        ),
    ),
    variables={"flipped": frozenset()},
    slow=True,
)
