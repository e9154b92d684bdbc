"""Dragging a support vector in the real window, from mouse event to painted new boundary.

The peer is a scikit-learn refit plus `decision_function` on the same grid, which paints nothing.
Each mouse move waits for its own boundary, so no two frames overlap, and only moves after which
the point is still a support vector count. The two sides take turns. Run it on a quiet machine,
on a display or with QT_QPA_PLATFORM=offscreen:

    python -m benchmarks.drag [--quick]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from rich.console import Console
from rich.table import Table
from sklearn.svm import SVC

from svmstudio.data.generators import GENERATORS
from svmstudio.gui.launch.application import start_qt
from svmstudio.gui.window import MainWindow
from svmstudio.plot.field import choose_mesh
from svmstudio.workspace import edits
from svmstudio.workspace.result import Outcome
from svmstudio.workspace.samples import generate

SIZES = (1_000, 2_000, 10_000, 20_000, 100_000)
SIZE_BESIDE_PEER = 2_000
NOISE = 1.5 * GENERATORS["moons"].noise
TURNS, MOVES_IN_A_TURN = 8, 25
RADIUS = 40  # of the circle along which the point is dragged, in pixels


class Painter:
    """Notes which scene each painting of the canvas showed, and how long it took."""

    def __init__(self, window):
        self.scene, self.seconds = None, 0.0
        paint = window.canvas.paintEvent

        def timed_paint(event):
            began = time.perf_counter()
            paint(event)
            self.seconds += time.perf_counter() - began
            self.scene = window.workbench.scene

        window.canvas.paintEvent = timed_paint


def wait_until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def drag_support_vector(window, painter, turn):
    """For each move: the seconds until its boundary was painted, those of painting, the scene."""
    workbench, canvas = window.workbench, window.canvas
    wait_until(lambda: workbench.settled and painter.scene is workbench.scene)
    free = workbench.scene.result.free_support
    row = free[turn % len(free)]
    start = canvas.to_pixel(*workbench.document.points[row])
    workbench.select([row])
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
    frames = []
    for angle in 0.25 * np.arange(1, MOVES_IN_A_TURN + 1):
        before, painter.seconds = workbench.document, 0.0
        offset = QPoint(round(RADIUS * np.sin(angle)), round(RADIUS * (1 - np.cos(angle))))
        began = time.perf_counter()
        QTest.mouseMove(canvas.viewport(), start + offset)
        assert workbench.document is not before, "the point did not move"
        wait_until(
            lambda: painter.scene.document is workbench.document and is_solved(painter.scene)
        )
        seconds = time.perf_counter() - began
        if row in painter.scene.fit.support:
            frames.append((seconds, painter.seconds, painter.scene))
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=start + offset)
    wait_until(lambda: workbench.settled)
    return frames


def is_solved(scene):
    return scene.result.outcome == Outcome.SOLVED


def peer_frame(scene):
    """The peer's seconds for the same frame, and the largest difference in f."""
    data, model, plane = scene.document.data, scene.model, scene.document.plane
    grid = choose_mesh(scene.predictor, scene.document.projection, scene.viewport, scene.draft)
    rows = plane.grid_rows(grid.xs, grid.ys)
    began = time.perf_counter()
    theirs = SVC(C=1.0).fit(data.X, data.y).decision_function(rows)
    seconds = time.perf_counter() - began
    return seconds, np.abs(theirs - model.scores_on_grid(plane, grid.xs, grid.ys).ravel()).max()


def measure(quick, folder):
    application = start_qt()
    settings = QSettings(str(Path(folder) / "settings.ini"), QSettings.Format.IniFormat)
    window = MainWindow(generate("moons"), settings)
    painter = Painter(window)
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.show()
    for size in SIZES[:2] if quick else SIZES:
        document = edits.change_settings(generate("moons", size, NOISE), kernel="rbf", C=1.0)
        window.workbench.open(document)
        frames, peers = [], []
        for turn in range(2 if quick else TURNS):
            # Scenes that were all kept would make every frame pay for fresh memory.
            for seconds, painting, scene in drag_support_vector(window, painter, turn):
                frames.append((seconds, painting, scene.result.seconds))
            if size == SIZE_BESIDE_PEER and frames:
                peers.append(peer_frame(scene))
        seconds, painting, solving = zip(*frames, strict=True)
        result = {
            "size": size,
            "support": scene.result.support_count,
            "frame": np.median(seconds),
            "slow": np.percentile(seconds, 95),
            "solve": np.median(solving),
            "paint": np.median(painting),
        }
        if peers:
            times, differences = zip(*peers, strict=True)
            result |= {"peer": np.median(times), "difference": max(differences)}
        print(json.dumps(result), flush=True)
    window.close_guards.clear()
    window.close()
    application.processEvents()


def run_at(pixel_ratio, quick):
    """Qt fixes the pixel ratio as it starts, so each gets a process, with folders of its own."""
    with tempfile.TemporaryDirectory() as folder:
        own = {f"XDG_{name}_HOME": folder for name in ("CONFIG", "DATA", "STATE")}
        command = [sys.executable, "-m", "benchmarks.drag", "--in", folder, *["--quick"] * quick]
        environment = os.environ | own | {"QT_SCALE_FACTOR": str(pixel_ratio)}
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="a few moves on the smallest sets")
    parser.add_argument("--in", dest="folder", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.folder:
        measure(args.quick, args.folder)
        return
    columns = ("Points", "Pixel ratio", "SVs", "Per second", "Frame", "95%", "Solve", "Paint")
    table = Table(*columns, title="Noisy moons, RBF, C = 1, 1280×720; medians, times in ms")
    comparisons = []
    for ratio in (1, 2):
        for result in run_at(ratio, args.quick):
            times = (f"{1e3 * result[name]:.1f}" for name in ("frame", "slow", "solve", "paint"))
            counts = f"{result['size']:,}", str(ratio), f"{result['support']:,}"
            table.add_row(*counts, f"{1 / result['frame']:.0f}", *times)
            if "peer" in result:
                comparisons.append(
                    f"{result['size']:,} points, pixel ratio {ratio}: scikit-learn takes "
                    f"{1e3 * result['peer']:.0f} ms, {result['peer'] / result['frame']:.1f}× as "
                    f"long; f differs by at most {result['difference']:.1g}."
                )
    Console().print(table, *comparisons, sep="\n")


if __name__ == "__main__":
    main()
