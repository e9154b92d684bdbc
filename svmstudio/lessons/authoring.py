"""Help for someone who writes a lesson: a first file, the names to use, a trial of its tasks."""

import itertools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from string import Template

import msgspec

from svmstudio.base.files import resource_path, write_text
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Choice, Parameter, Slider
from svmstudio.lessons.experiment import Experiment
from svmstudio.lessons.lesson import POINTS, Condition, Lesson, Prediction, Question
from svmstudio.lessons.reading import checked_points, learner_controls
from svmstudio.lessons.tasks import CHANGED, COUNT, Checker
from svmstudio.workspace.document import Document
from svmstudio.workspace.homework import Attempt
from svmstudio.workspace.project import PROJECT_SUFFIX, save_project


def start_lesson(path: Path, document: Document) -> Path:
    """Write a lesson on these points, and the points as a project beside it."""
    document = checked_points(document)
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = (path.with_name(f"{path.stem}-points{ending}{PROJECT_SUFFIX}") for ending in endings)
    project = next(name for name in names if not os.path.lexists(name))
    save_project(document, project)
    template = Template(resource_path("new-lesson.md").read_text(encoding="utf-8"))
    title = path.stem.replace("-", " ").replace("_", " ").capitalize()[:80]
    write_text(path, template.safe_substitute(title=_quoted(title), points=_quoted(project.name)))
    return path


def vocabulary(experiment: Experiment) -> Iterator[tuple[str, str, str]]:
    """The kind, the name and the meaning of all that a lesson file can ask of it."""
    yield from (("points", name, "") for name in experiment.points)
    yield from (("chart", name, title) for name, title in experiment.charts.items())
    yield from (("control", each.name, _described(each)) for each in experiment.controls)
    yield "control", POINTS, "Adding, moving and deleting points"
    for name, each in learner_controls().items():
        if name not in experiment.controls_by_name:
            yield "control", name, _described(each)
    for name, readout in experiment.readouts.items():
        yield "text" if readout.form is None else "number", name, readout.label
    yield "number", COUNT, "The number of points"
    yield "number", CHANGED, "Points that were added, moved, relabelled or deleted"


def flaw_of_task(lesson: Lesson, index: int, monitor: Monitor) -> str:
    """What shows as soon as the step's task is tried on its prepared state, if anything."""
    checker = Checker(lesson, index)
    match task := checker.step.task:
        case Condition() if checker.is_right(Attempt(checker.start), monitor):
            return "The check already holds as the step begins."
        case Question() if not math.isfinite(
            *checker.values([task.answer], checker.start, monitor)
        ):
            return "The answer is undefined as the step begins."
        case Prediction():
            flaws = {0: "No choice is right.", len(task.choices): "Every choice is right."}
            return flaws.get(len(checker.right_choices(monitor)), "")
    return ""


def _described(control: Parameter) -> str:
    if isinstance(control, Choice):
        return f"{control.tooltip}: {', '.join(control.options)}"
    return control.tooltip + (f": {control.expected}" if isinstance(control, Slider) else "")


def _quoted(text: str) -> str:
    """A JSON string is a TOML string."""
    return msgspec.json.encode(text.encode(errors="replace").decode()).decode()
