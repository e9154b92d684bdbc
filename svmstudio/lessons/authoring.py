"""Help for someone who writes a lesson: a first file, and the names that an experiment offers."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from string import Template

import msgspec

from svmstudio.base.files import resource_path, write_text
from svmstudio.base.parameters import Choice, Parameter, Slider
from svmstudio.lessons.experiment import Experiment
from svmstudio.lessons.reading import checked_points
from svmstudio.workspace.document import Document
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
    for name, readout in experiment.readouts.items():
        yield "text" if readout.form is None else "number", name, readout.label


def _described(control: Parameter) -> str:
    if isinstance(control, Choice):
        return f"{control.tooltip}: {', '.join(control.options)}"
    return control.tooltip + (f": {control.expected}" if isinstance(control, Slider) else "")


def _quoted(text: str) -> str:
    """A JSON string is a TOML string."""
    return msgspec.json.encode(text.encode(errors="replace").decode()).decode()
