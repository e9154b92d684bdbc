"""`svmstudio explain`: which features a saved model leans on, its errors, and why one row."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from svmstudio.analysis.assessment import TextTable
from svmstudio.analysis.explanation import displays
from svmstudio.analysis.explanation.features import (
    Effect,
    Importance,
    feature_effect,
    has_features_to_rank,
    permutation_importance,
)
from svmstudio.analysis.explanation.reasons import Errors, Reasons, explain_row, list_errors
from svmstudio.analysis.explanation.words import TELLING_METHOD, listed_terms, telling_terms
from svmstudio.base.errors import InputError
from svmstudio.base.wording import find_name, listing, shown
from svmstudio.cli import data_options
from svmstudio.cli.output import check_outputs, emit_json, note, progress, say, say_facts, say_table
from svmstudio.cli.predict import read_for_model
from svmstudio.data.dataset import Target
from svmstudio.data.reshaping import merged, parse_merges
from svmstudio.data.tables import Matched
from svmstudio.data.tables.categories import Categories
from svmstudio.data.tables.table import Column
from svmstudio.data.tasks import OUTLIER, Task, usual_class
from svmstudio.learners.predictor import Predictor, score_rows
from svmstudio.plot.export import figure_format, save_chart
from svmstudio.workspace.document import Document
from svmstudio.workspace.loaded_model import over_rows
from svmstudio.workspace.result import from_predictor

_MOST_FEATURES, _MOST_ERRORS, _FEATURES_OF_AN_ERROR = 20, 10, 3


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a JSON or LIBSVM model")
    add("data", type=Path, metavar="DATA", help="a table or a project, best one held out")
    add("--row", type=int, metavar="N", help="why this row gets its prediction; from 1")
    add("--feature", metavar="NAME", help="how the score changes along this feature")
    add("--plot", type=Path, metavar="FIGURE", help="draw the feature, the row or the importance")
    add("--json", action="store_true", help="print one JSON object")
    add("--id", metavar="COLUMN", help="names each row (default: an evident identifier)")
    data_options.add_merge_option(add)
    data_options.add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.plot], inputs=[args.model, args.data])
    if args.plot:
        figure_format(args.plot)
    predictor, matched = read_for_model(args)
    document = _document(args, predictor, matched)
    if args.row is not None and not 1 <= args.row <= len(document):
        raise InputError(f"There is no row {args.row}. Use 1 to {len(document):,}.")
    row = None if args.row is None else args.row - 1
    index = None if args.feature is None else _feature_index(document, args.feature)
    with progress("Explaining") as monitor:
        importance = None
        if has_features_to_rank(document):
            importance = permutation_importance(document, predictor, monitor.part(0.0, 0.9))
        errors = list_errors(document, from_predictor(document, predictor), predictor)
        rest = monitor.silent()
        reasons = None if row is None else explain_row(document, predictor, row, rest)
        effect, terms = None, telling_terms(predictor, rest)
        if index is not None:
            effect = feature_effect(document.posed_data, predictor, index, row, rest)
    if args.plot:
        if effect is not None:
            chart = displays.effect_chart(effect, document.data.classes, f"Row {args.row}")
        elif reasons is not None and reasons.pulls is not None:
            chart = displays.pulls_chart(reasons, reasons.pulls)
        elif importance is not None:
            chart = displays.importance_chart(importance)
        else:
            raise InputError("This model has no features to rank. Choose a row with --row.")
        save_chart(chart, args.plot)
    if args.json:
        telling = {"telling_terms": {name: dict(each) for name, each in terms.items()}}
        emit_json(_figures(importance, errors, reasons, effect) | (telling if terms else {}))
    else:
        has_errors = _has_truth(predictor, matched) or predictor.task == Task.ONE_CLASS
        _say_all(importance, errors if has_errors else None, reasons, effect)
        if terms:
            say(f"\nThe most telling terms. {TELLING_METHOD}")
            say_facts((shown(name), listed_terms(each)) for name, each in terms.items())
    return 0


def _has_truth(predictor: Predictor, matched: Matched) -> bool:
    if predictor.task != Task.REGRESSION:
        return matched.labelled
    return matched.label is not None and not np.isnan(matched.label.numbers).all()


def _document(args: argparse.Namespace, predictor: Predictor, matched: Matched) -> Document:
    assert predictor.model is not None
    if predictor.task != Task.ONE_CLASS and not _has_truth(predictor, matched):
        note(f"{args.data.name} has no labels, so the model's own predictions stand in for them.")
        own = score_rows(predictor, matched.X, matched.scorable)
        labels = Categories(names=predictor.classes, codes=own.predictions)
        label = Column(predictor.label_name, own.values) if not predictor.classes else matched.label
        matched = replace(matched, labels=labels, label=label)
    data = matched.dataset(args.id, task=predictor.task)
    if args.merge:
        data = merged(data, parse_merges(args.merge, data.classes))
    elif matched.label_name is not None:
        note(*matched.label_notes)
        if predictor.task == Task.CLASSIFICATION and len(data.classes) > len(predictor.classes):
            note("If the model was trained with --merge, give the same --merge here.")
    if predictor.task == Task.ONE_CLASS and data.classes:
        # The model's own two names head the list, and "inlier" would count as the usual class.
        present, y = np.unique(data.y, return_inverse=True)
        data = replace(data, y=y, classes=tuple(data.classes[k] for k in present))
        if (usual := usual_class(data)) is not None:
            note(f"Class '{shown(usual)}' is taken for the true inliers.")
    return over_rows(data, predictor.model, args.data.name)


def _feature_index(document: Document, name: str) -> int:
    names = [feature.name for feature in document.posed_data.features]
    if (index := find_name(name, names)) is None:
        raise InputError(f"The model has no feature '{shown(name)}'. Use {listing(names, 30)}.")
    return index


def _figures(
    importance: Importance | None, errors: Errors, reasons: Reasons | None, effect: Effect | None
) -> dict[str, Any]:
    """The keys are public."""
    figures: dict[str, Any] = {"importance": {}, "importance_spread": {}, "importance_of": None}
    if importance is not None:
        figures = {
            "importance": dict(zip(importance.names, importance.means, strict=True)),
            "importance_spread": dict(zip(importance.names, importance.spreads, strict=True)),
            "importance_of": importance.loss.key,
        }
    figures["errors"] = [_error_figures(errors, row) for row in errors.rows.tolist()]
    if reasons is not None:
        figures["row"] = _row_figures(reasons)
    if effect is not None:
        means = np.nanmean(effect.leads, axis=1).T
        figures["effect"] = {
            "feature": effect.feature.name,
            "values": effect.feature.categories or effect.values,
            "scores": dict(zip(effect.classes, means, strict=True)),
        }
    return figures


def _error_figures(errors: Errors, row: int) -> dict[str, Any]:
    document, lead = errors.document, errors.leads[row]
    if document.task == Task.REGRESSION and errors.values is not None:
        return _identity(document, row) | {"prediction": errors.values[row], "residual": lead}
    classes = document.posed_data.classes
    prediction = classes[errors.predictions[row]] if classes else OUTLIER
    return _identity(document, row) | {"prediction": prediction, "score": lead}


def _identity(document: Document, row: int) -> dict[str, Any]:
    data = document.posed_data
    truth = "actual" if document.task == Task.REGRESSION else "class"
    if row < 0:
        return dict.fromkeys(["row", "line", "id", truth])
    known = data.y[row] if data.target == Target.NUMBERS else None
    return {
        "row": row + 1,
        "line": None if data.lines is None else data.lines[row],
        "id": None if data.ids is None else data.ids[row],
        truth: data.classes[data.y[row]] if data.classes else known,
    }


def _row_figures(reasons: Reasons) -> dict[str, Any]:
    document, pulls = reasons.document, reasons.pulls
    assert pulls is not None
    names = [feature.name for feature in document.posed_data.features]
    sources = (
        [{"feature": name} for name in names]
        if pulls.rows is None
        else [_identity(document, row) for row in pulls.rows.tolist()]
    )
    order = np.argsort(-np.abs(pulls.terms), kind="stable")
    return _identity(document, reasons.row) | {
        "prediction": reasons.prediction,
        "negative": pulls.sides[0],
        "positive": pulls.sides[1],
        "f": pulls.f,
        "b": pulls.intercept,
        "terms": [sources[index] | {"term": pulls.terms[index]} for index in order],
        "changes": [asdict(c) | {"feature": names[c.feature]} for c in reasons.changes],
    }


def _say_all(
    importance: Importance | None,
    errors: Errors | None,
    reasons: Reasons | None,
    effect: Effect | None,
) -> None:
    features = np.empty(0, np.intp)
    if importance is not None:
        _say_table(importance.method, displays.importance_table(importance, _MOST_FEATURES))
        features = importance.features[:_FEATURES_OF_AN_ERROR]
    if errors is not None:
        table = displays.errors_table(errors, _MOST_ERRORS, features)
        _say_table("\n" * (importance is not None) + displays.errors_caption(errors), table)
    if effect is not None:
        what = "score of each class" if len(effect.classes) > 1 else "prediction"
        _say_table(f"\nThe mean {what}.", displays.effect_table(effect))
    if reasons is not None:
        say(f"\n{displays.verdict(reasons)}")
        if (pulls := reasons.pulls) is not None:
            _say_table(displays.pulls_caption(pulls), displays.pulls_table(reasons.document, pulls))
        if reasons.changes:
            _say_table(f"\n{displays.changes_caption(reasons)}", displays.changes_table(reasons))


def _say_table(caption: str, table: TextTable) -> None:
    say(caption)
    if table.rows:
        lines = [[*map(shown, line)] for line in (table.header, *table.rows)]
        say_table(lines, "<" + ">" * (len(table.header) - 1))
