"""The conventions of LIBSVM's model file that its reader and its writer share."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmstudio.data.dataset import Feature
from svmstudio.data.scaling import Scaling
from svmstudio.data.tables.table import check_table_size
from svmstudio.svm.model import Machine, Model

KERNEL_TYPES = {"linear": "linear", "poly": "polynomial", "rbf": "rbf", "sigmoid": "sigmoid"}

# svm-scale maps a feature that its range file omits to 0. So does this spread, in effect.
IGNORED = 1e150


def indexed_features(first: int, last: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{index}") for index in range(first, last + 1))


def is_from_libsvm(model: Model) -> bool:
    """Such a model knows its features only by their indices."""
    is_plain = model.scaling.fill is None and not any(f.categories for f in model.features)
    return model.settings is None and is_plain


def first_index(model: Model) -> int:
    """Features count from 1, unless svm-train was given an index 0."""
    return 0 if is_from_libsvm(model) and model.features[0].name == "x0" else 1


def coefficient_column(own: int, other: int) -> int:
    """Where a support vector of the class at position `own` keeps its αy against `other`."""
    return other - 1 if other > own else other


def oriented(machine: Machine, positive: int) -> Machine:
    """The machine that casts the same votes, with f > 0 meaning the class `positive`."""
    if machine.positive == positive or machine.negative is None:
        return machine
    # f = 0 votes for the negative class, which is about to become the positive one. One step in
    # the last digit of b turns "≥ 0" into "> 0" exactly, and turning twice restores b.
    return replace(
        machine,
        positive=machine.negative,
        negative=machine.positive,
        coefficients=-machine.coefficients,
        intercept=math.nextafter(-machine.intercept, math.inf),
    )


def widened(model: Model, first: int, last: int) -> Model:
    """The same model from LIBSVM, taking at least the features `first` to `last`.

    Its support vectors are 0 in every feature that they omit, and an RBF kernel counts those too.
    """
    start = first_index(model)
    end = start + len(model.features) - 1
    first, last = min(first, start), max(last, end)
    if (first, last) == (start, end):
        return model
    check_table_size("The model with this data", len(model.support_vectors), last + 1 - first)
    extra, scaling = (start - first, last - end), model.scaling
    spread = np.pad(scaling.spread, extra, constant_values=IGNORED if scaling.rescales else 1.0)
    return replace(
        model,
        features=indexed_features(first, last),
        support_vectors=np.pad(model.support_vectors, ((0, 0), extra)),
        scaling=Scaling(np.pad(scaling.offset, extra), spread),
    )


def spanning(model: Model, columns: Sequence[str]) -> Model:
    """The model from LIBSVM, widened to these columns if they too are known only by index."""
    indices = [int(name[1:]) for name in columns if re.fullmatch(r"x\d{1,9}", name)]
    if not indices or len(indices) < len(columns):
        return model
    return widened(model, min(indices), max(indices))
