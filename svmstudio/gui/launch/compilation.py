"""The solver's first compilation. In a thread it would stall the window, so it gets a process."""

import hashlib
import importlib.util
import sys
from pathlib import Path

from PySide6.QtCore import QProcess

import svmstudio.svm
from svmstudio.gui.window import MainWindow

COMPILING = (
    "Compiling the solver for this computer, which is needed only once. "
    "You can add and move points meanwhile."
)
_KEY = "solver/compiled"
_SOURCE = "compiling"


def compile_if_needed(window: MainWindow) -> None:
    """Let the worker start once numba's cache is full."""
    stamp = _stamp()
    if window.settings.value(_KEY) == stamp:
        window.workbench.worker.hold(False)
        return
    process = QProcess(window)

    def finish(exit_code: int) -> None:
        # After a failure the worker thread compiles for itself, and reports what is wrong.
        if exit_code == 0:
            window.settings.setValue(_KEY, stamp)
        window.set_hint("", source=_SOURCE)
        window.workbench.worker.hold(False)

    def abandon() -> None:
        process.blockSignals(True)
        process.kill()
        process.waitForFinished(100)

    process.finished.connect(lambda code, status: finish(code or status.value))
    process.errorOccurred.connect(lambda _: finish(1))
    window.closing.connect(abandon)
    window.workbench.worker.hold(True)
    window.set_hint(COMPILING, source=_SOURCE)
    # From the package's own folder, so that the user's files cannot stand in for modules.
    process.setWorkingDirectory(str(Path(svmstudio.__file__).parent.parent))
    process.start(sys.executable, ["-m", "svmstudio.svm.warmup"])


def _stamp() -> str:
    """Changes with everything that makes numba compile again, and does not import it."""
    files = sorted(Path(svmstudio.svm.__file__).parent.rglob("*.py"))
    if (numba := importlib.util.find_spec("numba")) and numba.origin:
        files.append(Path(numba.origin))
    facts = [sys.version, *((str(file), file.stat().st_mtime_ns) for file in files)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
