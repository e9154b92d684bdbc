"""`svmstudio compare`: tunes and validates many learners on the same folds, and ranks them."""

import argparse
from dataclasses import replace
from pathlib import Path

from svmstudio.analysis.comparison import candidates, ranking_metric, run_entries
from svmstudio.analysis.inputs import Inputs
from svmstudio.analysis.leaderboard import KEY, Leaderboard, Standing
from svmstudio.analysis.scoring import METRICS, choose_metric
from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.base.files import write_text
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings, changed, in_force
from svmstudio.base.wording import shell_word
from svmstudio.cli import data_options
from svmstudio.cli.model_options import flag_of
from svmstudio.cli.output import emit_json, note, progress, say, say_table
from svmstudio.cli.results import fit_scene, read_data
from svmstudio.cli.search_options import add_search_options, runner_from
from svmstudio.data.dataset import Target
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE
from svmstudio.learners import LEARNER, LEARNERS, PARAMETERS, train
from svmstudio.plot.export import save_chart
from svmstudio.svm.settings import SVR
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import scene_chart


def configure(parser: argparse.ArgumentParser) -> None:
    data_options.add_data_options(parser)
    group = parser.add_argument_group(
        "comparison", "Each learner is standardised, and tuned anew inside each fold."
    )
    group.add_argument(
        "--learners",
        "--learner",  # as the other commands, and so the readers' messages, spell it
        type=_learners,
        default=(),
        metavar="A,B,...",
        help=f"of {', '.join(LEARNERS)} (default: those that suit the data)",
    )
    group.add_argument(
        "--class-weight", choices=("balanced", "none"), help="for the learners that take weights"
    )
    add_search_options(group)
    add = parser.add_argument_group("results").add_argument
    add("--test", type=Path, metavar="FILE", help="labelled rows, which choose nothing")
    add("-o", "--output", type=Path, metavar="CSV", help="save the leaderboard")
    add("--plot", type=Path, metavar="FIGURE", help="draw the scores: .png, .svg or .pdf")
    add("--report", type=Path, metavar="HTML", help="report on them and on the preferred model")
    add("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    named = args.learners
    if args.metric and METRICS[args.metric].target == Target.NUMBERS:
        args.learners = named or (SVR.name,)  # It sets the task, and rules out no other learner.
    inputs = read_data(args, [args.output, args.plot, args.report])
    document = _document(args, inputs)
    metric = choose_metric(
        args.metric or ranking_metric(document).name, document.training_data.target
    )
    document = replace(document, metric=metric.name)
    entries, runner = candidates(document, named), runner_from(args)
    with progress("Comparing") as monitor:
        finished = run_entries(document, entries, monitor, runner, args.folds, args.seed)
        by_name = {entry.name: entry for entry in finished}
    document = replace(document, entries=tuple(by_name[entry.name] for entry in entries))
    board = Leaderboard.of(document, Monitor())
    note(*board.notes)
    for standing in board.standings:
        if remark := standing.record.failure or standing.record.caveat:
            note(f"{standing.entry.name}: {remark}")
    if board.preferred is None:
        if any(standing.record.by_fold for standing in board.standings):
            raise InputError(metric.needs)
        raise NoSolutionError("No learner could be trained on these rows. The notes say why.")
    # Printed first, so that a file that cannot be written does not cost the whole comparison.
    if args.json:
        test = inputs.test
        rows = {"test_scored": len(test), "test_unscored": test.skipped} if test else {}
        emit_json({"metric": metric.name, "models": [*map(board.figures, board.standings)]} | rows)
    else:
        _say_table(board)
    if args.output:
        write_text(args.output, board.csv())
    if args.plot:
        save_chart(board.chart(), args.plot)
    if args.report:
        _write_report(args, inputs, document, board.preferred)
    return 0


def _document(args: argparse.Namespace, inputs: Inputs) -> Document:
    """Its learner stands for the task: that of the first one named, or else the project's."""
    project = inputs.project
    choice = {IMPUTE.name: inputs.impute}
    if args.learners:
        choice[LEARNER.name] = args.learners[0]
    if args.class_weight:
        choice[CLASS_WEIGHT.name] = CLASS_WEIGHT.parse(args.class_weight)
    settings = changed(PARAMETERS, project.settings if project else Settings(), choice)
    document = Document.of_data(inputs.training, settings, source=args.data.name)
    if project is not None and project.data.features == inputs.training.features:
        document = replace(document, distribution=project.distribution)
    return document if inputs.test is None else edits.append_test_rows(document, inputs.test)


def _say_table(board: Leaderboard) -> None:
    table = board.table()
    header = ("", *table.header[:1], board.metric.heading, *table.header[2:], "Settings")
    rows = [
        (standing.mark, standing.entry.name, *cells[1:], _chosen(standing))
        for standing, cells in zip(board.standings, table.rows, strict=False)
    ]
    rows += [("", *cells, "") for cells in table.rows[len(rows) :]]
    say_table([header, *rows], "<<" + ">" * (len(header) - 3) + "<")
    say(f"\n{KEY}")


def _chosen(standing: Standing) -> str:
    """The flags with which `fit` trains this model."""
    settings = standing.entry.settings
    if standing.record.failure:
        return ""
    shown = (p for p in in_force(PARAMETERS, settings) if p.has_flag and settings[p] != p.default)
    words = ((flag_of(p.name), p.store(settings[p])) for p in shown)
    return " ".join(flag if value is True else f"{flag} {_word(value)}" for flag, value in words)


def _word(value: object) -> str:
    if isinstance(value, dict):
        return shell_word(",".join(f"{name}={weight:g}" for name, weight in value.items()))
    return f"{value:g}" if isinstance(value, float) else shell_word(str(value))


def _write_report(
    args: argparse.Namespace, inputs: Inputs, document: Document, best: Standing
) -> None:
    from svmstudio.analysis.report import report_page

    document = edits.use_entry(document, best.entry)
    with progress("Training the best model") as monitor:
        predictor = train(document.training_data, document.settings, monitor.silent())
    figure = scene_chart(fit_scene(args, inputs, document.settings, predictor))
    with progress("Writing the report") as monitor:
        command = ["svmstudio", "compare", *args.words]
        page = report_page(document, predictor, command, figure, None, monitor)
    write_text(args.report, page)


def _learners(text: str) -> tuple[str, ...]:
    names = tuple(name.strip().lower() for name in text.split(","))
    if unknown := [name for name in names if name not in LEARNERS]:
        raise argparse.ArgumentTypeError(
            f"'{unknown[0]}' is not a learner. Use some of: {', '.join(LEARNERS)}."
        )
    return names
