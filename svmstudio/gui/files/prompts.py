"""Questions that wait for their answer without holding up the event loop."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QMessageBox

from svmstudio.gui.widgets.messages import message_box
from svmstudio.gui.window import MainWindow

Role = QMessageBox.ButtonRole


@dataclass(frozen=True)
class Answer:
    text: str
    role: QMessageBox.ButtonRole  # Enter gives the accepting answer, and Escape the rejecting one
    step: Callable[[], object] | None = None


def ask(window: MainWindow, question: str, *answers: Answer) -> None:
    box = message_box(window, QMessageBox.Icon.Question, question)
    buttons = {answer.role: box.addButton(answer.text, answer.role) for answer in answers}
    box.setDefaultButton(buttons[Role.AcceptRole])

    def follow() -> None:
        clicked = box.clickedButton()
        role = Role.RejectRole if clicked is None else box.buttonRole(clicked)
        for answer in answers:
            if answer.role == role and answer.step is not None:
                window.attempt(answer.step)

    box.finished.connect(follow)
    box.open()
