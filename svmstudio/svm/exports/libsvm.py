"""Writes a model for LIBSVM's svm-predict, with its range file and its class names beside it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_size_to_write
from svmstudio.base.wording import shell_word
from svmstudio.data.sparse import dense
from svmstudio.data.tables.table import check_table_size
from svmstudio.data.tables.writing import csv_text
from svmstudio.data.tasks import Task
from svmstudio.svm.exports.literals import number
from svmstudio.svm.libsvm import (
    IGNORED,
    KERNEL_TYPES,
    SVM_TYPES,
    coefficient_column,
    companions,
    first_index,
    oriented,
)
from svmstudio.svm.model import Machine, Model
from svmstudio.svm.probability import Sigmoids, cut

_LABELS_HEADER = ["label", "class"]

_LARGEST_LABEL = 2**31 - 1


def libsvm_files(model: Model, path: Path) -> dict[Path, bytes]:
    files = {path: libsvm_text(model).encode()}
    check_size_to_write("model", len(files[path]))
    ranges, labels = companions(path)
    # One that an earlier export left must be rewritten, or it would be read with this model.
    if model.scaling.rescales or ranges.exists():
        files[ranges] = range_text(model).encode()
    if _needs_label_table(model) or (labels.exists() and model.task == Task.CLASSIFICATION):
        rows = zip(libsvm_labels(model), model.classes, strict=True)
        files[labels] = csv_text(_LABELS_HEADER, rows).encode()
    return files


def libsvm_notes(model: Model, path: Path) -> list[str]:
    ranges, labels = companions(path)
    notes = []
    if model.scaling.rescales:
        notes.append(
            f"The scaling is in {ranges.name}. Before svm-predict, scale the rows with: "
            f"svm-scale -r {shell_word(ranges.name)} DATA"
        )
    if _needs_label_table(model):
        notes.append(f"LIBSVM's labels are integers. {labels.name} gives the class of each.")
    if model.threshold is not None:
        notes.append(
            "LIBSVM has no threshold, so it is part of rho. "
            "The probabilities are left out, since svm-predict -b 1 would ignore it."
        )
    elif model.calibration is not None:
        notes.append("Run svm-predict with -b 1, so that it predicts by the probabilities.")
    if model.task == Task.ONE_CLASS:
        notes.append("svm-predict writes 1 for an inlier, and -1 for an outlier.")
    indices = _indices(model)
    if indices[0] == 0 and model.scaling.rescales:
        notes.append("svm-scale skips index 0 where a row omits it, so write 0:0 in such rows.")
    if indices[0] == 1 and model.features[0].name == "x0":
        notes.append("Indices count from 1, so x0 is index 1.")
    if model.kernel.uses_distance and max(indices) - min(1, *indices) >= len(indices):
        notes.append("svm-predict counts every index, so remove those that the model left out.")
    if model.scaling.fill is not None:
        notes.append(
            "LIBSVM reads a missing value as 0, not as the mean. Give it only complete rows."
        )
    return notes


def _indices(model: Model) -> list[int]:
    """Each column's index: the one that it had in LIBSVM data, and otherwise its place."""
    count, first = len(model.scaling.offset), first_index(model)
    own = [f.index for f in model.features if f.index is not None and not f.categories]
    return own if len(set(own)) == count else list(range(first, first + count))


def _needs_label_table(model: Model) -> bool:
    is_classifier = model.task == Task.CLASSIFICATION
    return is_classifier and tuple(map(str, libsvm_labels(model))) != model.classes


def range_text(model: Model) -> str:
    """Any scaling is the map that takes offset ± spread to ±1."""
    columns = zip(_indices(model), model.scaling.offset, model.scaling.spread, strict=True)
    lines = (
        f"{index} {number(offset - spread)} {number(offset + spread)}\n"
        for index, offset, spread in sorted(columns)
        if spread != IGNORED
    )
    return "x\n-1 1\n" + "".join(lines)


