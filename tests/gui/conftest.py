import gc
from contextlib import contextmanager
from dataclasses import asdict

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QDialog
from threadpoolctl import threadpool_limits

from svmstudio.gui.drawing import figure_export
from svmstudio.gui.window import MainWindow
from svmstudio.gui.workbench import Display
from svmstudio.workspace.samples import first_sample
from tests.gui.driving import wait_until


@pytest.fixture(autouse=True, scope="module")
def _share_the_cores():
    """As in the application: BLAS's threads must not spin on the core that should paint."""
    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture(autouse=True, scope="module")
def _collect_garbage_on_the_gui_thread():
    """As in the application: a collection on a worker thread could free a Qt object there.

    A worker may outlive its test, so the collector stays off until no such garbage is left.
    """
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture(autouse=True)
def _collect_young_garbage():
    yield
    gc.collect(1)


@pytest.fixture(autouse=True)
def _export_small_figures(monkeypatch):
    """A figure at the resolution for print takes most of a second."""
    monkeypatch.setattr(figure_export, "FILE_DPI", 120)
    figure_export.habits.cache_clear()


@contextmanager
def _windows_in(home):
    """Gives a function that opens real windows, which share the settings and data in `home`."""
    windows = []

    def make():
        settings = QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat)
        windows.append(window := MainWindow(first_sample(), settings))
        window.workbench.worker.hold(True)  # As in a launch, it solves once it has its size.
        window.show()
        _activate(window)
        window.workbench.worker.hold(False)
        return window

    with pytest.MonkeyPatch.context() as patch:
        for name in ("CONFIG", "DATA", "STATE"):
            patch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
        patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "state"))  # XDG's twin on Windows
        yield make
        for window in windows:
            window.close_guards.clear()
            window.close()
            window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _activate(window):
    window.activateWindow()
    wait_until(window.isActiveWindow)


@pytest.fixture
def make_window(qapp, tmp_path):
    with _windows_in(tmp_path / "home") as make:
        yield make


@pytest.fixture(scope="module")
def _shared_window(qapp, tmp_path_factory):
    with _windows_in(tmp_path_factory.mktemp("home")) as make:
        yield make()


@pytest.fixture
def window(request):
    """The whole window on the first sample, with the real worker.

    In a module marked `shares_window` it is always the same one. Such tests may change the
    document and whatever `_reset` puts back, and must themselves undo anything else.
    """
    if request.node.get_closest_marker("shares_window"):
        return _reset(request.getfixturevalue("_shared_window"))
    return request.getfixturevalue("make_window")()


def _reset(window):
    window.workbench.give_back()
    window.hide_panel()
    for dialog in window.findChildren(QDialog):
        dialog.close()
        dialog.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    window.errors.clear()
    window.resize(1280, 720)
    window.controls.show_only(None)
    window.controls.sections["training"].set_expanded(False)
    window.action("Point Tool").trigger()
    if window.canvas.pointer.paints_test_points:
        window.action("Add as Test Points").trigger()
    window.canvas.keyboard.crosshair = None
    window.canvas.leaveEvent(None)
    window.workbench.set_display(**asdict(Display()))
    window.canvas.setFocus()
    _activate(window)
    window.workbench.open(first_sample())
    return window
