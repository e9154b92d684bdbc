"""`svmstudio tune`: cross-validates a grid of settings, and trains the best on all the rows."""

import argparse
from typing import Any

from svmstudio.analysis.charts import search_chart
from svmstudio.analysis.cluster import Cluster
from svmstudio.analysis.grid import make_grid, searched_parameter
from svmstudio.analysis.metrics import predict
from svmstudio.analysis.search import METRICS, Problem, Search, Threads, search
from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.cli import data_options
from svmstudio.cli.data_options import TrainingData
from svmstudio.cli.model_options import add_model_options, settings_from
from svmstudio.cli.output import emit_json, note, progress, say_facts
from svmstudio.cli.results import add_result_options, fit_chart, load_inputs
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import DEFAULT_FOLDS, make_folds
from svmstudio.plot.export import save_chart
from svmstudio.svm.fit import Fit
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings
from svmstudio.svm.stored import save_model


def configure(parser: argparse.ArgumentParser) -> None:
    data_options.add_data_options(parser)
    add_model_options(parser, scale="standard")
    add = parser.add_argument_group(
        "search",
        "C is crossed with gamma, or with the polynomial's degree. "
        "A number given to -C, --gamma, --sigma or --degree is kept fixed.",
    ).add_argument
    add(
        "--grid",
        type=_axis,
        action="append",
        default=[],
        metavar="NAME=V,...",
        help="the values of C, gamma or degree to try, in place of the usual ones",
    )
    add("--folds", type=int, default=DEFAULT_FOLDS, metavar="K", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="shuffles the folds (default: 0)")
    add("--metric", choices=list(METRICS), default="accuracy", help="default: accuracy")
    add("--jobs", type=_jobs, metavar="N", help="threads (default, or -1: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="search on this Dask cluster instead")
    add_result_options(parser, plotted="the map of scores")


def run(args: argparse.Namespace) -> int:
    training, test = load_inputs(args)
    result = _search(args, training)
    fit = _train_best(training.dataset, result)
    figures = _figures(result, fit, test)
    # Printed first, so that a file that cannot be written does not cost the whole search.
    if args.json:
        emit_json(figures)
    else:
        say_facts(_lines_for_people(result, figures))
    _write_files(args, result, fit, training, test)
    return 0


def _search(args: argparse.Namespace, training: TrainingData) -> Search:
    settings = settings_from(args, training.settings or Settings(scale="standard"))
    folds = make_folds(training.dataset, args.folds, args.seed)
    grid = make_grid(training.dataset, settings, _chosen_values(args, settings))
    runner = Threads(args.jobs) if args.scheduler is None else Cluster(args.scheduler)
    if args.scheduler is not None and args.jobs is not None:
        note("--jobs has no effect on a cluster, whose workers have their own threads.")
    with progress("Tuning") as monitor:
        result = search(Problem(training.dataset, grid, folds), args.metric, runner, monitor)
    note(*result.notes)
    return result


def _chosen_values(args: argparse.Namespace, settings: Settings) -> dict[str, list[float]]:
    chosen: dict[str, list[float]] = {}
    for name, values in args.grid:
        chosen.setdefault(name, []).extend(values)
    given = {"C": args.C, "gamma": args.sigma or args.gamma, "degree": args.degree}
    for name in ("C", searched_parameter(settings.kernel)):
        if name is None or given[name] is None:
            continue
        if name in chosen:
            raise InputError(f"{name} is both fixed and given to --grid. Remove one of the two.")
        if isinstance(given[name], str):
            note(f"--gamma {given[name]} has no effect, as gamma is searched. A number fixes it.")
        else:
            chosen[name] = [getattr(settings, name)]
    return chosen


def _train_best(data: Dataset, result: Search) -> Fit:
    from svmstudio.svm.training import train

    best = result.require_best()
    with progress("Training the best") as monitor:
        fit = train(data, result.grid.settings_at(best), monitor)
    if (status := fit.report.status) != Status.CONVERGED:
        raise NoSolutionError(
            f"The best setting, {result.grid.describe(best)}, fails on all the rows together. "
            + status.explanation
        )
    return fit


def _figures(result: Search, fit: Fit, test: Dataset | None) -> dict[str, Any]:
    """The keys are public."""
    best, kernel = result.require_best(), fit.model.kernel
    settings = result.grid.settings_at(best)
    accuracies = result.accuracies(best)
    figures = {
        "best": {
            "kernel": settings.kernel,
            "C": "inf" if settings.hard_margin else settings.C,
            "gamma": None,
            **{name: getattr(kernel, name) for name in KERNELS[settings.kernel].parameters},
            "scale": settings.scale,
        },
        "cv_accuracy": accuracies.mean(),
        "cv_spread": accuracies.std(),
        "on_edge": bool(result.grid.edges(best)),
    }
    if result.metric == "balanced":
        figures["cv_balanced_accuracy"] = result.scores[best]
    if test is not None:
        figures["test_accuracy"] = predict(fit.model, test).accuracy
    return figures


def _lines_for_people(result: Search, figures: dict[str, Any]) -> list[tuple[str, str]]:
    flags = (
        f"{'-C' if name == 'C' else f'--{name}'} {value}"
        for name, value in figures["best"].items()
        if value is not None
    )
    spread = f" ± {100 * figures['cv_spread']:.2f}"
    lines = [
        ("Settings tried", f"{result.scores.size}, each on {result.folds.count} folds"),
        ("Best", " ".join(flags)),
        ("Cross-validated accuracy", f"{figures['cv_accuracy']:.2%}{spread}"),
    ]
    if "cv_balanced_accuracy" in figures:
        lines.append(("Balanced accuracy", f"{figures['cv_balanced_accuracy']:.2%}"))
    if "test_accuracy" in figures:
        lines.append(("Test accuracy", f"{figures['test_accuracy']:.2%}"))
    return lines


def _write_files(
    args: argparse.Namespace, result: Search, fit: Fit, training: TrainingData, test: Dataset | None
) -> None:
    if args.output:
        save_model(fit.model, args.output)
    if args.plot:
        save_chart(search_chart(result), args.plot)
    if args.report:
        from svmstudio.analysis.report import write_report

        with progress("Writing the report") as monitor:
            write_report(
                args.report,
                fit,
                source=args.data.name,
                command=["svmstudio", "tune", *args.words],
                figure=fit_chart(fit, training),
                test=test,
                search=result,
                monitor=monitor,
            )


def _axis(text: str) -> tuple[str, list[float]]:
    name, _, values = text.partition("=")
    try:
        return name.strip(), [float(value) for value in values.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a list of values. Write it like C=1,10,100."
        ) from None


def _jobs(text: str) -> int | None:
    if text == "-1":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of threads. Use 1 or more.")
    return int(text)
