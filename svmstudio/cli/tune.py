"""`svmstudio tune`: cross-validates a grid of settings, and trains the best on all the rows."""

import argparse
from typing import Any

from svmstudio.analysis.charts import search_chart
from svmstudio.analysis.grid import make_grid, searchable
from svmstudio.analysis.metrics import Predictions, coverage_figures, predict
from svmstudio.analysis.scoring import choose_metric, mean_and_spread
from svmstudio.analysis.search import Plan, Search, search
from svmstudio.analysis.thresholds import weights_caveat
from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.base.parameters import Settings, in_force
from svmstudio.base.wording import covering, shell_word, shown
from svmstudio.cli import data_options
from svmstudio.cli.model_options import add_model_options, flag_of, given_values
from svmstudio.cli.output import emit_json, note, progress, rows_tested, say_facts
from svmstudio.cli.results import add_result_options, rare_class_lines, write_files
from svmstudio.cli.search_options import add_search_options, runner_from
from svmstudio.cli.threshold_option import add_threshold_option, load_for_goal, meet_goal
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import make_folds
from svmstudio.data.scaling import SCALE
from svmstudio.learners import LEARNER, PARAMETERS, train
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import POSITIVE_CLASS, THRESHOLD
from svmstudio.plot.export import save_chart
from svmstudio.svm.kernels.standard import GAMMA
from svmstudio.svm.settings import KERNEL, TUBE

_DEFAULTS = Settings(scale="standard")


def configure(parser: argparse.ArgumentParser) -> None:
    data_options.add_data_options(parser)
    add_model_options(parser, _DEFAULTS)
    group = parser.add_argument_group(
        "search",
        "The learner's main parameters are crossed: for an SVM, C with gamma or with the degree. "
        "One that is given a number by its own flag is kept fixed.",
    )
    group.add_argument(
        "--grid",
        type=_axis,
        action="append",
        default=[],
        metavar="NAME=V,...",
        help="the values of a searched parameter to try, in place of the usual ones",
    )
    add_search_options(group)
    add_threshold_option(parser)
    add_result_options(parser, plotted="the map of scores")


def run(args: argparse.Namespace) -> int:
    inputs, settings = load_for_goal(args, _DEFAULTS)
    result = _search(args, inputs.training, settings)
    best = result.grid.settings_at(result.require_best())
    settings = meet_goal(args, inputs.training, best, result.folds)
    predictor = _train_best(inputs.training, settings, result)
    figures, rare = _figures(result, predictor), []
    if inputs.test is not None:
        tested = predict(predictor, inputs.test)
        figures |= _test_figures(result, tested) | coverage_figures(tested, inputs.test)
        rare = list(rare_class_lines("Test", tested, inputs.training, settings))
    # Printed first, so that a file that cannot be written does not cost the whole search.
    if args.json:
        emit_json(figures)
    else:
        count = len(inputs.training)
        rows = covering(count, count + inputs.skipped_rows)
        say_facts(_lines_for_people(result, figures, rows) + rare)
    write_files(args, inputs, settings, predictor, result)
    if args.plot:
        save_chart(search_chart(result), args.plot)
    return 0


def _search(args: argparse.Namespace, data: Dataset, settings: Settings) -> Search:
    choose_metric(args.metric, data.target)
    folds = make_folds(data, args.folds, args.seed)
    grid = make_grid(data, settings, _chosen_values(args, settings))
    runner = runner_from(args)
    with progress("Tuning") as monitor:
        result = search(Plan(data, grid, folds), args.metric, runner, monitor)
    note(*(text for text in result.notes if text != result.metric.needs))
    return result


def _chosen_values(args: argparse.Namespace, settings: Settings) -> dict[str, list[float]]:
    chosen: dict[str, list[float]] = {}
    for name, values in args.grid:
        chosen.setdefault(name, []).extend(values)
    given = given_values(args)
    for name in (parameter.name for parameter in searchable(settings) if parameter.name in given):
        if name in chosen:
            raise InputError(f"{name} is both fixed and given to --grid. Remove one of the two.")
        if isinstance(given[name], str):
            flag = f"{flag_of(name)} {given[name]}"
            note(f"{flag} has no effect, as {name} is searched. A number fixes it.")
        else:
            chosen[name] = [given[name]]
    return chosen | {name: [value] for name, value in given.items() if name == TUBE.name}


def _train_best(data: Dataset, settings: Settings, result: Search) -> Predictor:
    with progress("Training the best") as monitor:
        predictor = train(data, settings, monitor)
    if predictor.status is not None and not predictor.is_finished:
        raise NoSolutionError(
            f"The best setting, {result.grid.describe(result.require_best())}, fails on all the "
            f"rows together. {predictor.status.explanation}"
        )
    note(*filter(None, [predictor.caveat, weights_caveat(predictor)]))
    return predictor


def _figures(result: Search, predictor: Predictor) -> dict[str, Any]:
    """The keys are public."""
    best, settings = result.require_best(), predictor.settings
    named = [
        p for p in in_force(PARAMETERS, settings)[1:] if not p.is_minor or p.name == SCALE.name
    ]
    values = {p.name: p.store(settings[p]) for p in sorted(named, key=lambda p: p.is_minor)}
    if KERNEL.name in values:
        values.setdefault(GAMMA.name, None)
    usual = choose_metric(None, result.metric.target)
    mean, spread = mean_and_spread(result.by_fold(usual)[best])
    figures = {
        "learner": settings[LEARNER],
        "best": values,
        f"cv_{usual.key}": mean,
        "cv_spread": spread,
        "on_edge": bool(result.grid.edges(best)),
    }
    figures[f"cv_{result.metric.key}"] = result.scores[best]
    if predictor.threshold is not None:
        figures |= {p.name: settings[p] for p in (POSITIVE_CLASS, THRESHOLD)}
    return figures


def _test_figures(result: Search, tested: Predictions) -> dict[str, float]:
    metrics = choose_metric(None, result.metric.target), result.metric
    return {f"test_{metric.key}": metric.measure(tested) for metric in metrics}


def _lines_for_people(result: Search, figures: dict[str, Any], rows: str) -> list[tuple[str, str]]:
    chosen = {} if figures["learner"] == LEARNER.default else {LEARNER.name: figures["learner"]}
    values = (chosen | figures["best"]).items()
    flags = (
        f"{flag_of(name)} {shell_word(str(value))}" for name, value in values if value is not None
    )
    metric, usual = result.metric, choose_metric(None, result.metric.target)
    validated = usual.text(figures[f"cv_{usual.key}"], figures["cv_spread"], decimals=2)
    lines = [
        ("Settings tried", f"{result.scores.size}, each on {result.folds.count} folds"),
        ("Best", " ".join(flags)),
        (f"Cross-validated {usual.title}", f"{validated} ({rows})"),
    ]
    if metric != usual:
        score = metric.text(figures[f"cv_{metric.key}"], decimals=2)
        lines.append((f"Cross-validated {metric.title}", score))
    if THRESHOLD.name in figures:
        positive = shown(figures[POSITIVE_CLASS.name])
        lines.append(("Threshold", f"{figures[THRESHOLD.name]:g} for class {positive}"))
    for each in dict.fromkeys([usual, metric]):
        if (tested := figures.get(f"test_{each.key}")) is not None:
            score = f"{each.text(tested, decimals=2)} ({rows_tested(figures)})"
            lines.append((f"Test {each.title}", score))
    return lines


def _axis(text: str) -> tuple[str, list[float]]:
    name, _, values = text.partition("=")
    try:
        return name.strip(), [float(value) for value in values.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a list of values. Write it like C=1,10,100."
        ) from None
