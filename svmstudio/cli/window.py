"""`svmstudio [FILE] [--lesson NAME]`: opens the window."""

import argparse
from pathlib import Path

from svmstudio.gui.launch.display import require_display, require_qt
from svmstudio.lessons import find_lesson


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a project, a table or a model"
    )
    parser.add_argument("--lesson", metavar="NAME", help="a lesson; `svmstudio lessons` lists them")


def run(args: argparse.Namespace) -> int:
    if args.lesson is not None:
        find_lesson(args.lesson)
    require_display()
    require_qt()
    from svmstudio.gui.launch import application

    application.run(args.file, args.lesson)
