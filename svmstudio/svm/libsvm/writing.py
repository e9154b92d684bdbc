"""Writes a model in the format that LIBSVM's svm-predict reads."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.svm.libsvm.layout import KERNEL_TYPES, coefficient_column, first_index, oriented
from svmstudio.svm.literals import number
from svmstudio.svm.model import Machine, Model

_LARGEST_LABEL = 2**31 - 1


def libsvm_text(model: Model) -> str:
    """The support vectors stay scaled: rows must pass through the range file first."""
    _check_expressible(model)
    count, kernel, labels = len(model.classes), model.kernel, libsvm_labels(model)
    # LIBSVM gives f > 0, and a tie, to the class that it lists first.
    order = [1, 0] if count == 2 else list(model.tie_order or range(count))
    by_pair = {frozenset((m.positive, m.negative)): m for m in model.machines}
    machines = [oriented(by_pair[frozenset(pair)], pair[0]) for pair in combinations(order, 2)]
    groups = _coefficients_by_class(machines, count)
    header = [
        "svm_type c_svc",
        f"kernel_type {KERNEL_TYPES[kernel.name]}",
        *(f"{name} {number(value)}" for name, value in kernel.values.items()),
        f"nr_class {count}",
        f"total_sv {sum(map(len, groups))}",
        "rho " + " ".join(number(-machine.intercept) for machine in machines),
        "label " + " ".join(str(labels[index]) for index in order),
        "nr_sv " + " ".join(str(len(group)) for group in groups),
        "SV",
    ]
    return "\n".join([*header, *_vector_lines(model, groups), ""])


def libsvm_labels(model: Model) -> list[int]:
    """The classes themselves where LIBSVM can hold them, and otherwise their indices."""
    try:
        labels = [int(name) for name in model.classes]
    except ValueError:
        labels = []
    usable = len(set(labels)) == len(model.classes) and max(map(abs, labels)) <= _LARGEST_LABEL
    return labels if usable else list(range(len(model.classes)))


def _check_expressible(model: Model) -> None:
    if model.one_vs_rest:
        raise InputError(
            "LIBSVM's format cannot hold a one-vs-rest model. "
            "Train it one-vs-one (--multiclass ovo), or export it to ONNX, Python or C."
        )
    if model.kernel.name not in KERNEL_TYPES:
        raise InputError(f"LIBSVM has no {model.kernel.title} kernel. Export to ONNX, Python or C.")


def _coefficients_by_class(machines: list[Machine], count: int) -> list[dict[int, Floats]]:
    """For each position in `label`, its support vectors with their `count` − 1 coefficients."""
    groups: list[dict[int, Floats]] = [
        defaultdict(lambda: np.zeros(count - 1)) for _ in range(count)
    ]
    for (i, j), machine in zip(combinations(range(count), 2), machines, strict=True):
        for vector, weight in zip(machine.support.tolist(), machine.coefficients, strict=True):
            own, other = (i, j) if weight > 0 else (j, i)
            groups[own][vector][coefficient_column(own, other)] += weight
    return groups


def _vector_lines(model: Model, groups: list[dict[int, Floats]]) -> Iterator[str]:
    first = first_index(model)
    last = first + model.support_vectors.shape[1] - 1
    for group in groups:
        for vector in sorted(group):
            values = enumerate(model.support_vectors[vector].tolist(), start=first)
            # The outer features are written even where they are 0, so the file shows its width.
            entries = [f"{i}:{number(value)}" for i, value in values if value or i in (0, last)]
            yield " ".join([*map(number, group[vector]), *entries])
