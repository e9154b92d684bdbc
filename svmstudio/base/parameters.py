"""One declaration for each thing that a user can set.

A `Parameter` gives the flag, the control, the stored field, the check, the words in a summary and
the axis of a search. The options of a `Choice` may have parameters of their own, so a single root
leads to all that are in force: the learner, its kernel, and that kernel's γ.
"""

import math
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Protocol

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.formulas import Term, parse

POSITIVE = math.ulp(0.0)  # as a lower limit
MORE_SETTINGS, TEXT_SETTINGS = "More settings", "Text"
HALF_DECADES = tuple(float(f"{digit}e{power}") for power in range(-300, 300) for digit in (1, 3))


class Settings(Mapping[str, Any]):
    """Chosen values, by name. Looked up by a `Parameter`, one that is absent gives the default."""

    def __init__(self, **values: Any) -> None:
        self._values = values

    def __getitem__(self, key: "str | Parameter") -> Any:
        if isinstance(key, str):
            return self._values[key]
        return self._values.get(key.name, key.default)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __or__(self, changes: Mapping[str, Any]) -> "Settings":
        return Settings(**{**self._values, **changes})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self._values == other._values

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return f"Settings(**{self._values})"


@dataclass(frozen=True)
class Link:
    """Keeps a value in the document, where it is saved and undone with the points."""

    read: Callable[[Any], Any]
    write: Callable[[Any, Any], Any]


@dataclass(frozen=True, eq=False)
class Parameter:
    """Parameters of one name share a flag and a stored value, though their defaults may differ."""

    name: str  # of the flag and of the stored field
    label: str  # beside the control
    _: KW_ONLY
    tooltip: str  # also the flag's help
    default: Any = 0
    symbol: str = ""  # in summaries and on axes, where the label is too long
    section: str | None = ""  # of the controls; "" is that of its `Choice`, and None has no control
    has_flag: bool = True
    disabled_if: Mapping[str, Any] = field(default_factory=dict)
    used_if: Callable[[Settings], bool] | None = None  # otherwise it is not in force
    link: Link | None = None  # for a lesson's control

    @property
    def short_label(self) -> str:
        return self.symbol or self.label

    @property
    def is_minor(self) -> bool:
        """Most visits leave it alone, so a summary names it only once it has been changed."""
        return self.section in (None, MORE_SETTINGS, TEXT_SETTINGS)

    def check(self, value: Any) -> Any:
        """The value in its usual form, which `store`'s form also gives. Raises `InputError`."""
        return value

    def parse(self, text: str) -> Any:
        """The value that a flag's text stands for."""
        return self.check(text)

    def store(self, value: Any) -> Any:
        """The value as JSON can hold it."""
        return value

    def text(self, value: Any, digits: int = 6) -> str:
        return str(value)

    def phrase(self, value: Any, digits: int = 6) -> str:
        """The value as a part of a summary."""
        return f"{self.label}: {self.text(value, digits)}".lower()

    def refusal(self, value: object, expected: str) -> InputError:
        return InputError(f"{self.name} cannot be {value!r}. Use {expected}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Toggle(Parameter):
    default: bool = False

    def check(self, value: Any) -> bool:
        if value not in (True, False):
            raise self.refusal(value, "true or false")
        return bool(value)

    def text(self, value: Any, digits: int = 6) -> str:
        return "Yes" if value else "No"

    def phrase(self, value: Any, digits: int = 6) -> str:
        return self.label.lower() if value else super().phrase(value)


class Alternative(Protocol):
    """An option that brings parameters of its own, as a learner or a kernel does."""

    @property
    def title(self) -> str: ...
    @property
    def caption(self) -> str: ...
    @property
    def parameters(self) -> tuple[Parameter, ...]: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Parameter):
    """Without a default, it starts on its first option."""

    # A title or an `Alternative` for each value, or else values that are their own titles.
    options: Mapping[str, str | Alternative] | tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.default:
            object.__setattr__(self, "default", next(iter(self.options)))

    def option(self, value: str) -> Alternative | None:
        found = value if isinstance(self.options, tuple) else self.options[value]
        return None if isinstance(found, str) else found

    def check(self, value: Any) -> str:
        if not (isinstance(value, str) and value in self.options):
            raise self.refusal(value, f"one of: {', '.join(self.options)}")
        return value

    def text(self, value: Any, digits: int = 6) -> str:
        found = value if isinstance(self.options, tuple) else self.options[value]
        return found if isinstance(found, str) else found.title

    def phrase(self, value: Any, digits: int = 6) -> str:
        return self.text(value) if self.option(value) else super().phrase(value)


