"""What an experiment is: prepared points, controls, and a function from a state to an output.

It holds no prose and no task. A lesson file chooses among its parts by name.
"""

import importlib
import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Number, Parameter
from svmstudio.base.wording import significant, with_minus
from svmstudio.data.projection import default_projection
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Chart, Handle, Mark
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import draw_sample
from svmstudio.workspace.result import Result
from svmstudio.workspace.scene import Scene

Values = Mapping[str, Any]  # by the controls' names
Numbers = dict[str, float | str]  # by the readouts' names
Point = tuple[float, float]
Kept = TypeVar("Kept")

CANVAS = "canvas"  # on the stage, as if it were a chart
THE_END = 2**31 - 1  # of any run
_FARTHEST = 1e12

# Each module defines EXPERIMENT.
EXPERIMENTS = {
    "workbench": "workbench",
    "perceptron": "machines.perceptron",
    "margin": "machines.margin",
    "support-vectors": "machines.support_vectors",
    "lagrangian": "machines.lagrangian",
    "duality": "machines.duality",
    "soft-margin": "machines.soft_margin",
    "feature-maps": "machines.feature_maps",
    "kernels": "machines.kernels",
    "multiclass": "machines.multiclass",
    "text": "machines.text",
    "networks": "machines.networks",
    "bayes": "learning.bayes",
    "assumptions": "learning.assumptions",
    "nearest-neighbours": "learning.nearest_neighbours",
    "overfitting": "learning.overfitting",
    "shattering": "learning.shattering",
    "vc-bound": "learning.vc_bound",
    "structural-risk": "learning.structural_risk",
    "detector": "vision.detector",
}


@dataclass(frozen=True, eq=False)
class State:
    scene: Scene  # the current points with their SVM
    values: Values
    wanted: Collection[str] = ()  # the charts and the numbers that will be looked at
    cursor: Point | None = None
    monitor: Monitor = field(default_factory=Monitor)
    memory: dict[str, Any] = field(default_factory=dict)  # lasts as long as the step is open

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    @property
    def document(self) -> Document:
        return self.scene.document

    @property
    def viewport(self) -> Viewport:
        return self.scene.viewport

    def wants(self, *names: str) -> bool:
        """What is costly is left out unless it is wanted, which keeps checking a task quick."""
        return any(name in self.wanted for name in names)

    def remember(self, name: str, inputs: Hashable, compute: Callable[[], Kept]) -> Kept:
        """The last result under this name if the inputs are equal, and otherwise a new one."""
        kept = self.memory.get(name)
        if kept is None or kept[0] != inputs:
            kept = inputs, compute()
            # A cancelled fit returns what it has, which must not be kept.
            self.monitor.check()
            self.memory[name] = kept
        result: Kept = kept[1]
        return result


@dataclass(frozen=True, eq=False)
class Change:
    """New values for some controls, a new document, or both."""

    values: Values = field(default_factory=dict)
    document: Document | None = None
    label: str = "Edit"  # of the document's undo step


@dataclass(frozen=True, eq=False)
class Plot:
    """A chart for the stage. `on_click` and `on_drag` receive its data coordinates."""

    chart: Chart
    on_click: Callable[[Values, Point], Change] | None = None
    on_drag: Callable[[Values, Point], Change] | None = None
    on_turn: Callable[[Values, Point], Change] | None = None  # the pixels dragged since last time


@dataclass(frozen=True, eq=False, kw_only=True)
class Output:
    overlays: tuple[Mark, ...] = ()  # on the canvas
    show_svm: bool = True  # False leaves only the points below the overlays
    in_sight: Floats | None = None  # places that the canvas must make room for
    numbers: Mapping[str, float | str] = field(default_factory=dict)  # one that is absent is NaN
    plots: Mapping[str, Plot] = field(default_factory=dict)
    lacks: Collection[str] = ()  # the experiment's charts that mean nothing in this state
    note: str = ""  # a sentence or two on what is on screen now, caveats included
    last_step: int = 0  # for a Stepper
    result: Result | None = None  # for the inspector, where the canvas shows no finished fit


def rounded(value: float, digits: int = 4) -> str:
    """Rounding noise is shown as 0."""
    return significant(0.0 if abs(value) < 1e-11 else value, digits)


