"""Drives the window as a user does. Positions are in data coordinates."""

import time

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from svmstudio.gui.jobs import DELAY, LatestJob
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier

# Long enough for the solver's first compilation on a busy machine.
PATIENCE_SECONDS = 200


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    # A condition can also come true without any event, as when a worker writes a file.
    heartbeat = QTimer(interval=10)
    heartbeat.start()
    QApplication.processEvents()
    while not condition():
        assert time.monotonic() < deadline, "the window never reached the expected state"
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def settle(window):
    """Wait until the picture is final and no job is left. Returns the scene.

    The user does nothing meanwhile, so work that was held back for a busy user starts at once.
    """

    busy = [window.workbench.worker.job]

    def is_idle():
        # Searching the window is slow, so it waits for the jobs that were found the last time.
        if any(isValid(job) and job.busy for job in busy):
            return False
        for timer in filter(QTimer.isActive, window.findChildren(QTimer, DELAY)):
            timer.stop()
            timer.timeout.emit()
        busy[:] = (job for job in window.findChildren(LatestJob) if job.busy)
        return window.workbench.settled and not busy

    wait_until(is_idle)
    return window.workbench.scene


def load(window, points, labels, **settings):
    """Open these points, with indices as labels, and wait for their scene."""
    window.workbench.open(edits.change_settings(Document.of_points(points, labels), **settings))
    return settle(window)


def click(window, x, y, button=LEFT, modifier=PLAIN):
    canvas = window.canvas
    QTest.mouseClick(canvas.viewport(), button, modifier, canvas.to_pixel(x, y))


def hover(window, x, y):
    QTest.mouseMove(window.canvas.viewport(), window.canvas.to_pixel(x, y))


def drag(window, start, end, button=LEFT, modifier=PLAIN, steps=5):
    canvas = window.canvas
    first, last = (canvas.to_pixel(*at).toTuple() for at in (start, end))
    QTest.mousePress(canvas.viewport(), button, modifier, QPoint(*first))
    for x, y in np.linspace(first, last, steps + 1)[1:]:
        QTest.mouseMove(canvas.viewport(), QPoint(round(x), round(y)))
        QApplication.processEvents()
    QTest.mouseRelease(canvas.viewport(), button, modifier, QPoint(*last))


def press(window, key, modifier=PLAIN):
    """A key with the canvas in focus. Shortcuts work as they do for a user."""
    window.canvas.setFocus()
    QTest.keyClick(window.canvas, key, modifier)


def control(window, name):
    """The field of a parameter that is in force."""
    return window.extensions["settings"].fields[name]


def type_into(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def choose(combo, title):
    """Pick from a drop-down list, as the user does."""
    index = combo.findText(title)
    assert index >= 0, f"{title} is not in the list"
    combo.setCurrentIndex(index)
    combo.activated.emit(index)
