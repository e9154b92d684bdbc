"""Starts Qt, opens the window and runs it until it closes."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

import platformdirs
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import (
    QLibraryInfo,
    QMessageLogContext,
    QSettings,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from svmstudio.base.files import resource_path
from svmstudio.gui.launch.compilation import compile_if_needed
from svmstudio.gui.launch.display import explain_platform_failure
from svmstudio.gui.launch.faults import FaultReporter
from svmstudio.gui.window import MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import FIRST_HINT, first_sample

_NAME = "svmstudio"
_EXIT_NO_DISPLAY = 2
# Python's default lets a worker keep the GIL for 5 ms at a time, a third of a frame.
_GIL_TURN_SECONDS = 0.0005


def run(file: Path | None, lesson: str | None) -> NoReturn:
    application = start_qt()
    settings = QSettings(
        str(platformdirs.user_config_path(_NAME) / "settings.ini"), QSettings.Format.IniFormat
    )
    window = MainWindow(Document.of_points() if file else first_sample(), settings)
    faults = FaultReporter(window, platformdirs.user_log_path(_NAME) / "faults.log")
    sys.excepthook = faults.hook
    # Ctrl+C in the terminal asks about unsaved work, like any other way of closing.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    open_window(window, file, lesson)
    _leave(application.exec())


def start_qt() -> QApplication:
    qInstallMessageHandler(_end_if_fatal)
    application = QApplication([_NAME])
    qInstallMessageHandler(None)
    application.setApplicationName("SVM Studio")
    application.setDesktopFileName(_NAME)  # Wayland would otherwise call the window "python".
    application.setWindowIcon(QIcon(str(resource_path("icon.svg"))))
    # Python's own collector could run on a worker thread, and free a Qt object there.
    application.setProperty("collector", GarbageCollector())
    # BLAS's own threads spin between a drag's small products, on the core that should paint.
    threadpool_limits(1, "blas")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # For SciPy's copy, which loads later.
    sys.setswitchinterval(_GIL_TURN_SECONDS)
    return application


def open_window(window: MainWindow, file: Path | None, lesson: str | None) -> None:
    if file is None and lesson is None:
        _welcome(window)
    # Solving imports numba, so it waits until the window has been painted.
    window.workbench.worker.hold(True)
    window.show()

    def begin() -> None:
        compile_if_needed(window)
        if file is not None:
            window.open_path(file)
        if lesson is not None and window.lesson_opener is not None:
            window.lesson_opener(lesson)
        window.started.emit()

    QTimer.singleShot(50, window, begin)


def _welcome(window: MainWindow) -> None:
    """The first hint stays until the user has tried something."""
    window.set_hint(FIRST_HINT, source="welcome")

    def withdraw() -> None:
        window.set_hint("", source="welcome")

    window.workbench.document_changed.connect(withdraw)
    window.canvas.pointer.tool_changed.connect(withdraw)


def _end_if_fatal(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
        print(f"{_NAME}: {explain_platform_failure(plugins)}", file=sys.stderr)
        _leave(_EXIT_NO_DISPLAY)  # Qt aborts as soon as this returns.


def _leave(status: int) -> NoReturn:
    """At once: Python's orderly exit would wait for the threads of a solve nobody wants."""
    for stream in (sys.stdout, sys.stderr):
        if stream is not None:
            stream.flush()
    os._exit(status)
