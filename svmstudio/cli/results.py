"""What the commands that train share: reading their inputs, and writing their files."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from svmstudio.analysis.explanation.features import on_important_features
from svmstudio.analysis.inputs import Inputs, read_inputs
from svmstudio.analysis.metrics import Predictions
from svmstudio.analysis.scoring import has_rare_class
from svmstudio.analysis.script import script_text
from svmstudio.analysis.search import Search
from svmstudio.analysis.thresholds import Alarms
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_text
from svmstudio.base.parameters import Settings
from svmstudio.base.wording import find_names, listing, shown
from svmstudio.cli.data_options import given_options
from svmstudio.cli.model_options import settings_from
from svmstudio.cli.output import check_outputs, note, progress
from svmstudio.data.dataset import Dataset
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.tasks import Task
from svmstudio.learners import LEARNER, LEARNERS, starting_settings, task_of
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import POSITIVE_CLASS, THRESHOLD
from svmstudio.plot.export import figure_format
from svmstudio.svm.stored import save_model
from svmstudio.workspace import edits
from svmstudio.workspace.builder import scene_of_predictor
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import Scene, scene_chart
from svmstudio.workspace.views import COMPONENTS, view_name


def add_result_options(parser: argparse.ArgumentParser, *, plotted: str) -> None:
    add = parser.add_argument_group("results").add_argument
    add("--test", type=Path, metavar="FILE", help="labelled rows, used only to score the model")
    add("-o", "--output", type=Path, metavar="MODEL", help="save an SVM as JSON")
    add("--plot", type=Path, metavar="FIGURE", help=f"draw {plotted}: .png, .svg or .pdf")
    add("--report", type=Path, metavar="HTML", help="write a report, with cross-validation")
    add("--script", type=Path, metavar="FILE.py", help="write the same fit for scikit-learn")
    add("--json", action="store_true", help="print one JSON object")


def is_table_path(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def outputs(args: argparse.Namespace) -> list[Path | None]:
    return [args.output, args.plot, args.report, args.script]


def read_data(args: argparse.Namespace, written: list[Path | None]) -> Inputs:
    """Once it is clear that the files can be `written`."""
    check_outputs(written, inputs=[args.data, args.test])
    if args.plot and not (hasattr(args, "view") and is_table_path(args.plot)):
        figure_format(args.plot)
    first = {"learner": args.learners[0]} if getattr(args, "learners", ()) else {}
    with progress(f"Reading {args.data.name}") as monitor:
        return read_inputs(args.data, args.test, given_options(args) | first, note, monitor)


def load_inputs(args: argparse.Namespace, defaults: Settings) -> tuple[Inputs, Settings]:
    """What can be refused before any fit is refused here."""
    inputs = read_data(args, outputs(args))
    defaults = starting_settings(inputs.training) | defaults
    defaults = defaults if inputs.project is None else inputs.project.settings
    settings = settings_from(args, defaults | {IMPUTE.name: inputs.impute}, inputs.training)
    if args.output and not LEARNERS[settings[LEARNER]].has_model_file:
        raise InputError(
            f"Only an SVM can be saved with -o, and the learner is {settings[LEARNER]}. "
            "Use --script FILE.py to keep this one."
        )
    return inputs, settings


def fit_document(inputs: Inputs, settings: Settings, source: str) -> Document:
    """A project is drawn as its window showed it, unless the flags changed its rows or columns."""
    project, data = inputs.project, inputs.training
    if (
        project is not None
        and project.task == task_of(settings)
        and project.task != Task.ONE_CLASS
        and _same_rows(project.training_data, data)
    ):
        document = replace(project, settings=settings, model=None)
        document = edits.remove_points(document, document.is_test)
    else:
        document = Document.of_data(data, settings, source=source)
    return document if inputs.test is None else edits.append_test_rows(document, inputs.test)


def fit_scene(
    args: argparse.Namespace, inputs: Inputs, settings: Settings, predictor: Predictor
) -> Scene:
    """In the view that `--view` names, where the command has that flag."""
    document, view = fit_document(inputs, settings, args.data.name), getattr(args, "view", None)
    with progress("Drawing") as monitor:
        if view == COMPONENTS:
            document = edits.show_components(document)
        elif view == "slice" and document.projection.is_slice and view_name(document) != view:
            document = on_important_features(document, predictor, monitor)
        elif view is not None:
            document = edits.show_view(document, view)
        if pair := getattr(args, "pair", None):
            document = edits.show_pair(document, *_pair_among(pair, predictor.classes))
        if view is not None and view != view_name(document):
            note(f"--view {view} does not apply to this model, so {view_name(document)} is drawn.")
        return scene_of_predictor(document, predictor, monitor)


def _pair_among(names: tuple[str, ...], classes: tuple[str, ...]) -> tuple[str, str]:
    found = [index for index in find_names(names, classes) if index is not None]
    if len(names) != 2 or len(found) != 2:
        raise InputError(f"--pair takes two of the classes, which are {listing(classes)}.")
    return classes[found[0]], classes[found[1]]


def write_files(
    args: argparse.Namespace,
    inputs: Inputs,
    settings: Settings,
    predictor: Predictor,
    search: Search | None = None,
    scene: Scene | None = None,
) -> None:
    """All but the figure, which each command draws in its own way."""
    if args.output and predictor.model is not None:
        save_model(predictor.model, args.output)
    if args.script:
        options = given_options(args) | ({"test": str(args.test.resolve())} if args.test else {})
        text = script_text(str(args.data.resolve()), options, inputs.training, settings)
        write_text(args.script, text)
    if args.report:
        from svmstudio.analysis.report import report_page

        scene = scene or fit_scene(args, inputs, settings, predictor)
        command = ["svmstudio", "fit" if search is None else "tune", *args.words]
        with progress("Writing the report") as monitor:
            document, figure = scene.document, scene_chart(scene)
            page = report_page(document, predictor, command, figure, search, monitor)
        write_text(args.report, page)


def rare_class_lines(
    name: str, found: Predictions, training: Dataset, settings: Settings
) -> Iterator[tuple[str, str]]:
    """What accuracy hides of these predictions, where a class is rare or has a threshold."""
    sizes = training.class_counts
    is_sought = has_rare_class(sizes) or settings[THRESHOLD] is not None
    if is_sought and task_of(settings) == Task.CLASSIFICATION:
        rarest = min(sizes.nonzero()[0].tolist(), key=sizes.item)
        if (sought := settings[POSITIVE_CLASS] or training.classes[rarest]) in found.classes:
            alarms = Alarms.of(found, found.classes.index(sought))
            yield f"{name}, class {shown(sought)}", alarms.counts


def _same_rows(a: Dataset, b: Dataset) -> bool:
    return (len(a), a.features, a.classes) == (len(b), b.features, b.classes)
