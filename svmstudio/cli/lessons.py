"""`svmstudio lessons`: one lesson a line, its name and then its title. Or a lesson file's steps."""

import argparse

from svmstudio.base.errors import InputError
from svmstudio.base.wording import printable
from svmstudio.cli.output import note, progress, say, say_facts
from svmstudio.lessons.courses import (
    ALL,
    BUILT_IN_COURSES,
    COURSE_SUFFIX,
    LESSON_SUFFIX,
    find_course,
    find_lesson,
)

_COURSES = f"{', '.join(BUILT_IN_COURSES)}, or a {COURSE_SUFFIX} file"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Open one with: svmstudio --lesson NAME"
    add = parser.add_argument
    add(
        "course",
        nargs="?",
        default=ALL,
        metavar="COURSE",
        help=f"{_COURSES}; or a {LESSON_SUFFIX} lesson file, to check it",
    )
    add("--experiment", metavar="NAME", help="list what a lesson file can use of this experiment")


def run(args: argparse.Namespace) -> int:
    if args.experiment is not None:
        _describe(args.experiment)
    elif args.course.lower().endswith(LESSON_SUFFIX):
        _check(args.course)
    elif course := find_course(args.course):
        say_facts((printable(each.name), printable(each.title)) for each in course.lessons.values())
    else:
        raise InputError(f"There is no course called {args.course!r}. Use {_COURSES}.")
    return 0


def _check(name: str) -> None:
    from svmstudio.lessons.authoring import flaw_of_task
    from svmstudio.lessons.reading import read_lesson

    lesson = read_lesson(find_lesson(name), check_formulas=True)
    with progress("Trying the tasks") as monitor:
        flaws = {index: flaw_of_task(lesson, index, monitor) for index in lesson.tasks}
    say_facts(
        (f"{number}. {printable(step.title)}", type(step.task).__name__ if step.task else "No task")
        for number, step in enumerate(lesson.steps, 1)
    )
    for index, flaw in flaws.items():
        if flaw:
            note(f"Step {index + 1}: {flaw}")


def _describe(name: str) -> None:
    from svmstudio.lessons.authoring import vocabulary
    from svmstudio.lessons.experiment import EXPERIMENTS, load_experiment

    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name!r}. Use one of: {', '.join(EXPERIMENTS)}.")
    for kind, word, meaning in vocabulary(load_experiment(name)):
        say(f"{kind:<9}{word:<20}{meaning}".rstrip())
