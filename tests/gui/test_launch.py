import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from svmstudio.base.compiling import interpreting
from svmstudio.base.errors import InputError
from svmstudio.gui.drawing.painting import MarksPainter
from svmstudio.gui.launch import display
from svmstudio.gui.launch.application import open_window
from svmstudio.gui.launch.compilation import COMPILING
from svmstudio.gui.launch.faults import FaultReporter
from svmstudio.workspace.samples import FIRST_HINT
from tests.gui.driving import click, settle, wait_until

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="about X11 and its libraries")

# Runs the real command, and reports what had been imported when the canvas was first painted.
WATCHED_LAUNCH = """
import sys
from PySide6.QtCore import QTimer
from svmstudio.cli import main
from svmstudio.gui.canvas.canvas import Canvas

def paint(canvas, event):
    print([name for name in ("numba", "scipy", "sklearn", "matplotlib") if name in sys.modules])
    QTimer.singleShot(0, canvas.window().close)

Canvas.paintEvent = paint
main([])
"""


def launch(tmp_path, *arguments, **variables):
    unwanted = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    environment |= {f"XDG_{name}_HOME": str(tmp_path) for name in ("CONFIG", "DATA", "STATE")}
    environment["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = str(tmp_path)
    return subprocess.run(
        [sys.executable, *arguments], env=environment | variables, capture_output=True, text=True
    )


@on_linux
@pytest.mark.parametrize("variables", [{}, {"QT_QPA_PLATFORM": "absent"}])
def test_without_a_display_the_remedy_and_the_headless_command_are_given(tmp_path, variables):
    result = launch(tmp_path, "-m", "svmstudio", **variables)
    assert result.returncode == 2
    assert "display" in result.stderr
    assert "svmstudio fit" in result.stderr
    assert "Traceback" not in result.stderr


@on_linux
def test_a_missing_library_is_named(tmp_path, monkeypatch):
    def load(_):
        raise OSError("libxcb-icccm.so.4: cannot open shared object file: No such file")

    (tmp_path / "platforms").mkdir()
    (tmp_path / "platforms" / "libqxcb.so").touch()
    monkeypatch.delenv("QT_QPA_PLATFORM")
    monkeypatch.setattr(display.ctypes, "CDLL", load)
    message = display.explain_platform_failure(tmp_path)
    assert "system library libxcb-icccm.so.4" in message
    assert "apt install" in message


def test_an_unknown_lesson_is_refused_before_any_window(tmp_path):
    result = launch(tmp_path, "-m", "svmstudio", "--lesson", "astrology")
    assert (result.returncode, "no lesson called" in result.stderr) == (2, True)


@on_linux
def test_the_window_is_painted_before_any_heavy_import_and_quits_cleanly(tmp_path):
    result = launch(tmp_path, "-c", WATCHED_LAUNCH, QT_QPA_PLATFORM="offscreen")
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "[]")


def test_points_can_be_edited_during_the_first_compilation_which_happens_once(make_window, qtbot):
    first = make_window()
    with qtbot.waitSignal(first.started, timeout=60_000):
        open_window(first, None, None)
    assert first.hint_line.text == COMPILING
    count = len(first.workbench.document)
    click(first, 3, -2)
    assert len(settle(first).document) == count + 1
    assert first.workbench.scene.layers["boundary"]
    qtbot.waitUntil(lambda: first.hint_line.text != COMPILING, timeout=120_000)
    assert not interpreting.is_set()
    assert not first.status.figures["time"].isVisible()
    click(first, 3, -1)
    settle(first)
    assert first.status.figures["time"].isVisible()

    second = make_window()
    with qtbot.waitSignal(second.started, timeout=60_000):
        open_window(second, None, None)
    assert second.hint_line.text == FIRST_HINT


def test_the_file_argument_reaches_the_handlers(window, qtbot):
    taken = []
    window.drop_handlers.insert(0, lambda path: taken.append(path) or True)
    with qtbot.waitSignal(window.started, timeout=60_000):
        open_window(window, Path("points.csv"), None)
    assert taken == [Path("points.csv")]


def test_a_fault_is_logged_and_shown_once_and_the_work_is_kept(window, tmp_path, monkeypatch):
    log, document = tmp_path / "logs" / "faults.log", window.workbench.document
    faults = FaultReporter(window, log)
    monkeypatch.setattr(sys, "excepthook", faults.hook)
    broken = window.add_action("Help", "Break", lambda: 1 / 0, tip="Fails")
    broken.trigger()
    broken.trigger()
    wait_until(lambda: "again" in window.status.currentMessage())
    assert log.read_text().count("ZeroDivisionError") == 1
    assert "ZeroDivisionError" in faults.box.detailedText()
    assert str(log) in faults.box.text()
    assert window.workbench.document is document


def test_a_fault_in_painting_is_reported_and_does_not_crash(window, tmp_path, monkeypatch):
    faults = FaultReporter(window, tmp_path / "faults.log")
    monkeypatch.setattr(sys, "excepthook", faults.hook)
    settle(window)
    QApplication.processEvents()  # Or the legend's painting, which is still due, would fail too.
    with monkeypatch.context() as patch:
        patch.setattr(MarksPainter, "paint", lambda *_: 1 / 0)
        window.canvas.viewport().repaint()
    wait_until(lambda: faults.box is not None)
    assert "ZeroDivisionError" in faults.box.detailedText()


def test_a_refusal_that_nobody_caught_is_an_ordinary_message(window, tmp_path):
    faults = FaultReporter(window, tmp_path / "faults.log")
    faults.hook(InputError, InputError("C cannot be 0."), None)
    wait_until(lambda: window.errors == ["C cannot be 0."])
    assert faults.box is None
