"""The model evaluated on a plane. With two features, that is the whole of it."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Ints
from svmstudio.data.projection import Projection
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import UNSCORED, Predictor, score_rows
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import field_layers
from svmstudio.plot.marks import Layers
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views.components import sample_of
from svmstudio.workspace.views.outliers import outline
from svmstudio.workspace.views.regression import curve, has_curve
from svmstudio.workspace.views.view import (
    Placement,
    Probe,
    View,
    class_inks,
    slice_words,
)

_VALUES_IN_A_BLOCK = 2_000_000
_MOST_VALUES = 100_000_000  # of the points on the plane that are scored; only sparse rows have more


class SliceView(View):
    name = "slice"
    title = "Slice"
    tip = "The model on a plane through two features, with the others held fixed"
    is_editable = True

    @classmethod
    def applies(cls, document: Document) -> bool:
        has_plane = document.task != Task.REGRESSION or has_curve(document)
        return has_plane and not document.data.has_strings

    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        if document.task == Task.REGRESSION:
            return curve(document, predictor)
        if document.task == Task.ONE_CLASS:
            return outline(document, result, predictor)
        projection, regions = document.projection, result.predictions
        if projection.is_slice:
            # Scoring every row a second time would slow a drag.
            regions = None if draft or regions is None else _regions(document, predictor)
        title, caution = slice_words(document)
        return _OnPlane(
            points=document.points,
            labels=projection.labels,
            equal_scales=projection.equal_scales,
            title=title,
            caution=caution,
            regions=regions,
            predictor=predictor,
            projection=projection,
            classes=document.data.classes,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _OnPlane(Placement):
    predictor: Predictor
    projection: Projection
    classes: tuple[str, ...]

    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        return field_layers(self.predictor, self.projection, self.classes, viewport, draft)

    def probe(self, x: float, y: float) -> Probe | None:
        predictor, row = self.predictor, self.projection.plane.rows(np.array([[x, y]]))
        with np.errstate(all="ignore"):
            scores, probabilities = predictor.scores(row), predictor.probabilities(row)
        if not np.isfinite(scores).all():
            return None
        winner = predictor.decide(scores)[0]
        f = scores[0, 0] if scores.size == 1 else predictor.confidences(scores)[winner, 0]
        probability = None if probabilities is None else float(probabilities[0, winner])
        return Probe(predictor.classes[winner], float(f), probability)


def _regions(document: Document, predictor: Predictor) -> Ints:
    plane, points = document.plane, document.points
    width = len(plane.origin)
    rows = sample_of(np.arange(len(points)), _MOST_VALUES // width)
    winners = np.full(len(points), UNSCORED)
    for block in np.array_split(rows, 1 + len(rows) * width // _VALUES_IN_A_BLOCK):
        winners[block] = score_rows(predictor, plane.rows(points[block])).predictions
    return np.array([*class_inks(document, predictor), UNSCORED], np.intp).take(winners)
