"""What a lesson is: a starting document, a few controls, and a function from state to view."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Parameter
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Chart, Handle, Mark
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import Scene

Values = Mapping[str, Any]  # by the controls' keys
Point = tuple[float, float]
Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class State:
    scene: Scene  # the current points with their SVM
    values: Values
    cursor: Point | None = None
    monitor: Monitor = field(default_factory=Monitor)
    memory: dict[str, Any] = field(default_factory=dict)  # lasts until the lesson starts again

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    @property
    def document(self) -> Document:
        return self.scene.document

    @property
    def viewport(self) -> Viewport:
        return self.scene.viewport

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
    """New values for some keys, a new document, or both."""

    values: Values = field(default_factory=dict)
    document: Document | None = None
    label: str = "Edit"  # of the document's undo step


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Button(Parameter):
    """The value counts the presses, which makes a seed. `action` must be quick."""

    action: Callable[[State], Change] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Stepper(Parameter):
    """Step, play and rewind. The value runs from 0 to the view's `last_step`.

    An edit can shorten the run, so a view must accept a value past its last step.
    """


def point_handles(values: Values, keys: Sequence[str], tooltip: str) -> list[Handle]:
    """Handles whose places are the values of these keys."""

    def handle(key: str) -> Handle:
        return Handle(key, values[key], lambda point: Change({key: point}), tooltip)

    return [handle(key) for key in keys]


@dataclass(frozen=True, kw_only=True)
class Lesson:
    task: str  # what the student is asked to do; the view says whether it is done
    start: Callable[[], Document]
    # Runs in a worker thread. A generator's views are shown as they come. The message of a
    # StudioError is shown in place of the view.
    view: Callable[[State], View | Iterator[View]]
    controls: tuple[Parameter, ...] = ()
    workbench_controls: tuple[str, ...] = ()  # the ordinary controls that stay visible
    variables: Values = field(default_factory=dict)  # first values of keys that have no control
    handles: Callable[[Document, Values], Sequence[Handle]] | None = None
    follows_cursor: bool = False  # compute again whenever the cursor moves
    slow: bool = False  # wait until a drag rests, and do not compute again for a pan or a zoom
    panel: str = ""  # "module:Class" of a widget, built from the window, shown below the task

    def first_values(self) -> Values:
        return {**self.variables, **{control.name: control.default for control in self.controls}}

    def with_linked(self, values: Values, document: Document) -> Values:
        """`values`, with those that live in the document read from it."""
        return {**values, **{c.name: c.link.read(document) for c in self.controls if c.link}}

    def views(self, state: State) -> Iterator[View]:
        result = self.view(state)
        yield from [result] if isinstance(result, View) else result
