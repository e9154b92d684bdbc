import pytest
from PySide6.QtWidgets import QLineEdit

from svmstudio.gui.controls.classes import ClassControls
from tests.gui.driving import LEFT, click, load, type_into, wait_until

pytestmark = pytest.mark.shares_window


def rows(window):
    tree = window.findChild(ClassControls).list
    items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [(item.text(0), int(item.text(1))) for item in items]


def rename(window, name):
    tree = window.findChild(ClassControls).list
    window.action("Rename Class").trigger()
    editor = next(field for field in tree.findChildren(QLineEdit) if field.isVisible())
    type_into(editor, name)
    wait_until(lambda: tree.state() != tree.State.EditingState)


def test_classes_are_added_renamed_and_removed(window):
    load(window, [(0, 0), (2, 0)], [0, 1])
    assert not window.action("Remove Class").isEnabled()
    window.action("Add Class").trigger()
    click(window, 1, 0.5)
    rename(window, "<b>R&D")
    assert rows(window) == [("A", 1), ("B", 1), ("<b>R&D", 1)]
    window.action("Remove Class").trigger()
    assert rows(window) == [("A", 1), ("B", 1)]
    assert window.workbench.current_class == 1
    window.workbench.undo()
    assert rows(window)[2] == ("<b>R&D", 1)


def test_a_name_in_use_is_refused(window):
    load(window, [(0, 0), (2, 0)], [0, 1])
    rename(window, "B")
    assert rows(window) == [("A", 1), ("B", 1)]
    assert "already a class" in window.errors[0]


def test_a_click_in_the_list_chooses_the_class(window, qtbot):
    tree = window.findChild(ClassControls).list
    qtbot.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(tree.topLevelItem(1)).center())
    assert window.workbench.current_class == 1
