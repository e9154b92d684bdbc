"""Sparse rows, vocabularies and strings, as a model file or a project holds them."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.versioned import require
from svmstudio.data.dataset import Feature, feature_spans
from svmstudio.data.sparse import Points, SparsePoints, from_entries
from svmstudio.data.strings import cleaned, has_strings, string_columns
from svmstudio.data.vocabulary import VECTORISERS, Vocabulary

_Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class StoredSparse(msgspec.Struct, omit_defaults=True):
    """Row i has the `values` from `starts[i]` to `starts[i + 1]`, in those `columns`."""

    starts: list[_Index]
    columns: list[_Index]
    values: list[float | None]  # null for a missing value
    shift: list[float] | None = None  # to be subtracted from every row

    @classmethod
    def of(cls, rows: Points) -> Self:
        points = SparsePoints.of(rows)
        matrix, shift = points.matrix, points.shift.tolist() if points.shift.any() else None
        return cls(matrix.indptr.tolist(), matrix.indices.tolist(), matrix.data.tolist(), shift)

    def restore(self, width: int) -> SparsePoints:
        count, starts = len(self.values), np.array(self.starts, np.intp)
        is_whole = self.starts[:1] == [0] and self.starts[-1] == len(self.columns) == count
        require(is_whole and (np.diff(starts) >= 0).all(), "its sparse rows do not add up")
        require(max(self.columns, default=-1) < width, "a sparse row has a column too many")
        shift = np.zeros(width) if self.shift is None else np.array(self.shift)
        require(len(shift) == width, "`shift` does not have one number for each column")
        values = np.array(self.values, np.float64)
        return SparsePoints(from_entries(values, self.columns, starts, width), shift)


class StoredVocabulary(msgspec.Struct, omit_defaults=True):
    kind: str
    terms: list[str]
    idf: list[float]
    topics: list[list[float]] | None = None

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        topics = None if vocabulary.topics is None else vocabulary.topics.tolist()
        return cls(vocabulary.kind, list(vocabulary.terms), vocabulary.idf.tolist(), topics)

    def restore(self) -> Vocabulary:
        require(self.kind in VECTORISERS, f"the kind of term {self.kind!r} is unknown")
        lengths = {len(self.terms), len({*self.terms}), *map(len, [self.idf, *(self.topics or ())])}
        require(len(lengths) == 1 and self.terms, "a vocabulary lacks one number for each term")
        topics = np.array(self.topics) if self.topics else None
        return Vocabulary(self.kind, tuple(self.terms), np.array(self.idf), topics)


def store_strings(X: Any) -> list[list[str]]:
    """The values of each column that holds strings."""
    return X[:, string_columns(X)].T.tolist() if has_strings(X) else []


def restore_strings(numbers: Floats, features: Sequence[Feature], stored: list[list[str]]) -> Any:
    """The rows, with their strings put back."""
    places = [(f.kind, span.start) for f, span in feature_spans(features) if f.kind]
    require(
        not len(numbers) or [*map(len, stored)] == [len(numbers)] * len(places),
        "`strings` does not have one for each row and each feature of text",
    )
    X = numbers.astype(object) if places else numbers
    for (kind, column), strings in zip(places, stored, strict=False):
        X[:, column] = [cleaned(kind, string) for string in strings[: len(X)]]
    return X
