"""An exception that nobody expected is logged and shown, and the window carries on."""

import platform
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

import PySide6
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from svmstudio import __version__
from svmstudio.base.errors import StudioError
from svmstudio.base.files import write_text
from svmstudio.gui.window import Extension, MainWindow

_MOST_LOG_CHARACTERS = 200_000


class FaultReporter(Extension):
    """`hook` has the signature of `sys.excepthook`, and any thread may call it."""

    _raised = Signal(object)

    def __init__(self, window: MainWindow, log: Path) -> None:
        super().__init__(window)
        self._log = log
        self._seen: set[str] = set()
        self.box: QMessageBox | None = None
        # Queued: the fault may have come from painting, where no dialog can be opened.
        self._raised.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def hook(
        self, kind: type[BaseException], error: BaseException, _: TracebackType | None
    ) -> None:
        self._raised.emit(error)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, StudioError):
            self._window.show_error(error)
            return
        # A fault in every frame must not bury the window, or the log, under its copies.
        place = "".join(traceback.format_tb(error.__traceback__))
        if place in self._seen:
            self._window.show_note("The same fault happened again. Your work is still here.")
            return
        self._seen.add(place)
        report = (
            f"{datetime.now():%Y-%m-%d %H:%M:%S}  SVM Studio {__version__}, "
            f"Python {platform.python_version()}, PySide6 {PySide6.__version__}, "
            f"{platform.platform()}\n{''.join(traceback.format_exception(error))}\n"
        )
        print(report, file=sys.stderr)
        kept = f" It is also in {self._log}." if self._write(report) else ""
        if self.box is None or not self.box.isVisible():
            self._show(report, kept)

    def _write(self, report: str) -> bool:
        with suppress(OSError, StudioError):
            self._log.parent.mkdir(parents=True, exist_ok=True)
            earlier = self._log.read_text("utf-8", "replace") if self._log.exists() else ""
            write_text(self._log, (earlier + report)[-_MOST_LOG_CHARACTERS:])
            return True
        return False

    def _show(self, report: str, kept: str) -> None:
        box = self.box = QMessageBox(self._window)
        box.setIcon(QMessageBox.Icon.Critical)
        box.setWindowTitle("SVM Studio")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            "SVM Studio has met a fault of its own. Your work is still here, and you can save it."
            f"\n\nTo report the fault, copy the report into the project's issue tracker.{kept}"
        )
        box.setDetailedText(report)
        copy = box.addButton("Copy Report", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(report))
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
        box.open()
