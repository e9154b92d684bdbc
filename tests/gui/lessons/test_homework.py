"""Saving a lesson and going on with it, and writing one."""

from pathlib import Path

from PySide6.QtGui import QDesktopServices, QImage

from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.files.recovery import Autosave, autosave_root
from svmstudio.workspace.history import History
from tests.gui.driving import click, drag, settle, type_into, wait_until
from tests.gui.files.answering import answer, choose_file, question
from tests.gui.lessons.driving import card, controller, go_to, open_lesson


def trigger(window, text):
    window.action(text).trigger()
    settle(window)


def test_each_drag_of_a_handle_is_one_undo_step(window):
    active = open_lesson(window, "margin")

    def line():
        settle(window)
        return active.values["end_1"], active.values["end_2"], active.output.numbers["geometric"]

    lines = [line()]
    for end, to in (("end_1", (-0.8, 2.6)), ("end_2", (-1.0, -2.2))):
        drag(window, active.values[end], to)
        lines.append(line())
    assert len(set(lines)) == 3
    for action, expected in (("Undo", 1), ("Undo", 0), ("Redo", 1), ("Redo", 2)):
        window.action(action).trigger()
        assert line() == lines[expected]


def test_homework_is_guarded_saved_and_reopened_where_it_was(make_window, tmp_path, monkeypatch):
    monkeypatch.setattr("svmstudio.gui.files.recovery.DELAY_MS", 0)
    window = make_window()
    window.started.emit()
    active = open_lesson(window, "margin")
    drag(window, active.values["end_1"], (1.5, -1.7))
    assert not window.isWindowModified()
    type_into(controller(window).panel.student, "Ada")
    settle(window)
    drag(window, active.values["end_2"], (-1.5, 1.4))
    settle(window)
    assert window.isWindowModified()
    go_to(window, 3)
    choose_file(monkeypatch, tmp_path / "ada.svmstudio")
    trigger(window, "Save")
    assert not window.isWindowModified()
    points = window.workbench.document.points.tolist()

    click(window, 1, 2)
    assert not window.close()
    assert "“ada”" in question(window).text()
    answer(window, "Cancel")

    def copies():
        return [Autosave(folder) for folder in autosave_root().iterdir() if folder.is_dir()]

    wait_until(lambda: any(c.time and len(History.read(c.file).document) == 15 for c in copies()))
    assert copies()[0].read(None).homework.student == "Ada"

    other = make_window()
    mine = other.workbench.document
    window.settings.sync()
    other.settings.sync()
    assert open_lesson(other, "margin").sitting.verdicts == {}
    assert "saved in ada.svmstudio" in other.hint_line.text
    other.hint_line.button.click()
    settle(other)
    assert "ada" not in other.hint_line.text
    sitting = controller(other).active.sitting
    assert (sitting.index, sitting.verdicts, other.isWindowModified()) == (2, {0: True}, False)
    assert controller(other).panel.student.text() == "Ada"
    assert other.workbench.document.points.tolist() == points
    trigger(other, "Leave Lesson")
    assert (other.workbench.document, other.errors) == (mine, [])


def test_homework_is_named_after_its_student_and_can_be_discarded_at_once(make_window):
    window = make_window()
    click(window, 1, 2)
    open_lesson(window, "margin")
    type_into(controller(window).panel.student, "Zoe O/Neil Jr.")
    settle(window)
    assert window.workbench.history.name == "margin-Zoe-O-Neil-Jr"
    title = window.workbench.history.homework.title
    assert not window.close()
    answer(window, "Discard")
    assert f"work on “{title}”" in question(window).text()
    answer(window, "Cancel")
    assert not window.close()
    answer(window, "Discard All 2")
    assert not window.isVisible()


def test_a_new_lesson_follows_its_file_and_names_a_mistakes_line(window, tmp_path, monkeypatch):
    choose_file(monkeypatch, path := tmp_path / "week 3.md")
    count = len(window.workbench.document)
    trigger(window, "New Lesson")
    assert (controller(window).panel.title.text(), len(window.workbench.document)) == (
        "Week 3",
        count,
    )
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url))
    trigger(window, "Edit Lesson File")
    assert [Path(url.toLocalFile()) for url in opened] == [path]
    go_to(window, 2)
    text = path.read_text(encoding="utf-8")

    def save(content):
        (draft := tmp_path / "draft").write_text(content, encoding="utf-8")
        draft.replace(path)

    save(text.replace("< start_support and", "< start_suport and"))
    line = text[: text.index("< start_support and")].count("\n") + 1
    wait_until(lambda: f"line {line}:" in window.hint_line.text)
    assert window.hint_line.property("urgent")
    save(text.replace("Use fewer", "Use <b>fewer</b>"))
    wait_until(lambda: "<b>fewer</b>" in card(window).text.toPlainText())
    assert controller(window).active.sitting.index == 1
    assert "line" not in window.hint_line.text

    trigger(window, "Leave Lesson")
    save(text.replace("answer =", "answr ="))
    window.open_path(path)
    settle(window)
    assert "answr" in window.errors.pop()
    save(text)
    wait_until(lambda: controller(window).active is not None)


def test_a_lessons_text_opens_no_picture(qapp, tmp_path):
    QImage(300, 300, QImage.Format.Format_RGB32).save(str(path := tmp_path / "private.png"))
    text = RichText(f"![a]({path}) ![b][c]\n\n[c]: {path}")
    assert "<img" not in text.toHtml()
