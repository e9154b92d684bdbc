"""Average precision on Penn-Fudan, and the time for a scene beside OpenCV's people detector.

    python -m benchmarks.detector FOLDER [--validate] [--quick]

FOLDER holds the data set's PNGImages, Annotation and added-object-list.txt. Every third image in
sorted order is a test image. Tune with --validate, which never reads those: it cross-validates
on the training images. OpenCV is measured if a `cv2` with HOGDescriptor (version 4) is installed.
"""

import argparse
import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import usable_cores
from svmstudio.detector.boxes import centred, centres, clipped, suppress
from svmstudio.detector.evaluation import LOWEST_SCORE, evaluate, precision_recall
from svmstudio.detector.images import survey
from svmstudio.detector.model import Layout
from svmstudio.detector.scanning import MOST_DETECTIONS, detect
from svmstudio.detector.training import Recipe, train_on_images

CORNERS = re.compile(r"\((\d+), (\d+)\) - \((\d+), (\d+)\)")


def penn_fudan(folder):
    """The people whom the data set's authors added later, small or hidden, are difficult."""
    lines = (folder / "added-object-list.txt").read_text().splitlines()
    added = {tuple(line.split()) for line in lines}
    paths = sorted((folder / "PNGImages").glob("*.png"))
    scenes = []
    for path, scene in survey(paths, Layout(), print, Monitor()).items():
        text = (folder / "Annotation" / f"{path.stem}.txt").read_text()
        corners = np.array(CORNERS.findall(text), dtype=float)  # inclusive, and counted from 1
        boxes = np.hstack([corners[:, :2] - 1, corners[:, 2:] - corners[:, :2] + 1])
        difficult = np.array([(path.name, str(n + 1)) in added for n in range(len(boxes))])
        scenes.append(replace(scene, boxes=boxes, difficult=difficult))
    return scenes


def split(scenes, fold=2):
    return [s for index, s in enumerate(scenes) if index % 3 != fold], scenes[fold::3]


def ours(detector):
    def find(pixels, threshold):
        found = detect(detector, pixels, threshold)
        return found.boxes, found.scores

    return find


def opencv(padding):
    """Its pretrained weights, with our pyramid step and box voting.

    The padding of 96, the box's size and the suppression did best on validation images.
    """
    try:
        import cv2

        hog = cv2.HOGDescriptor()
    except (ImportError, AttributeError):
        return None
    cv2.setNumThreads(usable_cores())
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())

    def find(pixels, threshold):
        # Its pyramid stops at the window's size, so tall people need the image padded first.
        padded = cv2.copyMakeBorder(pixels[..., ::-1], *[padding] * 4, cv2.BORDER_REPLICATE)
        windows, scores = hog.detectMultiScale(
            padded, threshold, (8, 8), (0, 0), scale=2 ** (1 / 8), groupThreshold=0
        )
        windows, scores = np.reshape(windows, (-1, 4)).astype(float), np.ravel(scores)
        sizes = np.outer(windows[:, 3] / 128, (39.5, 104))
        boxes = centred(centres(windows) - padding, sizes)
        winners, boxes = suppress(boxes, scores, MOST_DETECTIONS, part=np.inf)
        return clipped(boxes, pixels.shape[1], pixels.shape[0]), scores[winners]

    return find


def measure(find, scenes):
    """Average precision, and the median seconds for a scene at the default threshold."""
    found, seconds = [], []
    for scene in scenes:
        pixels = scene.read()
        found.append(find(pixels, LOWEST_SCORE))
        began = time.perf_counter()
        find(pixels, 0.0)
        seconds.append(time.perf_counter() - began)
    return precision_recall(scenes, found).average_precision, np.median(seconds)


def compare(training, test, recipe):
    began = time.perf_counter()
    trained = train_on_images(training, recipe, Monitor())
    seconds, detector = time.perf_counter() - began, trained.detector
    people = sum(len(scene.targets) for scene in test)
    accuracy = evaluate(detector, test, Monitor()).window_accuracy
    table = Table(
        "Detector",
        "Average precision",
        "Time for a scene",
        title=f"{len(test)} scenes with {people} people, on {usable_cores()} cores",
        caption=f"Trained on {len(training)} scenes ({len(trained.cutouts):,} windows) in "
        f"{seconds:.0f} s. Window accuracy {accuracy:.1%}.",
    )
    finders = {
        "SVM Studio": ours(detector),
        "SVM Studio, boxes not tightened": ours(replace(detector, tightening=None)),
        "OpenCV, padded": opencv(96),
        "OpenCV, not padded": opencv(0),
    }
    for name, find in finders.items():
        if find is None:
            table.add_row(name, "not installed", "")
        else:
            precision, each = measure(find, test)
            table.add_row(name, f"{precision:.3f}", f"{1000 * each:.0f} ms")
    Console().print(table)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--validate", action="store_true", help="leave the test images alone")
    parser.add_argument("--quick", action="store_true", help="a smoke run on a few scenes")
    args = parser.parse_args()
    training, test = split(penn_fudan(args.folder))
    if args.quick:
        compare(*split(training[:9]), Recipe(rounds=1))
    elif args.validate:
        for fold in range(3):
            compare(*split(training, fold), Recipe())
    else:
        compare(training, test, Recipe())


if __name__ == "__main__":
    main()