@dataclass(frozen=True)
class Sweep:
    """The values that a search tries at first: `count` of the `steps`, from `first` on."""

    first: float | Callable[[Floats], float]  # a function receives the scaled rows
    count: int = 10
    steps: Sequence[float] = HALF_DECADES
    larger_is_simpler: bool = False
    follows_target: bool = False  # `first` counts standard deviations of a regression's target
    brief: tuple[int, ...] = ()  # the places of those that a comparison tries; else every other
    alone: "Sweep | None" = None  # a wider one, where no other parameter is searched

    def around(self, value: float, before: int, count: int) -> tuple[float, ...]:
        """`count` steps, with `before` of them below the one nearest `value` if there is room."""
        value = min(max(value, self.steps[0]), self.steps[-1])
        misses = [abs(step - value) / (abs(step + value) or 1) for step in self.steps]
        start = max(0, min(misses.index(min(misses)) - before, len(self.steps) - count))
        return tuple(self.steps[start : start + count])


@dataclass(frozen=True)
class Alias:
    """Another way to give a number, as σ is for γ."""

    parameter: "Number"
    to_value: Callable[[float], float]
    from_value: Callable[[float], float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(Parameter):
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    infinity: str = ""  # what it means, where it is allowed
    # Words that stand for a number, which is worked out from the scaled rows.
    rules: Mapping[str, Callable[[Floats], float]] = field(default_factory=dict)
    rule_tooltip: str = ""  # of the first rule, which the control offers
    alias: Alias | None = None
    sweep: Sweep | None = None
    latex: str = ""

    @cached_property
    def expected(self) -> str:
        kind = "whole number" if self.whole else "number"
        if self.high < math.inf and self.low == POSITIVE:
            return f"a positive {kind} up to {self.high:g}"
        if self.high < math.inf:
            return f"a {kind} from {self.low:g} to {self.high:g}"
        if self.low == POSITIVE:
            return f"a positive {kind}"
        return f"a {kind} of {self.low:g} or more" if self.low > -math.inf else f"a finite {kind}"

    def allows(self, value: float) -> bool:
        if not math.isfinite(value):
            return bool(self.infinity) and value == math.inf
        return self.low <= value <= self.high and (not self.whole or value == int(value))

    def check(self, value: Any) -> Any:
        if isinstance(value, str) and value in self.rules:
            return value
        number = math.inf if isinstance(value, str) and value == "inf" else value
        if not (isinstance(number, float | numbers.Real) and self.allows(float(number))):
            words = [f"inf ({self.infinity.lower()})"] * bool(self.infinity)
            raise self.refusal(value, ", or ".join([self.expected, *words, *map(repr, self.rules)]))
        return int(float(number)) if self.whole else float(number)

    def parse(self, text: str) -> Any:
        if text in self.rules:
            return text
        # A comma is a decimal comma, unless it could separate thousands.
        is_ambiguous = re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text)
        try:
            number = float(text if is_ambiguous else text.replace(",", "."))
        except ValueError:
            raise InputError(f"'{text}' is not a number. Write it like 0.5 or 1e-3.") from None
        return self.check(int(number) if self.whole and number.is_integer() else number)

    def store(self, value: Any) -> Any:
        return "inf" if value == math.inf else value

    def text(self, value: Any, digits: int = 6) -> str:
        if value == math.inf:
            return f"∞ ({self.infinity.lower()})"
        return str(value) if isinstance(value, str) or self.whole else f"{value:.{digits}g}"

    def phrase(self, value: Any, digits: int = 6) -> str:
        if value == math.inf:
            return self.infinity.lower()
        return f"{self.symbol or self.label.lower()} = {self.text(value, digits)}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Slider(Number):
    log: bool = False
    span: tuple[float, float] | None = None  # of the slider, where the limits lie further out


