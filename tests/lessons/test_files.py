"""Lesson files, course files, saved homework and marking."""

import csv
import json
import re
from pathlib import Path

import pytest

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.cli import main
from svmstudio.lessons import marking
from svmstudio.lessons.authoring import start_lesson
from svmstudio.lessons.courses import find_lesson, read_course
from svmstudio.lessons.reading import lesson_of, read_lesson
from svmstudio.lessons.sitting import Sitting, Verdict, check_attempts
from svmstudio.lessons.tasks import Checker
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.homework import Attempt
from svmstudio.workspace.project import save_project
from svmstudio.workspace.samples import first_sample
from tests.lessons.running import lesson

TEXT = """\
+++
title = "Mine"
experiment = "soft-margin"
+++

## One

Some $x^2$ words.

```toml
set = { C = 10 }
controls = ["C"]
check = "width > 2"
```

Task: Widen it.
"""


def read(folder, text):
    (path := folder / "mine.md").write_bytes(text.encode())
    return read_lesson(find_lesson(str(path)), check_formulas=True)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("+++\ntitle", "title", 1, "begins with its settings"),
        ('"Mine"', "Mine", 2, "not TOML"),
        ('title = "Mine"\n', "", 1, "title"),
        ("soft-margin", "soft-margins", 3, "Did you mean soft-margin?"),
        ("## One", "One", 6, "in no step"),
        ("x^2", r"\frak{", 8, "cannot be typeset"),
        ("x^2", r"\genfrac{}{}{9999}{}{a}{b}", 8, "formula"),
        ("C = 10", "C = -1", 11, "C cannot be -1"),
        ("C = 10", "K = 1", 11, "no control 'K'"),
        ("C = 10", 'points = "stay"', 11, "no points called"),
        ("C = 10", "points = 3", 11, "no points called"),
        ("C = 10", 'points = "../away.svmstudio"', 11, "in the folder of mine.md"),
        ("C = 10", 'points = "link.svmstudio"', 11, "in the folder of mine.md"),
        ('["C"]', '"C"', 12, "`controls` cannot be used"),
        ("controls =", "control =", 12, "Did you mean controls?"),
        ('controls = ["C"]', 'stage = ["loses"]', 12, "Did you mean losses?"),
        ('controls = ["C"]', "reveal.sets = 1", 12, "Did you mean set?"),
        ('controls = ["C"]', "continues = true", 12, "No step comes before"),
        ("width >", "widht >", 13, "Did you mean width?"),
        ("width > 2", "open(width)", 13, "no function 'open'"),
        ("check =", "answer =", 13, "go together"),
        ("```toml", "```", 10, "begin with ```toml"),
        ("Widen it.", "Go.\n\n# Two\n\n```toml\n```", 20, "Begin a new step with '## '"),
        ('"width > 2"', "“width > 2”", 13, "straight quotes"),
        ('["C"]', '["c"]', 12, "Did you mean C?"),
        ('"Mine"', '"Mine"\npoints = "iris.csv"', 3, "open it and save it"),
        ("Task:", "Do:", 13, "begins 'Task:'"),
        ("```\n\nTask", "\nTask", 10, "never end"),
    ],
)
def test_a_mistake_is_reported_by_its_line(tmp_path, old, new, line, words):
    save_project(first_sample(), tmp_path / "away.svmstudio")
    (folder := tmp_path / "course").mkdir()
    (folder / "link.svmstudio").symlink_to(tmp_path / "away.svmstudio")
    with pytest.raises(InputError, match=rf"^mine.md, line {line}: .*{re.escape(words)}"):
        read(folder, TEXT.replace(old, new))


def test_a_file_from_windows_reads_the_same_and_a_huge_one_is_refused(tmp_path):
    (step,) = read(tmp_path, "\ufeff" + TEXT.replace("\n", "\r\n")).steps
    assert (step, step.prompt) == (read(tmp_path, TEXT).steps[0], "Widen it.")
    with pytest.raises(InputError, match="100,000 bytes"):
        read(tmp_path, TEXT + "words " * 20_000)


def test_a_part_may_begin_in_bold_or_in_lower_case(tmp_path):
    text = (
        TEXT.replace("Task:", "**Task:**") + "\nhint: Less. A\nhint: no part.\n**Explanation**: So."
    )
    (step,) = read(tmp_path, text).steps
    assert (step.prompt, step.hint, step.explanation) == (
        "Widen it.",
        "Less. A\nhint: no part.",
        "So.",
    )


