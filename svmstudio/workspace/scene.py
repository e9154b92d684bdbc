"""One finished picture of a document, with the numbers that go with it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from svmstudio.base.wording import counted, significant
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Axis, Chart, Layers, Mark
from svmstudio.svm.fit import Fit
from svmstudio.svm.model import Model
from svmstudio.workspace.document import Document
from svmstudio.workspace.layers import CROWD, point_marks
from svmstudio.workspace.result import Result
from svmstudio.workspace.rows import truth_and_prediction
from svmstudio.workspace.views.view import Placement, Probe

# In drawing order. The lines come last, so that no crowd of points can bury them.
LAYERS = ("regions", "hulls", "misclassified", "support", "witness", "margins", "boundary")
# In a crowd the rings would merge and bury the points, and the points would bury the crosses.
_CROWDED_LAYERS = ("regions", "hulls", "support", "misclassified", "witness", "margins", "boundary")
_UNDER_POINTS = 3  # of either order


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    document: Document
    viewport: Viewport
    result: Result
    placement: Placement
    layers: Layers = field(default_factory=dict)  # all but the points; see `point_marks`
    draft: bool = False  # drawn on the coarse grid that a drag uses
    offered: object = None  # the layout that its view was offered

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
        return self.placement.probe(x, y)

    @property
    def agreement_words(self) -> str:
        return self.placement.agreement_words(self.result)

    @property
    def _order(self) -> tuple[str, ...]:
        return _CROWDED_LAYERS if len(self.document) > CROWD else LAYERS

    def _marks(self, names: Collection[str], hidden: Collection[str]) -> tuple[Mark, ...]:
        shown = (name for name in names if name not in hidden)
        return tuple(mark for name in shown for mark in self.layers.get(name, ()))


def scene_chart(scene: Scene, *, overlays: Iterable[Mark] = ()) -> Chart:
    marks = (
        *scene.marks_under_points(),
        *point_marks(scene.document, scene.placement.points),
        *scene.marks_over_points(),
        *overlays,
    )
    return framed(scene, marks)


def framed(scene: Scene, marks: Iterable[Mark], title: str = "") -> Chart:
    """Any marks within the scene's axes. A figure travels alone, so it says what it shows."""
    placement, subtitle = scene.placement, ""
    if not title and placement.title:
        title = placement.title
        parts = _error_count(scene), scene.agreement_words, placement.caution
        subtitle = " ".join(filter(None, parts))
    ticks = None if placement.has_units else ()
    return Chart(
        tuple(marks),
        Axis(placement.labels[0], scene.viewport.x_range, ticks=ticks),
        Axis(placement.labels[1], scene.viewport.y_range, ticks=ticks),
        title,
        equal_scales=placement.equal_scales,
        subtitle=subtitle,
    )


def _error_count(scene: Scene) -> str:
    """Of the whole model, whatever part of it is drawn."""
    if scene.result.predictions is None:
        return " ".join(f"{text}." for text in task_figures(scene.result).values())
    is_test, wrong = scene.document.is_test, scene.result.misclassified
    counts = [
        f"{(is_test[wrong] == held_out).sum():,} of {counted(int(total), noun)}"
        for held_out, noun in ((False, "training point"), (True, "test point"))
        if (total := (is_test[scene.result.predictions >= 0] == held_out).sum())
    ]
    return f"The model misclassifies {' and '.join(counts)}." if counts else ""


def task_figures(result: Result) -> dict[str, str]:
    """What a regression or a one-class model has in place of an accuracy."""
    errors = {"rmse": ("RMSE", result.rmse), "test rmse": ("Test RMSE", result.test_rmse)}
    texts = {key: f"{name} {significant(x)}" for key, (name, x) in errors.items() if x is not None}
    if result.predictor is not None and result.predictor.task == Task.ONE_CLASS:
        texts["outliers"] = counted(len(result.outliers), "outlier")
    return texts


def scene_numbers(
    scene: Scene, rows: Iterable[int], *, with_identity: bool = True
) -> tuple[list[str], Iterator[list[object]]]:
    """The header, and a line for each of these rows. A row that is not shown has no position."""
    data, placement, predictions = scene.document.data, scene.placement, scene.result.predictions
    names = (*data.classes, "")  # The last is where UNSCORED points.

    known = {"id": data.ids, "line": data.lines} if with_identity else {}
    identity = {name: values for name, values in known.items() if values is not None}

    def line(number: int, row: int) -> list[object]:
        classes = (data.y, predictions, placement.regions)
        words: list[object] = ["" if each is None else names[each[row]] for each in classes]
        if scene.result.values is not None:
            words[:2] = truth_and_prediction(scene.document, scene.result.values, row)
        details = (values[row] or "" for values in identity.values())
        return [number, *placement.points[row].tolist(), *words, *details]

    header = ["row", "x", "y", "class", "prediction", "region", *identity]
    return header, (line(number, row) for number, row in enumerate(rows, 1))
