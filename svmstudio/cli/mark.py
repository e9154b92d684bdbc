"""`svmstudio mark`: checks a folder of homework again, and writes students by tasks."""

import argparse
from pathlib import Path

from svmstudio.base.errors import InputError
from svmstudio.base.wording import counted
from svmstudio.cli.output import check_outputs, emit, note, progress
from svmstudio.data.tables import csv_text, write_csv
from svmstudio.lessons.courses import find_lesson
from svmstudio.lessons.marking import handed_in, mark_files, marks_table
from svmstudio.lessons.reading import read_lesson
from svmstudio.workspace.project import is_project_path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lesson", metavar="LESSON", help="a built-in lesson's name, or a lesson file")
    add("folder", type=Path, metavar="FOLDER", help="the projects that the students handed in")
    add("-o", "--output", type=Path, metavar="CSV", help="write here, not to standard output")


def run(args: argparse.Namespace) -> int:
    entry = find_lesson(args.lesson)
    lesson = read_lesson(entry)
    if not lesson.tasks:
        raise InputError(f"{entry.path.name} has no task to mark. Give one of its steps a task.")
    own = [entry.path, *(entry.path.parent / name for name in lesson.projects)]
    earlier = [args.output] if args.output and not is_project_path(args.output) else []
    paths = handed_in(args.folder, [*own, *earlier])
    check_outputs([args.output], inputs=[*own, *paths])
    with progress("Marking") as monitor:
        found = mark_files(lesson, args.folder, paths, monitor)
    if skipped := sum(not marks.is_marked for marks in found):
        note(f"{counted(skipped, 'file')} of {len(found):,} could not be marked. See the remarks.")
    if args.output is None:
        emit(csv_text(*marks_table(lesson, found)).encode())
    else:
        write_csv(args.output, *marks_table(lesson, found))
    return 0
