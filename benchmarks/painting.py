"""Painting alone: our canvas beside pyqtgraph's stock scatter and curve items.

Each frame shows two classes of points, rings on a fifth of them, and three curves.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication

from svmstudio.gui.drawing.marks_view import MarksView
from svmstudio.plot.marks import Lines, Markers
from svmstudio.plot.palette import LIGHT
from svmstudio.workspace.document import Document
from svmstudio.workspace.layers import marker_size
from svmstudio.workspace.samples import generate

Marks = list[Markers | Lines]
Show = Callable[[Marks], None]


def frame_marks(document: Document, shift: float) -> Marks:
    """The first point and the curves move by `shift`, as they do in a drag."""
    points, size = document.points.copy(), marker_size(document)
    points[0] += shift
    xs = np.linspace(-3, 3, 600)
    return [
        *(Markers(points[document.data.y == label], label, size=size) for label in (0, 1)),
        Markers(points[::5], "text", size=1.9 * size, hollow=True),
        *(
            Lines(np.column_stack([xs, np.sin(2 * xs + shift) + level / 3]), width=2)
            for level in (-1, 0, 1)
        ),
    ]


def ours() -> tuple[pg.PlotWidget, Show]:
    plot = MarksView(background="w")
    return plot, plot.set_marks


def stock() -> tuple[pg.PlotWidget, Show]:
    plot = pg.PlotWidget(background="w")
    view_box = plot.getViewBox()
    items: list[pg.GraphicsObject] = []

    def show(marks: Marks) -> None:
        if not items:
            items.extend(map(stock_item, marks))
            for item in items:
                view_box.addItem(item, ignoreBounds=True)
        for item, mark in zip(items, marks, strict=True):
            item.setData(*mark.points.T)

    return plot, show


def stock_item(mark: Markers | Lines) -> pg.GraphicsObject:
    colour = LIGHT.colour(mark.ink)
    if isinstance(mark, Lines):
        return pg.PlotCurveItem(pen=pg.mkPen(colour, width=mark.width), antialias=True)
    pen, brush = (colour, None) if mark.hollow else (None, colour)
    return pg.ScatterPlotItem(size=mark.size, pen=pg.mkPen(pen), brush=pg.mkBrush(brush))


def milliseconds(
    renderer: Callable[[], tuple[pg.PlotWidget, Show]],
    document: Document,
    gesture: str,
    frames: int,
) -> float:
    """The median CPU time of a frame."""
    plot, show = renderer()
    for side in ("left", "bottom"):
        plot.hideAxis(side)
    plot.resize(1000, 800)
    plot.show()
    view_box = plot.getViewBox()
    view_box.setRange(xRange=(-3, 3), yRange=(-2.4, 2.4), padding=0)
    show(frame_marks(document, 0))
    QApplication.processEvents()
    times = []
    for frame in range(1, frames + 1):
        marks = frame_marks(document, 0.01 * frame)
        start = time.process_time()
        if gesture == "drag":
            show(marks)
        elif gesture == "pan":
            view_box.translateBy(x=5 * view_box.viewPixelSize()[0])
        else:
            view_box.scaleBy((0.99, 0.99))
        QApplication.processEvents()
        times.append(time.process_time() - start)
    plot.close()
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    parser.add_argument("--ratio", default="1", help="device pixels to a pixel; 2 is HiDPI")
    args = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QT_SCALE_FACTOR"] = args.ratio
    pg.mkQApp()
    print(f"{'points':>8} {'gesture':>8} {'ours, ms':>10} {'stock, ms':>10} {'ratio':>7}")
    for count in (4_000,) if args.quick else (200, 2_000, 20_000, 100_000):
        document = generate("moons", count, 0.25, 0)
        for gesture in ("drag", "pan", "zoom"):
            own, peer = (
                milliseconds(renderer, document, gesture, 3 if args.quick else 15)
                for renderer in (ours, stock)
            )
            print(f"{count:>8,} {gesture:>8} {own:>10.1f} {peer:>10.1f} {peer / own:>6.1f}×")


if __name__ == "__main__":
    main()
