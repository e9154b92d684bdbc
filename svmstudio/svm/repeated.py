"""A kernel source for problems with several variables for each row, as a regression has."""

from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.data.sparse import Sparse
from svmstudio.svm.sources import Block, KernelSource


class RepeatedRows(KernelSource):
    """As `source.take(owners)`, but a product computes each kernel value only once."""

    def __init__(self, source: KernelSource, owners: Ints) -> None:
        """Each of the source's rows owns a variable or more."""
        self._source, self._owners, self.origin = source, owners, source.origin
        self.satisfies_mercer, self.value_cost = source.satisfies_mercer, source.value_cost
        self.linear_features, self.is_cheap_to_sum = source.linear_features, source.is_cheap_to_sum

    @cached_property
    def diagonal(self) -> Floats:
        return self._source.diagonal[self._owners]

    def take(self, rows: Ints) -> KernelSource:
        distinct, owners = self._distinct(rows)
        return RepeatedRows(self._source.take(distinct), owners)

    def block(self, rows: Ints | slice) -> Block:
        return self._source.block(self._owners[rows])

    def times(self, beta: Floats, rows: Ints | None = None) -> Floats:
        distinct, owners = (None, self._owners) if rows is None else self._distinct(rows)
        return self._source.times(self._by_row(beta), distinct)[owners]

    def patch(self, change: Floats, old: KernelSource, withdrawn: Floats) -> Floats | None:
        if not isinstance(old, RepeatedRows):
            return None
        patch = self._source.patch(self._by_row(change), old._source, old._by_row(withdrawn))
        return None if patch is None else patch[self._owners]

    def factor(self, max_rank: int, monitor: Monitor) -> Floats | None:
        factor = self._source.factor(max_rank, monitor)
        return None if factor is None else factor[self._owners]

    @cached_property
    def sparse_factor(self) -> Sparse:
        factor = self._source.sparse_factor
        return None if factor is None else factor[self._owners]

    def release(self) -> None:
        self._source.release()

    def _by_row(self, beta: Floats) -> Floats:
        return np.asarray(np.bincount(self._owners, beta), np.float64)

    def _distinct(self, variables: Ints) -> tuple[Ints, Ints]:
        """The rows that own these variables, and each variable's place among them."""
        owners = self._owners[variables]
        is_used = np.bincount(owners) > 0
        return is_used.nonzero()[0], (is_used.cumsum() - 1)[owners]
