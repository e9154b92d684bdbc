"""What a lesson is: a starting document, a few controls, and a function from state to view."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from svmstudio.lessons.controls import Control
from svmstudio.lessons.state import Change, Point, State, Values
from svmstudio.lessons.view import View
from svmstudio.plot.marks import Ink
from svmstudio.workspace.document import Document


@dataclass(frozen=True)
class Handle:
    """A grip on the canvas. `move` receives the place to which it was dragged."""

    key: str
    at: Point
    move: Callable[[Point], Change]
    tooltip: str
    ink: Ink = "accent"


def grips(values: Values, keys: Sequence[str], tooltip: str) -> list[Handle]:
    """Handles whose places are the values of these keys."""

    def grip(key: str) -> Handle:
        return Handle(key, values[key], lambda point: Change({key: point}), tooltip)

    return [grip(key) for key in keys]


@dataclass(frozen=True, kw_only=True)
class Lesson:
    task: str  # what the student is asked to do; the view says whether it is done
    start: Callable[[], Document]
    # Runs in a worker thread. A generator's views are shown as they come. The message of a
    # StudioError is shown in place of the view.
    view: Callable[[State], View | Iterator[View]]
    controls: tuple[Control, ...] = ()
    workbench_controls: tuple[str, ...] = ()  # the ordinary controls that stay visible
    variables: Values = field(default_factory=dict)  # first values of keys that have no control
    handles: Callable[[Document, Values], Sequence[Handle]] | None = None
    follows_cursor: bool = False  # compute again whenever the cursor moves
    slow: bool = False  # wait until a drag rests, and do not compute again for a pan or a zoom
    panel: str = ""  # "module:Class" of a widget, built from the window, shown below the task

    def first_values(self) -> Values:
        return {**self.variables, **{control.key: control.default for control in self.controls}}

    def with_linked(self, values: Values, document: Document) -> Values:
        """`values`, with those that live in the document read from it."""
        return {**values, **{c.key: c.link.read(document) for c in self.controls if c.link}}

    def views(self, state: State) -> Iterator[View]:
        result = self.view(state)
        yield from [result] if isinstance(result, View) else result
