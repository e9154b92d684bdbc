"""Answers the window's questions as a user does."""

from PySide6.QtWidgets import QFileDialog, QMessageBox

from svmstudio.workspace import edits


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


def add_point(window, x=0.25, y=0.5):
    window.workbench.apply(edits.add_points(window.workbench.document, (x, y), 0), "Add a point")
    return window.workbench.document
