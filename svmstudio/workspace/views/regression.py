"""A regression: its curve and tube in the plane, and for a table its predictions and residuals."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.wording import shown, significant
from svmstudio.data.tasks import Task, target_column
from svmstudio.learners.predictor import Predictor, score_rows
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Area, Layers, Lines
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views.view import Placement, Probe, View

_PIXELS_PER_STEP, _DRAFT_PIXELS_PER_STEP = 1, 3


def has_curve(document: Document) -> bool:
    """Whether one axis of the plane is the target, and the other is all that predicts it."""
    data = document.data
    is_plane = len(document.projection.columns) == 2 == data.X.shape[1] and not data.has_strings
    return is_plane and target_column(data) is not None


def curve(document: Document, predictor: Predictor) -> Placement:
    projection = document.projection
    return _Curve(
        points=document.points,
        labels=projection.labels,
        equal_scales=document.equal_scales,
        predictor=predictor,
        is_upright=projection.columns[1] == target_column(document.data),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class _Curve(Placement):
    predictor: Predictor
    is_upright: bool  # the target is up, as it is unless the axes were swapped

    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        order = 1 if self.is_upright else -1
        along, (low, high) = (viewport.x_range, viewport.y_range)[::order]
        pixels = (viewport.width, viewport.height)[::order][0]
        steps = pixels // (_DRAFT_PIXELS_PER_STEP if draft else _PIXELS_PER_STEP)
        xs = np.linspace(along[0], along[1], max(steps, 2) + 1)
        f = score_rows(self.predictor, xs[:, np.newaxis]).values
        xs, f, reach = xs[~np.isnan(f)], f[~np.isnan(f)], 100 * (high - low)
        tube = _tube_of(self.predictor)
        # Painters fail on positions far out of sight.
        lines = (
            np.column_stack([xs, (f + shift).clip(low - reach, high + reach)][::order])
            for shift in (0.0, -(tube or 0.0), tube or 0.0)
        )
        return _tube_layers(list(lines), tube, "f(x)")

    def probe(self, x: float, y: float) -> Probe | None:
        along, target = (x, y) if self.is_upright else (y, x)
        f = float(score_rows(self.predictor, np.array([[along]])).values[0])
        tube = _tube_of(self.predictor)
        place = "in the tube" if abs(target - f) <= (tube or 0.0) else "outside the tube"
        return None if np.isnan(f) else Probe("" if tube is None else place, f)


class PredictedView(View):
    name = "predicted"
    title = "Predicted against actual"
    tip = "Each row's prediction over its true value: a perfect one lies on the diagonal"

    @classmethod
    def applies(cls, document: Document) -> bool:
        return document.task == Task.REGRESSION and not has_curve(document)

    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        actual, predicted = _actual_and_predicted(document, result)
        target = shown(document.posed_data.label_name)
        return _Tube(
            points=np.column_stack([actual, predicted]),
            labels=(f"Actual {target}", f"Predicted {target}"),
            title=self.title,
            caution="A row above the diagonal is predicted too high.",
            slope=1.0,
            tube=_tube_of(predictor),
        )


class ResidualView(PredictedView):
    name = "residuals"
    title = "Residuals"
    tip = "Each row's error over its prediction: a curve or a funnel shows what the model misses"

    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        actual, predicted = _actual_and_predicted(document, result)
        return _Tube(
            points=np.column_stack([predicted, actual - predicted]),
            labels=(f"Predicted {shown(document.posed_data.label_name)}", "Actual − predicted"),
            title=self.title,
            caution="A row above 0 is predicted too low.",
            slope=0.0,
            tube=_tube_of(predictor),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _Tube(Placement):
    """A line through the origin, on which the exact predictions lie."""

    slope: float
    tube: float | None

    @property
    def extent(self) -> Floats:
        """With the line from end to end, so that a diagonal runs from corner to corner."""
        points = self.shown_points
        return np.vstack([points, points[:, :1] * [1, self.slope]])

    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        xs = np.array(viewport.x_range) + np.ptp(viewport.x_range) * np.array([-1, 1])
        shifts = 0.0, -(self.tube or 0.0), self.tube or 0.0
        lines = (np.column_stack([xs, self.slope * xs + shift]) for shift in shifts)
        return _tube_layers(list(lines), self.tube, "No error")


def _actual_and_predicted(document: Document, result: Result) -> tuple[Floats, Floats]:
    """Both are NaN where either is."""
    assert result.values is not None
    actual, predicted = document.posed_data.y, result.values
    return actual + 0 * predicted, predicted + 0 * actual


def _tube_of(predictor: Predictor) -> float | None:
    return predictor.model.tube if predictor.model else None


def _tube_layers(lines: list[Floats], tube: float | None, name: str) -> Layers:
    middle, low, high = lines
    layers = {"boundary": (Lines(middle, "text", 2.0, legend=name),)}
    if not tube:
        return layers
    edges = np.vstack([low, [np.nan, np.nan], high])
    return {
        **layers,
        "regions": (Area(np.vstack([low, high[::-1]]), "accent", 0.14),),
        "margins": (
            Lines(edges, "accent", 1.3, "dashed", legend=f"Tube, ± {significant(tube, 3)}"),
        ),
    }
