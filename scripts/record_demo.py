"""Records docs/demo.gif from the real window: `.venv/bin/python scripts/record_demo.py`."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageQt
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svmstudio.gui.launch.application import open_window, start_qt
from svmstudio.gui.window import MainWindow
from svmstudio.workspace.samples import first_sample

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
POINTER = np.array([(0, 0), (0, 19), (5, 15), (8, 22), (11, 20), (8, 14), (14, 14)])


class Recorder:
    def __init__(self, window):
        self.window, self.frames, self.milliseconds = window, [], []

    def shoot(self, widget, at, milliseconds=70):
        """One frame of the finished picture, with the pointer, which a grab leaves out."""
        QApplication.processEvents()
        while not self.window.workbench.settled:
            time.sleep(0.01)
            QApplication.processEvents()
        QTest.qWait(30)
        frame = ImageQt.fromqpixmap(self.window.grab()).convert("RGB")
        corners = POINTER + widget.mapTo(self.window, at).toTuple()
        ImageDraw.Draw(frame).polygon(corners.ravel().tolist(), fill="black", outline="white")
        self.frames.append(frame)
        self.milliseconds.append(milliseconds)

    def drag(self, widget, path):
        self.shoot(widget, path[0], 700)
        QTest.mousePress(widget, LEFT, pos=path[0])
        for at in path[1:]:
            QTest.mouseMove(widget, at)
            self.shoot(widget, at)
        QTest.mouseRelease(widget, LEFT, pos=path[-1])

    def save(self, path):
        # One palette for all frames keeps the still parts still, and the file small.
        palette = self.frames[0].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
        frames = [f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames]
        frames[0].save(
            path, save_all=True, append_images=frames[1:], duration=self.milliseconds, loop=0
        )


def record(folder):
    start_qt()
    settings = QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)
    window = MainWindow(first_sample(), settings)
    window.resize(1120, 640)
    open_window(window, None, None)
    recorder, canvas = Recorder(window), window.canvas
    view = canvas.viewport()
    recorder.shoot(view, view.rect().center(), 900)

    points = window.workbench.document.points
    free = window.workbench.scene.result.free_support
    start = points[free[np.abs(points[free] - (-0.6, 1)).sum(axis=1).argmin()]]
    turns = np.linspace(0, 2 * np.pi, 18)
    loop = start + np.column_stack([0.5 * np.sin(turns), 0.45 * (np.cos(turns) - 1)])
    recorder.drag(view, [canvas.to_pixel(*at) for at in loop])

    for at, button in (((2.9, -0.9), LEFT), ((3.3, -0.4), LEFT), ((-3, 1.2), RIGHT)):
        QTest.mouseClick(view, button, pos=canvas.to_pixel(*at))
        recorder.shoot(view, canvas.to_pixel(*at), 700)

    slider = window.extensions["settings"].fields["C"].widget.slider
    share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
    grip = 8 + share * (slider.width() - 16)
    recorder.drag(slider, [QPoint(int(grip - 28 * x), slider.height() // 2) for x in np.sin(turns)])
    recorder.save("docs/demo.gif")


with tempfile.TemporaryDirectory() as scratch:
    os.environ.update({f"XDG_{name}_HOME": scratch for name in ("CONFIG", "DATA", "STATE")})
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    record(Path(scratch))
