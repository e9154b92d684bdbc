"""The menus, the keys and the list of commands."""

from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Target, numbered_features
from svmstudio.gui.commands.finder import CommandFinder, matching
from svmstudio.gui.commands.viewing import full_screen_key
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import generate
from tests.gui.driving import control, press, wait_until

pytestmark = pytest.mark.shares_window

# In Qt's spelling, where Ctrl is the Command key and Meta is the Control key.
MACOS_KEYS = """
    Ctrl+H Ctrl+Alt+H Ctrl+M Ctrl+Alt+M Ctrl+Q Ctrl+Shift+Q Ctrl+Meta+Q Ctrl+W Ctrl+Alt+W Ctrl+,
    Ctrl+Space Ctrl+Alt+Space Ctrl+Meta+Space Meta+Space Ctrl+Tab Ctrl+Shift+Tab Ctrl+` Ctrl+Shift+`
    Ctrl+Shift+3 Ctrl+Shift+4 Ctrl+Shift+5 Ctrl+? Ctrl+Shift+/ Ctrl+Alt+D Ctrl+Meta+D Ctrl+Alt+Esc
    Ctrl+F5 F11 F12 Meta+Up Meta+Down Meta+Left Meta+Right Meta+F2 Meta+F3
"""


def menu_named(window, title):
    return next(menu for menu in window.findChildren(QMenu) if menu.title() == title)


def entries(window, title):
    menu = menu_named(window, title)
    menu.popup(window.pos())
    shown = {action.iconText() for action in menu.actions() if action.isVisible()}
    menu.close()
    return shown


def test_no_key_is_taken_twice(window):
    keys = [key for action in window.findChildren(QAction) for key in action.shortcuts()]
    keys += [shortcut.key() for shortcut in window.findChildren(QShortcut)]
    assert [key for key, count in Counter(k.toString() for k in keys).items() if count > 1] == []


def test_macos_keeps_its_keys_and_moves_only_quit_and_about(window):
    reserved = [QKeySequence(key) for key in MACOS_KEYS.split()]
    keys = {action: action.shortcuts() for action in window.findChildren(QAction)}
    keys[window.action("Full Screen")] = [QKeySequence(full_screen_key("darwin"))]
    taken = [action.iconText() for action in keys if any(key in reserved for key in keys[action])]
    assert taken == ["Quit"]
    role = QAction.MenuRole
    moved = {
        action.iconText(): action.menuRole()
        for title in window.menuBar().actions()
        for action in menu_named(window, title.text()).actions()
        if action.menuRole() != role.NoRole and not action.isSeparator()
    }
    assert moved == {"Quit": role.QuitRole, "About": role.AboutRole}


def test_every_button_and_key_is_in_the_list_with_a_tooltip(window):
    commands = {command.action for command in window.menus.commands()}
    buttons = {a for a in window.menus.toolbar.actions() if a.text() and a.iconText() != "Show"}
    assert buttons | {a for a in window.findChildren(QAction) if a.shortcuts()} <= commands
    ours = [action for action in commands if action.parent() is window]
    assert [action.text() for action in ours if action.toolTip() == action.iconText()] == []


def test_menus_and_controls_hold_only_what_applies(window):
    workbench, classes = window.workbench, window.controls.sections["classes"]
    assert "Merge Classes" not in entries(window, "&Data")
    assert not {"Draw As", "Bayes Boundary"} & entries(window, "&View")
    assert {"Margins", "Misclassified Points"} <= entries(window, "&Show")
    workbench.edit("Add Class", edits.add_class)
    assert "Merge Classes" in entries(window, "&Data")
    workbench.edit("Learner", edits.change_settings, learner="tree")
    assert "Margins" not in entries(window, "&Show")
    assert "Overlays" not in entries(window, "&View")
    assert classes.isVisible()
    workbench.edit("Learner", edits.change_settings, learner="svr")
    assert not classes.isVisible()
    assert "Misclassified Points" not in entries(window, "&Show")
    press(window, Qt.Key.Key_5)
    assert len(workbench.document.data.classes) == 3
    workbench.open(generate("moons", 20, 0.1, 0))
    assert classes.isVisible()


@pytest.mark.parametrize("expanded", [False, True])
def test_the_classes_stay_as_folded_through_a_lesson_and_a_regression(window, expanded):
    section = window.controls.sections["classes"]
    section.set_expanded(expanded)
    window.controls.show_only(())
    window.controls.show_only(None)
    for learner in ("svr", "svm"):
        window.workbench.edit("Learner", edits.change_settings, learner=learner)
    assert section.content.isVisible() == expanded


def test_only_learners_for_which_the_table_has_a_target_are_offered(window):
    def offered():
        box = control(window, "learner").widget
        return [box.itemData(row) for row in range(box.count())]

    assert offered()[-4:] == ["svr", "nu-svr", "mean", "one-class"]
    X = np.arange(12.0).reshape(4, 3) ** 2
    numbers = Dataset(X, X[:, 0] / 7, (), numbered_features(3), target=Target.NUMBERS)
    window.workbench.open(Document.of_data(numbers, Settings(learner="svr")))
    assert offered() == ["svr", "nu-svr", "mean", "one-class"]
    window.action("Messages").trigger()
    wait_until(lambda: window.workbench.document.data.has_strings)
    assert {"svm", "svr"} & {*offered()} == {"svm"}


@pytest.mark.parametrize(
    ("query", "first"),
    [("confusion", "Evaluate"), ("plot EXP", "Export Plot"), ("ctrl+t", "Tune"), ("iris", "Iris")],
)
def test_a_command_is_found_by_its_name_its_purpose_or_its_key(window, query, first):
    found = matching(list(window.menus.commands()), query)
    assert found[0].action.iconText() == first


def test_the_list_runs_the_chosen_command_unless_it_does_not_apply(window):
    press(window, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    finder = window.findChild(CommandFinder)
    for query, remark in (("refit", "does not apply"), ("zzz", "No command")):
        finder.query.setText(query)
        QTest.keyClick(finder.query, Qt.Key.Key_Return)
        assert finder.isVisible()
        assert remark in finder.about.text()
    finder.query.setText("inspector")
    QTest.keyClick(finder.query, Qt.Key.Key_Down)
    assert finder.list.currentItem().text(0) == "Export Inspector Table…"
    QTest.keyClick(finder.query, Qt.Key.Key_Up)
    QTest.keyClick(finder.query, Qt.Key.Key_Return)
    assert window.current_panel == "Inspector"
