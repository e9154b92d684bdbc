"""LIBSVM's model file: its conventions, and its reader. `exports/libsvm.py` is the writer."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.files import read_bytes
from svmstudio.base.limits import check_class_count
from svmstudio.base.parameters import Number
from svmstudio.base.versioned import require
from svmstudio.data.dataset import Feature, sorted_classes
from svmstudio.data.scaling import Scaling
from svmstudio.data.sparse import Points, Sparse, SparsePoints, compact, from_entries, is_sparse
from svmstudio.data.tables.table import check_table_size
from svmstudio.data.tables.writing import unescape
from svmstudio.data.tasks import NOVELTY_CLASSES, Task
from svmstudio.svm.kernels import KERNELS, Kernel
from svmstudio.svm.model import Machine, Model
from svmstudio.svm.probability import Sigmoids
from svmstudio.svm.settings import C_SVC, NU_SVC, NU_SVR, ONE_CLASS, SVR

KERNEL_TYPES = {"linear": "linear", "poly": "polynomial", "rbf": "rbf", "sigmoid": "sigmoid"}
SVM_TYPES = {
    C_SVC: "c_svc",
    NU_SVC: "nu_svc",
    ONE_CLASS: "one_class",
    SVR: "epsilon_svr",
    NU_SVR: "nu_svr",
}

# svm-scale maps a feature that its range file omits to 0. So does this spread, in effect.
IGNORED = 1e150

_KEYS = {
    *("svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv"),
    *("rho", "label", "probA", "probB", "prob_density_marks", "nr_sv"),
}


def indexed_features(first: int, last: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{index}", index=index) for index in range(first, last + 1))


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
        normal=None if machine.normal is None else -machine.normal,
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
    vectors, width = SparsePoints.of(model.support_vectors).matrix, last + 1 - first
    check_table_size("The model with this data", vectors.shape[0], width, vectors.nnz)
    padded = from_entries(vectors.data, vectors.indices + (start - first), vectors.indptr, width)
    extra, scaling = (start - first, last - end), model.scaling
    spread = np.pad(scaling.spread, extra, constant_values=IGNORED if scaling.rescales else 1.0)
    machines = (
        m if m.normal is None else replace(m, normal=np.pad(m.normal, extra))
        for m in model.machines
    )
    return replace(
        model,
        machines=tuple(machines),
        features=indexed_features(first, last),
        support_vectors=_as_points(padded),
        scaling=Scaling(np.pad(scaling.offset, extra), spread),
    )


def _as_points(vectors: Sparse) -> Points:
    return SparsePoints.of(vectors) if is_sparse(compacted := compact(vectors)) else compacted


def spanning(model: Model, columns: Sequence[str]) -> Model:
    """The model from LIBSVM, widened to these columns if they too are known only by index."""
    indices = [int(name[1:]) for name in columns if re.fullmatch(r"x\d{1,9}", name)]
    if not indices or len(indices) < len(columns):
        return model
    return widened(model, min(indices), max(indices))


def read_libsvm(path: Path, content: bytes, note: Callable[[str], None]) -> Model:
    ranges, labels = companions(path)
    names = _read_label_table(labels) if labels.is_file() else None
    model = decode_libsvm(content, path.name, names)
    if names is not None and model.task == Task.CLASSIFICATION:
        note(f"The class names are from {labels.name}.")
    if model.calibration is not None:
        note("The model has probabilities, so it predicts by them, as svm-predict -b 1 does.")
    if ranges.is_file():
        model = with_range(model, read_bytes(ranges), ranges.name)
        note(f"The scaling in {ranges.name} is applied, so the model takes unscaled rows.")
    return model


def companions(path: Path) -> tuple[Path, Path]:
    """The files beside a model: svm-scale's range file, and the class names."""
    return Path(f"{path}.range"), Path(f"{path}.labels.csv")


def _read_label_table(path: Path) -> dict[int, str]:
    content = read_bytes(path)
    try:
        _, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        return {int(label): unescape(name) for label, name in filter(None, rows)}
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path.name}, beside the model, is not a label table with the columns label and "
            "class. Export the model again, or move that file away."
        ) from error


def with_range(model: Model, content: bytes, name: str) -> Model:
    """The model from LIBSVM, taking unscaled rows."""
    try:
        return _with_range(model, content.decode("utf-8-sig").split())
    except StudioError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{name}, beside the model, is not a range file of svm-scale: {error}. "
            "Write it again, or move it away and scale the rows yourself."
        ) from error


