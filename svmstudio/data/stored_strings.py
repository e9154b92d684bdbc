"""Vocabularies, and the strings in rows, as a model file or a project holds them."""

from collections.abc import Sequence
from typing import Any, Self

import msgspec
import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.versioned import require
from svmstudio.data.dataset import Feature, feature_spans
from svmstudio.data.strings import cleaned, has_strings, string_columns
from svmstudio.data.vocabulary import VECTORISERS, Vocabulary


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