def percent(share: float) -> str:
    return "∞" if math.isinf(share) else with_minus(f"{share:z.1%}")


def yes_or_no(holds: float) -> str:
    return "yes" if holds else "no"


@dataclass(frozen=True)
class Readout:
    """A named number. With no `form` it is text, which can be shown but not checked."""

    label: str
    form: Callable[[float], str] | None = rounded

    def text(self, value: float | str) -> str:
        """A tab in the text starts another column."""
        if isinstance(value, str):
            return value
        return "–" if self.form is None or math.isnan(value) else self.form(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Button(Number):
    """The value counts the presses, which makes a seed. `action` must be quick."""

    low: float = 0
    high: float = _FARTHEST
    whole: bool = True
    action: Callable[[State], Change] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Stepper(Number):
    """Step, play and rewind. The value runs from 0 to the output's `last_step`.

    An edit can shorten the run, so an output must accept a value past its last step.
    """

    low: float = 0
    high: float = THE_END
    seconds: float = 8.0  # about how long a run plays
    whole: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Place(Parameter):
    """A position, which is dragged on the canvas or in a chart."""

    section: str | None = None
    on_canvas: bool = True

    def check(self, value: Any) -> Point:
        match value:
            case [int() | float() as x, int() | float() as y] if abs(x) + abs(y) < _FARTHEST:
                return float(x), float(y)
        raise self.refusal(value, "two numbers, such as [1, -0.5]")


@dataclass(frozen=True, eq=False, kw_only=True)
class Grips(Parameter):
    """Handles on something that the document holds."""

    section: str | None = None
    handles: Callable[[Document], list[Handle]]

    def check(self, value: Any) -> Any:
        raise self.refusal(value, "the mouse to change it")


def varied(document: Document, seed: int) -> Document:
    """Like points for another student: a new sample, or the same figure turned and resized."""
    if document.distribution is not None:
        return draw_sample(document, replace(document.distribution, seed=seed))
    rng = np.random.default_rng(seed)
    angle, size = rng.uniform(-0.2, 0.2), rng.uniform(0.75, 1.25)
    cos, sin = size * math.cos(angle), size * math.sin(angle)
    data = replace(document.data, X=(document.data.X @ [[cos, sin], [-sin, cos]]).round(2))
    return replace(document, data=data, projection=default_projection(data.take(data.y[:0])))


@dataclass(frozen=True, eq=False, kw_only=True)
class Experiment:
    points: Mapping[str, Callable[[], Document]]  # a step starts from the first unless it says
    # Runs in a worker thread. A generator's outputs are shown as they come. The message of a
    # StudioError is shown in place of the output.
    output: Callable[[State], Output | Iterator[Output]]
    readouts: Mapping[str, Readout]
    charts: Mapping[str, str]  # their titles; the canvas is among them if it has a part to play
    controls: tuple[Parameter, ...] = ()  # one with no `section` has no widget
    variables: Values = field(default_factory=dict)  # first values of what is never saved
    vary: Callable[[Document, int], Document] | None = varied
    follows_cursor: bool = False  # compute again whenever the cursor moves
    # A step that wants one of these waits until a drag rests, and ignores a pan or a zoom.
    slow: Collection[str] = ()
    panel: str = ""  # "module:Class" of a widget, built from the window, shown below the controls

    @cached_property
    def controls_by_name(self) -> dict[str, Parameter]:
        return {control.name: control for control in self.controls}

    def first_values(self) -> dict[str, Any]:
        """Of the controls that do not live in the document."""
        return {control.name: control.default for control in self.controls if not control.link}

    def all_values(self, values: Values, document: Document) -> Values:
        linked = {c.name: c.link.read(document) for c in self.controls if c.link}
        return {**self.variables, **values, **linked}

    def outputs(self, state: State) -> Iterator[Output]:
        result = self.output(state)
        for output in [result] if isinstance(result, Output) else result:
            state.monitor.check()  # A cancelled fit is half solved, and is not to be shown.
            yield output


def load_experiment(name: str) -> Experiment:
    found: Experiment = importlib.import_module(f"{__package__}.{EXPERIMENTS[name]}").EXPERIMENT
    return found
