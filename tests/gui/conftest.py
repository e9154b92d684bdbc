import gc

import pytest
from PySide6.QtCore import QEvent, QSettings
from threadpoolctl import threadpool_limits

from svmstudio.gui.window import MainWindow
from svmstudio.workspace.samples import first_sample


@pytest.fixture(autouse=True, scope="module")
def _share_the_cores():
    """As in the application: BLAS's threads must not spin on the core that should paint."""
    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture(autouse=True)
def _collect_garbage_on_the_gui_thread():
    """As in the application: a collection on a worker thread could free a Qt object there."""
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture
def make_window(qapp, qtbot, tmp_path, monkeypatch):
    """Opens real windows that share settings and data folders of the test's own."""
    for name in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / "home" / name.lower()))
    windows = []

    def make():
        settings = QSettings(str(tmp_path / "home" / "settings.ini"), QSettings.Format.IniFormat)
        window = MainWindow(first_sample(), settings)
        windows.append(window)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield make
    for window in windows:
        window.close_guards.clear()
        window.close()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def window(make_window):
    """The whole window on the first sample, with the real worker."""
    return make_window()
