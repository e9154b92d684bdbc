"""Dragging and the first launch, in this tree and in another, which take turns.

    python -m benchmarks.responsiveness OTHER_CLONE

A drag is that of each tree's own `benchmarks/drag.py`. A first launch runs from the start of the
process, with an empty numba cache and no settings, to the first painting that has a boundary.
"""

import argparse
import multiprocessing
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

SIZES = (2_000, 5_000, 10_000, 20_000, 100_000)
LAUNCH = """
from svmstudio.cli import main
from svmstudio.gui.canvas.canvas import Canvas
from PySide6.QtCore import QTimer

paint = Canvas.paintEvent

def watched_paint(canvas, event):
    paint(canvas, event)
    scene = canvas.window().workbench.scene
    if scene and len(scene.layers["boundary"][0].points):
        print("painted", flush=True)
        QTimer.singleShot(0, canvas.window().close)

Canvas.paintEvent = watched_paint
main([])
"""

session = SimpleNamespace()  # of a process that drags


def own_folders(folder):
    return {f"XDG_{name}_HOME": folder for name in ("CONFIG", "DATA", "STATE")}


def enter(tree, pixel_ratio, folder):
    os.environ.update(own_folders(folder), QT_SCALE_FACTOR=str(pixel_ratio))
    sys.path.insert(0, str(tree))
    import svmstudio

    assert Path(svmstudio.__file__).is_relative_to(tree), f"{tree} is not a clone"
    drag = session.drag = SimpleNamespace(**runpy.run_path(str(tree / "benchmarks" / "drag.py")))
    session.application, session.size = drag.start_qt(), None
    settings = drag.QSettings(f"{folder}/settings.ini", drag.QSettings.Format.IniFormat)
    session.window = drag.MainWindow(drag.generate("moons"), settings)
    session.painter = drag.Painter(session.window)
    session.window.setWindowState(drag.Qt.WindowState.WindowNoState)
    session.window.show()


def frame_times(size, turn):
    drag, window = session.drag, session.window
    if size != session.size:
        document, session.size = drag.generate("moons", size, drag.NOISE), size
        window.workbench.open(drag.edits.change_settings(document, kernel="rbf", C=1.0))
    frames = drag.drag_support_vector(window, session.painter, turn)
    # What the release of the mouse has set going must not run into the other tree's turn.
    while is_working():
        session.application.processEvents()
    return [seconds for seconds, *_ in frames]


def is_working():
    began = time.process_time()
    time.sleep(0.03)
    return time.process_time() - began > 0.005


def leave():
    os._exit(0)  # Qt's objects cannot be freed in the order that Python would choose.


def compare_drags(trees, pixel_ratio, sizes, turns):
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        pools = [
            ProcessPoolExecutor(1, context, enter, (tree, pixel_ratio, folder))
            for tree, folder in zip(trees, (first, second), strict=True)
        ]
        for size in sizes:
            times = [], []
            for turn in range(turns):
                for pool, own in zip(pools, times, strict=True):
                    own += pool.submit(frame_times, size, turn).result()
            ours, theirs = (1 / statistics.median(each) for each in times)
            work = f"Dragging among {size:,} points{', HiDPI' * (pixel_ratio > 1)}"
            report(work, f"{ours:.0f} a second", f"{theirs:.0f} a second", ours / theirs)
        for pool in pools:
            pool.submit(leave).exception()


def first_launch(tree):
    with tempfile.TemporaryDirectory() as folder:
        own = own_folders(folder) | {"NUMBA_CACHE_DIR": folder, "PYTHONPATH": str(tree)}
        command, began = [sys.executable, "-c", LAUNCH], time.perf_counter()
        options = {"cwd": tree, "env": os.environ | own, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **options) as process:
            assert process.stdout.readline().strip() == b"painted"
            return time.perf_counter() - began


def report(work, ours, theirs, ratio):
    print(f"| {work} | {ours} | {theirs} | {ratio:.2f}× |", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.responsiveness")
    parser.add_argument("other", type=Path, help="the root of another clone")
    parser.add_argument("--sizes", type=int, nargs="*", default=SIZES)
    parser.add_argument("--turns", type=int, default=5, help="drags of 25 moves, for each size")
    parser.add_argument("--launches", type=int, default=2)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    trees = Path(__file__).resolve().parents[1], options.other.resolve()
    print("| Work | This tree | The other | Ratio |\n|---|---|---|---|")
    for pixel_ratio in (1, 2) if options.sizes else ():
        compare_drags(trees, pixel_ratio, options.sizes, options.turns)
    if launches := [list(map(first_launch, trees)) for _ in range(options.launches)]:
        ours, theirs = map(statistics.median, zip(*launches, strict=True))
        work = "From an empty cache to the first boundary"
        report(work, f"{ours:.1f} s", f"{theirs:.1f} s", theirs / ours)


if __name__ == "__main__":
    main()
