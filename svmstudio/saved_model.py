"""What `load_model` returns: a model behind scikit-learn's method names."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import TEXT, Floats, Texts
from svmstudio.base.errors import InputError
from svmstudio.base.wording import find_names, listing
from svmstudio.data.dataset import Feature, column_names
from svmstudio.data.sparse import Matrix, Sparse, as_sparse, dense, from_entries
from svmstudio.data.strings import cleaned
from svmstudio.data.tables.categories import categories_among, one_hot
from svmstudio.data.tables.table import Column
from svmstudio.learners.predictor import UNSCORED, Scored, score_rows
from svmstudio.learners.probabilities import NO_PROBABILITIES
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.libsvm import first_index, is_from_libsvm, widened
from svmstudio.svm.loading import read_model
from svmstudio.svm.model import Model


class SavedModel:
    """Takes rows as the training table had them: unscaled, with categories as they were written.

    A data frame's columns are matched by name. Other rows hold one value for each feature, in
    order, or one number for each encoded column. A model of one text takes a list of strings.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.classes_ = np.array(model.classes)
        self.feature_names_in_ = np.array([feature.name for feature in model.features])

    def predict(self, X: Any) -> NDArray[Any]:
        """The name of each row's class, "inlier" or "outlier", or a regression's number."""
        scored = self._score(X)
        return self.classes_[scored.predictions] if len(self.classes_) else scored.values

    def decision_function(self, X: Any) -> Floats:
        """f(x) for two classes, where f > 0 means the second; else one column for each class."""
        scores = self._score(X).scores
        return scores[:, 0] if len(self.classes_) <= 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        """One column for each class. `predict` follows these, and any threshold."""
        if (probabilities := self._score(X).probabilities) is None:
            raise InputError(NO_PROBABILITIES)
        return probabilities

    def _score(self, rows: Any) -> Scored:
        model = self._model
        if hasattr(rows, "toarray"):
            model, X = _with_sparse(model, as_sparse(rows))
        else:
            X = _encode(_cells(rows, model), model.features)
        scored = score_rows(SvmPredictor.of(model), X)
        if len(failed := np.flatnonzero(scored.predictions == UNSCORED)):
            raise InputError(
                f"Some rows cannot be scored ({listing(failed.tolist(), quote='')}, counting "
                "from 0): a value is missing, too large, or a category that the model has not "
                "seen. Correct them, or leave them out."
            )
        return scored


def _with_sparse(model: Model, X: Sparse) -> tuple[Model, Matrix]:
    """A matrix read from LIBSVM data is only as wide as the last index that the file uses."""
    if not is_from_libsvm(model):
        is_encoded = X.shape[1] == len(model.scaling.offset) and not model.kernel.takes_strings
        return model, X if is_encoded else _encode(_cells(dense(X), model), model.features)
    model = widened(model, 1, first_index(model) + X.shape[1] - 1)
    return model, from_entries(X.data, X.indices, X.indptr, len(model.features))


def _cells(rows: Any, model: Model) -> NDArray[Any]:
    names = [feature.name for feature in model.features]
    headings = list(getattr(rows, "columns", ()))
    if any(isinstance(heading, str) for heading in headings):
        found = find_names(names, list(map(str, headings)))
        absent = [name for name, index in zip(names, found, strict=True) if index is None]
        if not absent:
            rows = rows[[headings[index] for index in found if index is not None]]
        elif not is_from_libsvm(model):
            raise InputError(f"The rows have no column {listing(absent)}. Add or rename columns.")
    cells = np.asarray(rows) if hasattr(rows, "shape") else np.array(rows, dtype=object)
    if cells.ndim == 1 and len(names) == 1 and model.features[0].kind:
        cells = cells[:, np.newaxis]
    if cells.shape == (0,):
        return np.empty((0, len(names)))
    if cells.ndim != 2 or cells.shape[1] not in (len(names), len(column_names(model.features))):
        raise InputError(
            f"The rows have the shape {cells.shape}. Give a list of rows, each with one value "
            f"for each of {listing(names, most=12)}."
        )
    return cells


def _encode(cells: NDArray[Any], features: tuple[Feature, ...]) -> Floats:
    if not any(f.categories or f.kind for f in features):
        return _numbers(cells)
    if cells.shape[1] != len(features):  # The categories are encoded already.
        features = tuple(Feature(name, kind=f.kind) for f in features for name in f.columns)
    return np.column_stack(
        [_column(f, values) for f, values in zip(features, cells.T, strict=True)]
    )


def _column(feature: Feature, values: NDArray[Any]) -> NDArray[Any]:
    if feature.kind:
        texts = ("" if value is None or value != value else str(value) for value in values)
        return np.array([cleaned(feature.kind, text) for text in texts], object)
    return _one_hot(feature, values) if feature.categories else _numbers(values)


def _numbers(cells: NDArray[Any]) -> Floats:
    try:
        return np.asarray(cells, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model needs numbers here: {error}.") from error


def _one_hot(feature: Feature, values: NDArray[Any]) -> Floats:
    """Spellings are matched as they are in a file."""
    texts: Texts = np.array(["" if value is None else str(value) for value in values], dtype=TEXT)
    column = Column(feature.name, np.full(len(texts), np.nan), texts)
    return one_hot(categories_among(column, feature.categories).codes, len(feature.categories))


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """Load a model that SVM Studio or LIBSVM's svm-train saved. Raises ValueError if unusable."""
    return SavedModel(read_model(Path(path)))
