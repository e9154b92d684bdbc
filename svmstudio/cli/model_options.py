"""The flags that choose a model, shared by `fit` and `tune`. Each comes from a `Parameter`."""

import argparse
from collections.abc import Mapping
from functools import partial
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.base.parameters import (
    Alias,
    Choice,
    FormulaText,
    Number,
    Parameter,
    Settings,
    Toggle,
    changed,
    declared,
    in_force,
)
from svmstudio.base.wording import find_names, listing, shown
from svmstudio.cli.output import note
from svmstudio.data.dataset import Dataset, sorted_classes
from svmstudio.data.preparation import CLASS_WEIGHT, ClassWeights
from svmstudio.data.tasks import Task
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners import PARAMETERS, task_of
from svmstudio.learners.probabilities import DECISION_NAMES, POSITIVE_CLASS, THRESHOLD, ClassName


def flag_of(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"


def add_model_options(parser: argparse.ArgumentParser, defaults: Mapping[str, Any]) -> None:
    """A flag that is not given is absent from the parsed arguments."""
    group = parser.add_argument_group(
        "model",
        "A project's own settings replace these defaults. A flag that only some learners or "
        "kernels read names them in brackets.",
    )
    for name, namesakes in _by_flag().items():
        first, alias = namesakes[0], _aliases().get(name)
        target = group if alias is None else group.add_mutually_exclusive_group()
        _add_flag(target, first, _help(namesakes, defaults))
        if alias is not None:
            _add_flag(target, alias.parameter, alias.parameter.tooltip)


def given_values(args: argparse.Namespace) -> dict[str, Any]:
    """By the parameters' names, with any alias converted."""
    given = {name: getattr(args, name) for name in _by_flag() if hasattr(args, name)}
    for name, alias in _aliases().items():
        if hasattr(args, alias.parameter.name):
            given[name] = alias.to_value(getattr(args, alias.parameter.name))
    if "formula" in given:
        given.setdefault("kernel", "formula")
    return given


def settings_from(args: argparse.Namespace, defaults: Settings, data: Dataset) -> Settings:
    """The flags that were given, over `defaults`. Notes any that the model does not read."""
    given = given_values(args)
    _check_weighted_classes(given.get(CLASS_WEIGHT.name), data)
    for name in (p.name for p in TEXT_PARAMETERS if p.name in given and not data.has_strings):
        note(f"{flag_of(name)} has no effect, since no feature is a text.")
        del given[name]
    settings = changed(PARAMETERS, defaults, given)
    settings = _with_positive_class(settings, data)
    parameters = in_force(PARAMETERS, settings)
    # The deepest choice that was made is the one that leaves the flag out: "the linear kernel".
    choice = [p for p in parameters if isinstance(p, Choice) and p.option(settings[p])][-1]
    for name in (name for name in given if all(p.name != name for p in parameters)):
        if name in DECISION_NAMES:
            if given[name]:
                note(f"{flag_of(name)} has an effect only on a classifier.")
            continue
        typed = name if hasattr(args, name) else _aliases()[name].parameter.name
        note(f"{flag_of(typed)} has no effect on the {settings[choice]} {choice.name}.")
    return settings


def _by_flag() -> dict[str, list[Parameter]]:
    namesakes: dict[str, list[Parameter]] = {}
    for parameter in declared(PARAMETERS):
        if parameter.has_flag:
            namesakes.setdefault(parameter.name, []).append(parameter)
    return namesakes


def _aliases() -> dict[str, Alias]:
    return {p.name: p.alias for p in declared(PARAMETERS) if isinstance(p, Number) and p.alias}


def _add_flag(group: Any, parameter: Parameter, text: str) -> None:
    reading: dict[str, Any] = {"type": partial(_parse, parameter)}
    match parameter:
        case Toggle():
            reading = {"action": argparse.BooleanOptionalAction}
        case Choice():
            reading = {"choices": list(parameter.options)}
        case Number():
            words = ["inf"] * bool(parameter.infinity) + list(parameter.rules)
            reading["metavar"] = "|".join(["N" if parameter.whole else "NUMBER", *words])
        case FormulaText():
            reading["metavar"] = "TEXT"
        case ClassName():
            reading["metavar"] = "CLASS"
        case ClassWeights():
            reading["metavar"] = "balanced|none|CLASS=W,..."
    help_text = text.replace("%", "%%")
    group.add_argument(
        flag_of(parameter.name), default=argparse.SUPPRESS, help=help_text, **reading
    )


def _parse(parameter: Parameter, text: str) -> Any:
    try:
        return parameter.parse(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _help(namesakes: list[Parameter], defaults: Mapping[str, Any]) -> str:
    readers: dict[Any, list[str]] = {}
    for choice in (p for p in declared(PARAMETERS) if isinstance(p, Choice)):
        for value in choice.options:
            own = option.parameters if (option := choice.option(value)) else ()
            for parameter in (p for p in own if p in namesakes):
                readers.setdefault(defaults.get(parameter.name, parameter.default), []).append(
                    value
                )
    texts = [f"{str(value).lower()} [{', '.join(names)}]" for value, names in readers.items()]
    default = "; ".join(texts) or namesakes[0].default
    return namesakes[0].tooltip + (f". Default: {default}" if default else "")


def _with_positive_class(settings: Settings, data: Dataset) -> Settings:
    """Spelt as the data spells it. A threshold must have one, so that every fold has the same."""
    name, has_threshold = settings[POSITIVE_CLASS], settings[THRESHOLD] is not None
    if task_of(settings) != Task.CLASSIFICATION or not (name or has_threshold):
        return settings
    classes = sorted_classes(data.classes[label] for label in data.class_counts.nonzero()[0])
    if not name and len(classes) > 2:
        raise InputError(f"--threshold needs --positive, with one of {listing(classes)}.")
    if not name and classes:
        name = min(classes[::-1], key=lambda each: data.class_counts[data.classes.index(each)])
        note(f"The threshold is for class '{shown(name)}'. --positive chooses another.")
    (found,) = find_names([name], classes)
    if found is None:
        raise InputError(
            f"--positive names '{shown(name)}', which is not a class. "
            f"Use one of {listing(classes)}."
        )
    return settings | {POSITIVE_CLASS.name: classes[found]}


def _check_weighted_classes(weights: object, data: Dataset) -> None:
    """Refuse a weight for a class that does not exist, which would silently do nothing."""
    for name, _ in weights if isinstance(weights, tuple) else ():
        if name not in data.classes:
            raise InputError(
                f"--class-weight names '{name}', which is not a class. "
                f"Use one of: {', '.join(data.classes)}."
            )
