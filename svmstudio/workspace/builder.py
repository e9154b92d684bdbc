"""From a document to its scene: train if the problem has changed, then draw."""

from collections.abc import Callable

from svmstudio.base.errors import Cancelled, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.learners import LEARNER, learner_for, same_settings
from svmstudio.learners.learner import Learner
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.svm import SvmPredictor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import field_layers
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


class SceneBuilder:
    """Keeps the last result to draw again, and its learner to go on. For one thread at a time."""

    def __init__(self, threads: int | None = None) -> None:
        self._threads = threads
        self._learner: Learner | None = None
        self._last: tuple[Document, int, Result] | None = None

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
    ) -> Scene:
        """A failure is not raised: it is the scene's outcome and message."""

        def show(predictor: Predictor) -> None:
            if on_interim is not None:
                result = from_predictor(document, predictor, interim=True)
                on_interim(draw_scene(document, result, viewport, draft=True))

        shown = show if on_interim else None
        result = self.solve(document, monitor, shown, draft, keep_stopped, attempt)
        return draw_scene(document, result, viewport, draft)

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
    if not same_settings(old.settings, new.settings):
        return False
    if result.is_stopped:
        return keep_stopped
    return draft or result.predictor is None or not result.predictor.is_draft


def draw_scene(
    document: Document, result: Result, viewport: Viewport, draft: bool = False
) -> Scene:
    layers, classes = dict(point_layers(document, result)), document.data.classes
    if result.predictor is not None and result.outcome != Outcome.NO_BOUNDARY:
        layers |= field_layers(result.predictor, document.projection, classes, viewport, draft)
    if len(result.witness) and document.settings[KERNEL] == "linear":
        layers["hulls"] = hull_marks(document, result.witness)
    return Scene(document=document, viewport=viewport, result=result, layers=layers, draft=draft)


def scene_of_predictor(document: Document, predictor: Predictor) -> Scene:
    """A model of the document's training rows, over all of its points."""
    return draw_scene(document, from_predictor(document, predictor), document.viewport())
