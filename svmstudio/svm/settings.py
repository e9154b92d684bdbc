"""The parameters of a support vector machine. Each kernel declares its own."""

import math
from dataclasses import replace

from svmstudio.base.parameters import (
    MORE_SETTINGS,
    POSITIVE,
    Choice,
    Number,
    Settings,
    Slider,
    Sweep,
)
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE, SCALE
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
    tooltip="The price of a point inside the margin: a small C gives a wide margin, "
    "a large C few mistakes",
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


_SCALE = replace(SCALE, used_if=takes_vectors)
SVM_PARAMETERS = (KERNEL, COST, _SCALE, LOSS, MULTICLASS, CLASS_WEIGHT, IMPUTE, TOLERANCE)


def is_hard_margin(settings: Settings) -> bool:
    return math.isinf(settings[COST])
