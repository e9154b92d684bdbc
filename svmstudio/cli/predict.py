"""`svmstudio predict`: classifies the rows of a table with a saved model."""

import argparse
from pathlib import Path

from svmstudio.analysis.inputs import READING_OPTIONS, match_file
from svmstudio.analysis.predicting import kept_columns, predict_rows, read_new_rows
from svmstudio.base.errors import InputError
from svmstudio.cli import data_options
from svmstudio.cli.output import check_outputs, emit, note, progress
from svmstudio.data.tables import Matched, ReadOptions, csv_text, write_csv
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import NO_PROBABILITIES
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.loading import read_model
from svmstudio.workspace.project import is_project_path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a JSON or LIBSVM model")
    add("data", type=Path, metavar="DATA", help="a table or a project; it needs no label column")
    add("--scores", action="store_true", help="add f(x), or a score for each of several classes")
    add("--probabilities", action="store_true", help="add the probability of each class")
    add(
        "--keep",
        type=data_options.name_list,
        default=(),
        metavar="A,B,...|all",
        help="columns of DATA to copy after the prediction",
    )
    add("-o", "--output", type=Path, metavar="CSV", help="write here, not to standard output")
    data_options.add_reading_options(parser)


def read_for_model(args: argparse.Namespace) -> tuple[Predictor, Matched]:
    predictor: Predictor = SvmPredictor.of(read_model(args.model, note))
    options = ReadOptions(**data_options.given_options(args, READING_OPTIONS))
    with progress(f"Reading {args.data.name}") as monitor:
        if is_project_path(args.data):
            impute = predictor.scaling.fill is not None
            matched = match_file(args.data, predictor, impute, options, monitor)
        else:
            predictor, matched = read_new_rows(args.data, predictor, options, monitor)
        note(*matched.notes)
    return predictor, matched


def run(args: argparse.Namespace) -> int:
    check_outputs([args.output], inputs=[args.model, args.data])
    predictor, matched = read_for_model(args)
    if args.probabilities and predictor.calibration is None:
        raise InputError(NO_PROBABILITIES)
    kept = kept_columns(matched.table, args.keep)
    with progress("Predicting") as monitor:
        predicted = predict_rows(predictor, matched, monitor)
    note(*predicted.notes)
    predicted = predicted if args.probabilities else predicted.without_probabilities()
    table = predicted.header(args.scores, kept), predicted.rows(args.scores, kept)
    if args.output is None:
        emit(csv_text(*table).encode())
    else:
        write_csv(args.output, *table)
    return 0
