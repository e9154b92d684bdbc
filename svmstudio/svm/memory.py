"""What a fit can inherit from the one before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.parameters import Number
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.svm.assembly import Solved
from svmstudio.svm.preparation import Contest, Preparation
from svmstudio.svm.report import Status
from svmstudio.svm.row_tracing import trace_rows
from svmstudio.svm.settings import COST, KERNEL, LOSS
from svmstudio.svm.solver.starts import Earlier

# A larger jump in C or gamma leaves little of the last solution worth keeping.
_LARGEST_JUMP = 20


@dataclass(frozen=True, eq=False)
class Inheritance:
    """The last fit's solutions, and how its rows became the present ones."""

    solved: dict[Contest, Solved]
    old_points: Floats
    origins: Ints
    unmoved: Bools

    def earlier(self, contest: Contest, rows: Ints) -> Earlier | None:
        solved = self.solved.get(contest)
        if solved is None or solved.solution.report.status == Status.BELOW_PRECISION:
            return None
        origins, unmoved = self.origins, self.unmoved
        if len(rows) < len(origins):
            origins, unmoved = origins[rows], unmoved[rows]
        if len(solved.rows) < len(self.old_points):
            # The extra last entry is what an origin of −1 looks up.
            positions = np.full(len(self.old_points) + 1, -1)
            positions[solved.rows] = np.arange(len(solved.rows))
            origins = positions[origins]

        def points_of(chosen: Ints) -> Floats:
            return self.old_points[solved.rows[chosen]]

        return Earlier(solved.problem, solved.solution, origins, unmoved, points_of)


def inherit(old: Preparation, solved: Sequence[Solved], new: Preparation) -> Inheritance | None:
    """None where a cold start is better."""
    # Without convexity, a warm start would make the optimum depend on the edits before it.
    if not (new.kernel.satisfies_mercer and _are_close(old, new)):
        return None
    origins, unmoved = trace_rows(_comparable(old), _comparable(new))
    if 2 * np.count_nonzero(origins >= 0) < len(origins):
        return None
    # Centring, scaling and imputation move rows that the user did not touch.
    if new.kernel.is_linear or not old.scaling.matches(new.scaling):
        unmoved[:] = False
    return Inheritance({each.contest: each for each in solved}, old.points, origins, unmoved)


def _comparable(preparation: Preparation) -> Floats:
    X = preparation.data.X
    # NaN never equals itself, so a value outside the permitted range stands in for it.
    return np.nan_to_num(X, nan=1e200) if preparation.settings[IMPUTE] else X


def _are_close(old: Preparation, new: Preparation) -> bool:
    if old.classes != new.classes or any(
        old.settings[each] != new.settings[each] for each in (KERNEL, LOSS, SCALE)
    ):
        return False
    before, after = (each.settings | each.kernel.values for each in (old, new))
    return all(_is_near(p, before[p], after[p]) for p in (COST, *new.kernel.parameters))


def _is_near(parameter: Number, a: float, b: float) -> bool:
    if parameter.whole:
        return a == b
    # One that can be negative is an offset, whose ratio means nothing.
    return parameter.low < 0 or (a <= _LARGEST_JUMP * b and b <= _LARGEST_JUMP * a)
