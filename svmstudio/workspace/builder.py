"""From a document to its scene: train if the problem has changed, then draw."""

from collections.abc import Callable

from svmstudio.base.errors import Cancelled, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.learners import LEARNER, learner_for, same_settings, same_training
from svmstudio.learners.learner import Learner
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import with_decision
from svmstudio.learners.svm import SvmPredictor
from svmstudio.plot.contours import Viewport
from svmstudio.svm.settings import KERNEL
from svmstudio.workspace.document import Document
from svmstudio.workspace.layers import hull_marks, point_layers
from svmstudio.workspace.result import (
    Outcome,
    Result,
    from_cancellation,
    from_failure,
    from_predictor,
    invitation,
)
from svmstudio.workspace.scene import Scene
from svmstudio.workspace.views import same_axes, view_of
from svmstudio.workspace.views.view import Placement, View, projected


class SceneBuilder:
    """Keeps the last result to draw again, and its learner to go on. For one thread at a time."""

    def __init__(self, threads: int | None = None) -> None:
        self._threads = threads
        self._learner: Learner | None = None
        self._last: tuple[Document, int, Result] | None = None
        self._views: dict[type[View], View] = {}
        self._placed: Scene | None = None

    def build(
        self,
        document: Document,
        viewport: Viewport,
        monitor: Monitor | None = None,
        *,
        draft: bool = False,
        on_interim: Callable[[Scene], None] | None = None,
        keep_stopped: bool = False,
        attempt: int = 0,
        layout: object = None,
    ) -> Scene:
        """A failure is not raised: it is the scene's outcome and message."""

        def show(predictor: Predictor) -> None:
            if on_interim is not None:
                result = from_predictor(document, predictor, interim=True)
                on_interim(self.draw(document, result, viewport, True, layout))

        shown = show if on_interim else None
        result = self.solve(document, monitor, shown, draft, keep_stopped, attempt)
        return self.draw(document, result, viewport, draft, layout)

    def draw(
        self,
        document: Document,
        result: Result,
        viewport: Viewport | None = None,
        draft: bool = False,
        layout: object = None,
    ) -> Scene:
        """Without a viewport, all the points are in sight. See `Placement` for the `layout`."""
        last = self._placed
        if (
            last is not None
            and last.result is result
            and last.offered is layout
            and (draft or not last.draft)
            and same_axes(last.document, document)
        ):
            return draw_scene(document, result, last.placement, viewport, draft, layout)
        kind, predictor = view_of(document), result.predictor
        if predictor is None or result.outcome == Outcome.NO_BOUNDARY:
            placement = projected(document)
        else:
            view = self._views.get(kind) or self._views.setdefault(kind, kind())
            placement = view.place(document, result, predictor, draft, layout)
        self._placed = draw_scene(document, result, placement, viewport, draft, layout)
        return self._placed

    def solve(
        self,
        document: Document,
        monitor: Monitor | None = None,
        on_interim: Callable[[Predictor], None] | None = None,
        draft: bool = False,
        keep_stopped: bool = False,
        attempt: int = 0,
    ) -> Result:
        """Training that was stopped goes on, unless `keep_stopped`. A new `attempt` always does."""
        last = self._last
        if last is None or not _still_holds(last, document, attempt, draft, keep_stopped):
            result = self._train(document, monitor or Monitor(), on_interim, draft)
            last = self._last = document, attempt, result
        elif last[2].predictor and not same_settings(last[0].settings, document.settings):
            predictor = with_decision(last[2].predictor, document.settings)
            last = self._last = document, attempt, from_predictor(document, predictor)
        return last[2]

    def _train(
        self,
        document: Document,
        monitor: Monitor,
        on_interim: Callable[[Predictor], None] | None,
        draft: bool,
    ) -> Result:
        if document.model is not None:
            return from_predictor(document, SvmPredictor.of(document.model))
        if (too_few := invitation(document)) is not None:
            return too_few
        data, settings = document.training_data, document.settings
        if self._learner is None or self._learner.name != settings[LEARNER]:
            self._learner = learner_for(settings, self._threads)
        try:
            predictor = self._learner.fit(data, settings, monitor, on_interim, draft=draft)
        except Cancelled:
            return from_cancellation()
        except StudioError as error:
            return from_failure(document, error)
        return from_predictor(document, predictor)


def _still_holds(
    last: tuple[Document, int, Result], new: Document, attempt: int, draft: bool, keep_stopped: bool
) -> bool:
    old, old_attempt, result = last
    same_rows = old.data is new.data and old.is_test is new.is_test
    if not (same_rows and old.model is new.model and old_attempt == attempt):
        return False
    if not same_training(old.settings, new.settings):
        return False
    if result.is_stopped:
        return keep_stopped
    return draft or result.predictor is None or not result.predictor.is_draft


def draw_scene(
    document: Document,
    result: Result,
    placement: Placement,
    viewport: Viewport | None = None,
    draft: bool = False,
    offered: object = None,
) -> Scene:
    viewport = viewport or placement.viewport()
    layers = {
        **point_layers(document, result, placement, viewport),
        **placement.layers(viewport, draft),
    }
    if (
        len(result.witness)
        and document.settings[KERNEL] == "linear"
        and not document.data.has_strings
    ):
        layers["hulls"] = hull_marks(document, result.witness)
    return Scene(
        document=document,
        viewport=viewport,
        result=result,
        placement=placement,
        layers=layers,
        draft=draft,
        offered=offered,
    )


def scene_of_predictor(
    document: Document, predictor: Predictor, monitor: Monitor | None = None
) -> Scene:
    """A model of the document's training rows, over all of its points, in its best layout."""
    return laid_out(SceneBuilder().draw(document, from_predictor(document, predictor)), monitor)


def laid_out(scene: Scene, monitor: Monitor | None = None) -> Scene:
    """The scene itself, unless its view has a better layout to find. That takes seconds."""
    lay_out = scene.placement.lay_out
    if lay_out is None or not scene.placement.wants_layout:
        return scene
    return SceneBuilder().draw(scene.document, scene.result, layout=lay_out(monitor or Monitor()))
