"""`svmstudio [FILE] [--lesson NAME|FILE]`: opens the window."""

import argparse
from pathlib import Path

from svmstudio.gui.launch.display import require_display, require_qt
from svmstudio.lessons.courses import find_course, find_lesson


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a project, a table or a model"
    )
    parser.add_argument(
        "--lesson",
        metavar="NAME|FILE",
        help="a lesson that `svmstudio lessons` lists, a lesson file or a course",
    )


def run(args: argparse.Namespace) -> int:
    if args.lesson is not None and find_course(args.lesson) is None:
        find_lesson(args.lesson)
    require_display()
    require_qt()
    from svmstudio.gui.launch import application

    application.run(args.file, args.lesson)