@pytest.mark.parametrize(
    ("task", "remark"),
    [
        ('check = "width > 20"', ""),
        ('check = "C == 10"', "already holds"),
        ('answer = "C"\ntolerance = 0', ""),
        ('answer = "log(-C)"\ntolerance = 0', "undefined"),
        ('choices = { a = "C > 1", b = "C > 20" }', ""),
        ('choices = { a = "C > 30", b = "C > 20" }', "No choice is right"),
        ('choices = { a = "C > 1", b = "C > 2" }', "Every choice is right"),
    ],
)
def test_the_command_checks_a_lesson_file_and_its_tasks(tmp_path, capsys, task, remark):
    read(tmp_path, TEXT.replace('check = "width > 2"', task))
    assert main(["lessons", str(tmp_path / "mine.md")]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("1. One")
    assert (remark in err, bool(err)) == (True, bool(remark))


def test_an_experiments_vocabulary_has_the_learners_parameters(capsys):
    assert main(["lessons", "--experiment", "workbench"]) == 0
    listed = {tuple(line.split()[:2]) for line in capsys.readouterr().out.splitlines()}
    assert {("control", "C"), ("control", "kernel"), ("number", "changed")} <= listed


def test_the_manuals_example_is_a_lesson(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "writing-lessons.md").read_text(encoding="utf-8")
    assert read(tmp_path, page.split("````")[1].removeprefix("markdown")).tasks == [0]


def test_a_course_orders_lessons_from_its_own_folder(tmp_path):
    read(tmp_path, TEXT)
    (path := tmp_path / "c.toml").write_text('title = "T"\n[parts]\nA = ["mine.md", "margin"]')
    assert [e.title for e in read_course(path).lessons.values()] == ["Mine", "The maximum margin"]
    for name, words in (("../mine.md", "in the folder"), ("margins", "no lesson called")):
        path.write_text(f'title = "T"\n[parts]\nA = ["{name}"]')
        with pytest.raises(InputError, match=words):
            read_course(path)


def test_a_step_may_continue_the_last_and_a_reload_keeps_unchanged_steps(tmp_path):
    text = (
        TEXT + '\n## Two\n\n```toml\ncontinues = true\nanswer = "C"\ntolerance = 0\n```\nTask: C?'
    )
    sitting = Sitting(read(tmp_path, text))
    sitting.history.apply(edits.change_settings(sitting.history.document, C=0.5), "C")
    sitting.go_to(1)
    sitting.answer("0,5")
    assert sitting.checker.is_right(sitting.attempt, Monitor())
    sitting.reload(read(tmp_path, text.replace("Some", "Other")))
    assert sitting.attempt.answer == "0,5"
    sitting.reload(read(tmp_path, text.replace("C = 10", "C = 3")))
    assert (sitting.attempt, sitting.history.document.settings["C"]) == (None, 3)


def save(sitting, path):
    sitting.history.write(sitting.history.state, path, Monitor())
    return path


def test_a_new_lesson_travels_inside_the_work_on_it(tmp_path):
    (folder := tmp_path / "course").mkdir()
    path = start_lesson(folder / 'my "first".md', first_sample())
    sitting = Sitting(read_lesson(find_lesson(str(path)), check_formulas=True), student="Ada")
    questions = (Checker(sitting.lesson, 2, who) for who in ("Ada", "Björn"))
    (first,), (second,) = (q.values([q.step.task.answer], q.start, Monitor()) for q in questions)
    assert abs(first - second) > sitting.lesson.steps[2].task.tolerance
    sitting.go_to(3)
    sitting.predict("It rises")
    save(sitting, tmp_path / "ada.svmstudio")
    folder.rename(tmp_path / "gone")
    history = History.read(tmp_path / "ada.svmstudio")
    again = Sitting(lesson_of(history.homework), history)
    assert (again.index, again.history.document.settings["C"], history.modified) == (3, 0.01, False)
    (verdict,) = check_attempts(again.lesson, "Ada", again.homework.attempts, Monitor()).values()
    assert verdict == Verdict(True, ("It rises",))
    with pytest.raises(InputError, match="2,000 rows"):
        start_lesson(tmp_path / "big.md", Document.of_points([(0, 0)] * 2001, [0] * 2001))


def homework(student, choice="Only the functional margin"):
    sitting = Sitting(lesson("margin"), student=student)
    sitting.set_values({"end_1": (-2, 1.7), "end_2": (2, -2)})
    sitting.record(Attempt(sitting.state))
    sitting.go_to(1)
    sitting.predict(choice)
    sitting.go_to(2)
    (answer,) = sitting.checker.values([sitting.step.task.answer], sitting.state, Monitor())
    sitting.answer(f"{answer:.2f}")
    return sitting


def test_a_name_seeds_the_points_whatever_its_case():
    ada, same, bob = (
        Checker(lesson("margin"), 2, name).start.document.points.tolist()
        for name in ("Ada King", " ada  KING", "Bob")
    )
    assert ada == same != bob
    assert homework("Ada").work_lost_by_naming("Bob") == [2]


def test_a_student_does_not_save_over_the_file_that_was_handed_out(tmp_path):
    history = History.read(save(Sitting(lesson("margin")), tmp_path / "handout.svmstudio"))
    sitting = Sitting(lesson_of(history.homework), history)
    sitting.rename("Ada")
    assert (history.path, history.unsaved) == (None, True)
    history.path = own = tmp_path / "ada.svmstudio"
    sitting.rename("Ada King")
    assert history.path == own


def test_marking_checks_everything_again(tmp_path, capsys):
    (folder := tmp_path / "in" / "site").mkdir(parents=True)
    original = save(homework("Ada"), folder / "ada.svmstudio").read_text()
    save(homework("=Bob", "Neither"), folder.parent / "bob.svmstudio")

    def altered(name, change):
        content = json.loads(original)
        content["homework"]["student"] = name
        change(content["homework"]["attempts"]["0"]["state"])
        (folder / f"{name}.svmstudio").write_text(json.dumps(content))

    altered("copied", lambda _: None)
    altered("idle", lambda state: state.update(values={}))
    altered("moved", lambda state: state["project"]["rows"][0].__setitem__(0, -9))
    altered("odd", lambda state: state["values"].update(end_1="far"))
    (folder / "cut.svmstudio").write_text(original[:900])
    (folder / "essay.pdf").write_bytes(b"%PDF")
    (folder / "link.svmstudio").symlink_to(__file__)
    save_project(first_sample(), folder / "plain.svmstudio")
    save(Sitting(lesson("kernels"), student="Eve"), folder / "wrong.svmstudio")

    output = folder / "marks.csv"
    for _ in range(2):  # The first table is not marked as homework.
        assert main(["mark", "margin", str(folder.parent), "-o", str(output)]) == 0
    header, *rows = csv.reader(output.read_text(encoding="utf-8").splitlines())
    assert header[:3] == ["student", "file", "1. Room to spare"]
    found = {
        Path(row[1]).stem: (row[0], "".join(c or "-" for c in row[2:7]), row[7]) for row in rows
    }
    expected = {
        "ada": ("Ada", "111-3", ""),
        "bob": ("'=Bob", "101-2", ""),
        "copied": ("copied", "110-2", "Step 3: It was not done with the prepared points"),
        "idle": ("idle", "010-1", ""),
        "moved": ("moved", "010-1", "Step 1: It was not done with the prepared points"),
        "odd": ("odd", "010-1", "end_1 cannot be"),
        "cut": ("", "-----", "damaged"),
        "essay": ("", "-----", "not an SVM Studio project"),
        "link": ("", "-----", "a link"),
        "plain": ("", "-----", "not saved from a lesson"),
        "wrong": ("Eve", "-----", "another lesson, 'Kernels'"),
    }
    assert {k: v[:2] for k, v in found.items()} == {k: v[:2] for k, v in expected.items()}
    assert all(words in found[name][2] for name, (*_, words) in expected.items())
    assert "5 files of 11" in capsys.readouterr().err
    assert main(["mark", "margin", str(folder), "-o", str(folder / "ada.svmstudio")]) == 2


def test_a_check_that_takes_too_long_is_stopped(tmp_path, monkeypatch):
    def endless(self, attempt, monitor):
        while True:
            monitor.check()

    paths = [save(homework("Ada"), tmp_path / "ada.svmstudio")]
    monkeypatch.setattr(marking, "SECONDS_A_TASK", 0.01)
    monkeypatch.setattr(Checker, "is_right", endless)
    (marks,) = marking.mark_files(lesson("margin"), tmp_path, paths, Monitor())
    assert (sum(marks.tasks.values()), "was stopped" in marks.remarks[0]) == (0, True)


def test_a_long_list_of_names_is_cut_between_them(tmp_path):
    text = TEXT.replace("soft-margin", "workbench").replace("width > 2", "zzz > 2")
    with pytest.raises(InputError, match=r"line 13: .* Use one of: .*\w, …$"):
        read(tmp_path, text)
