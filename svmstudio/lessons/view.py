"""What a lesson shows."""

from collections.abc import Callable
from dataclasses import dataclass

from svmstudio.lessons.state import Change, Point, Values
from svmstudio.plot.marks import Chart, Mark


@dataclass(frozen=True)
class Readout:
    label: str
    value: str


@dataclass(frozen=True, eq=False)
class Plot:
    """A chart beside the canvas. `on_click` receives its data coordinates."""

    chart: Chart
    on_click: Callable[[Values, Point], Change] | None = None
    on_turn: Callable[[Values, Point], Change] | None = None  # the pixels dragged since last time
    aspect: float = 0.62  # height over width


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    overlays: tuple[Mark, ...] = ()  # on the canvas
    show_svm: bool = True  # False leaves only the points below the overlays
    readouts: tuple[Readout, ...] = ()
    plots: tuple[Plot, ...] = ()
    note: str = ""  # a sentence or two on what is on screen now, caveats included
    task_met: bool = False
    last_step: int = 0  # for a Stepper
