"""A one-class model: its outline on a plane, and a table's rows ranked by how unusual they are."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Ints
from svmstudio.data.projection import Projection
from svmstudio.data.tasks import INLIER, OUTLIER, Task
from svmstudio.learners.predictor import Predictor, score_rows
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import outline_layers
from svmstudio.plot.marks import Area, Layers, Lines, Markers
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views.view import Placement, Probe, View, of_features, slice_words

_MOST_CROSSES = 300


def outline(document: Document, result: Result, predictor: Predictor) -> Placement:
    assert result.values is not None
    projection = document.projection
    title, caution = slice_words(document)
    return _Outline(
        points=document.points,
        labels=projection.labels,
        equal_scales=projection.equal_scales,
        title=title,
        caution=caution,
        predictor=predictor,
        projection=projection,
        ink=int(document.data.class_counts.argmax()),
        highest=float(np.nanmax(result.values, initial=0.0)) or 1.0,
        outliers=result.outliers,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class _Outline(Placement):
    predictor: Predictor
    projection: Projection
    ink: int
    highest: float  # the f that is shaded most deeply
    outliers: Ints

    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        shape = self.predictor, self.projection, self.ink, self.highest, viewport, draft
        # In a crowd the outline itself tells them, and crosses would bury the points.
        if not 0 < len(self.outliers) <= _MOST_CROSSES:
            return outline_layers(*shape)
        crosses = Markers(self.points[self.outliers], "bad", "x", size=17.0, legend="Outlier")
        return {**outline_layers(*shape), "misclassified": (crosses,)}

    def probe(self, x: float, y: float) -> Probe | None:
        row = self.projection.plane.rows(np.array([[x, y]]))
        f = float(score_rows(self.predictor, row).values[0])
        return None if np.isnan(f) else Probe(INLIER if f > 0 else OUTLIER, f)


class RankingView(View):
    name = "ranking"
    title = "Most unusual first"
    tip = "Every row in the order of f(x): those below 0 are the outliers"

    @classmethod
    def applies(cls, document: Document) -> bool:
        is_table = document.projection.is_slice or document.data.has_strings
        return document.task == Task.ONE_CLASS and is_table

    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        assert result.values is not None
        f = result.values
        ranks = np.where(np.isnan(f), np.nan, f.argsort(kind="stable").argsort() + 1.0)
        return _Ranking(
            points=np.column_stack([ranks, f]),
            labels=("Rank, from the most unusual row", "f(x)"),
            title=f"The rows, ranked by {of_features(document)}",
            caution="Rows below 0 are outliers. Model ▸ List Worst Points lists them.",
        )


class _Ranking(Placement):
    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        left, right = np.array(viewport.x_range) + np.ptp(viewport.x_range) * np.array([-1, 1])
        bottom = min(0.0, viewport.y_range[0]) - np.ptp(viewport.y_range)
        corners = np.array([[left, 0], [right, 0], [right, bottom], [left, bottom]])
        return {
            "regions": (Area(corners, "bad", 0.08, legend="Outliers"),),
            "boundary": (Lines(corners[:2], "text", 2.0, legend="Outline, f = 0"),),
        }

    def probe(self, x: float, y: float) -> Probe:
        return Probe(INLIER if y > 0 else OUTLIER, y)
