"""Run by scripts/check-wheel with the Python of a fresh install: the window opens, whole."""

import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QSettings

import svmstudio
from svmstudio.gui.launch.application import open_window, start_qt
from svmstudio.gui.window import MainWindow
from svmstudio.lessons.courses import built_in_course
from svmstudio.lessons.reading import read_lesson
from svmstudio.workspace.samples import first_sample

assert Path(svmstudio.__file__).is_relative_to(sys.prefix), "this is not the installed package"
LESSONS = built_in_course().lessons
assert all(read_lesson(entry).steps for entry in LESSONS.values())

application = start_qt()
assert not application.windowIcon().pixmap(32).isNull()
window = MainWindow(first_sample(), QSettings("settings.ini", QSettings.Format.IniFormat))
open_window(window, None, None)
deadline = time.monotonic() + 200
while not window.workbench.settled:
    assert time.monotonic() < deadline, "the first sample was never solved"
    application.processEvents()
    time.sleep(0.01)
assert window.workbench.scene.fit.accuracy > 0.8
print(
    f"The installed window opens with its icon, its sample and {len(LESSONS)} lessons.", flush=True
)
os._exit(0)  # As the application does, without waiting for its threads.
