"""Kernels on sequences and on parse trees. Each counts the fragments that two strings share.

They take strings in a list or in a column of rows, and are normalised so that K(x, x) = 1.
"""

import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_COMPARISONS, MAX_GRAM_ROWS
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Number, Slider, Sweep
from svmstudio.data.dataset import Dataset
from svmstudio.data.preparation import Prepared
from svmstudio.data.strings import Kind
from svmstudio.data.trees import Node, parse_tree
from svmstudio.svm.kernels.kernel import Kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_COMPARISONS_PER_STEP = 20_000_000
_VALUES_PER_STEP = 2_000_000
_REMEMBERED_STRINGS = 2_000
_BEAM = 256
_MOST_NODE_PAIRS = 2_000

LENGTH = Number(
    "length",
    "Length k",
    symbol="k",
    default=3,
    low=1,
    high=20,
    whole=True,
    sweep=Sweep(1, 6, range(1, 21)),
    tooltip="The number of symbols in each fragment",
)
DECAY = Slider(
    "decay",
    "λ",
    symbol="λ",
    latex=r"\lambda",
    default=0.5,
    low=0.01,
    high=1.0,
    sweep=Sweep(0.1, 6, (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)),
    tooltip="The decay: a smaller λ counts gapped or large fragments for less",
)


class Fragment(NamedTuple):
    text: str
    share: float  # what it adds to K


class StringKernel(Kernel, ABC):
    is_pairwise = takes_raw_rows = takes_strings = True
    kinds: ClassVar[tuple[Kind, ...]] = (Kind.SEQUENCE, Kind.TEXT)

    @abstractmethod
    def products(self, a: Sequence[str], b: Sequence[str], monitor: Monitor) -> Floats:
        """The kernel before it is normalised."""

    @abstractmethod
    def own_products(self, strings: Sequence[str]) -> Floats:
        """The same, of each string with itself."""

    @abstractmethod
    def _shared(self, x: str, z: str) -> Iterable[tuple[str, float]]:
        """Fragments, and what each adds to the product."""

    @classmethod
    def objection(cls, data: Dataset) -> str:
        if len(data.features) > 1 or data.features[0].kind not in cls.kinds:
            return (
                f"The {cls.name} kernel needs a column of {cls.kinds[0]}s as the only feature. "
                "Choose such a column, or another kernel."
            )
        if len(data) > MAX_GRAM_ROWS:
            return (
                f"The {cls.name} kernel is limited to {MAX_GRAM_ROWS:,} rows. "
                "Use fewer, or the linear kernel, which counts the terms."
            )
        return ""

    def gram(self, rows: Prepared, monitor: Monitor) -> Floats:
        return self.matrix(rows.points, rows.points, monitor)

    def diagonal(self, points: Any) -> Floats:
        return np.ones(len(points))

    def matrix(self, a: Any, b: Any, monitor: Monitor | None = None) -> Floats:
        a, b = (np.asarray(each, dtype=object).ravel().tolist() for each in (a, b))
        values = self.products(a, b, monitor or Monitor())
        a_norms, b_norms = np.sqrt(self.own_products(a)), np.sqrt(self.own_products(b))
        values /= np.where(a_norms > 0, a_norms, 1.0)[:, np.newaxis]
        values /= np.where(b_norms > 0, b_norms, 1.0)
        # A string that is too short for any fragment is like itself and nothing else.
        short = np.flatnonzero(b_norms == 0).tolist()
        for row in np.flatnonzero(a_norms == 0):
            values[row, short] = [b[column] == a[row] for column in short]
        return values

    def shared(self, x: str, z: str) -> list[Fragment]:
        """The fragments that add most to K(x, z), largest first."""
        norm = float(np.sqrt(self.own_products([x, z])).prod())
        found = [Fragment(text, value / norm) for text, value in self._shared(x, z) if value > 0]
        return sorted(found, key=lambda each: (-each.share, each.text))


