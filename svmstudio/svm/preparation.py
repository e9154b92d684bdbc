"""All that is settled before solving: the kernel, the costs and the binary problems."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.parameters import Settings, effective
from svmstudio.data.dataset import Dataset
from svmstudio.data.preparation import Prepared, prepare_rows
from svmstudio.svm.kernels import KERNELS, Kernel
from svmstudio.svm.settings import COST, KERNEL, LOSS, MULTICLASS, SVM_PARAMETERS, is_hard_margin
from svmstudio.svm.solver.problem import Problem

# A machine's positive class, and its negative class or None for all the rest.
Contest = tuple[int, int | None]


@dataclass(frozen=True, eq=False)
class Preparation(Prepared):
    kernel: Kernel
    is_draft: bool = False  # the kernel is that of the fit before, and not quite this data's

    @property
    def contests(self) -> list[Contest]:
        count = len(self.classes)
        if count == 2:
            return [(1, 0)]
        if self.settings[MULTICLASS] == "ovr":
            return [(positive, None) for positive in range(count)]
        return list(combinations(range(count), 2))

    def rows_of(self, contest: Contest) -> Ints:
        positive, negative = contest
        labels = self.labels
        takes_part = (
            labels >= 0 if negative is None else (labels == positive) | (labels == negative)
        )
        rows: Ints = takes_part.nonzero()[0]
        if self.kernel.satisfies_mercer:
            return rows
        # Among many local optima, an order fixed by the values always leads to the same one.
        return rows[np.lexsort((self.weights[rows], labels[rows], *self.points[rows].T))]

    def problem_of(self, contest: Contest, rows: Ints) -> tuple[Problem, Floats | None]:
        """The problem on `rows`, and the origin from which its points are measured, if moved."""
        # With no row left out or reordered, a slice saves the copies.
        is_whole = len(rows) == len(self.labels) and self.kernel.satisfies_mercer
        chosen = slice(None) if is_whole else rows
        points, origin = self.points if is_whole else self.points.take(rows, axis=0), None
        if self.kernel.is_linear:
            # The solution is the same, and the dot products lose far less to rounding.
            origin = np.ones(len(rows)) @ points / len(rows)
            points = points - origin
        signs = np.where(self.labels[chosen] == contest[0], 1.0, -1.0)
        costs = self.settings[COST] * self.weights[chosen]
        squared = self.settings[LOSS] == "squared_hinge" and not is_hard_margin(self.settings)
        return Problem.of(self.kernel, points, signs, costs, squared), origin


def prepare(data: Dataset, settings: Settings, last: Preparation | None = None) -> Preparation:
    """Where only C differs from the `last` preparation, that one serves again."""
    settings = effective(SVM_PARAMETERS, settings)
    if last and last.data is data and last.settings | {COST.name: settings[COST]} == settings:
        return replace(last, settings=settings)
    rows = prepare_rows(data, settings)
    values = {}
    for parameter in KERNELS[settings[KERNEL]].parameters:
        rule = parameter.rules.get(value := settings[parameter])
        values[parameter.name] = rule(rows.points[rows.counted]) if rule else value
    return Preparation(**vars(rows), kernel=_shared_kernel(KERNELS[settings[KERNEL]], **values))


@lru_cache(maxsize=16)
def _shared_kernel(kind: type[Kernel], **values: float) -> Kernel:
    """A kernel caches what compiled code needs of it, so refits share one."""
    return kind(**values)
