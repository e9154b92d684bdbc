import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QRect, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QWidget,
)

from svmstudio.data.generators import GENERATORS
from svmstudio.gui.commands.data import GeneratorDialog, PointDialog
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.widgets.layouts import Tabs
from svmstudio.svm.settings import COST, KERNEL
from svmstudio.workspace.project import load_project
from svmstudio.workspace.samples import generate
from tests.gui.driving import (
    LEFT,
    PLAIN,
    RIGHT,
    choose,
    click,
    control,
    drag,
    load,
    press,
    settle,
    type_into,
)
from tests.gui.files.answering import choose_file, save_figure


def test_the_first_screen_is_a_solved_sample_and_mostly_canvas(window):
    assert settle(window).result.accuracy > 0.8
    assert window.current_panel is None
    assert window.canvas.width() > 0.7 * window.width()


def test_a_first_visit_from_clicks_to_a_saved_project_and_a_figure(window, tmp_path, monkeypatch):
    ctrl = Qt.KeyboardModifier.ControlModifier
    press(window, Qt.Key.Key_N, ctrl)
    for y in (-1, 1):
        click(window, -1, y)
        click(window, 1 + y / 2, y, RIGHT)
    choose(control(window, "kernel").widget, "Linear")
    type_into(control(window, "C").widget.edit, "100")
    width = settle(window).result.margin_width
    assert width == pytest.approx(1.5, abs=0.02)
    drag(window, (0.5, -1), (0, -1))
    assert settle(window).result.margin_width == pytest.approx(1, abs=0.02)
    press(window, Qt.Key.Key_Z, ctrl)
    choose_file(monkeypatch, tmp_path / "visit.svmstudio")
    press(window, Qt.Key.Key_S, ctrl)
    settle(window)
    press(window, Qt.Key.Key_E, ctrl)
    save_figure(window, monkeypatch, tmp_path / "visit.pdf")
    settle(window)
    saved = load_project(tmp_path / "visit.svmstudio")
    assert (saved.settings[KERNEL], saved.settings[COST]) == ("linear", 100)
    assert saved.points[1] == pytest.approx([0.5, -1], abs=0.02)
    assert (tmp_path / "visit.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("presenting", [False, True])
def test_every_panel_fits_a_small_screen_and_leaves_the_canvas_widest(window, presenting):
    if presenting:
        window.action("Presentation Mode").trigger()
    for name in window.panels.names:
        page = window.show_panel(name)
        settle(window)
        assert window.size().toTuple() == (1280, 720), name
        assert window.canvas.width() > page.width(), name
        for bar in page.findChildren(QTabBar):
            assert not bar.isVisible() or bar.sizeHint().width() <= bar.width(), name


def test_a_panel_is_built_once_when_first_opened(window):
    built = []
    action = window.add_panel(
        "Notes", lambda: built.append(QLabel()) or built[-1], icon="mdi6.note", tip="Notes"
    )
    assert not built
    for visible in (True, False, True):
        action.trigger()
        assert [panel.isVisible() for panel in built] == [visible]


def test_a_wide_window_keeps_its_first_panel_and_swaps_the_second(window):
    def open_after(*names):
        for name in names:
            window.action(name).trigger()
        QApplication.processEvents()
        return window.panels.open_pages

    assert open_after("Inspector", "Tune") == ["Tune"]
    window.resize(1920, 1000)
    open_after()
    assert open_after("Lessons", "Inspector", "Compare") == ["Compare", "Inspector"]
    assert window.canvas.width() > 750
    assert window.action("Choose").isChecked()
    assert not window.action("Lessons").isChecked()
    window.resize(1280, 720)
    assert open_after() == ["Inspector"]
    assert window.width() == 1280
    assert window.canvas.width() > 600


def test_a_tab_that_comes_to_apply_gets_room_in_the_bar(qapp):
    tabs = Tabs("Pages")
    for title in "ABC":
        tabs.addTab(QWidget(), title)
    tabs.setTabVisible(1, False)
    narrow = tabs.tabBar().sizeHint().width()
    tabs.setTabVisible(1, True)
    tabs.setTabVisible(2, True)
    assert tabs.tabBar().sizeHint().width() > narrow


def test_a_ticked_box_stands_out_from_the_dark_window(window):
    window.action("Dark").trigger()
    box = control(window, "gamma").findChild(QCheckBox)
    assert box.isChecked()
    image = window.grab(QRect(box.mapTo(window, QPoint()), box.size())).toImage()
    left_edge = (image.pixelColor(x, image.height() // 2).lightness() for x in range(2))
    assert max(left_edge) > 150


@pytest.mark.parametrize("choices", [{}, {"kernel": "Polynomial"}, {"learner": "Decision tree"}])
def test_controls_have_names_and_tab_runs_down_the_column(window, choices):
    for name, title in choices.items():  # These fields are made after the rest of the window.
        choose(control(window, name).widget, title)
    window.controls.sections["training"].set_expanded(True)
    settle(window)
    kinds = QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit
    controls = [w for w in window.controls.widget().findChildren(QWidget) if isinstance(w, kinds)]
    for widget in filter(QWidget.isVisible, controls):
        assert widget.accessibleName() or widget.text()
    window.controls.sections["classes"].header.setFocus()
    heights = []
    while (focus := QApplication.focusWidget()) is not window.canvas:
        assert window.controls.isAncestorOf(focus), focus
        heights.append(focus.mapTo(window.controls.widget(), focus.rect().center()).y())
        assert len(heights) < 100, "the focus goes round in a circle"
        window.focusNextChild()
    assert len(heights) > (8 if "learner" in choices else 12)
    assert np.diff(heights).min() > -5


def test_the_theme_changes_window_and_canvas_and_is_remembered(make_window):
    def lightness(window):
        settle(window)
        return [w.grab().toImage().pixelColor(4, 4).lightness() for w in (window, window.canvas)]

    first = make_window()
    assert min(lightness(first)) > 200
    first.action("Dark").trigger()
    assert max(lightness(first)) < 60
    icon = first.action("Undo").icon().pixmap(32).toImage()
    inks = [icon.pixelColor(x, 14) for x in range(32)]
    assert max(inks, key=lambda ink: ink.alpha()).lightness() > 180
    first.controls.sections["training"].header.click()
    first.close()
    second = make_window()
    assert max(lightness(second)) < 60
    assert second.controls.sections["training"].expanded


def test_presentation_mode_enlarges_text_and_pictures_and_goes_back(window):
    def sizes():
        settle(window)
        return np.array([window.hint_line.label.font().pointSizeF(), appearance().look.scale])

    before = sizes()
    window.action("Presentation Mode").trigger()
    assert (sizes() > before).all()
    window.action("Presentation Mode").trigger()
    assert sizes() == pytest.approx(before)


def test_a_layer_can_be_hidden(window):
    margins = set(settle(window).layers["margins"])
    assert margins <= set(window.canvas.drawn)
    window.action("Margins").trigger()
    assert not margins & set(window.canvas.drawn)


def test_a_problem_outranks_advice_which_can_be_dismissed(window):
    settle(window)
    dismissed = []
    window.set_hint("Try scaling.", source="tip", on_dismiss=lambda: dismissed.append(True))
    load(window, [(1, 1), (1, 1)], [0, 1])
    assert "no boundary" in window.hint_line.text
    window.set_hint("", source="outcome")
    window.set_hint("Try weights.", source="tip", on_dismiss=lambda: dismissed.append(True))
    window.hint_line.dismiss_button.click()
    assert dismissed == [True]
    assert "Try" not in window.hint_line.text


def test_a_file_dropped_on_the_window_reaches_the_handlers(window, tmp_path):
    taken = []
    window.drop_handlers.insert(0, lambda path: taken.append(path) or True)
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(tmp_path / "points.csv")])
    at, rest = QPointF(window.rect().center()), (Qt.DropAction.CopyAction, content, LEFT, PLAIN)
    for event in (QDragEnterEvent(at, *rest), QDropEvent(at, *rest)):
        QApplication.sendEvent(window.windowHandle(), event)
    settle(window)
    assert taken == [tmp_path / "points.csv"]


def test_a_guard_keeps_the_window_open(window):
    window.close_guards.insert(0, lambda: False)
    assert not window.close()


@pytest.mark.parametrize("accepted", [True, False])
def test_generated_points_are_previewed_and_are_one_undo_step(window, accepted):
    workbench, before = window.workbench, window.workbench.document
    window.action("Generate Points").trigger()
    dialog = window.findChild(GeneratorDialog)
    choose(dialog.shape, GENERATORS["spirals"].title)
    dialog.count.setValue(150)
    dialog.noise.setValue(0.3)
    dialog.seed.setValue(7)
    assert np.array_equal(workbench.document.points, generate("spirals", 150, 0.3, 7).points)
    assert window.canvas.contains(workbench.document.points)
    if accepted:
        dialog.accept()
        assert len(settle(window).document) == 150
        workbench.undo()
    else:
        dialog.reject()
    assert workbench.document is before


def test_typed_points_are_exact_and_can_be_moved(window):
    load(window, [(0, 0), (2, 0)], [0, 1])
    workbench = window.workbench
    window.action("Type Points").trigger()
    dialog = window.findChild(PointDialog)
    type_into(dialog.fields[0], "0,1")
    assert "Type a number for x2" in dialog.note.text()
    type_into(dialog.fields[1], "-30")
    assert workbench.document.points[2].tolist() == [0.1, -30]
    assert window.canvas.contains(workbench.document.points)
    click(window, 0.1, -30)
    dialog.fields[1].setText("1.25")
    dialog.move_button.click()
    assert workbench.document.points[2:].tolist() == [[0.1, 1.25]]


def test_the_legend_lists_what_is_drawn_and_leaves_the_canvas_still(window):
    load(window, [], [], kernel="linear", C=10)
    view = window.canvas.shown
    click(window, 0, 0)
    click(window, 2, 0, RIGHT)
    settle(window)
    names = [entry.legend for entry in window.canvas.legend.entries]
    assert names[:2] == ["A", "B"]
    assert "Boundary" in names
    assert window.canvas.shown == view
    window.action("Legend").trigger()
    assert not window.canvas.legend.isVisible()


def test_a_long_hint_is_not_cut_off(window):
    settle(window)
    window.set_hint("Standardise the features. " * 20, "Standardise", print)
    settle(window)
    label = window.hint_line.label
    assert label.height() >= label.heightForWidth(label.width())


def test_a_point_can_be_typed_as_fractions(window):
    window.action("Type Points").trigger()
    across, up = window.findChild(PointDialog).fields
    across.setText("1/3")
    type_into(up, "-3/2")
    assert window.workbench.document.points[-1].tolist() == [1 / 3, -1.5]
