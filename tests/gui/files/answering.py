"""Answers the window's questions as a user does."""

from PySide6.QtWidgets import QFileDialog, QMessageBox

from svmstudio.gui.drawing.figure_export import FigurePreview
from svmstudio.workspace import edits
from tests.gui.driving import wait_until


def question(window):
    """The box that is waiting for an answer, if any."""
    boxes = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    return boxes[-1] if boxes else None


def answer(window, text):
    (button,) = (b for b in question(window).buttons() if b.text().replace("&", "") == text)
    button.click()


def choose_file(monkeypatch, path, kind=""):
    """The next file dialogs give this path; "" cancels them."""
    for dialog in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), kind))


def preview_in(window):
    """The open preview of a figure, once it has its chart."""
    (preview,) = (each for each in window.findChildren(FigurePreview) if each.isVisible())
    wait_until(preview.save_button.isEnabled)
    return preview


def save_figure(window, monkeypatch, path, kind=""):
    """Presses Save in the open preview, and waits until that has closed."""
    choose_file(monkeypatch, path, kind)
    preview, closed = preview_in(window), []
    preview.accepted.connect(lambda: closed.append(True))
    preview.save_button.click()
    wait_until(lambda: closed)


def add_point(window, x=0.25, y=0.5):
    window.workbench.apply(edits.add_points(window.workbench.document, (x, y), 0), "Add a point")
    return window.workbench.document
