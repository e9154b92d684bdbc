"""A LIBSVM model with the files beside it that hold its scaling and its class names."""

import csv
import io
import shlex
from collections.abc import Callable
from pathlib import Path

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes
from svmstudio.formats.models.libsvm_range import range_text, with_range
from svmstudio.formats.models.libsvm_reading import decode_libsvm
from svmstudio.formats.models.libsvm_writing import libsvm_labels, libsvm_text
from svmstudio.formats.tables.writing import csv_text, unescape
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