class Spectrum(StringKernel):
    name = "spectrum"
    title = "Spectrum"
    caption = "Counts the shared runs of k symbols"
    latex = r"\sum_{|u| = k} n_u(x)\, n_u(z), \mathrm{\ normalised}"
    parameters = (LENGTH,)

    length: int

    def _runs(self, string: str) -> Counter[str]:
        return Counter([string[i : i + self.length] for i in range(len(string) - self.length + 1)])

    def _counts(self, strings: Sequence[str], monitor: Monitor) -> "csr_array":
        from scipy.sparse import csr_array

        places: dict[str, int] = {}
        columns, counts = [np.empty(0, np.intp)], [np.empty(0)]
        for string in strings:
            monitor.check()
            runs = self._runs(string)
            columns.append(np.array([places.setdefault(u, len(places)) for u in runs], np.intp))
            counts.append(np.array([*runs.values()], np.float64))
        parts = np.concatenate(counts), np.concatenate(columns), np.cumsum([*map(len, counts)])
        return csr_array(parts, shape=(len(strings), len(places) + 1))

    def products(self, a: Sequence[str], b: Sequence[str], monitor: Monitor) -> Floats:
        counts = self._counts(a if a == b else [*a, *b], monitor)
        right = counts[counts.shape[0] - len(b) :].T.tocsr()
        # Few different runs, as in DNA, make a full table, which multiplies far faster.
        is_full = 10 * right.nnz > right.shape[0] * right.shape[1]
        right, values = right.toarray() if is_full else right, np.empty((len(a), len(b)))
        step = 1 + _VALUES_PER_STEP // (1 + len(b) + is_full * right.shape[0])
        for first in range(0, len(a), step):
            monitor.step(first / len(a), "Comparing the rows")
            left = counts[first : min(first + step, len(a))]
            values[first : first + step] = (
                left.toarray() @ right if is_full else (left @ right).toarray()
            )
        return values

    def own_products(self, strings: Sequence[str]) -> Floats:
        return np.array([sum(n * n for n in self._runs(s).values()) for s in strings], np.float64)

    def _shared(self, x: str, z: str) -> Iterable[tuple[str, float]]:
        others = self._runs(z)
        return ((run, count * others[run]) for run, count in self._runs(x).items())


