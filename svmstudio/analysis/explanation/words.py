"""What any learner makes of words: the most telling, their pull in a text, and those rows share."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.analysis.explanation.features import class_leads
from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import shown
from svmstudio.data.dataset import Dataset, Feature, feature_spans, layout_of
from svmstudio.data.sparse import SparsePoints, from_entries
from svmstudio.data.strings import MESSAGE_NAME, Kind, cleaned
from svmstudio.data.vocabulary import TextScaling
from svmstudio.learners.predictor import UNSCORED, Predictor
from svmstudio.svm.kernels.strings import Fragment, Spectrum, StringKernel, Subsequence

TELLING_METHOD = "Each number is how far the term alone moves an empty text towards the class."
PULL_METHOD = "Each part is shaded by how far the score would fall back without it."

_MOST_TRIED = 3_000  # terms, where each must be scored
_TERMS_AT_ONCE = 200
_MOST_RUNS = 1_000  # that are counted in each support vector
_COMPARISONS = 1_000_000_000  # that the subsequence kernel may spend on them
_MOST_PARTS = 200
_CHARACTERS_TRIED = 400_000
_WORD = re.compile(r"\w+")
_SYMBOL = re.compile(r"\S")


def main_string(features: Sequence[Feature]) -> tuple[int, Feature]:
    """The feature of strings that is explained, and its place among those: a message, if any."""
    strings = enumerate(feature for feature in features if feature.kind)
    return max(strings, key=lambda pair: bool(MESSAGE_NAME.search(pair[1].name)))


def string_column(data: Dataset) -> tuple[Kind, int]:
    main, spans = main_string(data.features)[1], feature_spans(data.features)
    return next((f.kind, span.start) for f, span in spans if f.kind and f is main)


def telling_terms(
    predictor: Predictor, monitor: Monitor, count: int = 10
) -> dict[str, list[Fragment]]:
    """For each class, of the main text. Nothing where the model counts no terms."""
    scaling, model = predictor.scaling, predictor.model
    if len(predictor.classes) < 2:
        return {}
    if model is not None and isinstance(model.kernel, Spectrum | Subsequence):
        strings = [*map(str, np.ravel(model.support_vectors))]
        return _telling_runs(predictor, model.kernel, strings, count)
    if isinstance(scaling, TextScaling):
        return _telling_words(predictor, scaling, monitor, count)
    return {}


def _telling_runs(
    predictor: Predictor, kernel: Spectrum | Subsequence, strings: list[str], count: int
) -> dict[str, list[Fragment]]:
    """A string of k symbols has just one feature, so it scores that feature's weight."""
    k = kernel.length
    runs = Counter(s[i : i + k] for s in strings for i in range(min(len(s) - k + 1, _MOST_RUNS)))
    cost = k * k * sum(map(len, strings)) if isinstance(kernel, Subsequence) else 0
    tried = [run for run, _ in runs.most_common(min(_MOST_TRIED, _COMPARISONS // (1 + cost)))]
    leads = class_leads(predictor, np.array([*tried, ""], object)[:, np.newaxis])[0]
    return _strongest(predictor.classes, tried, leads[:-1] - leads[-1], count)


def _telling_words(
    predictor: Predictor, scaling: TextScaling, monitor: Monitor, count: int
) -> dict[str, list[Fragment]]:
    main = scaling.vocabularies[main_string(predictor.features)[0]]
    # A rare term would look strong in a model that blends terms, so there the commonest compete.
    is_plain = predictor.model and predictor.model.kernel.is_linear and main.topics is None
    tried = np.argsort(main.idf, kind="stable")[: None if is_plain else _MOST_TRIED]
    width = len(scaling.offset) - sum(len(each.columns) for each in scaling.vocabularies)
    leads, step = [], _TERMS_AT_ONCE * (100 if is_plain else 1)
    for start in range(0, len(tried), step):
        monitor.check()
        terms = tried[start : start + step]
        # The last row is the empty text.
        starts = np.append(np.arange(len(terms) + 1), len(terms))
        counts = from_entries(np.ones(len(terms)), terms, starts, len(main.terms))
        empty = ("",) * len(starts[1:])
        parts = [
            v.of_counts(counts) if v is main else v.encode(empty) for v in scaling.vocabularies
        ]
        X = scaling.joined(np.tile(scaling.offset[:width], (len(terms) + 1, 1)), parts)
        block = class_leads(predictor, X)[0]
        leads.append(block[:-1] - block[-1])
    return _strongest(predictor.classes, [main.terms[k] for k in tried], np.vstack(leads), count)


def _strongest(
    classes: tuple[str, ...], terms: list[str], gains_by_term: Floats, count: int
) -> dict[str, list[Fragment]]:
    telling = {}
    for name, gains in zip(classes, np.nan_to_num(gains_by_term).T, strict=True):
        best = np.argsort(-gains, kind="stable")[:count]
        telling[name] = [Fragment(terms[k], gains[k]) for k in best if gains[k] > 0]
    return telling


def listed_terms(terms: list[Fragment]) -> str:
    return ", ".join(f"{shown(term)} ({gain:.2f})" for term, gain in terms)


@dataclass(frozen=True, eq=False)
class TextPrediction:
    prediction: str | None  # None where the text cannot be scored
    score: float  # how firmly that class holds it; with two classes, |f|
    spans: list[tuple[int, int]]  # of the words or the symbols that were tried
    classes: list[str]  # to which each pulls
    pulls: Floats
    is_cut: bool  # Later parts were not tried.


def classify_text(
    predictor: Predictor, data: Dataset, text: str, row: int | None = None
) -> TextPrediction:
    """The text takes the place of the row's own, so any other features are the row's.

    With no row, other texts are empty, and numbers are those of the first row, or 0.
    """
    kind, column = string_column(data)
    cleaned(kind, text)  # Refused before it is copied for each part.
    found = [] if kind == Kind.TREE else (_WORD if kind == Kind.TEXT else _SYMBOL).finditer(text)
    parts = [match.span() for match in found]
    spans = parts[: min(_MOST_PARTS, _CHARACTERS_TRIED // (1 + len(text)))]
    # Closing the gap in a sequence would make new runs, so there the symbol is masked.
    gap = "" if kind == Kind.TEXT else "·"
    variants = [text, *(text[:start] + gap + text[end:] for start, end in spans)]
    blank = np.array([["" if is_text else 0.0 for is_text in layout_of(data.features)]], object)
    X = np.repeat(data.X[[row or 0]] if len(data) else blank, len(variants), axis=0)
    if row is None:
        X[:, blank[0] == ""] = ""
    X[:, column] = [cleaned(kind, variant) for variant in variants]
    leads, predictions = class_leads(predictor, X)
    if (winner := predictions[0]) == UNSCORED:
        return TextPrediction(None, np.nan, [], [], np.empty(0), False)
    gains = np.nan_to_num(leads[0] - leads[1:])
    classes = [predictor.classes[index] for index in gains.argmax(axis=1)]
    pulls, is_cut = gains.max(axis=1).clip(0), len(spans) < len(parts)
    return TextPrediction(
        predictor.classes[winner], leads[0, winner], spans, classes, pulls, is_cut
    )


@dataclass(frozen=True)
class Likeness:
    value: float  # K(x, z), or the dot product for a learner with no kernel
    fragments: list[Fragment]  # largest first
    is_kernel_sum: bool  # The fragments' shares add up to K, and not just to x·z.


def likeness(predictor: Predictor, data: Dataset, first: int, second: int) -> Likeness:
    x, z = (data.take(np.array([row])) for row in (first, second))
    kernel = predictor.model.kernel if predictor.model else None
    found = Likeness(float(predictor.kernel_matrix(x.X, z)[0, 0]), [], True)
    if isinstance(kernel, StringKernel):
        return replace(found, fragments=kernel.shared(x.X[0, 0], z.X[0, 0]))
    scaling, (_, column) = predictor.scaling, string_column(data)
    if not isinstance(scaling, TextScaling):
        return found
    vocabulary = replace(
        scaling.vocabularies[main_string(data.features)[0]], topics=None, _recent=[]
    )
    rows = SparsePoints.of(vocabulary.encode((x.X[0, column], z.X[0, column]))).matrix
    both = rows[[0]].multiply(rows[[1]]).tocsr()
    shared = map(Fragment, (vocabulary.terms[k] for k in both.indices), both.data.tolist())
    fragments = sorted(shared, key=lambda each: (-each.share, each.text))
    adds_up = bool(np.isclose(sum(each.share for each in fragments), found.value))
    return Likeness(found.value, fragments, adds_up)
