"""Counts the solver's work against its budget. A unit is about one vectorised SMO element."""

from dataclasses import dataclass

from svmstudio.base.monitor import Monitor
from svmstudio.svm.report import Status


@dataclass
class Effort:
    """Counting, not timing, keeps the result the same on every machine."""

    budget: float
    monitor: Monitor
    spent: float = 0.0
    iterations: int = 0

    @classmethod
    def allowed_for(cls, rows: int, features: int, monitor: Monitor) -> "Effort":
        whole_matrix = rows * rows * (1 + features / 20)
        return cls(3e8 + min(5_000 * whole_matrix, 5e11 + 50 * whole_matrix), monitor)

    def spend(self, iterations: int, work: float) -> None:
        self.iterations += iterations
        self.spent += work

    def spend_on_round(self, rows: int) -> None:
        self.spent += 100_000 + 50 * rows

    @property
    def reason_to_stop(self) -> Status | None:
        if self.monitor.cancelled:
            return Status.STOPPED
        return Status.NOT_CONVERGED if self.spent > self.budget else None
