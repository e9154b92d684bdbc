"""`svmstudio predict`: classifies the rows of a table with a saved model."""

import argparse
from pathlib import Path

from svmstudio.analysis.predicting import predict_rows, read_new_rows
from svmstudio.base.monitor import Monitor
from svmstudio.cli import data_options
from svmstudio.cli.output import check_outputs, emit, note, progress
from svmstudio.data.tables import Matched, csv_text, write_csv
from svmstudio.svm.loading import read_model
from svmstudio.svm.model import Model
from svmstudio.workspace.project import is_project_path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a JSON or LIBSVM model")
    add("data", type=Path, metavar="DATA", help="a table or a project; it needs no label column")
    add("--scores", action="store_true", help="add f(x), or a score for each of several classes")
    add("-o", "--output", type=Path, metavar="CSV", help="write here, not to standard output")
    data_options.add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.output], inputs=[args.model, args.data])
    model = read_model(args.model, note)
    with progress(f"Reading {args.data.name}") as monitor:
        model, matched = _load_rows(args, model, monitor)
    with progress("Predicting") as monitor:
        predicted = predict_rows(model, matched, monitor)
    note(*predicted.notes)
    table = predicted.header(args.scores), predicted.rows(args.scores)
    if args.output is None:
        emit(csv_text(*table).encode())
    else:
        write_csv(args.output, *table)
    return 0


def _load_rows(args: argparse.Namespace, model: Model, monitor: Monitor) -> tuple[Model, Matched]:
    if is_project_path(args.data):
        return model, data_options.load_rows(args.data, args, model, monitor)
    model, matched = read_new_rows(args.data, model, data_options.read_options(args), monitor)
    note(*matched.notes)
    return model, matched
