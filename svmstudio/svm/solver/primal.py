"""Newton's method on the primal, where K is ΦΦᵀ for a narrow Φ and so f = Φw + b.

A ridge makes the primal smooth, and a few steps solve it (Keerthi and DeCoste, JMLR 2005). The
hinge has none. It is reached through a series of problems whose ridge of 1/σ pulls β towards its
last value, with σ growing: the augmented Lagrangian method (Yan and Li, arXiv 1912.06800).
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.svm.solver.effort import Effort
from svmstudio.svm.solver.problem import Problem, Start
from svmstudio.svm.solver.starts import WarmStart, balanced

_MAX_RANK, _MAX_FACTOR_VALUES = 800, 40_000_000
# SMO is quicker on fewer rows. With a ridge nearly every variable is free, which is its worst case.
_ROWS_WITH_RIDGE, _ROWS_FOR_HINGE, _ROWS_PER_FEATURE = 300, 1_000, 8
_FEWEST_FEATURES = 8
_MAX_STEPS, _MAX_ROUNDS = 60, 16
# σ starts at this multiple of C, and grows by this factor in each round.
_FIRST_SIGMA, _SIGMA_GROWTH = 2.5, 4.0
# So many rows for each feature tell the curvature well enough for a rough step.
_ROWS_FOR_CURVATURE = 12
# A round keeps this many rows near the margin for each variable that is still free.
_ROWS_PER_FREE, _SPARE_ROWS = 1.5, 300
# A round is solved until no residual moves by this share of the band in which β is free.
_ROUGH = 0.4
# In units of the linear term: the violation from which rounds are exact, since β is far more
# sensitive than w, and the violation from which SMO and its Newton steps finish sooner.
_NEAR, _CLOSE_ENOUGH = 0.1, 0.05


def suits(problem: Problem, last: WarmStart | None) -> bool:
    source = problem.source
    if problem.split or not source.satisfies_mercer:
        return False
    if problem.ridge is not None:
        return len(problem) > _ROWS_WITH_RIDGE
    # With few features, and after a small edit, a guess of the margin leaves SMO very little to do.
    width = source.linear_features
    is_tall = len(problem) >= max(_ROWS_FOR_HINGE, _ROWS_PER_FEATURE * width)
    is_edit = last is not None and last.problem.costs.max() == problem.costs.max()
    return problem.is_boxed and _FEWEST_FEATURES <= width <= _MAX_RANK and is_tall and not is_edit


def start(
    problem: Problem, last: WarmStart | None, tolerance: float, effort: Effort
) -> Start | None:
    rank = min(_MAX_RANK, _MAX_FACTOR_VALUES // len(problem))
    if (features := problem.source.factor(rank, effort.monitor)) is None:
        return None
    weights = np.zeros(features.shape[1] + 1)  # w, then b
    try:
        if problem.ridge is None:
            beta, residuals = _through_ridges(problem, features, weights, effort)
        else:
            pull = np.append(weights[:-1], -problem.total)
            smooth = _Smooth(features, problem.lower, problem.upper, problem.costs, pull)
            residuals = smooth.minimise(weights, problem.linear, 0.0, effort)
            beta = smooth.beta_for(residuals)
    except np.linalg.LinAlgError:
        return None
    return _feasible(problem, beta, residuals) if np.isfinite(residuals).all() else None


def _feasible(problem: Problem, beta: Floats, residuals: Floats) -> Start:
    return Start(balanced(problem, beta, residuals))


def _through_ridges(
    problem: Problem, features: Floats, weights: Floats, effort: Effort
) -> tuple[Floats, Floats]:
    """β and the residuals. Each round solves for the rows in doubt, and holds the others."""
    unit = float(np.abs(problem.linear).mean()) or 1.0
    beta, band = np.zeros(len(problem)), unit / _FIRST_SIGMA  # The band is C/σ.
    sums = np.append(weights[:-1], -problem.total)  # Φᵀβ, then Σβ − total
    if (stride := len(problem) // (_ROWS_FOR_CURVATURE * len(weights) + _SPARE_ROWS)) > 2:
        # A sample, each row of which stands for several, takes w most of the way.
        parts = (stride * part[::stride] for part in (problem.lower, problem.upper, problem.costs))
        lower, upper, costs = parts
        sample = _Smooth(features[::stride], lower, upper, costs / band, sums)
        sample.minimise(weights, problem.linear[::stride], _ROUGH * band, effort)
    residuals = problem.linear - features @ weights[:-1] - weights[-1]
    violation = np.inf
    for number in range(_MAX_ROUNDS):
        rows = _in_doubt(problem, beta, residuals) if number else slice(None)
        own, slopes = features[rows], problem.costs[rows] / band
        held = sums - _sums(own, beta[rows]) if number else sums
        smooth = _Smooth(own, problem.lower[rows], problem.upper[rows], slopes, held)
        precision = _ROUGH * band if violation > _NEAR * unit else 0.0
        shifted = smooth.minimise(weights, residuals[rows] + beta[rows] / slopes, precision, effort)
        beta[rows] = smooth.beta_for(shifted)
        sums = held + _sums(own, beta[rows])
        residuals = problem.linear - features @ weights[:-1] - weights[-1]
        violation = problem.bias_and_violation(beta, residuals)[1]
        if effort.reason_to_stop or not (precision or violation > _CLOSE_ENOUGH * unit):
            break
        effort.show(partial(_feasible, problem, beta, residuals))
        band /= _SIGMA_GROWTH
    return beta, residuals


def _in_doubt(problem: Problem, beta: Floats, residuals: Floats) -> Ints | slice:
    """The variables that are not at the bound that their residual calls for, and the next."""
    distances = np.abs(residuals)
    unsettled = beta != problem.bounds_towards(residuals)
    count = _SPARE_ROWS + int(_ROWS_PER_FREE * np.count_nonzero(unsettled))
    if 2 * count > len(problem):
        return slice(None)
    distances[unsettled] = 0.0
    return np.flatnonzero(distances <= np.partition(distances, count)[count])


def _solve_positive(matrix: Floats, vector: Floats) -> Floats:
    """By Cholesky's method, unless rounding has left the matrix short of positive."""
    from scipy.linalg.lapack import dposv

    _, solution, failure = dposv(matrix.T, vector, lower=True)
    return np.asarray(np.linalg.solve(matrix, vector) if failure else solution)


