"""Boundaries that are drawn over the current model's: the Bayes classifier's, and entries'."""

from itertools import product

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import field_layers
from svmstudio.plot.marks import Dash, Ink, Layers, Lines
from svmstudio.theory.pictures import ellipses
from svmstudio.theory.risk import BayesClassifier
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document

_DASHES: tuple[Dash, ...] = ("solid", "dotted")
_INKS: tuple[Ink, ...] = ("accent", "second", "third")
MAX_GHOSTS = len(_DASHES) * len(_INKS)


def bayes_marks(document: Document, viewport: Viewport, draft: bool) -> list[Lines]:
    """The known distribution and its best boundary, if the canvas shows their plane."""
    known = edits.shown_distribution(document)
    if known is None:
        return []
    bayes = BayesClassifier.of(known)
    layers = field_layers(bayes, document.projection, bayes.classes, viewport, draft)
    return [
        *ellipses(known, document.data.classes),
        *_ghost(layers, "good", "solid", "Bayes boundary"),
    ]


class EntryGhosts:
    """Trains each entry on the points as they are now, and keeps it for the next frame."""

    def __init__(self) -> None:
        self._builders: dict[str, SceneBuilder] = {}

    def marks(
        self, document: Document, viewport: Viewport, draft: bool, monitor: Monitor
    ) -> list[Lines]:
        entries = [entry for entry in document.entries if entry.has_ghost]
        self._builders = {e.name: self._builders.get(e.name) or SceneBuilder(1) for e in entries}
        marks = []
        for entry, (dash, ink) in zip(entries, product(_DASHES, _INKS), strict=False):
            try:
                own = edits.use_entry(document, entry)
            except InputError:
                continue  # A loaded model that no longer fits the data has no boundary on it.
            scene = self._builders[entry.name].build(own, viewport, monitor.silent(), draft=draft)
            monitor.check()
            is_unsettled = scene.predictor is not None and not scene.predictor.is_settled
            marks += _ghost(scene.layers, ink, dash, entry.name + " (not settled)" * is_unsettled)
        return marks


def _ghost(layers: Layers, ink: Ink, dash: Dash, legend: str) -> list[Lines]:
    return [
        Lines(mark.points, ink, 2.0, dash, opacity=0.7, legend=legend)
        for mark in layers.get("boundary", ())
        if isinstance(mark, Lines)
    ]
