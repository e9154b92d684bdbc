"""Reads a classifier that LIBSVM's svm-train wrote."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.limits import check_class_count
from svmstudio.base.versioned import require
from svmstudio.data.dataset import Feature, sorted_classes
from svmstudio.data.scaling import Scaling
from svmstudio.data.tables.table import check_table_size
from svmstudio.svm.kernels import KERNELS, Kernel
from svmstudio.svm.libsvm.layout import KERNEL_TYPES, coefficient_column, indexed_features, oriented
from svmstudio.svm.model import Machine, Model

_CLASSIFIERS = ("c_svc", "nu_svc")
_KEYS = {
    *("svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv"),
    *("rho", "label", "probA", "probB", "prob_density_marks", "nr_sv"),
}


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
    class_count = _class_count(header, name)
    kernel = _kernel(header, name)
    labelled = _class_names(header.integers("label", class_count), names)
    classes = tuple(sorted_classes(labelled))
    order = [classes.index(label) for label in labelled]

    numbered = enumerate(lines[header_length:], start=header_length + 1)
    body = [(number, line) for number, line in numbered if line.strip()]
    (total,), sizes = header.integers("total_sv"), header.integers("nr_sv", class_count)
    require(len(body) == total, f"it holds {len(body):,} of its {total:,} support vectors")
    require(min(sizes) >= 0 and sum(sizes) == total, "`nr_sv` does not add up to `total_sv`")
    coefficients, vectors, features = _read_vectors(body, class_count - 1, name)

    groups = np.split(np.arange(total), np.cumsum(sizes)[:-1])
    pairs = list(combinations(range(class_count), 2))
    machines = []
    for (i, j), rho in zip(pairs, header.numbers("rho", len(pairs)), strict=True):
        support = np.concatenate([groups[i], groups[j]])
        weights = np.concatenate(
            [coefficients[groups[a], coefficient_column(a, b)] for a, b in ((i, j), (j, i))]
        )
        machine = Machine(order[i], order[j], support[weights != 0], weights[weights != 0], -rho)
        machines.append(oriented(machine, 1 if class_count == 2 else min(order[i], order[j])))
    return Model(
        classes=classes,
        features=features,
        label_name="class",
        scaling=Scaling.identity(len(features)),
        kernel=kernel,
        support_vectors=vectors,
        machines=tuple(sorted(machines, key=lambda m: (m.positive, m.negative))),
        tie_order=tuple(order) if class_count > 2 else (),
    )


def _read_header(lines: list[str]) -> tuple[_Header, int]:
    words: dict[str, list[str]] = {}
    for number, line in enumerate(lines, start=1):
        key, *values = line.split() or [""]
        if key == "SV":
            return _Header(words), number
        require(not key or key in _KEYS, f"line {number} starts with the unknown {key[:40]!r}")
        words[key] = values
    raise ValueError("it ends before its support vectors")


def _class_count(header: _Header, name: str) -> int:
    (svm_type,) = header.values("svm_type")
    if svm_type not in _CLASSIFIERS:
        raise InputError(
            f"{name} is a LIBSVM model of type {svm_type[:40]}, which is not a classifier. "
            "Train one with svm-train -s 0 or -s 1."
        )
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
    for parameter in kind.parameters:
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
) -> tuple[Floats, Floats, tuple[Feature, ...]]:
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
    check_table_size(name, len(entries), last + 1 - first)
    vectors = np.zeros((len(entries), last + 1 - first))
    for vector, row in zip(vectors, entries, strict=True):
        vector[[index - first for index in row]] = list(row.values())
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
