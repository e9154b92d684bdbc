"""Splits a fit into one problem for each machine, and assembles their answers into a `Fit`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset
from svmstudio.data.preparation import Prepared, prepare_rows
from svmstudio.data.sparse import SparsePoints, is_sparse, row_keys
from svmstudio.data.tasks import Task
from svmstudio.svm.fit import Fit, MachineFit
from svmstudio.svm.formulations import Formulation, check_nu, formulation_for
from svmstudio.svm.kernels import ALL_KERNELS, Kernel
from svmstudio.svm.kernels.standard import normal_vector
from svmstudio.svm.model import Machine, Model, class_pairs
from svmstudio.svm.pairwise_source import PairwiseRows
from svmstudio.svm.probability import ClassPair
from svmstudio.svm.settings import (
    COST,
    KERNEL,
    MULTICLASS,
    NU,
    NU_SVC,
    TUBE,
    machine_settings,
    takes_vectors,
    variant_of,
)
from svmstudio.svm.shared_blocks import SharedBlocks
from svmstudio.svm.solver.problem import EPSILON, Solution, bias_of
from svmstudio.svm.sources import DenseRows, GivenMatrix, KernelSource
from svmstudio.svm.sparse_source import SparseRows

_NEGLIGIBLE = 1e-6  # beside the margins at f = ±1


@dataclass(frozen=True, eq=False)
class Preparation(Prepared):
    """All that is settled before solving."""

    kernel: Kernel
    gram: Floats | None = None
    is_draft: bool = False  # the kernel is that of the fit before, and not quite this data's

    @property
    def pairs(self) -> list[ClassPair]:
        return class_pairs(len(self.classes), self.settings[MULTICLASS] == "ovr")

    @cached_property
    def source(self) -> KernelSource:
        """Over all rows. Each machine takes its own from it."""
        if self.gram is not None:
            return GivenMatrix(self.gram, self.kernel.satisfies_mercer)
        if self.kernel.is_pairwise:
            return PairwiseRows(self.kernel, self.points)
        if isinstance(self.points, SparsePoints):
            return SparseRows(self.kernel, self.points)
        return DenseRows(self.kernel, self.points)

    @cached_property
    def blocks(self) -> SharedBlocks | None:
        if (
            not self.source.most_shared_rows
            or variant_of(self.settings).task != Task.CLASSIFICATION
        ):
            return None
        if len(self.classes) == 2 or self.pairs[0][1] is None:
            return SharedBlocks.of(self.source, [(self.labels >= 0).nonzero()[0]])
        return SharedBlocks.of(self.source, self._members)

    @cached_property
    def _members(self) -> list[Ints]:
        return [(self.labels == label).nonzero()[0] for label in range(len(self.classes))]

    def problem_of(self, pair: ClassPair) -> tuple[Ints, Formulation]:
        """The dataset's rows that this machine trains on, and their problem."""
        is_regression = variant_of(self.settings).task == Task.REGRESSION
        labels, weights = self.data.y if is_regression else self.labels, self.weights
        rows, source = (
            self.blocks.for_machine(*pair) if self.blocks else self._own_rows(pair, labels)
        )
        if source is not self.source:
            labels, weights = labels[rows], weights[rows]
        targets = labels.astype(float) if is_regression else np.where(labels == pair[0], 1.0, -1.0)
        return rows, formulation_for(self.settings).of(source, targets, weights, self.settings)

    def _own_rows(self, pair: ClassPair, targets: NDArray[Any]) -> tuple[Ints, KernelSource]:
        (positive, negative), labels = pair, self.labels
        source = self.source
        if negative is None or len(self.classes) <= 2:
            rows = (labels >= 0).nonzero()[0]
        else:
            rows = np.concatenate([self._members[positive], self._members[negative]])
            rows.sort(kind="stable")
        if not source.satisfies_mercer:
            # Among many local optima, an order fixed by the values always leads to the same one.
            points = self.points[rows]
            keys = [row_keys(points)] if is_sparse(points) or self.gram is not None else points.T
            rows = rows[np.lexsort((self.weights[rows], targets[rows], *keys))]
        # With no row left out or reordered, nothing needs copying.
        is_all = len(rows) == len(labels) and source.satisfies_mercer
        return rows, source if is_all else source.take(rows)

    def check(self) -> None:
        """Refuse a ν that any of the machines cannot have."""
        if variant_of(self.settings) is NU_SVC:
            sizes = np.bincount(self.labels[self.counted], self.weights[self.counted])
            sides = [
                (sizes[own], sizes.sum() - sizes[own] if other is None else sizes[other])
                for own, other in self.pairs
            ]
            check_nu(self.settings[NU], np.array(sides))


