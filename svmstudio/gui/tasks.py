"""One-off work that the user waits for, such as opening or exporting a file."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from svmstudio.base.errors import StudioError
from svmstudio.gui.jobs import LatestJob, Work
from svmstudio.gui.widgets import JobProgress, PlainLabel
from svmstudio.gui.widgets.progress import SHOW_AFTER_MS


class Task(QDialog):
    """Runs `work` off the GUI thread, and appears with progress and Cancel if it takes long."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        work: Work,
        on_done: Callable[[Any], object],
        on_error: Callable[[str], object],
    ) -> None:
        super().__init__(parent)
        self._on_done = on_done
        self._on_error = on_error
        self.setWindowTitle("SVM Studio")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(460)
        self.job = LatestJob(self)
        layout = QVBoxLayout(self)
        layout.addWidget(PlainLabel(title, wrap=True))
        layout.addWidget(progress := JobProgress(self.job))

        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(progress.show)
        self._delay.timeout.connect(self.show)
        self._delay.start()
        self.rejected.connect(self.job.cancel)
        self.job.result.connect(self._keep)
        self.job.failed.connect(self._fail)
        self.job.busy_changed.connect(self._end)
        self._results: list[Any] = []
        self.job.submit(work)

    def _keep(self, result: Any) -> None:
        self._results = [result]

    def _fail(self, message: str) -> None:
        self._results = []
        self._dismiss()
        self._on_error(message)

    def _dismiss(self) -> None:
        self._delay.stop()
        self.hide()

    def _end(self, busy: bool) -> None:
        if busy:
            return
        self._dismiss()
        try:
            for result in self._results:
                self._on_done(result)
        except StudioError as error:
            self._on_error(str(error))
        finally:
            self.deleteLater()
