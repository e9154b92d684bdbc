"""The solver's first compilation. In a thread it would stall the window, so it gets a process.

Meanwhile a small document is solved by the same code, uncompiled. A larger one waits until the
process says that the usual path is ready.
"""

import hashlib
import importlib.util
import sys
from pathlib import Path

from PySide6.QtCore import QProcess

import svmstudio.svm
from svmstudio.base.compiling import interpreting
from svmstudio.gui.window import MainWindow

COMPILING = (
    "Compiling the solver for this computer, which is needed only once. "
    "Until then, a few points are solved slowly, and many must wait."
)
_KEY = "solver/compiled"
_SOURCE = "compiling"
_MOST_ROWS, _MOST_COLUMNS = 200, 4  # of a document that Python solves within about a second


def compile_if_needed(window: MainWindow) -> None:
    """Release the worker, which is held, as soon as it can do its work."""
    stamp = _stamp()
    if window.settings.value(_KEY) == stamp:
        window.workbench.worker.hold(False)
    else:
        _Compilation(window, stamp)


class _Compilation(QProcess):
    def __init__(self, window: MainWindow, stamp: str) -> None:
        super().__init__(window)
        self._window, self._stamp, self._workbench = window, stamp, window.workbench
        self._is_running, self._holds, self._solver_is_ready = True, True, False
        self.readyReadStandardOutput.connect(self._use_solver)
        self.finished.connect(lambda code, status: self._finish(code or status.value))
        self.errorOccurred.connect(lambda _: self._finish(1))
        window.closing.connect(self._abandon)
        self._workbench.document_changed.connect(self._follow_document)
        self._workbench.document_changed.connect(self._offer_time)
        self._offer_time()
        window.set_hint(COMPILING, source=_SOURCE)
        self._follow_document()
        # From the package's own folder, so that the user's files cannot stand in for modules.
        self.setWorkingDirectory(str(Path(svmstudio.__file__).parent.parent))
        self.start(sys.executable, ["-m", "svmstudio.svm.warmup"])

    def _follow_document(self) -> None:
        rows, columns = self._workbench.document.data.X.shape
        is_small = rows <= _MOST_ROWS and columns <= _MOST_COLUMNS
        if is_small and self._is_running:
            interpreting.set()
        else:
            interpreting.clear()
        self._workbench.worker.preload(not self._is_running)
        if (holds := not (is_small or self._solver_is_ready)) != self._holds:
            self._holds = holds
            self._workbench.worker.hold(holds)

    def _offer_time(self) -> None:
        """Only a solve that begins after the compilation says how fast the solver is."""
        self._window.status.shows_time = not self._is_running

    def _use_solver(self) -> None:
        self._solver_is_ready = True
        self._follow_document()

    def _finish(self, exit_code: int) -> None:
        # After a failure the worker thread compiles for itself, and reports what is wrong.
        if exit_code == 0:
            self._window.settings.setValue(_KEY, self._stamp)
        self._window.set_hint("", source=_SOURCE)
        self._is_running = False
        self._use_solver()

    def _abandon(self) -> None:
        self._is_running = False
        interpreting.clear()
        self.blockSignals(True)
        self.kill()
        self.waitForFinished(100)


def _stamp() -> str:
    """Changes with everything that makes numba compile again, and does not import it."""
    files = sorted(Path(svmstudio.svm.__file__).parent.rglob("*.py"))
    if (numba := importlib.util.find_spec("numba")) and numba.origin:
        files.append(Path(numba.origin))
    facts = [sys.version, *((str(file), file.stat().st_mtime_ns) for file in files)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
