"""What one solve may spend, and the line to whoever waits for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import map_in_threads
from svmstudio.svm.expansion.single import SingleRbf
from svmstudio.svm.report import Status
from svmstudio.svm.solver.problem import Limits, Problem, Start
from svmstudio.svm.sources import KernelSource

_TERMS_FOR_A_THREAD = 1_500_000


@dataclass
class Effort:
    """Work against its budget, in units of about one vectorised SMO element.

    Counting, not timing, keeps the result the same on every machine.
    """

    budget: float
    monitor: Monitor
    limits: Limits
    spent: float = 0.0
    iterations: int = 0
    # A method calls it now and then, with a function that gives its state.
    show: Callable[[Callable[[], Start]], None] = lambda state: None

    @classmethod
    def allowed_for(cls, problem: Problem, monitor: Monitor, limits: Limits) -> "Effort":
        """Thousands of times the cost of K for a small problem, and dozens for a large one."""
        whole_matrix = len(problem) ** 2 * problem.source.value_cost
        return cls(3e8 + min(5_000 * whole_matrix, 5e11 + 50 * whole_matrix), monitor, limits)

    def spend(self, iterations: int, work: float) -> None:
        self.iterations += iterations
        self.spent += work

    def spend_on_round(self, rows: int) -> None:
        """Its overhead in Python, and its passes over every row."""
        self.spent += 100_000 + 50 * rows

    @property
    def reason_to_stop(self) -> Status | None:
        if self.monitor.cancelled:
            return Status.STOPPED
        is_spent = self.spent > self.budget or self.iterations >= self.limits.iterations
        return Status.NOT_CONVERGED if is_spent else None

    def times(
        self, source: KernelSource | SingleRbf, beta: Floats, rows: Ints | None = None
    ) -> Floats:
        """Kβ, in the given rows or in all."""
        count = len(beta if rows is None else rows)
        self.spent += (terms := count * int(np.count_nonzero(beta != 0)))
        threads = min(self.limits.threads, terms // _TERMS_FOR_A_THREAD)
        if threads < 2 or source.is_cheap_to_sum:
            return source.times(beta, rows)
        parts = np.array_split(np.arange(count) if rows is None else rows, threads)
        return np.concatenate(map_in_threads(partial(source.times, beta), parts, threads))
