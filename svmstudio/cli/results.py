"""What the commands that train share: reading their inputs, and writing their files."""

import argparse
from dataclasses import replace
from pathlib import Path

from svmstudio.analysis.inputs import Inputs, read_inputs
from svmstudio.analysis.script import script_text
from svmstudio.analysis.search import Search
from svmstudio.base.errors import InputError
from svmstudio.base.files import write_text
from svmstudio.base.parameters import Settings
from svmstudio.cli.data_options import given_options
from svmstudio.cli.model_options import settings_from
from svmstudio.cli.output import check_outputs, note, progress
from svmstudio.data.dataset import Dataset
from svmstudio.data.scaling import IMPUTE
from svmstudio.learners import LEARNER, LEARNERS
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.export import figure_format
from svmstudio.plot.marks import Chart
from svmstudio.svm.stored import save_model
from svmstudio.workspace import edits
from svmstudio.workspace.builder import scene_of_predictor
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import scene_chart


def add_result_options(parser: argparse.ArgumentParser, *, plotted: str) -> None:
    add = parser.add_argument_group("results").add_argument
    add("--test", type=Path, metavar="FILE", help="labelled rows, used only to score the model")
    add("-o", "--output", type=Path, metavar="MODEL", help="save an SVM as JSON")
    add("--plot", type=Path, metavar="FIGURE", help=f"draw {plotted}: .png, .svg or .pdf")
    add("--report", type=Path, metavar="HTML", help="write a report, with cross-validation")
    add("--script", type=Path, metavar="FILE.py", help="write the same fit for scikit-learn")
    add("--json", action="store_true", help="print one JSON object")


def outputs(args: argparse.Namespace) -> list[Path | None]:
    return [args.output, args.plot, args.report, args.script]


def read_data(args: argparse.Namespace, written: list[Path | None]) -> Inputs:
    """Once it is clear that the files can be `written`."""
    check_outputs(written, inputs=[args.data, args.test])
    if args.plot:
        figure_format(args.plot)
    with progress(f"Reading {args.data.name}") as monitor:
        return read_inputs(args.data, args.test, given_options(args), note, monitor)


def load_inputs(args: argparse.Namespace, defaults: Settings) -> tuple[Inputs, Settings]:
    """What can be refused before any fit is refused here."""
    inputs = read_data(args, outputs(args))
    defaults = defaults if inputs.project is None else inputs.project.settings
    settings = settings_from(args, defaults | {IMPUTE.name: inputs.impute}, inputs.training)
    if args.output and not LEARNERS[settings[LEARNER]].has_model_file:
        raise InputError(
            f"Only an SVM can be saved with -o, and the learner is {settings[LEARNER]}. "
            "Use --script FILE.py to keep this one."
        )
    return inputs, settings


def fit_chart(inputs: Inputs, settings: Settings, predictor: Predictor) -> Chart:
    """A project is drawn as its window showed it, unless the flags changed its rows or columns.

    Otherwise more than two features are shown by their principal components.
    """
    project, data = inputs.project, inputs.training
    if project is not None and _same_rows(project.training_data, data):
        document = replace(project, settings=settings, model=None)
    else:
        document = Document.of_data(data, settings)
        if document.projection.is_slice:
            document = edits.show_components(document)
    return scene_chart(scene_of_predictor(document, predictor))


def write_files(
    args: argparse.Namespace,
    inputs: Inputs,
    settings: Settings,
    predictor: Predictor,
    search: Search | None = None,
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

        document = Document.of_data(inputs.training, settings, source=args.data.name)
        if inputs.test is not None:
            document = edits.append_test_rows(document, inputs.test)
        command = ["svmstudio", "fit" if search is None else "tune", *args.words]
        with progress("Writing the report") as monitor:
            figure = fit_chart(inputs, settings, predictor)
            page = report_page(document, predictor, command, figure, search, monitor)
        write_text(args.report, page)


def _same_rows(a: Dataset, b: Dataset) -> bool:
    return (len(a), a.features, a.classes) == (len(b), b.features, b.classes)
