"""Marks a folder of handed-in projects by doing every check again."""

import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from svmstudio.base.errors import Cancelled, InputError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import caseless, shown
from svmstudio.lessons.courses import file_beside
from svmstudio.lessons.lesson import Lesson
from svmstudio.lessons.reading import MAX_PROJECT_BYTES, checked_points
from svmstudio.lessons.tasks import Checker
from svmstudio.workspace.homework import Attempt
from svmstudio.workspace.project import load_with_homework

MAX_FILES = 5_000
SECONDS_A_TASK = 30.0


@dataclass
class Marks:
    file: str
    student: str = ""
    is_marked: bool = False
    tasks: dict[int, bool] = field(default_factory=dict)  # by step; absent if never attempted
    remarks: list[str] = field(default_factory=list)


def handed_in(folder: Path, ignored: Collection[Path] = ()) -> list[Path]:
    """The files in the folder and, as course sites pack them, in its own folders."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one that holds the students' files.")
    ignored = {path.resolve() for path in ignored}
    paths = sorted(
        path
        for path in (*folder.glob("*"), *folder.glob("*/*"))
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        and not path.is_dir()
        and path.parent.resolve() / path.name not in ignored
    )
    if not 1 <= len(paths) <= MAX_FILES:
        raise InputError(f"{folder} holds {len(paths):,} files. Mark 1 to {MAX_FILES:,} at a time.")
    return paths


def mark_files(lesson: Lesson, folder: Path, paths: list[Path], monitor: Monitor) -> list[Marks]:
    found = []
    for done, path in enumerate(paths):
        # A file's name may hold bytes that are not text.
        marks = Marks(path.relative_to(folder).as_posix().encode(errors="replace").decode())
        monitor.step(done / len(paths), marks.file)
        try:
            _mark(lesson, file_beside(folder / "it", str(path.relative_to(folder))), marks, monitor)
        except StudioError as error:
            outside = path.is_symlink() or not path.is_file()
            cause = "It is a link or a device, and not a file." if outside else str(error)[:300]
            marks.remarks.append(f"Not marked. {cause}".encode(errors="replace").decode())
        found.append(marks)
    files = Counter(caseless(marks.student) for marks in found if marks.is_marked)
    for marks in found:
        if marks.is_marked and not caseless(marks.student):
            marks.remarks.append("No name was typed.")
        elif marks.is_marked and files[caseless(marks.student)] > 1:
            marks.remarks.append("Another file has the same student's name.")
    return found


def marks_table(lesson: Lesson, found: list[Marks]) -> tuple[list[str], list[list[object]]]:
    """A task is 1 if right, 0 if wrong and empty if never attempted."""
    titles = [f"{index + 1}. {lesson.steps[index].title}" for index in lesson.tasks]
    rows: list[list[object]] = [
        [
            marks.student,
            marks.file,
            *(int(marks.tasks[index]) if index in marks.tasks else "" for index in lesson.tasks),
            sum(marks.tasks.values()) if marks.is_marked else "",
            " ".join(marks.remarks),
        ]
        for marks in found
    ]
    return ["student", "file", *titles, "total", "remarks"], rows


def _mark(lesson: Lesson, path: Path, marks: Marks, monitor: Monitor) -> None:
    _, homework = load_with_homework(path, monitor.silent(), MAX_PROJECT_BYTES)
    if homework is None:
        raise InputError("It is a project, but was not saved from a lesson.")
    marks.student = homework.student
    if homework.title != lesson.title:
        raise InputError(f"It is work on another lesson, '{shown(homework.title)}'.")
    marks.is_marked = True
    for index in lesson.tasks:
        if attempt := homework.attempts.get(index):
            try:
                checker = Checker(lesson, index, homework.student)
                marks.tasks[index] = _is_right(checker, attempt, monitor)
            except StudioError as error:
                marks.tasks[index] = False
                marks.remarks.append(f"Step {index + 1}: {str(error)[:200]}")


def _is_right(checker: Checker, attempt: Attempt, monitor: Monitor) -> bool:
    if attempt.state is not None:
        checked_points(attempt.state.document)
        if needed := checker.departure(attempt.state.document):
            raise InputError(f"It was not done with {needed}.")
    timed = monitor.silent()
    alarm = threading.Timer(SECONDS_A_TASK, timed.cancel)
    alarm.start()
    try:
        return checker.is_right(attempt, timed)
    except Cancelled:
        monitor.check()
        raise InputError(f"Its check was stopped after {SECONDS_A_TASK:g} seconds.") from None
    finally:
        alarm.cancel()
