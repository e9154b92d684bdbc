"""Shows any lesson: its overlays on the canvas, its controls in the column, its page beside."""

from svmstudio.gui.labs.classroom import Classroom
from svmstudio.gui.window import MainWindow


def install(window: MainWindow) -> None:
    classroom = window.extensions["lessons"] = Classroom(window)
    window.lesson_opener = classroom.open
