"""How a solve ended, and how good its answer is."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    """Why the solver stopped, from the best reason to the worst."""

    CONVERGED = "converged"
    BELOW_PRECISION = "below numerical precision"
    NOT_CONVERGED = "not converged"
    STOPPED = "stopped"

    @property
    def is_failure(self) -> bool:
        return self in (Status.BELOW_PRECISION, Status.NOT_CONVERGED)

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Status.CONVERGED: "The KKT conditions hold within the tolerance.",
    Status.BELOW_PRECISION: (
        "The solver has not converged: the margin is below numerical precision. "
        "Scale the features, or lower C."
    ),
    Status.NOT_CONVERGED: (
        "The solver has not converged within its work budget. Scale the features, or lower C."
    ),
    Status.STOPPED: "The solver was stopped before it reached the optimum.",
}


@dataclass(frozen=True)
class Report:
    status: Status
    iterations: int
    primal_objective: float
    dual_objective: float

    @property
    def duality_gap(self) -> float:
        return max(0.0, self.primal_objective - self.dual_objective)


def combine_reports(reports: Iterable[Report]) -> Report:
    """One report for several machines: the worst status, and the sums of the rest."""
    reports = list(reports)
    if len(reports) == 1:
        return reports[0]
    return Report(
        status=max((report.status for report in reports), key=list(Status).index),
        iterations=sum(report.iterations for report in reports),
        primal_objective=sum(report.primal_objective for report in reports),
        dual_objective=sum(report.dual_objective for report in reports),
    )
