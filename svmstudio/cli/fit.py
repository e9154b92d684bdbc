"""`svmstudio fit`: trains one model, and says how good it is."""

import argparse
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from svmstudio.analysis.hints import checked_scaling_advice
from svmstudio.analysis.inputs import Inputs
from svmstudio.analysis.metrics import Predictions, coverage_figures, predict
from svmstudio.analysis.scoring import METRICS, metrics_for
from svmstudio.analysis.thresholds import weights_caveat
from svmstudio.base.errors import NoSolutionError, NotSeparableError
from svmstudio.base.parameters import Settings, effective
from svmstudio.base.wording import covering, listing
from svmstudio.cli.data_options import add_data_options, name_list
from svmstudio.cli.model_options import add_model_options
from svmstudio.cli.output import emit_json, note, progress, rows_tested, say_facts
from svmstudio.cli.results import (
    add_result_options,
    fit_scene,
    is_table_path,
    outputs,
    rare_class_lines,
    write_files,
)
from svmstudio.cli.threshold_option import add_threshold_option, load_for_goal, meet_goal
from svmstudio.data.dataset import Target
from svmstudio.data.scaling import SCALE
from svmstudio.data.tables import write_csv
from svmstudio.data.tasks import Task
from svmstudio.learners import LEARNER, PARAMETERS, summary, train
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import POSITIVE_CLASS, THRESHOLD
from svmstudio.plot.export import save_chart
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result, from_predictor
from svmstudio.workspace.scene import Scene, scene_chart, scene_numbers
from svmstudio.workspace.views import COMPONENTS, VIEWS, view_name

_MOST_NAMED = 30


