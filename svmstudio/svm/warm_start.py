"""Finds what an edit did to the rows and the settings, so that a fit can start from the last."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.parameters import Number
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.sparse import is_sparse, row_keys
from svmstudio.data.strings import has_strings
from svmstudio.svm.formulations import Formulation
from svmstudio.svm.kernels.formula import FORMULA
from svmstudio.svm.machines import Preparation, Solved
from svmstudio.svm.probability import ClassPair
from svmstudio.svm.report import Status
from svmstudio.svm.settings import COST, KERNEL, LOSS, NU, variant_of
from svmstudio.svm.solver.starts import WarmStart

# A larger jump in C or gamma leaves little of the last solution worth keeping.
_LARGEST_JUMP = 20


@dataclass(frozen=True, eq=False)
class WarmStarts:
    """The last fit's solutions, and how its rows became the present ones."""

    solved: dict[ClassPair, Solved]
    old_count: int  # of rows
    origins: Ints
    unmoved: Bools

    def of(self, pair: ClassPair, rows: Ints, problem: Formulation) -> WarmStart | None:
        solved = self.solved.get(pair)
        if solved is None or solved.solution.report.status == Status.BELOW_PRECISION:
            return None
        origins, unmoved = self.origins, self.unmoved
        if len(rows) < len(origins):
            origins, unmoved = origins[rows], unmoved[rows]
        if len(solved.rows) < self.old_count:
            # The extra last entry is what an origin of −1 looks up.
            positions = np.full(self.old_count + 1, -1)
            positions[solved.rows] = np.arange(len(solved.rows))
            origins = positions[origins]
        old = solved.problem
        if old.owners is not None and problem.owners is not None:
            # A row's variables differ in sign. Again the last entry is for an origin of −1.
            variables = np.full((2, len(solved.rows) + 1), -1)
            variables[_sides(old), old.owners] = np.arange(len(old))
            origins = variables[_sides(problem), origins[problem.owners]]
            unmoved = unmoved[problem.owners]
        return WarmStart(old, solved.solution, origins, unmoved)


def _sides(problem: Formulation) -> Ints:
    return (problem.upper > 0).astype(np.intp)


def warm_starts(old: Preparation, solved: Sequence[Solved], new: Preparation) -> WarmStarts | None:
    """None where a cold start is better."""
    # Without convexity, a warm start would make the optimum depend on the edits before it.
    if not (new.kernel.satisfies_mercer and _are_close(old, new)):
        return None
    origins, unmoved = _trace_rows(_comparable(old), _comparable(new))
    if 2 * np.count_nonzero(origins >= 0) < len(origins):
        return None
    # Centring, scaling and imputation move rows that the user did not touch.
    # Sparse rows and strings are known only by a key, which a very small edit may leave as it was.
    is_unsure = (is_sparse(new.data.X) or new.data.has_strings) and new.data is not old.data
    if new.kernel.is_linear or is_unsure or not old.scaling.matches(new.scaling):
        unmoved[:] = False
    return WarmStarts({each.pair: each for each in solved}, len(old.data), origins, unmoved)


def _comparable(preparation: Preparation) -> Floats:
    X = preparation.data.X
    if is_sparse(X) or has_strings(X):
        return np.nan_to_num(row_keys(X), nan=1e200)[:, np.newaxis]
    # NaN never equals itself, so a value outside the permitted range stands in for it.
    return np.nan_to_num(X, nan=1e200) if preparation.settings[IMPUTE] else X


def _are_close(old: Preparation, new: Preparation) -> bool:
    if variant_of(old.settings) is not variant_of(new.settings):
        return False
    if old.classes != new.classes or any(
        old.settings[each] != new.settings[each] for each in (KERNEL, FORMULA, LOSS, SCALE)
    ):
        return False
    before, after = old.kernel.numbers, new.kernel.numbers
    return all(_is_near(p, old.settings[p], new.settings[p]) for p in (COST, NU)) and all(
        _is_near(p, before[p], after[p]) for p in after
    )


def _is_near(parameter: Number, a: float, b: float) -> bool:
    if parameter.whole:
        return a == b
    # One that can be negative is an offset, whose ratio means nothing.
    return parameter.low < 0 or (a <= _LARGEST_JUMP * b and b <= _LARGEST_JUMP * a)


def _trace_rows(old: Floats, new: Floats) -> tuple[Ints, Bools]:
    """For each new row: the old row that it comes from, or −1, and whether it is unchanged."""
    if old.shape[1] != new.shape[1]:
        return np.full(len(new), -1), np.zeros(len(new), dtype=bool)
    shared = min(len(old), len(new))
    differing = differing_rows(old[:shared], new[:shared])
    origins = np.arange(len(new))
    if len(old) == len(new) and len(differing) <= max(1, len(new) // 8) * new.shape[1]:
        unchanged = np.ones(len(new), dtype=bool)
        unchanged[differing] = False
        return origins, unchanged

    # Most edits leave the first and the last rows alone. Only the rest needs a search.
    head = int(differing[0]) if len(differing) else shared
    rest = shared - head
    differing = differing_rows(old[len(old) - rest :], new[len(new) - rest :])
    tail = rest - 1 - int(differing[-1]) if len(differing) else rest
    old_end, new_end = len(old) - tail, len(new) - tail
    found = _find_rows(old[head:old_end], new[head:new_end])
    origins[head:new_end] = np.where(found >= 0, found + head, -1)
    origins[new_end:] += len(old) - len(new)
    return origins, origins >= 0


def differing_rows(a: Floats, b: Floats) -> Ints:
    """Ascending, and once for each value that differs."""
    rows: Ints = (a != b).ravel().nonzero()[0] // a.shape[1]
    return rows


def _find_rows(old: Floats, new: Floats) -> Ints:
    found = np.full(len(new), -1)
    if not len(old) or not len(new):
        return found
    old_keys, new_keys = row_keys(old), row_keys(new)
    order = np.argsort(old_keys)
    candidates = order[np.searchsorted(old_keys[order], new_keys).clip(max=len(old) - 1)]
    # Of several equal rows, only one may take the old row's β.
    matched = np.unique(candidates, return_index=True)[1]
    matched = matched[(old[candidates[matched]] == new[matched]).all(axis=1)]
    found[matched] = candidates[matched]
    return found
