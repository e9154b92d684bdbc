"""Grips on the canvas that are not points: a lesson's line, a mixture's component."""

from collections.abc import Callable
from dataclasses import dataclass

from svmstudio.plot.marks import Ink


@dataclass(frozen=True)
class Handle:
    at: tuple[float, float]
    moved: Callable[[float, float, bool], object]  # x, y, and whether the drag has finished
    ink: Ink = "accent"
    tooltip: str = ""
