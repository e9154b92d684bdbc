"""`svmstudio fit`: trains one model, and says how good it is."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from svmstudio.analysis.inputs import Inputs
from svmstudio.analysis.metrics import coverage_figures, predict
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
    load_inputs,
    outputs,
    write_files,
)
from svmstudio.data.preparation import scaling_advice
from svmstudio.data.scaling import SCALE
from svmstudio.data.tables import write_csv
from svmstudio.learners import LEARNER, PARAMETERS, summary, train
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.export import save_chart
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import from_predictor
from svmstudio.workspace.scene import Scene, scene_chart, scene_numbers
from svmstudio.workspace.views import COMPONENTS, VIEWS, view_name

_MOST_NAMED = 30


def configure(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add_model_options(parser, Settings())
    add_result_options(parser, plotted="the model")
    add = parser.add_argument_group("picture", "--plot FILE.csv writes its numbers.").add_argument
    add("--view", choices=(*VIEWS, COMPONENTS), help="default: margin for two classes, else map")
    add("--pair", type=name_list, metavar="A,B", help="the two classes of the margin view")


def run(args: argparse.Namespace) -> int:
    inputs, settings = load_inputs(args, Settings())
    is_open = not hasattr(args, SCALE.name) and inputs.project is None
    can_scale = SCALE.name in effective(PARAMETERS, settings)
    if is_open and can_scale and (advice := scaling_advice(inputs.training)):
        note(f"{advice} Use --scale standard.")

    predictor = _train(inputs, settings, args.data.name)
    result = from_predictor(Document.of_data(inputs.training, settings), predictor)
    picture: dict[str, Any] = {}
    if predictor.is_finished:
        note(*filter(None, dict.fromkeys([result.message, predictor.caveat])))
        scene = fit_scene(args, inputs, settings, predictor) if args.plot else None
        write_files(args, inputs, settings, predictor, scene=scene)
        if scene is not None:
            picture = _plot(scene, args.plot, args.id is not None)
    figures = _figures(inputs, predictor, result.accuracy) | picture
    if args.json:
        emit_json(figures)
    else:
        say_facts(_lines_for_people(predictor, figures))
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


def _figures(inputs: Inputs, predictor: Predictor, accuracy: float | None) -> dict[str, Any]:
    """The keys are public. Those that a learner lacks are None."""
    figures: dict[str, Any] = {
        "learner": predictor.settings[LEARNER],
        "n_samples": len(inputs.training),
        "n_features": inputs.training.X.shape[1],
        "skipped_rows": inputs.skipped_rows,
        "classes": list(predictor.classes),
        "train_accuracy": accuracy,
    }
    if inputs.test is not None:
        tested = predict(predictor, inputs.test)
        figures |= {"test_accuracy": tested.accuracy} | coverage_figures(tested, inputs.test)
    figures |= dict.fromkeys(["status", "n_support", "dual_objective", "duality_gap"])
    return figures | predictor.figures()


def _lines_for_people(predictor: Predictor, figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    skipped = figures["skipped_rows"]
    yield "Rows", f"{figures['n_samples']:,}" + (f" ({skipped:,} skipped)" if skipped else "")
    yield "Features", f"{figures['n_features']:,}"
    yield "Classes", ", ".join(figures["classes"])
    yield "Model", summary(predictor.settings, digits=6)
    if (accuracy := figures["train_accuracy"]) is not None:
        rows = covering(figures["n_samples"], figures["n_samples"] + skipped)
        yield "Training accuracy", f"{100 * accuracy:.5g}% ({rows})"
    if (accuracy := figures.get("test_accuracy")) is not None:
        yield "Test accuracy", f"{100 * accuracy:.5g}% ({rows_tested(figures)})"
    yield from predictor.facts()
