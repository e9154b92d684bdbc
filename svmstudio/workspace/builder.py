"""From a document to its scene: solve if the problem has changed, then draw."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

from svmstudio.base.errors import StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import field_layers
from svmstudio.plot.marks import Axis, Chart, Mark
from svmstudio.svm.fit import Fit
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings
from svmstudio.workspace import edits, solutions
from svmstudio.workspace.document import Document
from svmstudio.workspace.layers import hull_marks, point_layers, point_marks
from svmstudio.workspace.scene import Outcome, Scene, Solution

if TYPE_CHECKING:
    from svmstudio.svm.training import Trainer


class SceneBuilder:
    """Keeps the last solution, to draw again or to start from. For one thread at a time."""

    def __init__(self, threads: int | None = None) -> None:
        self._threads = threads
        self._trainer: Trainer | None = None
        self._last: tuple[Document, Solution] | None = None
        self._is_provisional = False  # the last solution has a draft's gamma

    def build(
        self,
        document: Document,
        viewport: Viewport,
        monitor: Monitor | None = None,
        *,
        draft: bool = False,
        on_interim: Callable[[Scene], None] | None = None,
    ) -> Scene:
        """A failure is not raised: it is the scene's outcome and message."""

        def show(fit: Fit) -> None:
            if on_interim is not None:
                solution = solutions.from_fit(document, fit, interim=True)
                on_interim(draw_scene(document, solution, viewport, draft=True))

        solution = self.solve(document, monitor, None if on_interim is None else show, draft)
        return draw_scene(document, solution, viewport, draft)

    def solve(
        self,
        document: Document,
        monitor: Monitor | None = None,
        on_interim: Callable[[Fit], None] | None = None,
        draft: bool = False,
    ) -> Solution:
        """A stopped solve is kept like any other, until an edit or `forget`."""
        if self._is_provisional and not draft:
            self.forget()
        if self._last is None or not _same_problem(self._last[0], document):
            self._is_provisional = False
            self._last = document, self._solve_afresh(document, monitor, on_interim, draft)
        return self._last[1]

    def forget(self) -> None:
        """Make the next build solve again, carrying on from where the last one ended."""
        self._last = None

    def _solve_afresh(
        self,
        document: Document,
        monitor: Monitor | None,
        on_interim: Callable[[Fit], None] | None,
        draft: bool,
    ) -> Solution:
        if document.model is not None:
            return solutions.from_model(document, document.model)
        if (invitation := solutions.invitation(document)) is not None:
            return invitation
        if self._trainer is None:
            from svmstudio.svm.training import Trainer  # Imports numba, which takes a while.

            self._trainer = Trainer(self._threads)
        data, settings = document.training_data, document.settings
        try:
            fit = self._trainer.fit(data, settings, monitor, on_interim, draft=draft)
        except StudioError as error:
            return solutions.from_failure(document, error)
        self._is_provisional = self._trainer.held_gamma and fit.report.status != Status.STOPPED
        return solutions.from_fit(document, fit)


def draw_scene(
    document: Document, solution: Solution, viewport: Viewport, draft: bool = False
) -> Scene:
    layers = dict(point_layers(document, solution))
    if solution.model is not None and solution.outcome != Outcome.NO_BOUNDARY:
        layers |= field_layers(
            solution.model, document.projection, document.data.classes, viewport, draft
        )
    if len(solution.witness) and document.settings.kernel == "linear":
        layers["hulls"] = hull_marks(document, solution.witness)
    return Scene(
        document=document, viewport=viewport, solution=solution, layers=layers, draft=draft
    )


def scene_of_fit(fit: Fit, document: Document | None = None) -> Scene:
    """A fit over all its points. A `document` must have the fit's rows as its training rows.

    Without one, more than two features are shown by their principal components.
    """
    if document is None:
        document = Document.of_data(fit.data, fit.model.settings or Settings())
        if document.projection.is_slice:
            document = edits.show_components(document)
    return draw_scene(document, solutions.from_fit(document, fit), document.viewport())


def _same_problem(a: Document, b: Document) -> bool:
    same_rows = a.data is b.data and a.is_test is b.is_test
    return same_rows and a.model is b.model and a.settings == b.settings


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
    if not title and projection.is_slice and scene.model is not None:
        title = f"A slice of the model, through the centre of {len(projection.centre)} dimensions"
    return Chart(
        tuple(marks),
        Axis(projection.labels[0], scene.viewport.x_range),
        Axis(projection.labels[1], scene.viewport.y_range),
        title,
        equal_scales=projection.equal_scales,
    )
