"""`svmstudio lessons`: one lesson a line, its name and then its title."""

import argparse

from svmstudio.base.errors import InputError
from svmstudio.base.wording import printable
from svmstudio.cli.output import say, say_facts
from svmstudio.lessons.courses import ALL, BUILT_IN_COURSES, COURSE_SUFFIX, find_course

_COURSES = f"{', '.join(BUILT_IN_COURSES)}, or a {COURSE_SUFFIX} file"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Open one with: svmstudio --lesson NAME"
    add = parser.add_argument
    add("course", nargs="?", default=ALL, metavar="COURSE", help=_COURSES)
    add("--experiment", metavar="NAME", help="list what a lesson file can use of this experiment")


def run(args: argparse.Namespace) -> int:
    if args.experiment is not None:
        _describe(args.experiment)
    elif course := find_course(args.course):
        say_facts((printable(each.name), printable(each.title)) for each in course.lessons.values())
    else:
        raise InputError(f"There is no course called {args.course!r}. Use {_COURSES}.")
    return 0


def _describe(name: str) -> None:
    from svmstudio.lessons.authoring import vocabulary
    from svmstudio.lessons.experiment import EXPERIMENTS, load_experiment

    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name!r}. Use one of: {', '.join(EXPERIMENTS)}.")
    for kind, word, meaning in vocabulary(load_experiment(name)):
        say(f"{kind:<9}{word:<20}{meaning}".rstrip())