def prepare(
    data: Dataset,
    settings: Settings,
    last: Preparation | None = None,
    monitor: Monitor | None = None,
) -> Preparation:
    """Where only C, ν or ε differs from the `last` preparation, that one serves again."""
    settings = machine_settings(settings)
    prices = {p.name: settings[p] for p in (COST, NU, TUBE) if p.name in settings}
    if last and last.data is data and last.settings | prices == settings:
        again = replace(last, settings=settings)
        if last.blocks:
            vars(again)["blocks"], last.blocks.keeps_pairs = last.blocks, True
        return again
    if objection := ALL_KERNELS[settings[KERNEL]].objection(data):
        raise InputError(objection)
    rows = prepare_rows(data, settings, variant_of(settings).task, raw=not takes_vectors(settings))
    values = ALL_KERNELS[settings[KERNEL]].values_for(settings, lambda: rows.points[rows.counted])
    kernel = _shared_kernel(settings[KERNEL], **values).on(rows)
    return Preparation(**vars(rows), kernel=kernel, gram=kernel.gram(rows, monitor or Monitor()))


@lru_cache(maxsize=16)
def _shared_kernel(name: str, /, **values: float | str) -> Kernel:
    """A kernel caches what compiled code needs of it, so refits share one."""
    return ALL_KERNELS[name](**values)


@dataclass(frozen=True, eq=False)
class Solved:
    pair: ClassPair
    rows: Ints  # of the dataset, in the problem's order
    problem: Formulation
    solution: Solution


def assemble(preparation: Preparation, machines: Sequence[Solved], seconds: float) -> Fit:
    data = preparation.data
    if not preparation.kernel.is_linear:
        machines = [_off_the_fence(solved) for solved in machines]
    fits = tuple(solved.problem.read(solved.solution, solved.rows) for solved in machines)
    is_support = np.zeros(len(data), dtype=bool)
    for fit in fits:
        is_support[fit.rows[fit.is_support]] = True
    support = is_support.nonzero()[0]
    vectors = preparation.kernel.centres(preparation.points, data).take(support, axis=0)
    model = Model(
        task=variant_of(preparation.settings).task,
        classes=preparation.classes,
        features=data.features,
        label_name=data.label_name,
        scaling=preparation.scaling,
        kernel=preparation.kernel,
        support_vectors=vectors,
        machines=tuple(
            _machine(solved, fit, support, vectors)
            for solved, fit in zip(machines, fits, strict=True)
        ),
        settings=preparation.settings,
        tube=fits[0].tube,
    )
    return Fit(data, model, fits, support, seconds, preparation.is_draft)


def _off_the_fence(solved: Solved) -> Solved:
    """Where f is 0 but for rounding, its sign would depend on the order of the sum.

    A b just below that noise makes it the tie that it is, in every program that computes f.
    """
    solution = solved.solution
    if abs(solution.product[0] + bias_of(solution.bias, 0)) > _NEGLIGIBLE:
        return solved
    noise = 8 * EPSILON * float(np.abs(solution.beta).sum()) * solved.problem.source.largest
    if not np.abs(solution.product + solution.bias).max() <= noise < _NEGLIGIBLE:
        return solved
    return replace(solved, solution=replace(solution, bias=solution.bias - 100 * noise))


def _machine(solved: Solved, fit: MachineFit, support: Ints, vectors: Floats) -> Machine:
    own = fit.is_support.nonzero()[0]
    positions = support.searchsorted(fit.rows[own])
    coefficients = fit.signs[own] * fit.alpha[own]
    intercept = fit.intercept
    if (origin := solved.problem.source.origin) is not None:
        intercept -= float(normal_vector(vectors[positions], coefficients) @ origin)
    return Machine(*solved.pair, positions, coefficients, intercept, fit.report)
