"""`svmstudio detector`: trains, runs and evaluates an object detector."""

import argparse
import math
import re
from itertools import count
from pathlib import Path
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.cli.output import check_outputs, emit, emit_json, note, progress, say_facts
from svmstudio.data.tables import csv_text
from svmstudio.detector.annotations import BOX_COLUMNS, read_annotated
from svmstudio.detector.images import AnnotatedImage, files_in, read_folder, usable_images
from svmstudio.detector.model import STYLES, Layout, load_detector, save_detector
from svmstudio.plot.export import figure_format, save_chart


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="train|run|evaluate")
    for name, act, options, summary in (
        ("train", _train, _training_options, "train on annotated scenes or on two folders"),
        ("run", _run, _running_options, "find the objects in images, and print them as CSV"),
        ("evaluate", _evaluate, _evaluation_options, "measure a detector on annotated scenes"),
    ):
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        action.set_defaults(act=act)
        options(action)


def run(args: argparse.Namespace) -> int:
    args.act(args)
    return 0


def _scene_options(parser: argparse.ArgumentParser, required: bool) -> None:
    add = parser.add_argument
    add("--scenes", type=Path, metavar="DIR", required=required, help="a folder of images")
    add("--boxes", type=Path, metavar="CSV", required=required, help="image,x,y,w,h[,difficult]")


def _training_options(parser: argparse.ArgumentParser) -> None:
    _scene_options(parser, required=False)
    add = parser.add_argument
    add("--positives", type=Path, metavar="DIR", help="images that each show one centred object")
    add(
        "--negatives", type=Path, metavar="DIR", help="images with no object; --scenes may have too"
    )
    add("-o", "--output", type=Path, metavar="DETECTOR", required=True, help="the file to write")
    add(
        "--window", type=_size, default=(64, 128), metavar="WxH", help="in pixels (default: 64x128)"
    )
    add("--cell", type=int, default=8, metavar="PIXELS", help="a cell's side (default: 8)")
    add("--layout", choices=STYLES, default="dalal-triggs", help="3,780 features, or 1,024")
    add("-C", type=float, metavar="NUMBER", help="the cost of a margin violation (default: 0.01)")
    add("--rounds", type=int, metavar="N", help="of hard-negative mining (default: 3)")
    add(
        "--margin",
        type=float,
        metavar="F",
        help="the part of each side of a positive that is background "
        "(default: 0.125; 0 for tight crops)",
    )


def _running_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("detector", type=Path, metavar="DETECTOR")
    add("images", type=Path, metavar="IMAGE", nargs="+", help="an image, or a folder of them")
    add("--threshold", type=float, default=0.0, metavar="T", help="the least score (default: 0)")
    add("--plot", type=Path, metavar="DIR", help="draw each image with its boxes into this folder")


def _evaluation_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("detector", type=Path, metavar="DETECTOR")
    _scene_options(parser, required=True)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--plot", type=Path, metavar="FIGURE", help="precision against recall")


def _size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d{1,6})[xX×](\d{1,6})", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError("give a width and a height, as in 64x128")


def _train(args: argparse.Namespace) -> None:
    from_scenes = args.scenes and args.boxes and not args.positives and args.margin is None
    if not (from_scenes or (args.positives and args.negatives and not (args.scenes or args.boxes))):
        raise InputError(
            "Give either --scenes and --boxes, or --positives and --negatives (and any --margin)."
        )
    check_outputs([args.output], inputs=[args.boxes])
    width, height = args.window
    layout = Layout(width, height, args.cell, *STYLES[args.layout])
    # This imports numba, which --help and a mistaken option should not wait for.
    from svmstudio.detector.training import Recipe, train_on_crops, train_on_images

    recipe = Recipe(layout, **_given(args, "C", "rounds"))
    images = _read_annotated(args, layout) if from_scenes else []
    with progress("Reading images") as monitor:
        crops, backgrounds = (
            read_folder(folder, layout, note, monitor) if folder else []
            for folder in (args.positives, args.negatives)
        )
    with progress("Training") as monitor:
        trained = (
            train_on_images(images + backgrounds, recipe, monitor)
            if from_scenes
            else train_on_crops(crops, backgrounds, recipe, monitor, **_given(args, "margin"))
        )
    save_detector(trained.detector, args.output)
    objects = len(crops) + sum(len(image.targets) for image in images)
    positives = int((trained.signs > 0).sum())
    if positives < 2 * objects:
        note(f"To bound memory, an even sample of {positives // 2:,} objects was used.")
    say_facts(
        {
            "Window": f"{layout.size}, {layout.features:,} features",
            "Positives": f"{positives:,}, half of them mirrored",
            "Negatives": f"{len(trained.signs) - positives:,}",
            "Mined by round": ", ".join(map(str, trained.mined)) or "none",
            "Support vectors": f"{(trained.alpha > 0).sum():,}",
            "Training accuracy": f"{trained.accuracy:.2%}",
        }.items()
    )


