"""A lesson's controls, as plain descriptions. The window makes the widgets."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from svmstudio.lessons.state import Change, State, Values
from svmstudio.workspace.document import Document


@dataclass(frozen=True)
class Link:
    """Keeps a control's value in the document, so that it is saved and can be undone."""

    read: Callable[[Document], Any]
    write: Callable[[Document, Any], Document]


@dataclass(frozen=True)
class Control:
    key: str  # of its value in `State.values`
    label: str
    _: KW_ONLY
    tooltip: str
    default: Any = 0
    link: Link | None = None
    shown_if: Mapping[str, Any] | None = None  # shown only while these keys have these values

    def is_shown(self, values: Values) -> bool:
        return all(values[key] == wanted for key, wanted in (self.shown_if or {}).items())


@dataclass(frozen=True, kw_only=True)
class Slider(Control):
    low: float
    high: float
    log: bool = False
    whole: bool = False  # the value is an int


@dataclass(frozen=True, kw_only=True)
class Choice(Control):
    """The value is the chosen option's text, at first the first."""

    options: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.default not in self.options:
            object.__setattr__(self, "default", self.options[0])


@dataclass(frozen=True, kw_only=True)
class Toggle(Control):
    default: bool = False


@dataclass(frozen=True, kw_only=True)
class Button(Control):
    """The value counts the presses, which makes a seed. `action` must be quick."""

    action: Callable[[State], Change] | None = None


@dataclass(frozen=True, kw_only=True)
class Stepper(Control):
    """Step, play and rewind. The value runs from 0 to the view's `last_step`.

    An edit can shorten the run, so a view must accept a value past its last step.
    """
