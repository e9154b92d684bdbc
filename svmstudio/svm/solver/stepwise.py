"""SMO one pair at a time, with the solver's own selection and update, for teaching."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.svm.kernels.standard import Linear
from svmstudio.svm.solver.problem import bias_and_violation
from svmstudio.svm.solver.smo import run_smo
from svmstudio.svm.solver.working_set import BETA, GRADIENT, from_matrix, variable_table


@dataclass(frozen=True, eq=False)
class Step:
    pair: tuple[int, int] | None  # the rows whose yα rose and fell; None at the start
    alpha: Floats
    scores: Floats  # f at each point
    bias: float
    violation: float  # of the KKT conditions, by the worst pair


def smo_steps(gram: Floats, signs: Floats, upper: Floats, tolerance: float) -> Iterator[Step]:
    """The state at α = 0 and after each step. With no optimum the steps never end."""
    low, high = np.minimum(signs * upper, 0.0), np.maximum(signs * upper, 0.0)
    table = variable_table(np.zeros(len(signs)), signs, low, high, gram.diagonal())
    work = from_matrix(table, np.array(gram, dtype=np.float64, order="C"))
    pair = None
    while True:
        beta = table[BETA].copy()
        bias, violation = bias_and_violation(beta, table[GRADIENT], low, high)
        yield Step(pair, np.abs(beta), signs - table[GRADIENT] + bias, bias, max(violation, 0.0))
        # Every row is cached, so the kernel is never called.
        if run_smo(Linear().native, work, tolerance, 1)[1]:
            return
        change = table[BETA] - beta
        pair = int(change.argmax()), int(change.argmin())