@dataclass(frozen=True, eq=False, kw_only=True)
class FormulaText(Parameter):
    symbols: Mapping[str, str]  # the names that it may use, each with its LaTeX
    examples: Mapping[str, str]  # to start from, by title

    def term(self, value: Any) -> Term:
        if not isinstance(value, str):
            raise self.refusal(value, f"a formula such as {self.default}")
        return _parsed(value, tuple(self.symbols))

    def check(self, value: Any) -> str:
        self.term(value)
        return " ".join(value.split())

    def phrase(self, value: Any, digits: int = 6) -> str:
        return f"K = {value}"


_parsed = lru_cache(maxsize=32)(parse)


def in_force(roots: Iterable[Parameter], settings: Settings) -> list[Parameter]:
    """The roots, then the parameters of the options that are chosen, and so on down."""
    found = [p for p in roots if p.used_if is None or p.used_if(settings)]
    for parameter in found:
        if isinstance(parameter, Choice):
            option = parameter.option(parameter.check(settings[parameter]))
            own = option.parameters if option else ()
            found += (p for p in own if p.used_if is None or p.used_if(settings))
    return found


def declared(roots: Iterable[Parameter]) -> dict[Parameter, str | None]:
    """Every parameter that some choice leads to, with the section of its control."""
    queue = [(parameter, parameter.section) for parameter in roots]
    for parameter, section in queue:
        if isinstance(parameter, Choice):
            options = filter(None, map(parameter.option, parameter.options))
            own = (each for option in options for each in option.parameters)
            queue += [(each, section if each.section == "" else each.section) for each in own]
    return dict(queue)


def effective(roots: Iterable[Parameter], settings: Settings) -> Settings:
    """A checked value for each parameter in force, and no others."""
    return Settings(**{p.name: p.check(settings[p]) for p in in_force(roots, settings)})


def by_name(roots: Sequence[Parameter], settings: Settings) -> dict[str, Parameter]:
    """For each name, the parameter in force, or else the first one declared."""
    return {p.name: p for p in [*reversed(declared(roots)), *in_force(roots, settings)]}


def checked(roots: Sequence[Parameter], settings: Settings) -> Settings:
    """Refuses a bad value even where it is not in force, since a later choice may need it."""
    parameters = by_name(roots, settings)
    if unknown := sorted(settings.keys() - parameters.keys()):
        raise InputError(f"There is no setting named {unknown[0]!r}. Remove it.")
    return Settings(**{name: parameters[name].check(value) for name, value in settings.items()})


def changed(roots: Sequence[Parameter], settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """A value moves to the default of a newly chosen option if it stood at its own default.

    So does an infinity that the option does not allow.
    """
    if (now := settings | effective(roots, settings)) | changes == now:
        return settings
    untouched = {p.name for p in in_force(roots, settings) if settings.get(p.name) == p.default}
    moved = {
        p.name: p.default
        for p in in_force(roots, settings | changes)
        if p.name in untouched or (settings[p] == math.inf and not getattr(p, "infinity", ""))
    }
    return checked(roots, settings | moved | changes)


def stored(roots: Sequence[Parameter], settings: Settings) -> dict[str, Any]:
    """With the defaults in force written out, so that no later default can change the result."""
    parameters = by_name(roots, settings)
    values = effective(roots, settings) | checked(roots, settings)
    return {name: parameters[name].store(value) for name, value in values.items()}