def configure(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add_model_options(parser, Settings())
    add_threshold_option(parser)
    add_result_options(parser, plotted="the model")
    add = parser.add_argument_group("plot", "--plot FILE.csv writes its numbers.").add_argument
    add("--view", choices=(*VIEWS, COMPONENTS), help="default: margin for two classes, else map")
    add("--pair", type=name_list, metavar="A,B", help="the two classes of the margin view")


def run(args: argparse.Namespace) -> int:
    inputs, settings = load_for_goal(args, Settings())
    is_open = not hasattr(args, SCALE.name) and inputs.project is None
    can_scale = SCALE.name in effective(PARAMETERS, settings)
    if is_open and can_scale:
        with progress("Checking the scaling") as monitor:
            advice = checked_scaling_advice(inputs.training, settings, monitor)
        if advice:
            note(f"{advice} Use --scale standard.")

    settings = meet_goal(args, inputs.training, settings)
    predictor = _train(inputs, settings, args.data.name)
    result = from_predictor(Document.of_data(inputs.training, settings), predictor)
    picture: dict[str, Any] = {}
    if predictor.is_finished:
        note(
            *filter(
                None, dict.fromkeys([result.message, predictor.caveat, weights_caveat(predictor)])
            )
        )
        scene = fit_scene(args, inputs, settings, predictor) if args.plot else None
        write_files(args, inputs, settings, predictor, scene=scene)
        if scene is not None:
            picture = _plot(scene, args.plot, args.id is not None)
    found = {"Training": predict(predictor, inputs.training, predictor.training_scores)}
    if inputs.test is not None:
        found["Test"] = predict(predictor, inputs.test)
    figures = _figures(inputs, predictor, result, found) | picture
    if args.json:
        emit_json(figures)
    else:
        rare = (rare_class_lines(*each, inputs.training, settings) for each in found.items())
        say_facts(chain(_lines_for_people(predictor, figures), *rare, predictor.facts()))
    if not predictor.is_finished:
        raise NoSolutionError(result.message + " No file was written." * any(outputs(args)))
    return 0


def _plot(scene: Scene, path: Path, with_identity: bool) -> dict[str, Any]:
    rows = scene.document.training_rows
    if is_table_path(path):
        write_csv(path, *scene_numbers(scene, rows, with_identity=with_identity))
    else:
        with progress("Drawing"):
            save_chart(scene_chart(scene), path)
    agreement = scene.placement.agreement(scene.result, rows)
    return {"view": view_name(scene.document), "view_agreement": agreement}


def _train(inputs: Inputs, settings: Settings, name: str) -> Predictor:
    with progress("Training") as monitor:
        try:
            return train(inputs.training, settings, monitor)
        except NotSeparableError as error:
            # The trainer counts only the rows it was given, without skipped and held-out ones.
            unit = "lines" if inputs.project is None else "points"
            rows = listing(inputs.lines[error.witness].tolist(), most=_MOST_NAMED, quote="")
            raise NotSeparableError(
                f"The classes are not separable with this kernel, as {unit} {rows} of {name} "
                "prove. Use a finite C, or another kernel.",
                error.witness,
            ) from error


def _figures(
    inputs: Inputs, predictor: Predictor, result: Result, found: dict[str, Predictions]
) -> dict[str, Any]:
    """The keys are public. Those that a learner lacks are None."""
    figures: dict[str, Any] = {
        "learner": predictor.settings[LEARNER],
        "n_samples": len(inputs.training),
        "n_features": inputs.training.X.shape[1],
        "skipped_rows": inputs.skipped_rows,
        "classes": list(predictor.classes),
        "train_accuracy": result.accuracy,
    }
    figures |= _task_figures("train", found["Training"], predictor.task)
    if inputs.test is not None:
        tested = found["Test"]
        figures |= {
            "test_accuracy": tested.accuracy if inputs.test.classes else None
        } | coverage_figures(tested, inputs.test)
        figures |= _task_figures("test", tested, predictor.task)
        if predictor.goes_by_probability:
            figures |= {"test_log_loss": tested.log_loss, "test_brier": tested.brier}
    if predictor.threshold is not None:
        figures |= {p.name: predictor.settings[p] for p in (POSITIVE_CLASS, THRESHOLD)}
    figures |= dict.fromkeys(["status", "n_support", "dual_objective", "duality_gap"])
    return figures | predictor.figures()


def _task_figures(prefix: str, found: Predictions, task: Task) -> dict[str, float]:
    if task == Task.REGRESSION:
        return {f"{prefix}_{m.key}": m.measure(found) for m in metrics_for(Target.NUMBERS)}
    if task == Task.CLASSIFICATION:
        return {}
    area = {f"{prefix}_roc_area": METRICS["roc"].measure(found)}
    return {f"{prefix}_outlier_share": found.outlier_share} | (
        area if found.target == Target.CLASSES else {}
    )


def _lines_for_people(predictor: Predictor, figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    skipped = figures["skipped_rows"]
    yield "Rows", f"{figures['n_samples']:,}" + (f" ({skipped:,} skipped)" if skipped else "")
    yield "Features", f"{figures['n_features']:,}"
    if predictor.task == Task.CLASSIFICATION:
        yield "Classes", ", ".join(figures["classes"])
    yield "Model", summary(predictor.settings, digits=6)
    if (accuracy := figures["train_accuracy"]) is not None:
        rows = covering(figures["n_samples"], figures["n_samples"] + skipped)
        yield "Training accuracy", f"{100 * accuracy:.5g}% ({rows})"
    if (accuracy := figures.get("test_accuracy")) is not None:
        yield "Test accuracy", f"{100 * accuracy:.5g}% ({rows_tested(figures)})"
    for prefix, name in (("train", "Training"), ("test", "Test")):
        covered = (
            f" ({rows_tested(figures)})" if prefix == "test" and "test_scored" in figures else ""
        )
        if (share := figures.get(f"{prefix}_outlier_share")) is not None:
            yield f"{name} outliers", f"{100 * share:.5g}%{covered}"
        for metric in (METRICS["roc"], *metrics_for(Target.NUMBERS)):
            if (score := figures.get(f"{prefix}_{metric.key}")) is not None:
                yield f"{name} {metric.title}", metric.text(score, decimals=3) + covered
    if "test_log_loss" in figures:
        yield "Test log loss", f"{figures['test_log_loss']:.4g}"
        yield "Test Brier score", f"{figures['test_brier']:.4g}"