def libsvm_text(model: Model) -> str:
    """The support vectors stay scaled: rows must pass through the range file first."""
    _check_expressible(model)
    model = _cut_at_zero(model).in_fewest_terms
    kernel, machines = model.kernel, list(model.machines)
    if model.task == Task.CLASSIFICATION:
        count, labels = len(model.classes), libsvm_labels(model)
        # LIBSVM gives f > 0, and a tie, to the class that it lists first.
        order = [1, 0] if count == 2 else list(model.tie_order or range(count))
        by_pair = {frozenset((m.positive, m.negative)): m for m in machines}
        machines = [oriented(by_pair[frozenset(pair)], pair[0]) for pair in combinations(order, 2)]
    groups = _coefficients_by_class(machines, max(2, len(model.classes)))
    header = [
        f"svm_type {SVM_TYPES[model.variant]}",
        f"kernel_type {KERNEL_TYPES[kernel.name]}",
        *(f"{name} {number(value)}" for name, value in kernel.values.items()),
        f"nr_class {len(groups)}",
        f"total_sv {sum(map(len, groups))}",
        "rho " + " ".join(number(-machine.intercept) for machine in machines),
    ]
    if model.task == Task.CLASSIFICATION:
        header.append("label " + " ".join(str(labels[index]) for index in order))
        if model.calibration is not None:
            header += _sigmoid_lines(model.calibration, order)
        header.append("nr_sv " + " ".join(str(len(group)) for group in groups))
    return "\n".join([*header, "SV", *_vector_lines(model, groups), ""])


def _cut_at_zero(model: Model) -> Model:
    """Of two classes: with b moved until f's sign is the prediction, with or without -b 1.

    A model that came from LIBSVM goes back as it was.
    """
    sigmoids, is_own = model.calibration, model.settings or model.threshold
    if sigmoids is None or len(model.machines) > 1 or not is_own:
        return model
    (machine,) = model.machines
    machine = replace(machine, intercept=machine.intercept - cut(sigmoids, model.threshold))
    centred = None if model.threshold else replace(sigmoids, offsets=np.zeros(1))
    return replace(model, machines=(machine,), calibration=centred, threshold=None)


def _sigmoid_lines(sigmoids: Sigmoids, order: list[int]) -> list[str]:
    lines: dict[tuple[int | None, ...], tuple[float, float]] = {}
    for pair, slope, offset in zip(sigmoids.pairs, sigmoids.slopes, sigmoids.offsets, strict=True):
        lines[pair[0], pair[1]], lines[pair[1], pair[0]] = (-slope, -offset), (-slope, offset)
    A, B = zip(*(lines[pair] for pair in combinations(order, 2)), strict=True)
    return [" ".join([key, *map(number, values)]) for key, values in (("probA", A), ("probB", B))]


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
    if model.threshold is not None and len(model.classes) > 2:
        raise InputError(
            "LIBSVM's format cannot hold a threshold among three or more classes. "
            "Remove the threshold, or export to ONNX, Python or C."
        )
    if model.kernel.name not in KERNEL_TYPES:
        raise InputError(
            f"The LIBSVM export has no {model.kernel.title} kernel. Export to ONNX, Python or C."
        )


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
    order, indices = np.argsort(_indices(model)), np.sort(_indices(model))
    vectors, last, size = model.support_vectors, int(indices[-1]), 0
    is_outer = (indices == 0) | (indices == last)
    check_table_size("LIBSVM's file", sum(map(len, groups)), last + (indices[0] == 0), vectors.size)
    for group in groups:
        for vector in sorted(group):
            row = dense(vectors[vector : vector + 1])[0, order]
            # The outer features are written even where they are 0, so the file shows its width.
            used = (is_outer | (row != 0)).nonzero()[0]
            entries = [f"{indices[place]}:{number(row[place])}" for place in used.tolist()]
            line = " ".join([*map(number, group[vector]), *entries])
            check_size_to_write("model", size := size + len(line) + 1)
            yield line