class _Memory:
    """A kernel's products among the strings that it saw last. Folds and views ask for the same."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._places: dict[str, int] = {}
        self._values = np.empty((0, 0))

    def table(self, strings: list[str]) -> tuple[Floats, Ints] | None:
        """The products, NaN where unknown, and the place of each of these different strings."""
        if len(strings) > _REMEMBERED_STRINGS:
            return None
        with self._lock:
            if len(self._places.keys() | strings) > _REMEMBERED_STRINGS:
                self._places, self._values = {}, np.empty((0, 0))
            places = [self._places.setdefault(string, len(self._places)) for string in strings]
            if (lacking := len(self._places) - len(self._values)) > 0:
                self._values = np.pad(self._values, (0, lacking), constant_values=np.nan)
            return self._values, np.array(places, np.intp)


@lru_cache(maxsize=6)
def _memory_of(kernel: Kernel) -> _Memory:
    return _Memory()


class _PairByPair(StringKernel):
    """One whose every value takes a table over the symbols or the nodes of both strings."""

    @abstractmethod
    def _encode(self, strings: Sequence[str]) -> tuple[Ints, ...]:
        """Arrays for compiled code. The first tells where each string starts in the second."""

    @abstractmethod
    def _compare(self, encoded: tuple[Ints, ...], first: Ints, second: Ints) -> Floats:
        """The product for each pair of strings."""

    def _check_work(self, comparisons: float) -> None:
        if comparisons * self.values.get(LENGTH.name, 1) > MAX_COMPARISONS:
            raise InputError(
                f"These rows are too many or too long for the {self.name} kernel, which is limited "
                f"to {MAX_COMPARISONS // 10**9} billion comparisons. Use fewer or shorter rows, "
                "or the spectrum kernel."
            )

    def products(self, a: Sequence[str], b: Sequence[str], monitor: Monitor) -> Floats:
        places = {string: place for place, string in enumerate(dict.fromkeys([*a, *b]))}
        rows, columns = (np.array([places[s] for s in each], np.intp) for each in (a, b))
        encoded, is_square = self._encode(list(places)), a == b
        sizes = np.diff(encoded[0]).astype(np.float64)
        work = sizes[rows].sum() * sizes[columns].sum()
        self._check_work(work / 2 if is_square else work)
        memory = _memory_of(self).table(list(places))
        if memory is None:
            values = np.full((len(a), len(b)), np.nan)
        else:
            values = memory[0][np.ix_(memory[1][rows], memory[1][columns])]
        step = 1 + int(len(a) * _COMPARISONS_PER_STEP / (work + _COMPARISONS_PER_STEP))
        for first in range(0, len(a), step):
            monitor.step(first / len(a), "Comparing the rows")
            block = values[first : first + step]
            i, j = np.isnan(block).nonzero()
            block[i, j] = self._compare(encoded, rows[first + i], columns[j])
            if is_square:
                values[:, first : first + step] = block.T.copy()
        if memory is not None:
            memory[0][np.ix_(memory[1][rows], memory[1][columns])] = values
            memory[0][np.ix_(memory[1][columns], memory[1][rows])] = values.T
        return values

    def own_products(self, strings: Sequence[str]) -> Floats:
        encoded, each = self._encode(strings), np.arange(len(strings))
        self._check_work((np.diff(encoded[0]).astype(np.float64) ** 2).sum())
        return self._compare(encoded, each, each)


class Subsequence(_PairByPair):
    """The gap-weighted kernel of Lodhi and others: an occurrence weighs λ to its span."""

    name = "subsequence"
    title = "Subsequence"
    caption = "Counts shared subsequences of k symbols; each gap costs a factor λ"
    latex = r"\sum_{|u| = k} \phi_u(x)\, \phi_u(z), \mathrm{\ normalised}"
    parameters = (LENGTH, DECAY)

    length: int
    decay: float

    def _encode(self, strings: Sequence[str]) -> tuple[Ints, ...]:
        joined = "".join(strings).encode("utf-32-le", "surrogatepass")
        return np.cumsum([0, *map(len, strings)]), np.frombuffer(joined, "<u4").astype(np.intp)

    def _compare(self, encoded: tuple[Ints, ...], first: Ints, second: Ints) -> Floats:
        from svmstudio.svm.kernels.recurrences import subsequence_products

        starts, symbols = encoded
        return subsequence_products(starts, symbols, first, second, self.length, self.decay)

    def _shared(self, x: str, z: str) -> Iterable[tuple[str, float]]:
        """A beam search over prefixes. Each share is exact, but a small one may be missed."""
        from scipy.signal import lfilter

        alphabet, prefixes = sorted(set(x) & set(z)), [""]
        holds = [np.equal.outer(alphabet, np.array([*s], str)) for s in (x, z)] if alphabet else []
        # For each prefix and position: the weight of its occurrences that end before there.
        open_ends = [np.full((1, len(s)), self.decay) for s in (x, z)]
        shares = np.empty(0)
        for _ in range(self.length if alphabet else 0):
            both = (open_ends[0] @ holds[0].T) * (open_ends[1] @ holds[1].T)
            best = np.argsort(-both, axis=None, kind="stable")[:_BEAM]
            (kept, added), shares = np.unravel_index(best, both.shape), both.ravel()[best]
            prefixes = [prefixes[p] + alphabet[s] for p, s in zip(kept, added, strict=True)]
            open_ends = [
                lfilter([0, self.decay], [1, -self.decay], ends[kept] * has[added])
                for ends, has in zip(open_ends, holds, strict=True)
            ]
        return zip(prefixes, shares.tolist(), strict=False)


class SubsetTree(_PairByPair):
    """Collins and Duffy's: a fragment keeps all of a node's children or none."""

    name = "tree"
    title = "Parse tree"
    caption = "Counts the shared fragments of two trees; each rule in one costs a factor λ"
    latex = r"\sum_f \lambda^{|f|}\, n_f(x)\, n_f(z), \mathrm{\ normalised}"
    parameters = (replace(DECAY, default=0.4),)
    kinds = (Kind.TREE,)

    decay: float

    def _encode(self, strings: Sequence[str]) -> tuple[Ints, ...]:
        """The second array holds each node's rule. The last two list its children."""
        rules: dict[tuple[str, ...], int] = {}
        starts, codes, first_child, children = [0], [], [0], []
        for nodes in map(parse_tree, strings):
            for node in nodes:
                # A bracket tells a child's label from a word that is spelt the same.
                parts = (c if isinstance(c, str) else f"({nodes[c].label}" for c in node.children)
                codes.append(rules.setdefault((node.label, *parts), len(rules)))
                children += [child for child in node.children if isinstance(child, int)]
                first_child.append(len(children))
            starts.append(len(codes))
        return tuple(np.array(each, np.intp) for each in (starts, codes, first_child, children))

    def _compare(self, encoded: tuple[Ints, ...], first: Ints, second: Ints) -> Floats:
        from svmstudio.svm.kernels.recurrences import tree_products

        table = np.empty((np.diff(encoded[0]).max(initial=0),) * 2)
        return tree_products(encoded, first, second, self.decay, table)

    def _shared(self, x: str, z: str) -> Iterable[tuple[str, float]]:
        """The largest common fragment at two nodes stands for all that start there."""
        from svmstudio.svm.kernels.recurrences import tree_products

        a, b = parse_tree(x), parse_tree(z)
        table = np.zeros((len(a), len(b)))
        tree_products(self._encode([x, z]), np.array([0]), np.array([1]), self.decay, table)
        found: dict[str, float] = {}
        best = np.argsort(-table, axis=None, kind="stable")[:_MOST_NODE_PAIRS]
        for i, j in zip(*np.unravel_index(best, table.shape), strict=True):
            if table[i, j] > 0:
                text = _common_fragment(a, b, table, int(i), int(j))
                found[text] = found.get(text, 0.0) + float(table[i, j])
        return found.items()


def _common_fragment(a: list[Node], b: list[Node], table: Floats, i: int, j: int) -> str:
    parts = [a[i].label]
    for own, other in zip(a[i].children, b[j].children, strict=True):
        if isinstance(own, str) or isinstance(other, str):
            parts.append(str(own))
        else:
            goes_on = table[own, other] > 0
            parts.append(_common_fragment(a, b, table, own, other) if goes_on else a[own].label)
    return f"({' '.join(parts)})"
