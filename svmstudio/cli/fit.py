"""`svmstudio fit`: trains one model, and says how good it is."""

import argparse

from svmstudio.base.errors import NoSolutionError, NotSeparableError
from svmstudio.base.wording import listing
from svmstudio.cli import data_options
from svmstudio.cli.data_options import TrainingData
from svmstudio.cli.fit_summary import figures_of, lines_for_people
from svmstudio.cli.model_options import add_model_options, settings_from
from svmstudio.cli.output import emit_json, note, progress, say_facts
from svmstudio.cli.results import add_result_options, fit_chart, load_inputs
from svmstudio.data.dataset import Dataset
from svmstudio.data.tables import scaling_advice
from svmstudio.plot.export import save_chart
from svmstudio.svm.fit import Fit
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings
from svmstudio.svm.stored import save_model
from svmstudio.workspace import solutions
from svmstudio.workspace.document import Document

_MOST_NAMED = 30


def configure(parser: argparse.ArgumentParser) -> None:
    data_options.add_data_options(parser)
    add_model_options(parser)
    add_result_options(parser, plotted="the model")


def run(args: argparse.Namespace) -> int:
    training, test = load_inputs(args)
    settings = settings_from(args, training.settings)
    scale_was_chosen = args.scale is not None or training.settings is not None
    if not scale_was_chosen and (advice := scaling_advice(training.dataset)):
        note(f"{advice} Use --scale standard.")
    fit = _train(training, settings, args.data.name)

    status = fit.report.status
    if status == Status.CONVERGED:
        if remark := solutions.from_fit(Document.of_data(fit.data), fit).message:
            note(remark)
        _write_files(args, fit, training, test)
    figures = figures_of(fit, training.skipped_rows, test)
    if args.json:
        emit_json(figures)
    else:
        say_facts(lines_for_people(fit, figures))
    if status != Status.CONVERGED:
        unwritten = " No file was written." if args.output or args.plot or args.report else ""
        raise NoSolutionError(status.explanation + unwritten)
    return 0


def _train(training: TrainingData, settings: Settings, name: str) -> Fit:
    with progress("Training") as monitor:
        # Importing numba takes a while, which --help and a refusal should not wait for.
        from svmstudio.svm.training import train

        try:
            return train(training.dataset, settings, monitor)
        except NotSeparableError as error:
            # The trainer counts only the rows it was given, without skipped and held-out ones.
            unit = "lines" if training.document is None else "points"
            rows = listing(training.lines[error.witness].tolist(), most=_MOST_NAMED, quote="")
            raise NotSeparableError(
                f"The classes are not separable with this kernel, as {unit} {rows} of {name} "
                "prove. Use a finite C, or another kernel.",
                error.witness,
            ) from error


def _write_files(
    args: argparse.Namespace, fit: Fit, training: TrainingData, test: Dataset | None
) -> None:
    if args.output:
        save_model(fit.model, args.output)
    if not (args.plot or args.report):
        return
    with progress("Drawing") as monitor:
        chart = fit_chart(fit, training)
        if args.plot:
            save_chart(chart, args.plot)
        if args.report:
            from svmstudio.analysis.report import write_report

            command = ["svmstudio", "fit", *args.words]
            write_report(
                args.report,
                fit,
                source=args.data.name,
                command=command,
                figure=chart,
                test=test,
                monitor=monitor,
            )