def _sums(features: Floats, beta: Floats) -> Floats:
    return np.append(beta @ features, beta.sum())


@dataclass(frozen=True, eq=False)
class _Smooth:
    """A primal in which each β is its residual times a slope, cut off at its bounds.

    At its minimum w = Φᵀβ and Σβ = total, where the rows left out add `held` to both sums.
    """

    features: Floats
    lower: Floats
    upper: Floats
    slopes: Floats
    held: Floats

    def beta_for(self, residuals: Floats) -> Floats:
        return np.minimum(np.maximum(self.slopes * residuals, self.lower), self.upper)

    def minimise(
        self, weights: Floats, residuals: Floats, precision: float, effort: Effort
    ) -> Floats:
        """Changes `weights`, and returns the residuals that then hold."""
        for _ in range(_MAX_STEPS):
            beta = self.beta_for(residuals)
            is_free = self._is_free(beta)
            descent = self.held + _sums(self.features, beta)
            descent[:-1] -= weights[:-1]
            hessian = self._hessian(is_free.nonzero()[0], is_rough=precision > 0)
            direction = _solve_positive(hessian, descent)
            change = self.features @ direction[:-1] + direction[-1]
            step = self._best_step(residuals, beta, change, direction, float(descent @ direction))
            weights += step * direction
            residuals = residuals - step * change
            effort.spend(1, len(beta) * len(weights))
            if effort.reason_to_stop or not step * np.abs(change).max() > max(precision, 1e-13):
                break
            # The objective is quadratic until a variable meets or leaves a bound.
            is_same = (self._is_free(self.beta_for(residuals)) == is_free).all()
            if is_same and abs(step - 1) < 1e-3 and not precision:
                break
        return residuals

    def _is_free(self, beta: Floats) -> Bools:
        return (beta > self.lower) & (beta < self.upper)

    def _hessian(self, free: Ints, is_rough: bool) -> Floats:
        width = len(self.held)
        stride = max(1, len(free) // (_ROWS_FOR_CURVATURE * width + 100)) if is_rough else 1
        scales = np.sqrt(stride * self.slopes[free[::stride]])
        active = np.empty((len(scales), width))
        np.multiply(self.features[free[::stride]], scales[:, np.newaxis], out=active[:, :-1])
        active[:, -1] = scales
        hessian: Floats = active.T @ active
        hessian.flat[: -1 : width + 1] += 1.0
        # b is not penalised, so with no free variable it has no curvature of its own.
        hessian[-1, -1] = hessian[-1, -1] or self.slopes.mean()
        return hessian

    def _best_step(
        self, residuals: Floats, beta: Floats, change: Floats, direction: Floats, fall: float
    ) -> float:
        """Where the slope along `direction`, which starts at −`fall`, comes to 0.

        It is piecewise linear, so Newton's method finds that, with bisection as its guard.
        """
        bend, first = float(direction[:-1] @ direction[:-1]), float(beta @ change)
        bends, step, low, high = self.slopes * change * change, 1.0, 0.0, np.inf
        for _ in range(40):
            beta = self.beta_for(residuals - step * change)
            slope = step * bend + first - float(beta @ change) - fall
            if not abs(slope) > 0.05 * fall:
                break
            low, high = (step, high) if slope < 0 else (low, step)
            guess = step - slope / (bend + float(bends @ self._is_free(beta)) + 1e-300)
            step = min(guess, 10 * step) if low < guess < high else (low + high) / 2
        return step
