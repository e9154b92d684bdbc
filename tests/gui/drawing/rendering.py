"""Paints marks into an array of pixels."""

import numpy as np
from PySide6.QtGui import QImage, QPainter

from svmstudio.gui.drawing.painting import MarksPainter


def pixels_in(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return rows[..., :3].astype(int)


def painted(marks, frame, painter=None):
    image = QImage(round(frame.width), round(frame.height), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(frame.pixel_ratio)
    image.fill(frame.look.colour("paper"))
    with QPainter(image) as device:
        (painter or MarksPainter()).paint(device, marks, frame)
    return pixels_in(image)
