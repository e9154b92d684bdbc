"""The results that `fit` and `tune` both offer: their flags, a test set, a figure and a report."""

import argparse
from dataclasses import replace
from pathlib import Path

from svmstudio.cli import data_options
from svmstudio.cli.data_options import TrainingData
from svmstudio.cli.model_options import check_weighted_classes
from svmstudio.cli.output import check_outputs, progress
from svmstudio.data.dataset import Dataset
from svmstudio.plot.export import figure_format
from svmstudio.plot.marks import Chart
from svmstudio.svm.fit import Fit
from svmstudio.workspace.builder import scene_chart, scene_of_fit


def add_result_options(parser: argparse.ArgumentParser, *, plotted: str) -> None:
    add = parser.add_argument_group("results").add_argument
    add("--test", type=Path, metavar="FILE", help="labelled rows, used only to score the model")
    add("-o", "--output", type=Path, metavar="MODEL", help="save the model as JSON")
    add("--plot", type=Path, metavar="FIGURE", help=f"draw {plotted}: .png, .svg or .pdf")
    add("--report", type=Path, metavar="HTML", help="write a report, with cross-validation")
    add("--json", action="store_true", help="print one JSON object")


def load_inputs(args: argparse.Namespace) -> tuple[TrainingData, Dataset | None]:
    """The training and test rows. What can be refused before any fit is refused here."""
    check_outputs([args.output, args.plot, args.report], inputs=[args.data, args.test])
    if args.plot:
        figure_format(args.plot)
    with progress(f"Reading {args.data.name}") as monitor:
        training = data_options.load_data(args, monitor)
        test = training.held_out
        if args.test:
            test = data_options.load_test(args.test, args, training, monitor)
    check_weighted_classes(args, training.dataset)
    return training, test


def fit_chart(fit: Fit, training: TrainingData) -> Chart:
    """A project is drawn as its window showed it, unless the flags changed its rows or columns."""
    project, data = training.document, training.dataset
    if project is None or not _same_rows(project.training_data, data):
        return scene_chart(scene_of_fit(fit))
    document = replace(project, settings=fit.model.settings or project.settings, model=None)
    return scene_chart(scene_of_fit(fit, document))


def _same_rows(a: Dataset, b: Dataset) -> bool:
    return (len(a), a.features, a.classes) == (len(b), b.features, b.classes)