def _run(args: argparse.Namespace) -> None:
    from svmstudio.detector.pictures import detections_chart
    from svmstudio.detector.scanning import MOST_DETECTIONS, detect

    if math.isnan(args.threshold):
        raise InputError("The threshold cannot be nan. Use a number such as 0 or -0.5.")
    detector = load_detector(args.detector)
    paths = [each for path in args.images for each in (files_in(path) if path.is_dir() else [path])]
    figures = _figure_paths(args.plot, paths) if args.plot else {}
    rows, any_read = [], False
    with progress("Detecting") as monitor:
        for path, pixels in usable_images(paths, detector.layout, note, monitor):
            any_read = True
            found = detect(detector, pixels, args.threshold, monitor.silent())
            if len(found) == MOST_DETECTIONS:
                note(f"Only the best {len(found):,} in {path.name} are given. Raise --threshold.")
            name = str(path).encode(errors="replace").decode()
            for box, score in zip(found.boxes.tolist(), found.scores.tolist(), strict=True):
                left, top = round(box[0]), round(box[1])
                size = round(box[0] + box[2]) - left, round(box[1] + box[3]) - top
                rows.append((name, left, top, *size, round(score, 4)))
            if args.plot:
                save_chart(detections_chart(pixels, found), figures[path], size=(8, 8), dpi=150)
    if not any_read:
        raise InputError(
            f"No image could be used. Give PNG or JPEG of at least {detector.layout.size} pixels."
        )
    emit(csv_text((*BOX_COLUMNS, "score"), rows).encode())


def _figure_paths(folder: Path, images: list[Path]) -> dict[Path, Path]:
    """A name of its own for each image's figure, and never that of an image."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}. Give --plot another.") from error
    taken = {str(path.resolve()).lower() for path in images}
    figures = {}
    for path in images:
        names = (f"{path.stem}-detections{f'-{n}' if n > 1 else ''}.png" for n in count(1))
        free = (
            folder / name for name in names if str((folder / name).resolve()).lower() not in taken
        )
        figures[path] = next(free)
        taken.add(str(figures[path].resolve()).lower())
    return figures


def _evaluate(args: argparse.Namespace) -> None:
    from svmstudio.detector.evaluation import evaluate
    from svmstudio.detector.pictures import curve_chart

    check_outputs([args.plot], inputs=[args.detector, args.boxes])
    if args.plot:
        figure_format(args.plot)
    detector = load_detector(args.detector)
    images = _read_annotated(args, detector.layout)
    with progress("Evaluating") as monitor:
        judged = evaluate(detector, images, monitor)
    curve, objects = judged.curve, len(judged.object_scores)
    precision, recall = curve.at(0.0)
    difficult = sum(int(image.difficult.sum()) for image in images)
    if args.plot:
        save_chart(curve_chart(curve), args.plot)
    if args.json:
        counts = {"n_scenes": len(images), "n_objects": objects, "n_difficult": difficult}
        figures = {"average_precision": curve.average_precision, "precision": precision}
        figures |= {"recall": recall, "window_accuracy": judged.window_accuracy}
        emit_json({**counts, **figures, "curve": vars(curve)})
        return
    say_facts(
        {
            "Scenes": f"{len(images):,}",
            "Objects": f"{objects:,}, and {difficult:,} difficult ones that are ignored",
            "Average precision": f"{curve.average_precision:.3f} at IoU 0.5",
            "Precision": "no detection" if math.isnan(precision) else f"{precision:.1%}",
            "Recall": f"{recall:.1%} at threshold 0",
            "Window accuracy": f"{judged.window_accuracy:.2%} of {objects:,} objects and "
            f"{len(judged.background_scores):,} background windows",
        }.items()
    )


def _read_annotated(args: argparse.Namespace, layout: Layout) -> list[AnnotatedImage]:

    with progress("Reading scenes") as monitor:
        return read_annotated(args.scenes, args.boxes, layout, note, monitor)


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name)) is not None}
