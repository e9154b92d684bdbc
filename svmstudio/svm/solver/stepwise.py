"""SMO one pair at a time, with the solver's own selection and update, for teaching."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.svm.solver.problem import Problem, bias_and_violation
from svmstudio.svm.solver.smo import BETA, GRADIENT, gather, run_smo
from svmstudio.svm.sources import GivenMatrix


@dataclass(frozen=True, eq=False)
class SmoStep:
    pair: tuple[int, int] | None  # the rows whose yα rose and fell; None at the start
    alpha: Floats
    scores: Floats  # f at each point
    bias: float
    violation: float  # of the KKT conditions, by the worst pair


def smo_steps(gram: Floats, signs: Floats, upper: Floats, tolerance: float) -> Iterator[SmoStep]:
    """The state at α = 0 and after each step. With no optimum the steps never end."""
    bounds = signs * upper
    problem = Problem(GivenMatrix(gram), signs, np.minimum(bounds, 0.0), np.maximum(bounds, 0.0))
    block = problem.source.block(slice(None))
    work = gather(problem, slice(None), np.zeros(len(signs)), signs, block)
    table, pair = work.table, None
    while True:
        beta = table[BETA].copy()
        bias, violation = bias_and_violation(beta, table[GRADIENT], problem.lower, problem.upper)
        yield SmoStep(pair, np.abs(beta), signs - table[GRADIENT] + bias, bias, max(violation, 0.0))
        if run_smo(block.kernel, work, tolerance, 1)[1]:
            return
        change = table[BETA] - beta
        pair = int(change.argmax()), int(change.argmin())
