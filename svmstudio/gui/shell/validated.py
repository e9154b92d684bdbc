"""The cross-validated accuracy of a table's model, worked out unasked for the status bar."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from svmstudio.analysis.scoring import has_rare_class
from svmstudio.analysis.validation import Validation, cross_validate
from svmstudio.data.tasks import Task
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.workbench import Workbench
from svmstudio.learners import same_training
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Outcome

_REST_MS = 400
_LONGEST_FIT_SECONDS = 10.0  # With longer ones, five more are the user's to ask for.


class ValidatedAccuracy(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, workbench: Workbench) -> None:
        super().__init__(parent)
        self.text = ""
        self._workbench = workbench
        self._asked: Document | None = None
        self._validation: Validation | None = None
        self._job = LatestJob(self, _REST_MS)
        self._job.result.connect(self._receive)
        workbench.scene_settled.connect(self._renew)
        workbench.history_replaced.connect(self._forget)
        workbench.document_changed.connect(self._notice_edit)

    def _notice_edit(self) -> None:
        old, new = self._asked, self._workbench.document
        if old is not None:
            same_rows = old.data is new.data and old.is_test is new.is_test
            if not (same_rows and new.model is None and same_training(old.settings, new.settings)):
                self._forget()

    def _forget(self) -> None:
        self._asked = self._validation = None
        self._job.cancel()
        self._show("")

    def _receive(self, validation: Validation) -> None:
        """The threshold may have moved since, which needs no new fits."""
        self._validation, scene = validation, self._workbench.scene
        if scene and scene.predictor and validation.predictions.probabilities is not None:
            validation = validation.decided_by(scene.predictor)
        text, found = f"Cross-validated {validation.accuracy:.1%}", validation.predictions
        if has_rare_class(np.bincount(found.truth)):
            text += f", balanced {found.balanced_accuracy:.1%}"
        self._show(text)

    def _renew(self) -> None:
        scene = self._workbench.scene
        if self._validation is not None:
            self._receive(self._validation)
        if scene is None or self._asked is not None:
            return
        document, result = scene.document, scene.result
        is_sound = result.outcome in (Outcome.SOLVED, Outcome.ONE_CLASS_WINS)
        is_quick = (result.seconds or 0.0) <= _LONGEST_FIT_SECONDS
        if document.is_table and document.task == Task.CLASSIFICATION and is_sound and is_quick:
            self._asked = document
            self._job.submit(
                partial(cross_validate, document.training_data, document.settings, None)
            )

    def _show(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.changed.emit()
