import subprocess
import sys
from dataclasses import replace

import pytest

from svmstudio.base.monitor import Monitor
from svmstudio.gui.files import recovery
from svmstudio.workspace.history import History
from svmstudio.workspace.project import load_project
from svmstudio.workspace.samples import generate
from tests.gui.driving import settle, wait_until
from tests.gui.files.answering import add_point, answer, choose_file, question

# A process that autosaves and then dies without tidying up. Arguments: folder, origin, sizes.
CRASH = """
import os, sys
from pathlib import Path
from svmstudio.base.monitor import Monitor
from svmstudio.gui.files import recovery
from svmstudio.workspace.history import History
from svmstudio.workspace.samples import generate

recovery.autosave_root = lambda: Path(sys.argv[1])
copies = {int(size): recovery.Autosave.create() for size in sys.argv[3:]}
for size, copy in copies.items():
    copy.writer(History(generate("xor", size), Path(sys.argv[2])))(Monitor())
os._exit(0)
"""


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    folder = tmp_path / "state" / "autosave"
    monkeypatch.setattr(recovery, "autosave_root", lambda: folder)
    monkeypatch.setattr(recovery, "DELAY_MS", 1)
    return folder


@pytest.fixture
def launch(make_window):
    def start():
        window = make_window()
        window.started.emit()
        return window

    return start


def crash(root, origin, *sizes):
    subprocess.run([sys.executable, "-c", CRASH, root, origin, *map(str, sizes)], check=True)


def copies(root):
    """The number of points in each autosaved project."""
    return sorted(len(load_project(path)) for path in root.glob("*/work.svmstudio"))


def test_work_that_has_no_file_is_named_after_its_table(launch):
    copy = recovery.Autosave.create()
    copy.writer(History(replace(generate("xor", 9), source="cohort.csv")))(Monitor())
    copy.release()
    assert "unsaved work “cohort” from" in question(launch()).text()


def test_work_is_offered_again_after_a_crash_until_it_is_answered(root, launch, tmp_path):
    crash(root, origin := tmp_path / "thesis.svmstudio", 21)
    first = launch()
    assert "thesis.svmstudio" in question(first).text()
    assert question(launch()) is None, "only one window at a time may offer it"
    answer(first, "Not now")
    first.close()

    window = launch()
    answer(window, "Recover")
    assert len(settle(window).document) == 21
    assert window.isWindowModified()
    assert copies(root) == [21], "a second crash must lose nothing"
    window.action("Save").trigger()
    settle(window)
    assert (len(load_project(origin)), list(root.iterdir())) == (21, [])


def test_the_work_of_each_crashed_window_is_offered(root, launch, tmp_path):
    crash(root, tmp_path / "a.svmstudio", 10, 20, 30)
    window = launch()
    answer(window, "Discard")
    answer(window, "Recover")
    recovered = len(settle(window).document)
    (other,) = set(copies(root)) - {recovered}
    window.action("Recover Unsaved Work").trigger()
    answer(window, "Recover")
    settle(window)
    answer(window, "Discard")
    assert [len(settle(window).document)] == copies(root) == [other]
    assert question(window) is None


def test_two_windows_keep_their_own_copies(root, launch):
    first = launch()
    size = len(add_point(first))
    wait_until(lambda: copies(root) == [size])
    second = launch()
    assert question(second) is None, "a living window's work is not abandoned"
    add_point(second)
    add_point(second)
    wait_until(lambda: copies(root) == [size, size + 1])
    first.close()
    answer(first, "Discard")
    assert copies(root) == [size + 1]
    second.workbench.undo()
    second.workbench.undo()
    assert list(root.iterdir()) == []


def test_a_lesson_does_not_replace_the_copy_of_the_users_work(root, launch):
    window = launch()
    size = len(add_point(window))
    window.workbench.borrow(generate("xor", 8))
    add_point(window)
    wait_until(lambda: copies(root))
    assert copies(root) == [size]


def test_a_failing_autosave_says_so_and_offers_to_save(root, launch, tmp_path, monkeypatch):
    root.parent.write_text("a file, where the folder should be")
    window = launch()
    add_point(window)
    wait_until(lambda: "Autosave has failed" in window.hint_line.text)
    choose_file(monkeypatch, tmp_path / "safe.svmstudio")
    window.hint_line.button.click()
    settle(window)
    assert (tmp_path / "safe.svmstudio").exists()
    assert "Autosave" not in window.hint_line.text
    assert window.errors == []
