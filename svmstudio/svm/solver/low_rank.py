"""A start for the squared hinge, whose many free variables make the dual slow to solve.

With few features K is close to ΦΦᵀ for a narrow Φ. Newton's method then solves the primal,
½‖w‖² + ½ΣCᵢξᵢ², in a few steps (Keerthi and DeCoste, JMLR 2005), and α = Cξ.
"""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.svm.loops import kernel_row
from svmstudio.svm.solver.problem import Problem

_MAX_RANK = 800
_MAX_VALUES = 40_000_000
# With many features, a good part of K must be explained by this rank or the attempt ends.
_TRIAL_RANK = 150
_NEGLIGIBLE = 1e-14
_MAX_STEPS = 60


def primal_margins(problem: Problem, monitor: Monitor) -> Floats | None:
    """y·f at the optimum, or None where K's rank is too high."""
    factor = _factor(problem, monitor)
    if factor is None:
        return None
    signed = np.vstack([factor, np.ones(len(problem))]) * problem.signs
    penalised = np.append(np.ones(len(factor)), 0.0)  # The bias is not.
    weights, margins = np.zeros(len(signed)), np.zeros(len(problem))
    for _ in range(_MAX_STEPS):
        inside = margins < 1
        if monitor.cancelled or not inside.any():
            break
        roots = np.sqrt(problem.costs[inside])
        active = signed[:, inside] * roots
        descent = active @ (roots * (1 - margins[inside])) - penalised * weights
        try:
            direction = np.linalg.solve(active @ active.T + np.diag(penalised), descent)
        except np.linalg.LinAlgError:
            return None
        change = direction @ signed
        step = _line_search(problem.costs, margins, change, weights[:-1], direction[:-1])
        weights += step * direction
        margins += step * change
        if np.abs(step * change).max() < 1e-7:
            break
    return margins if np.isfinite(margins).all() else None


def _factor(problem: Problem, monitor: Monitor) -> Floats | None:
    """Φᵀ, by Cholesky's method with the largest remaining diagonal entry as each pivot."""
    max_rank = min(_MAX_RANK, _MAX_VALUES // len(problem))
    kernel, columns = problem.kernel.native, np.array(problem.points.T, order="C")
    if problem.kernel.is_linear:
        return columns if len(columns) <= max_rank else None
    factor, remaining = np.empty((max_rank, len(problem))), problem.diagonal.copy()
    for rank, row in enumerate(factor):
        pivot = remaining.argmax()
        if remaining[pivot] <= _NEGLIGIBLE * problem.largest:
            return factor[:rank]
        is_on_trial = rank == _TRIAL_RANK and len(columns) > 3
        if monitor.cancelled or (is_on_trial and remaining[pivot] > problem.largest / 10):
            return None
        kernel_row(kernel, problem.points[pivot], columns, row)
        row -= factor[:rank, pivot] @ factor[:rank]
        row /= np.sqrt(remaining[pivot])
        remaining -= row * row
    return factor if remaining.max() < problem.largest / 1000 else None


def _line_search(
    costs: Floats, margins: Floats, change: Floats, w: Floats, direction: Floats
) -> float:
    """The best step, by Newton's method on the piecewise linear derivative."""
    step = 1.0
    for _ in range(20):
        slack = 1 - margins - step * change
        pull = costs * change * (slack > 0)
        slope = (w + step * direction) @ direction - pull @ slack
        correction = float(slope / (direction @ direction + pull @ change + 1e-300))
        step = max(step - correction, step / 100)
        if abs(correction) < 1e-6 * step:
            break
    return step
