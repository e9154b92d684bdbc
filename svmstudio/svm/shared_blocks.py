"""K by blocks of classes, so that the machines of a fit, and the next C, share their values.

On wide or sparse rows, computing K is most of a fit. Each class's own block serves every pair that
the class is in, which leaves a pair only the block between its two classes.
"""

import threading
from collections.abc import Sequence
from functools import partial

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.svm.solver.smo import MAX_SIZE
from svmstudio.svm.sources import Between, Block, KernelSource

_MOST_VALUES = 25_000_000  # that are kept: 200 MB


class SharedBlocks:
    """Any thread may use it."""

    def __init__(self, source: KernelSource, groups: Sequence[Ints], between: Between) -> None:
        self._source, self._groups, self._between = source, groups, between
        # A first fit uses the block between two groups only once, so it is kept for later ones.
        self.keeps_pairs = False
        self._kept: dict[tuple[int, int], Floats] = {}
        self._locks = [threading.Lock() for _ in groups]

    @classmethod
    def of(cls, source: KernelSource, groups: Sequence[Ints]) -> "SharedBlocks | None":
        """None where no machine would gain. There is one group, or a machine for each pair."""
        if sum(sorted(map(len, groups))[:2]) > _most_rows(source):
            return None
        source = source.centred()
        between = source.between(groups)
        return None if between is None else cls(source, groups, between)

    def for_machine(self, first: int, second: int | None) -> tuple[Ints, KernelSource]:
        """The rows of both groups, one after the other, and their source."""
        sides = [0] if len(self._groups) == 1 or second is None else [first, second]
        rows = np.concatenate([self._groups[side] for side in sides])
        source = self._source.take(rows)
        if len(rows) <= _most_rows(source):
            source.shared = self._of_all if len(sides) == 1 else partial(self._of_pair, *sides)
        return rows, source

    def _of_all(self) -> Block:
        return Block.filled(self._own(0))

    def _of_pair(self, first: int, second: int) -> Block:
        across = self._block(first, second, self.keeps_pairs)
        return Block.of_pieces(self._own(first), across, self._own(second))

    def _own(self, group: int) -> Floats:
        with self._locks[group]:
            return self._block(group, group, keep=True)

    def _block(self, first: int, second: int, keep: bool) -> Floats:
        block = self._kept.get((first, second))
        if block is None:
            block = self._between(first, second)
            if keep and block.size + sum(b.size for b in [*self._kept.values()]) <= _MOST_VALUES:
                self._kept[first, second] = block
        return block


def _most_rows(source: KernelSource) -> int:
    return min(source.most_shared_rows, MAX_SIZE) if source.satisfies_mercer else 0
