"""The export formats. This table feeds the command line, the menu and the tests."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from svmstudio.base.errors import InputError
from svmstudio.base.files import atomic_writer
from svmstudio.data.dataset import column_names
from svmstudio.svm.exports.c import DEFAULT_PREFIX, c_source
from svmstudio.svm.exports.libsvm import libsvm_files, libsvm_notes
from svmstudio.svm.exports.onnx import onnx_bytes
from svmstudio.svm.exports.python import python_source
from svmstudio.svm.model import Model
from svmstudio.svm.stored import check_finite

_LISTED_COLUMNS = 30


@dataclass(frozen=True)
class Export:
    title: str
    suffix: str
    description: str
    files: Callable[..., dict[Path, bytes]]  # of the model, the path and any options of its own
    notes: Callable[[Model, Path], list[str]] = field(default=lambda model, path: [])


EXPORTS = {
    "onnx": Export(
        "ONNX",
        ".onnx",
        "a float64 graph for any ONNX runtime",
        lambda model, path: {path: onnx_bytes(model)},
    ),
    "libsvm": Export("LIBSVM", ".model", "a model for svm-predict", libsvm_files, libsvm_notes),
    "python": Export(
        "Python",
        ".py",
        "a module that needs only the standard library",
        lambda model, path: {path: python_source(model).encode()},
    ),
    "c": Export(
        "C",
        ".c",
        "one C99 file that needs only the maths library",
        lambda model, path, prefix=DEFAULT_PREFIX: {path: c_source(model, prefix).encode()},
    ),
}


def export_model(model: Model, path: Path, to: str, **options: str) -> list[str]:
    """Write the export. Returns what its user must know to get the model's predictions."""
    if kind := next((feature.kind for feature in model.features if feature.kind), None):
        raise InputError(
            f"This model takes a {kind}, and the {EXPORTS[to].title} export takes only numbers. "
            "Save the model as JSON, which `svmstudio predict` and `load_model` apply to raw text."
        )
    check_finite(model)
    export = EXPORTS[to]
    # Files that belong together replace the old ones only when all of them could be written.
    with ExitStack() as drafts:
        for target, content in export.files(model, path, **options).items():
            stream = drafts.enter_context(atomic_writer(target))
            stream.write(content)
            stream.flush()
    return [*_encoding_notes(model), *export.notes(model, path)]


def _encoding_notes(model: Model) -> list[str]:
    if not any(feature.categories for feature in model.features):
        return []
    columns = column_names(model.features)
    listing = ", ".join(columns[:_LISTED_COLUMNS]) + (", …" if columns[_LISTED_COLUMNS:] else "")
    return [f"The export takes {len(columns):,} numbers, with 0 or 1 for each category: {listing}."]
