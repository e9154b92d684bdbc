"""A family shatters some points if it can give them every labelling."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Choice, Slider
from svmstudio.lessons.learning.gallery import Gallery
from svmstudio.lessons.learning.sine_view import MOST_SINE_POINTS, sine_view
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
from svmstudio.lessons.sketch import number
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Lines, Mark
from svmstudio.theory.separability import cover_count
from svmstudio.theory.shattering import FAMILIES, Family, realisations
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import relabel_points

MOST_POINTS = 8
_SINE = "sign(sin ax)"
_BY_TITLE = {family.title: family for family in FAMILIES.values()}
_TASK_POINTS = 6
_BATCH = 32


def view(state: State) -> Iterator[View]:
    if state["family"] == _SINE:
        yield sine_view(state.values)
        return
    family, points = _BY_TITLE[state["family"]], _points(state.document)
    # Relabelling the points changes nothing in the gallery, so it is kept.
    gallery = state.remember("gallery", (family, points.tobytes()), lambda: Gallery(points))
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
    if len(document) > MOST_POINTS:
        raise InputError(f"The gallery takes up to {MOST_POINTS} points. Delete some, or undo.")
    return document.points


def _view(document: Document, family: Family, gallery: Gallery) -> View:
    count = len(document)
    current = int((document.data.y > 0) @ 2 ** np.arange(count))
    realised = sum(found is not None for found in gallery.found)
    shattered = realised == gallery.size
    readouts = [
        Readout("Labellings realised", f"{realised} of {gallery.size}"),
        Readout("Shattered", "yes" if shattered else "no" if gallery.complete else "…"),
        Readout("VC dimension", number(family.vc_dimension)),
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


def _choose_tile(document: Document, gallery: Gallery, values: Values, at: Point) -> Change:
    tile = gallery.tile_at(at)
    if tile is None:
        return Change()
    positive = gallery.signs[tile] > 0
    relabelled = relabel_points(relabel_points(document, ~positive, 0), positive, 1)
    return Change(document=relabelled, label="Relabel the points")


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
            high=MOST_SINE_POINTS,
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
