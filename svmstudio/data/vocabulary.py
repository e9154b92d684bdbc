"""TF-IDF: the terms of a column of strings, learnt from the training rows and kept in the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_CELLS, MAX_COLUMNS
from svmstudio.base.parameters import TEXT_SETTINGS, Choice, Number, Settings
from svmstudio.data.dataset import Feature, column_names, feature_spans, layout_of
from svmstudio.data.scaling import IMPUTE, SCALE, Scaling, learn_scaling
from svmstudio.data.sparse import Matrix, Points, Sparse, as_sparse, dense
from svmstudio.data.strings import Kind, has_strings, string_columns

# Beyond scikit-learn's defaults, for each kind of term.
VECTORISERS: dict[str, dict[str, Any]] = {
    "words": {},
    "pairs": {"ngram_range": (1, 2)},
    "characters": {"analyzer": "char_wb", "ngram_range": (3, 5)},
}
_REMEMBERED = 3


def is_for_text(settings: Settings) -> bool:
    """The settings of a table with text start with one of these, and no others have them."""
    return "terms" in settings or "lsa" in settings


TERMS = Choice(
    "terms",
    "Terms",
    options={"words": "Words", "pairs": "Words and pairs", "characters": "3 to 5 characters"},
    section=TEXT_SETTINGS,
    used_if=is_for_text,
    tooltip="What TF-IDF counts in a text",
)
LSA = Number(
    "lsa",
    "LSA topics",
    symbol="LSA topics",
    low=0,
    high=1_000,
    whole=True,
    section=TEXT_SETTINGS,
    used_if=is_for_text,
    tooltip="Reduce the terms to this many topics by latent semantic analysis; 0 keeps the terms",
)
TEXT_PARAMETERS = (TERMS, LSA)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    kind: str  # of term: a key of `VECTORISERS`
    terms: tuple[str, ...]
    idf: Floats
    topics: Floats | None = None  # one row of weights over the terms for each
    # Views and searches ask again and again for the same rows.
    _recent: list[tuple[tuple[str, ...], Sparse]] = field(default_factory=list, repr=False)

    @property
    def columns(self) -> tuple[str, ...]:
        if self.topics is None:
            return self.terms
        return tuple(f"topic {number + 1}" for number in range(len(self.topics)))

    @cached_property
    def _counter(self) -> Callable[[Sequence[str]], Any]:
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(vocabulary=self.terms, **VECTORISERS[self.kind])
        return counter.fit(()).transform  # type: ignore[no-any-return]

    def encode(self, strings: tuple[str, ...]) -> Sparse:
        """Rows of length 1, or of zeros where no term is known."""
        for known, rows in tuple(self._recent):
            if known == strings:
                return rows
        return self.remember(strings, self._counter(strings))

    def remember(self, strings: tuple[str, ...], counts: Any) -> Sparse:
        rows = self.of_counts(counts)
        if len(strings) > 1:
            self._recent[:] = [(strings, rows), *self._recent][:_REMEMBERED]
        return rows

    def of_counts(self, counts: Any) -> Sparse:
        from sklearn.preprocessing import normalize

        rows = as_sparse(counts).copy()
        if not rows.shape[0]:
            return as_sparse(np.zeros((0, len(self.columns))))
        rows.data *= self.idf[rows.indices]
        return as_sparse(normalize(rows if self.topics is None else rows @ self.topics.T))

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[Any, ...]]:
        return Vocabulary, (self.kind, self.terms, self.idf, self.topics)


@lru_cache(maxsize=6)  # the folds of a search, and all the rows
def learn_vocabulary(strings: tuple[str, ...], kind: str, topics: int) -> Vocabulary:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    # Each character starts three runs, and a word with its space has about five characters.
    if sum(map(len, strings)) * {"words": 0.2, "pairs": 0.4}.get(kind, 3) > MAX_CELLS:
        raise _too_many(f"hold more than {MAX_CELLS:,} terms")
    counter = CountVectorizer(**VECTORISERS[kind])
    try:
        counts = counter.fit_transform(strings)
    except ValueError:
        raise InputError(
            "The texts hold no word of two letters or more. Count characters as the terms, "
            "or choose another column."
        ) from None
    if counts.shape[1] > 5 * MAX_COLUMNS or counts.shape[1] * topics > MAX_CELLS:
        raise _too_many(f"have {counts.shape[1]:,} different terms, which is too many")
    weighting, directions = TfidfTransformer().fit(counts), None
    if topics and counts.shape[1] > 1:
        from sklearn.decomposition import TruncatedSVD

        with np.errstate(all="ignore"):
            analysis = TruncatedSVD(min(topics, *counts.shape), random_state=0)
            directions = analysis.fit(weighting.transform(counts)).components_
    terms = tuple(counter.get_feature_names_out().tolist())
    vocabulary = Vocabulary(kind, terms, weighting.idf_, directions)
    vocabulary.remember(strings, counts)
    return vocabulary


def _too_many(fault: str) -> InputError:
    return InputError(f"The texts {fault}. Use fewer texts or LSA topics, or count only words.")


@dataclass(frozen=True, eq=False, kw_only=True)
class TextScaling(Scaling):
    """Its columns are the rows' numbers, and then the terms of each column of strings."""

    vocabularies: tuple[Vocabulary, ...]

    def encode(self, X: Matrix) -> Matrix:
        if not has_strings(X):
            return X  # It is encoded already.
        if not len(X):
            return np.zeros((0, len(self.offset)))
        is_string = string_columns(X)
        pairs = zip(self.vocabularies, X[:, is_string].T, strict=True)
        terms = [vocabulary.encode(tuple(strings)) for vocabulary, strings in pairs]
        return self.joined(X[:, ~is_string].astype(np.float64), terms)

    def joined(self, numbers: Floats, terms: Sequence[Sparse]) -> Matrix:
        from scipy.sparse import hstack

        parts = [as_sparse(numbers), *terms] if numbers.shape[1] else terms
        rows = parts[0] if len(parts) == 1 else as_sparse(hstack(parts, format="csr"))
        return dense(rows) if all(v.topics is not None for v in self.vocabularies) else rows

    def apply(self, X: Matrix) -> Points:
        return super().apply(self.encode(X))

    def matches(self, other: Scaling) -> bool:
        is_alike = isinstance(other, TextScaling) and self.vocabularies == other.vocabularies
        return is_alike and super().matches(other)

    def columns(self, features: Sequence[Feature]) -> tuple[str, ...]:
        pairs = zip((f for f in features if f.kind), self.vocabularies, strict=True)
        terms = (f"{feature.name}: {term}" for feature, each in pairs for term in each.columns)
        return (*column_names(f for f in features if not f.kind), *terms)

    def owners(self, features: Sequence[Feature]) -> Ints:
        own, is_text = super().owners(features), np.array(layout_of(features))
        widths = [len(vocabulary.columns) for vocabulary in self.vocabularies]
        return np.append(own[~is_text], np.repeat(own[is_text], widths))


def kind_of_terms(feature: Feature, settings: Settings) -> str:
    """A sequence has no words."""
    return "characters" if feature.kind == Kind.SEQUENCE else settings[TERMS]


def learn_encoding(X: Matrix, features: Sequence[Feature], settings: Settings) -> Scaling:
    """From any rows to scaled numbers. TF-IDF has a scale of its own, which is left as it is."""
    if not has_strings(X):
        return learn_scaling(X, settings[SCALE], settings[IMPUTE])
    vocabularies = tuple(
        learn_vocabulary(tuple(X[:, span.start]), kind_of_terms(feature, settings), settings[LSA])
        for feature, span in feature_spans(features)
        if feature.kind
    )
    numbers = X[:, ~string_columns(X)].astype(np.float64)
    plain = learn_scaling(numbers, settings[SCALE], settings[IMPUTE])
    extra = (0, sum(len(vocabulary.columns) for vocabulary in vocabularies))
    return TextScaling(
        np.pad(plain.offset, extra),
        np.pad(plain.spread, extra, constant_values=1.0),
        None if plain.fill is None else np.pad(plain.fill, extra),
        vocabularies=vocabularies,
    )
