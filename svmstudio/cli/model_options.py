"""The flags that choose a model, shared by `fit` and `tune`."""

import argparse
import re
from dataclasses import fields, replace
from typing import Literal

from svmstudio.base.errors import InputError
from svmstudio.cli.output import note
from svmstudio.data.dataset import Dataset
from svmstudio.data.scaling import SCALINGS
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.settings import (
    GAMMA_RULES,
    LOSSES,
    MULTICLASS_SCHEMES,
    ClassWeights,
    Settings,
    gamma_from_sigma,
)
from svmstudio.workspace.document import STARTING_SETTINGS

_KERNEL_FLAGS = {"gamma": "gamma", "sigma": "gamma", "degree": "degree", "coef0": "coef0"}
# A class's name may itself hold "=" or ",", as in "<=50K".
_ONE_WEIGHT = re.compile(r"(.+?)=([-+]?[\d.]+(?:[eE][-+]?\d+)?)(?:,|\Z)", re.DOTALL)


def add_model_options(parser: argparse.ArgumentParser, scale: str = "none") -> None:
    """A flag that is not given is None in the parsed arguments."""
    group = parser.add_argument_group("model", "A project's own settings replace these defaults.")
    add = group.add_argument
    add("--kernel", choices=list(KERNELS), help="default: rbf")
    add(
        "-C",
        type=_number,
        metavar="NUMBER|inf",
        help="the cost of slack; inf is the hard margin (default: 1)",
    )
    width = group.add_mutually_exclusive_group()
    width.add_argument(
        "--gamma", type=_gamma, metavar="G", help="a number, scale or auto (default: scale)"
    )
    width.add_argument(
        "--sigma", type=_number, metavar="S", help="the RBF width: gamma = 1 / (2 S^2)"
    )
    add("--degree", type=int, metavar="D", help="of the polynomial kernel (default: 3)")
    add("--coef0", type=_number, metavar="R", help="default: 1 for poly, 0 for sigmoid")
    add("--loss", choices=LOSSES, help="default: hinge")
    add("--multiclass", choices=MULTICLASS_SCHEMES, help="one-vs-one (default) or one-vs-rest")
    add(
        "--class-weight",
        metavar="balanced|none|CLASS=W,...",
        help="multiplies C for each class; balanced makes all classes weigh the same",
    )
    add("--scale", choices=SCALINGS, help=f"minmax maps to [-1, 1] (default: {scale})")
    add("--tol", type=_number, metavar="T", help="the KKT tolerance (default: 0.001)")


def settings_from(args: argparse.Namespace, defaults: Settings | None = None) -> Settings:
    """The flags that were given, over `defaults`. Notes any that the kernel does not read."""
    defaults = defaults or Settings()
    flags = {field.name: getattr(args, field.name, None) for field in fields(Settings)}
    given = {name: value for name, value in flags.items() if value is not None}
    if args.sigma is not None:
        given["gamma"] = gamma_from_sigma(args.sigma)
    if args.class_weight is not None:
        given["class_weight"] = _class_weight(args.class_weight)
    if getattr(args, "missing", None) is not None:
        given["impute"] = args.missing == "impute"
    if args.kernel is not None and defaults.coef0 == _starting_coef0(defaults.kernel):
        given.setdefault("coef0", _starting_coef0(args.kernel))
    settings = replace(defaults, **given)
    for flag, parameter in _KERNEL_FLAGS.items():
        if getattr(args, flag) is not None and parameter not in KERNELS[settings.kernel].parameters:
            note(f"--{flag} has no effect on the {settings.kernel} kernel.")
    return settings


def check_weighted_classes(args: argparse.Namespace, data: Dataset) -> None:
    """Refuse a weight for a class that does not exist, which would silently do nothing."""
    weights = _class_weight(args.class_weight or "none")
    for name, _ in weights if isinstance(weights, tuple) else ():
        if name not in data.classes:
            raise InputError(
                f"--class-weight names '{name}', which is not a class. "
                f"Use one of: {', '.join(data.classes)}."
            )


def _starting_coef0(kernel: str) -> float:
    return STARTING_SETTINGS.coef0 if kernel == "poly" else Settings().coef0


def _number(text: str) -> float:
    # A comma is a decimal comma, unless it could separate thousands.
    is_ambiguous = re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text)
    try:
        return float(text if is_ambiguous else text.replace(",", "."))
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a number. Write it like 0.5 or 1e-3."
        ) from None


def _gamma(text: str) -> float | str:
    return text if text in GAMMA_RULES else _number(text)


def _class_weight(text: str) -> ClassWeights | Literal["balanced"] | None:
    if text in ("balanced", "none"):
        return "balanced" if text == "balanced" else None
    fault = InputError(
        f"--class-weight cannot be '{text}'. Use balanced, none, or weights such as yes=5,no=1."
    )
    if not text or _ONE_WEIGHT.sub("", text):
        raise fault
    try:
        return tuple((name.strip(), float(weight)) for name, weight in _ONE_WEIGHT.findall(text))
    except ValueError:
        raise fault from None