def _with_range(model: Model, words: list[str]) -> Model:
    if words[:1] == ["y"] and model.task == Task.REGRESSION:
        model, words = _with_target_range(model, *map(float, words[1:5])), words[5:]
    require(words[:1] == ["x"], "it does not start with x")
    require(len(words) % 3 == 0, "a line is incomplete")
    lower, upper = map(float, words[1:3])
    indices = np.array([int(word) for word in words[3::3]], dtype=np.intp)
    low, high = (np.array([float(word) for word in words[start::3]]) for start in (4, 5))
    require(lower < upper and (low <= high).all(), "a range ends before it starts")
    require((indices >= 0).all(), "an index is negative")

    model = widened(model, int(indices.min(initial=1)), int(indices.max(initial=1)))
    offset, spread = np.zeros(len(model.features)), np.full(len(model.features), IGNORED)
    varies = low < high
    columns = indices[varies] - first_index(model)
    with np.errstate(all="ignore"):
        spread[columns] = (high - low)[varies] / (upper - lower)
        offset[columns] = low[varies] - lower * spread[columns]
    require(np.isfinite(offset).all() and (spread > 0).all(), "a range is not finite")
    return replace(model, scaling=Scaling(offset, spread))


def _with_target_range(model: Model, *limits: float) -> Model:
    """`svm-scale -y` mapped the targets from one range to another, which f now undoes."""
    require(len(limits) == 4, "a line is incomplete")
    (lower, upper, low, high), (machine,) = limits, model.machines
    require(lower < upper and low < high, "a range ends before it starts")
    stretch = (high - low) / (upper - lower)
    machine = replace(
        machine,
        coefficients=stretch * machine.coefficients,
        normal=None if machine.normal is None else stretch * machine.normal,
        intercept=low + stretch * (machine.intercept - lower),
    )
    return replace(model, machines=(machine,))


@dataclass(frozen=True)
class _Header:
    words: dict[str, list[str]]

    def values(self, key: str, count: int = 1) -> list[str]:
        require(key in self.words, f"it has no `{key}` line")
        found = len(self.words[key])
        require(found == count, f"`{key}` has {found} values where it needs {count}")
        return self.words[key]

    def numbers(self, key: str, count: int = 1) -> list[float]:
        return [_finite(word, f"`{key}`") for word in self.values(key, count)]

    def integers(self, key: str, count: int = 1) -> list[int]:
        numbers = self.numbers(key, count)
        require(all(map(float.is_integer, numbers)), f"`{key}` must hold whole numbers")
        return [int(number) for number in numbers]


def looks_like_libsvm_model(content: bytes) -> bool:
    return _text(content[:100]).split()[:1] == ["svm_type"]


def decode_libsvm(content: bytes, name: str, names: dict[int, str] | None = None) -> Model:
    """`names` gives the class that each of the file's integer labels stands for."""
    try:
        return _decode(_text(content).splitlines(), name, names)
    except StudioError:
        raise
    except ValueError as error:
        raise InputError(
            f"{name} is a damaged LIBSVM model: {error}. Use another copy, or train it again."
        ) from error


def _decode(lines: list[str], name: str, names: dict[int, str] | None) -> Model:
    header, header_length = _read_header(lines)
    task = _task(header)
    class_count = _class_count(header, name) if task == Task.CLASSIFICATION else 2
    kernel = _kernel(header, name)

    numbered = enumerate(lines[header_length:], start=header_length + 1)
    body = [(number, line) for number, line in numbered if line.strip()]
    (total,) = header.integers("total_sv")
    require(len(body) == total, f"it holds {len(body):,} of its {total:,} support vectors")
    coefficients, vectors, features = _read_vectors(body, class_count - 1, name)

    if task == Task.CLASSIFICATION:
        labelled = _class_names(header.integers("label", class_count), names)
        classes = tuple(sorted_classes(labelled))
        order = [classes.index(label) for label in labelled]
        machines = _pair_machines(header, order, coefficients)
    else:
        require("label" not in header.words, "it has a `label` line, though it is no classifier")
        classes, order = NOVELTY_CLASSES if task == Task.ONE_CLASS else (), []
        machines = [Machine(1, 0, np.arange(total), coefficients[:, 0], -header.numbers("rho")[0])]
    model = Model(
        task=task,
        classes=classes,
        features=features,
        label_name="target" if task == Task.REGRESSION else "class",
        scaling=Scaling.identity(len(features)),
        kernel=kernel,
        support_vectors=vectors,
        machines=tuple(machines),
        tie_order=tuple(order) if class_count > 2 else (),
    )
    if task == Task.CLASSIFICATION and {"probA", "probB"} & header.words.keys():
        model = replace(model, calibration=_sigmoids(header, order, model))
    # A trained machine has two support vectors or more. A lone one is w, as our export writes it.
    holds_normals = kernel.is_linear and all(len(machine.support) <= 1 for machine in machines)
    return model.without_support() if holds_normals else model


