"""Opens a model file of either kind: our own JSON, or LIBSVM's."""

from collections.abc import Callable
from pathlib import Path

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes
from svmstudio.base.versioned import looks_like_json
from svmstudio.svm.libsvm import looks_like_libsvm_model, read_libsvm
from svmstudio.svm.model import Model
from svmstudio.svm.stored import MODEL_FORMAT, StoredModel


def read_model(path: Path, note: Callable[[str], None] = lambda text: None) -> Model:
    """`note` is told of each other file that became part of the model."""
    content = read_bytes(path)
    if looks_like_libsvm_model(content):
        return read_libsvm(path, content, note)
    if content.strip() and not looks_like_json(content):
        raise InputError(
            f"{path.name} is not a model. "
            "Choose a JSON model that SVM Studio saved, or one that LIBSVM's svm-train wrote."
        )
    return MODEL_FORMAT.decode(content, path.name, StoredModel.restore)


def is_model_file(path: Path) -> bool:
    """Judged by the first bytes, since LIBSVM's files have no usual ending."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            start = stream.read(4096)
    except OSError:
        return False
    return looks_like_libsvm_model(start) or MODEL_FORMAT.recognises(start)
