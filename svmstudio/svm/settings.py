"""The five machines and their parameters. Each kernel declares its own."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from svmstudio.base.parameters import (
    MORE_SETTINGS,
    POSITIVE,
    Choice,
    Number,
    Parameter,
    Settings,
    Slider,
    Sweep,
    effective,
)
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.tasks import Task
from svmstudio.data.vocabulary import TEXT_PARAMETERS, is_for_text
from svmstudio.svm.kernels import ALL_KERNELS

KERNEL = Choice(
    "kernel",
    "Kernel",
    options=ALL_KERNELS,
    default="rbf",
    section="Kernel",
    tooltip="How the similarity of two points is measured",
)
COST = Slider(
    "C",
    "C",
    symbol="C",
    default=1.0,
    low=POSITIVE,
    infinity="Hard margin",
    log=True,
    span=(1e-3, 1e5),
    sweep=Sweep(0.1, brief=(0, 2, 4, 6), alone=Sweep(0.001, 13, brief=(2, 4, 6, 8, 10))),
    section="Margin",
    tooltip="The cost of a point inside the margin: a small C gives a wide margin, "
    "a large C few errors",
)
LOSS = Choice(
    "loss",
    "Loss",
    options={"hinge": "Hinge", "squared_hinge": "Squared hinge"},
    section=MORE_SETTINGS,
    disabled_if={"C": math.inf},
    tooltip="Whether slack is charged for, or its square",
)
MULTICLASS = Choice(
    "multiclass",
    "Multiclass",
    options={"ovo": "One-vs-one", "ovr": "One-vs-rest"},
    section=MORE_SETTINGS,
    tooltip="With three or more classes: one machine for each pair, or for each class",
)
TOLERANCE = Number(
    "tol",
    "Tolerance",
    default=1e-3,
    low=POSITIVE,
    section=None,
    tooltip="The largest violation of the KKT conditions",
)


def takes_vectors(settings: Settings) -> bool:
    return not ALL_KERNELS[KERNEL.check(settings[KERNEL])].takes_raw_rows


def _counts_terms(settings: Settings) -> bool:
    return is_for_text(settings) and takes_vectors(settings)


_SCALE = replace(SCALE, used_if=takes_vectors)
_TEXT = tuple(replace(parameter, used_if=_counts_terms) for parameter in TEXT_PARAMETERS)
SVM_PARAMETERS = (KERNEL, COST, _SCALE, LOSS, MULTICLASS, CLASS_WEIGHT, IMPUTE, TOLERANCE, *_TEXT)

_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
NU = Slider(
    "nu",
    "ν",
    symbol="ν",
    latex=r"\nu",
    default=0.5,
    low=POSITIVE,
    high=1.0,
    span=(0.01, 1.0),
    sweep=Sweep(_SHARES[0], steps=_SHARES, larger_is_simpler=True),
    section="Margin",
    tooltip="At most this share of the points break the margin, the outline or the tube, "
    "and at least this share are support vectors",
)
TUBE = Slider(
    "epsilon",
    "ε",
    symbol="ε",
    latex=r"\varepsilon",
    default=0.1,
    low=0.0,
    log=True,
    span=(1e-3, 1e2),
    section="Margin",
    tooltip="Half the height of the tube, in the target's units: a smaller error costs nothing",
)
_TUBE_COST = replace(
    COST,
    infinity="Hard tube",
    sweep=Sweep(0.03, 8, follows_target=True, alone=Sweep(0.001, 11, follows_target=True)),
    tooltip="The cost of a point outside the tube, in proportion to its distance from it",
)
_COMMON = (_SCALE, IMPUTE, TOLERANCE, *_TEXT)


@dataclass(frozen=True, eq=False)
class Variant:
    """One of the family. Its name is that of its learner."""

    name: str
    task: Task
    parameters: tuple[Parameter, ...]


C_SVC = Variant("svm", Task.CLASSIFICATION, SVM_PARAMETERS)
NU_SVC = Variant("nu-svm", Task.CLASSIFICATION, (KERNEL, NU, MULTICLASS, CLASS_WEIGHT, *_COMMON))
ONE_CLASS = Variant("one-class", Task.ONE_CLASS, (KERNEL, NU, *_COMMON))
SVR = Variant("svr", Task.REGRESSION, (KERNEL, _TUBE_COST, TUBE, *_COMMON))
NU_SVR = Variant(
    "nu-svr",
    Task.REGRESSION,
    (KERNEL, replace(_TUBE_COST, infinity=""), replace(NU, sweep=None), *_COMMON),
)
VARIANTS = {variant.name: variant for variant in (C_SVC, NU_SVC, ONE_CLASS, SVR, NU_SVR)}


def variant_of(settings: Settings) -> Variant:
    """The classic machine, unless the settings name another."""
    return VARIANTS.get(settings.get("learner", ""), C_SVC)


def machine_settings(settings: Settings) -> Settings:
    """Those in force for the machine, checked."""
    try:
        return _in_force(settings)
    except TypeError:  # A value cannot be hashed. It is refused below, or converted.
        return _in_force.__wrapped__(settings)


@lru_cache(maxsize=256)  # Checking them costs a fifth of a small fit.
def _in_force(settings: Settings) -> Settings:
    variant = variant_of(settings)
    own = effective(variant.parameters, settings)
    return own if variant is C_SVC else own | {"learner": variant.name}


def is_hard_margin(settings: Settings) -> bool:
    return math.isinf(settings[COST])