def _pair_machines(header: _Header, order: list[int], coefficients: Floats) -> list[Machine]:
    """`order` has our index for each class as the file lists them."""
    total, sizes = len(coefficients), header.integers("nr_sv", len(order))
    require(min(sizes) >= 0 and sum(sizes) == total, "`nr_sv` does not add up to `total_sv`")
    groups = np.split(np.arange(total), np.cumsum(sizes)[:-1])
    pairs = list(combinations(range(len(order)), 2))
    machines = []
    for (i, j), rho in zip(pairs, header.numbers("rho", len(pairs)), strict=True):
        support = np.concatenate([groups[i], groups[j]])
        weights = np.concatenate(
            [coefficients[groups[a], coefficient_column(a, b)] for a, b in ((i, j), (j, i))]
        )
        machine = Machine(order[i], order[j], support[weights != 0], weights[weights != 0], -rho)
        machines.append(oriented(machine, 1 if len(order) == 2 else min(order[i], order[j])))
    return sorted(machines, key=lambda m: (m.positive, m.negative))


def _sigmoids(header: _Header, order: list[int], model: Model) -> Sigmoids:
    """The first of a pair, as the file lists them, has the probability 1/(1 + exp(A·f + B))."""
    lines: dict[tuple[int | None, ...], tuple[float, float]] = {}
    count = len(model.machines)
    numbers = header.numbers("probA", count), header.numbers("probB", count)
    for pair, A, B in zip(combinations(order, 2), *numbers, strict=True):
        lines[pair], lines[pair[::-1]] = (-A, -B), (-A, B)
    slopes, offsets = np.array([lines[pair] for pair in model.pairs]).T
    return Sigmoids(model.pairs, slopes, offsets, model.tie_order)


def _read_header(lines: list[str]) -> tuple[_Header, int]:
    words: dict[str, list[str]] = {}
    for number, line in enumerate(lines, start=1):
        key, *values = line.split() or [""]
        if key == "SV":
            return _Header(words), number
        require(not key or key in _KEYS, f"line {number} starts with the unknown {key[:40]!r}")
        words[key] = values
    raise ValueError("it ends before its support vectors")


def _task(header: _Header) -> Task:
    (svm_type,) = header.values("svm_type")
    tasks = {theirs: variant.task for variant, theirs in SVM_TYPES.items()}
    require(svm_type in tasks, f"its `svm_type` {svm_type[:40]!r} is unknown")
    return tasks[svm_type]


def _class_count(header: _Header, name: str) -> int:
    (count,) = header.integers("nr_class")
    if count < 2:
        raise InputError(f"{name} knows fewer than two classes. Train it on two or more.")
    check_class_count(name, count)
    return count


def _kernel(header: _Header, name: str) -> Kernel:
    (kernel_type,) = header.values("kernel_type")
    by_type = {theirs: KERNELS[ours] for ours, theirs in KERNEL_TYPES.items()}
    if kernel_type not in by_type:
        raise InputError(
            f"{name} has a {kernel_type[:40]} kernel, which cannot be computed from a row. "
            f"Train it with one of: {', '.join(by_type)}."
        )
    kind = by_type[kernel_type]
    values = {p.name: header.numbers(p.name)[0] for p in kind.parameters}
    for parameter in (p for p in kind.parameters if isinstance(p, Number)):
        is_allowed = parameter.allows(values[parameter.name])
        require(is_allowed, f"`{parameter.name}` is not {parameter.expected}")
    return kind(**values)


def _class_names(labels: list[int], names: dict[int, str] | None) -> list[str]:
    require(len(set(labels)) == len(labels), "`label` lists a class twice")
    if names is None:
        return [str(label) for label in labels]
    require(set(names) == set(labels), "the label table beside it lists other labels")
    require(len(set(names.values())) == len(labels), "the label table lists a class twice")
    return [names[label] for label in labels]


def _read_vectors(
    body: list[tuple[int, str]], leading: int, name: str
) -> tuple[Floats, Points, tuple[Feature, ...]]:
    """Each line's `leading` coefficients, its vector, and the features of the vectors."""
    coefficients, entries = [], []
    for number, line in body:
        where, words = f"line {number}", line.split()
        require(len(words) >= leading, f"{where} has too few coefficients")
        coefficients.append([_finite(word, where) for word in words[:leading]])
        entries.append(dict(_entry(word, where) for word in words[leading:]))
        require(len(entries[-1]) == len(words) - leading, f"{where} repeats a feature")
    first = 0 if any(0 in row for row in entries) else 1
    last = max((max(row) for row in entries if row), default=1)
    starts = np.cumsum([0, *map(len, entries)])
    check_table_size(name, len(entries), last + 1 - first, starts[-1])
    columns = [index - first for row in entries for index in row]
    values = [value for row in entries for value in row.values()]
    vectors = _as_points(from_entries(values, columns, starts, last + 1 - first))
    return np.array(coefficients).reshape(-1, leading), vectors, indexed_features(first, last)


def _entry(word: str, where: str) -> tuple[int, float]:
    index, _, value = word.partition(":")
    if not (index.isdecimal() and value):
        raise ValueError(f"{where} has {word[:40]!r} where it needs index:value")
    return int(index), _finite(value, where)


def _finite(word: str, where: str) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{where} has {word[:40]!r} where it needs a finite number")
    return number


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")
