"""Works a lesson's widgets as a student does."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QToolButton

from svmstudio.gui.lessons.controls import Player
from tests.gui.driving import settle, type_into


def controller(window):
    return window.extensions["lessons"]


def open_lesson(window, name, step=1):
    window.lesson_opener(str(name))
    settle(window)
    return go_to(window, step)


def go_to(window, step):
    if controller(window).active.sitting.index != step - 1:
        controller(window).panel.page.steps[step - 1].click()
        settle(window)
    return controller(window).active


def widget(active, key):
    return controller(active.window).form.fields[key].widget


def set_control(active, key, value):
    control = widget(active, key)
    assert control.isVisible()
    if isinstance(control, QComboBox):
        steps = control.findText(value, Qt.MatchFlag.MatchExactly) - control.currentIndex()
        for _ in range(abs(steps)):
            QTest.keyClick(control, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
        assert control.currentText() == value
    elif isinstance(control, QCheckBox):
        if control.isChecked() != value:
            control.click()
    elif isinstance(control, Player):
        control.slider.setValue(value)
    else:
        type_into(control.edit, str(value))
    settle(active.window)


def press(active, key, button=None):
    """`button` is the caption of one of a stepper's."""
    control = widget(active, key)
    if button:
        (control,) = (b for b in control.findChildren(QToolButton) if b.text() == button)
    QTest.mouseClick(control, Qt.MouseButton.LeftButton)
    settle(active.window)


def readouts(active):
    """The numbers as they stand on screen."""
    rows = controller(active.window).readouts.rows
    return {name.text(): value.text() for name, value, _ in rows if name.isVisible()}


def card(window):
    return controller(window).panel.page.task
