"""A model together with what the solver knows about each training row."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset
from svmstudio.data.projection import Plane
from svmstudio.data.tasks import Task
from svmstudio.svm.model import Model
from svmstudio.svm.report import Report, Status, combine_reports
from svmstudio.svm.settings import NU, NU_SVC, ONE_CLASS, SVR, is_hard_margin, variant_of

GridFunction = Callable[[Plane, Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class MachineFit:
    """One machine's solution. The arrays run in parallel with `rows`.

    The margins and the slack are a classifier's.
    """

    rows: Ints  # the dataset's rows that this machine trained on, ascending
    signs: Floats  # y: +1 or −1; in a regression, +1 above f
    alpha: Floats
    upper: Floats  # the bound on α: infinite for the squared hinge and the hard margin
    scores: Floats  # f(x)
    weight_norm: float  # ‖w‖ in the kernel's feature space, after scaling
    report: Report
    intercept: float  # b, for the points as the solver measured them
    tube: float | None = None  # a regression's ε

    @property
    def is_support(self) -> Bools:
        return self.alpha > 0

    @property
    def is_bounded(self) -> Bools:
        return self.alpha >= self.upper

    @property
    def functional_margins(self) -> Floats:
        return self.signs * self.scores

    @property
    def slack(self) -> Floats:
        return np.maximum(0.0, 1 - self.functional_margins)

    @property
    def margin_width(self) -> float:
        """2/‖w‖: infinite where f is constant, so that there is no boundary."""
        return 2 / self.weight_norm if self.weight_norm > 0 else math.inf


@dataclass(frozen=True, eq=False)
class Fit:
    data: Dataset
    model: Model
    machines: tuple[MachineFit, ...]  # in the order of the model's machines
    support: Ints  # the dataset's row of each of the model's support vectors
    seconds: float
    is_draft: bool = False  # its automatic gamma is that of an earlier fit, or see `Band`
    field: GridFunction | None = None  # a quicker way to the model's `scores_on_grid`

    @cached_property
    def report(self) -> Report:
        return combine_reports(machine.report for machine in self.machines)

    @property
    def has_no_margin(self) -> bool:
        """Whether ν is too small, or a hard tube too narrow, for f to be more than noise."""
        variant, settings = self.model.variant, self.model.settings or Settings()
        is_exacting = variant is NU_SVC or (variant is SVR and is_hard_margin(settings))
        return is_exacting and self.report.status == Status.BELOW_PRECISION

    @property
    def explanation(self) -> str:
        """Of the status, with a remedy that this machine has."""
        status, settings = self.report.status, self.model.settings or Settings()
        variant = variant_of(settings)
        if self.has_no_margin and variant is SVR:
            return (
                "Within rounding error, no f of this kernel keeps every point in the tube. "
                "Use a finite C, or raise ε."
            )
        if self.has_no_margin:
            return (
                f"At ν = {settings[NU]:.3g} there is no margin beyond rounding error: to this "
                "kernel, more than that share of the points overlap. Raise ν, scale the features, "
                "or try another kernel."
            )
        remedy = "raise ν" if variant in (NU_SVC, ONE_CLASS) else "lower C"
        return status.explanation.replace("lower C", remedy)

    @cached_property
    def dataset_classes(self) -> Ints:
        """For each of the model's classes, its index in the dataset's `classes`."""
        return np.array([self.data.classes.index(name) for name in self.model.classes], np.intp)

    @cached_property
    def bounded_support(self) -> Ints:
        """The rows whose α is at its upper bound in some machine."""
        if len(self.machines) == 1:
            return self.machines[0].rows.take(self.machines[0].is_bounded.nonzero()[0])
        is_bounded = np.zeros(len(self.data), dtype=bool)
        for machine in self.machines:
            is_bounded[machine.rows] |= machine.is_bounded
        return np.flatnonzero(is_bounded)

    @cached_property
    def scores(self) -> Floats:
        """f for each of the dataset's rows and each machine."""
        if all(len(machine.rows) == len(self.data) for machine in self.machines):
            return np.column_stack([machine.scores for machine in self.machines])
        return self.model.scores(self.data.X)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.dataset_classes[self.model.decide(self.scores)] == self.data.y))


@dataclass(frozen=True)
class NuBounds:
    """The shares of a machine's rows, by weight, between which its ν must lie."""

    errors: float  # those with α at its bound, which include all that break the margin
    nu: float
    support: float
    error_name: str

    @property
    def text(self) -> str:
        return (
            f"{self.error_name} {self.errors:.1%} ≤ ν {self.nu:.1%} ≤ "
            f"support vectors {self.support:.1%}"
        )


def nu_bounds(fit: Fit, index: int | None = None) -> NuBounds | None:
    """Of one machine, or else of all together. None for a machine without a ν."""
    settings = fit.model.settings
    if settings is None or NU.name not in settings or fit.report.status != Status.CONVERGED:
        return None
    errors = support = total = 0.0
    for machine in fit.machines if index is None else [fit.machines[index]]:
        weights = machine.upper / (machine.upper.sum() / len(machine.upper))
        errors += float(weights[machine.is_bounded].sum())
        support += float(weights[machine.is_support].sum())
        total += len(weights)
    names = {Task.ONE_CLASS: "outliers", Task.REGRESSION: "outside the tube"}
    name = names.get(fit.model.task, "margin errors")
    return NuBounds(errors / total, settings[NU], support / total, name)
