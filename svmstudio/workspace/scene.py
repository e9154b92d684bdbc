"""One finished picture of a document, with the numbers that go with it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from svmstudio.learners.predictor import Predictor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Axis, Chart, Layers, Mark
from svmstudio.svm.fit import Fit
from svmstudio.svm.model import Model
from svmstudio.workspace.document import Document
from svmstudio.workspace.layers import CROWD, point_marks
from svmstudio.workspace.result import Result

# In drawing order. The lines come last, so that no crowd of points can bury them.
LAYERS = ("regions", "hulls", "misclassified", "support", "witness", "margins", "boundary")
# In a crowd the rings would merge and bury the points, and the points would bury the crosses.
_CROWDED_LAYERS = ("regions", "hulls", "support", "misclassified", "witness", "margins", "boundary")
_UNDER_POINTS = 3  # of either order


@dataclass(frozen=True)
class Probe:
    """What the model says at one place."""

    prediction: str
    f: float  # with several classes, the score that decides how near the boundary is
    probability: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    document: Document
    viewport: Viewport
    result: Result
    layers: Layers = field(default_factory=dict)  # all but the points; see `point_marks`
    draft: bool = False  # drawn on the coarse grid that a drag uses

    @property
    def predictor(self) -> Predictor | None:
        return self.result.predictor

    @property
    def fit(self) -> Fit | None:
        return self.result.fit

    @property
    def model(self) -> Model | None:
        return self.result.model

    def marks_under_points(self, hidden: Collection[str] = ()) -> tuple[Mark, ...]:
        return self._marks(self._order[:_UNDER_POINTS], hidden)

    def marks_over_points(self, hidden: Collection[str] = ()) -> tuple[Mark, ...]:
        return self._marks(self._order[_UNDER_POINTS:], hidden)

    def probe(self, x: float, y: float) -> Probe | None:
        predictor, row = self.predictor, self.document.plane.rows(np.array([[x, y]]))
        if predictor is None:
            return None
        with np.errstate(all="ignore"):
            scores, probabilities = predictor.scores(row), predictor.probabilities(row)
        if not np.isfinite(scores).all():
            return None
        winner = predictor.decide(scores)[0]
        f = scores[0, 0] if scores.size == 1 else predictor.confidences(scores)[winner, 0]
        probability = None if probabilities is None else float(probabilities[0, winner])
        return Probe(predictor.classes[winner], float(f), probability)

    @property
    def _order(self) -> tuple[str, ...]:
        return _CROWDED_LAYERS if len(self.document) > CROWD else LAYERS

    def _marks(self, names: Collection[str], hidden: Collection[str]) -> tuple[Mark, ...]:
        shown = (name for name in names if name not in hidden)
        return tuple(mark for name in shown for mark in self.layers.get(name, ()))


def scene_chart(
    scene: Scene, *, hidden: Collection[str] = (), overlays: Iterable[Mark] = (), title: str = ""
) -> Chart:
    """`hidden` names layers to leave out."""
    marks = (
        *scene.marks_under_points(hidden),
        *point_marks(scene.document),
        *scene.marks_over_points(hidden),
        *overlays,
    )
    return framed(scene, marks, title)


def framed(scene: Scene, marks: Iterable[Mark], title: str = "") -> Chart:
    """Any marks within the scene's axes. A slice says so, since a figure travels alone."""
    projection = scene.document.projection
    if not title and projection.is_slice and scene.predictor is not None:
        title = f"A slice of the model, through the centre of {len(projection.centre)} dimensions"
    return Chart(
        tuple(marks),
        Axis(projection.labels[0], scene.viewport.x_range),
        Axis(projection.labels[1], scene.viewport.y_range),
        title,
        equal_scales=projection.equal_scales,
    )
