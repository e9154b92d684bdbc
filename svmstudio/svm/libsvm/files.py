"""A LIBSVM model with the files beside it: svm-scale's range file, and the class names."""

import csv
import io
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.files import read_bytes
from svmstudio.base.versioned import require
from svmstudio.data.scaling import Scaling
from svmstudio.data.tables.writing import csv_text, unescape
from svmstudio.svm.libsvm.layout import IGNORED, first_index, widened
from svmstudio.svm.libsvm.reading import decode_libsvm
from svmstudio.svm.libsvm.writing import libsvm_labels, libsvm_text
from svmstudio.svm.literals import number
from svmstudio.svm.model import Model

_LABELS_HEADER = ["label", "class"]


def libsvm_files(model: Model, path: Path) -> dict[Path, bytes]:
    files = {path: libsvm_text(model).encode()}
    ranges, labels = _companions(path)
    # One that an earlier export left must be rewritten, or it would be read with this model.
    if model.scaling.rescales or ranges.exists():
        files[ranges] = range_text(model).encode()
    if _needs_label_table(model) or labels.exists():
        rows = zip(libsvm_labels(model), model.classes, strict=True)
        files[labels] = csv_text(_LABELS_HEADER, rows).encode()
    return files


def libsvm_notes(model: Model, path: Path) -> list[str]:
    ranges, labels = _companions(path)
    notes = []
    if model.scaling.rescales:
        notes.append(
            f"The scaling is in {ranges.name}. Before svm-predict, scale the rows with: "
            f"svm-scale -r {shlex.quote(ranges.name)} DATA"
        )
    if _needs_label_table(model):
        notes.append(f"LIBSVM's labels are integers. {labels.name} gives the class of each.")
    if model.scaling.fill is not None:
        notes.append(
            "LIBSVM cannot impute, and reads an absent value as 0. Give it only complete rows."
        )
    return notes


def read_libsvm(path: Path, content: bytes, note: Callable[[str], None]) -> Model:
    ranges, labels = _companions(path)
    names = _read_label_table(labels) if labels.is_file() else None
    model = decode_libsvm(content, path.name, names)
    if names is not None:
        note(f"The class names are from {labels.name}.")
    if ranges.is_file():
        model = with_range(model, read_bytes(ranges), ranges.name)
        note(f"The scaling in {ranges.name} is applied, so the model takes unscaled rows.")
    return model


def _companions(path: Path) -> tuple[Path, Path]:
    return Path(f"{path}.range"), Path(f"{path}.labels.csv")


def _needs_label_table(model: Model) -> bool:
    return tuple(map(str, libsvm_labels(model))) != model.classes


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


def range_text(model: Model) -> str:
    """Any scaling is the map that takes offset ± spread to ±1."""
    pairs = zip(model.scaling.offset, model.scaling.spread, strict=True)
    lines = (
        f"{index} {number(offset - spread)} {number(offset + spread)}\n"
        for index, (offset, spread) in enumerate(pairs, start=first_index(model))
        if spread != IGNORED
    )
    return "x\n-1 1\n" + "".join(lines)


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
