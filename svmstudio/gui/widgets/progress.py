"""A job's progress with its Cancel button, in a row of its own or in a dialog."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QSizePolicy, QWidget

from svmstudio.base.errors import StudioError
from svmstudio.gui.jobs import JobFunction, LatestJob
from svmstudio.gui.widgets.basic import PlainLabel, named, push_button
from svmstudio.gui.widgets.layouts import line_up, stack

_STEPS = 1000
# Quick work would only make the bar flicker.
SHOW_AFTER_MS = 300


class JobProgress(QWidget):
    """Shows itself while the job is busy. The button cancels the job, or calls `on_cancel`."""

    def __init__(
        self,
        job: LatestJob,
        button: str = "Cancel",
        on_cancel: Callable[[], None] | None = None,
        doing: str = "Working…",
    ) -> None:
        super().__init__()
        self._doing = doing
        self.label = PlainLabel(muted=True)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = named(QProgressBar(textVisible=False, maximum=0), "Progress")
        self.button = push_button(button, "End this work now", on_cancel or job.cancel)
        # It vanishes when clicked, and would pass the focus on to some other control.
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = line_up(self)
        layout.addWidget(self.label, 3)
        layout.addWidget(self.bar, 2)
        layout.addWidget(self.button)

        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(self._appear)
        self._latest: tuple[float | None, str] = None, doing
        job.progress.connect(self.report)
        job.busy_changed.connect(self.set_busy)
        self.set_busy(job.busy)

    def report(self, fraction: float | None, text: str) -> None:
        self._latest = fraction, text or self._latest[1]
        self.bar.setMaximum(0 if fraction is None else _STEPS)
        self.bar.setValue(round((fraction or 0.0) * _STEPS))
        if text:
            self.label.setText(text)

    def _appear(self) -> None:
        self.report(*self._latest)
        self.show()

    def set_busy(self, busy: bool) -> None:
        self.hide()
        if busy:
            self._latest = None, self._doing
            self._delay.start()
        else:
            self._delay.stop()


class ProgressDialog(QDialog):
    """Runs `work` off the GUI thread, and appears with progress and Cancel if it takes long."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        work: JobFunction,
        on_done: Callable[[Any], object],
        on_error: Callable[[str], object],
        outlives_document: bool = False,
    ) -> None:
        super().__init__(parent)
        self._on_done = on_done
        self._on_error = on_error
        self.setWindowTitle("SVM Studio")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(460)
        self.job = LatestJob(self, outlives_document=outlives_document)
        stack(self, PlainLabel(title, wrap=True), progress := JobProgress(self.job), margins=None)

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
