"""The one path from data to a model, for the window, the commands and the estimator."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Bools, Ints
from svmstudio.base.errors import NotSeparableError
from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import map_in_threads
from svmstudio.svm.assembly import Solved, assemble
from svmstudio.svm.dataset import Dataset
from svmstudio.svm.edits import trace_rows
from svmstudio.svm.fit import Fit
from svmstudio.svm.preparation import Contest, Preparation, prepare
from svmstudio.svm.report import Status
from svmstudio.svm.settings import Settings
from svmstudio.svm.solver.problem import Solution
from svmstudio.svm.solver.solve import solve
from svmstudio.svm.solver.starts import Earlier

_SECONDS_BETWEEN_INTERIMS = 0.25
# Smaller problems spend too much of their time in Python to gain from threads.
_ROWS_FOR_THREADS = 1_000
# A larger jump in C or gamma leaves little of the last solution worth keeping.
_LARGEST_WARM_JUMP = 20


def train(data: Dataset, settings: Settings, monitor: Monitor | None = None) -> Fit:
    return Trainer().fit(data, settings, monitor)


class Trainer:
    """Starts each fit from the last one. One thread at a time may use it."""

    def __init__(self, threads: int | None = None) -> None:
        self._threads = threads
        self._last: _Run | None = None

    def fit(
        self,
        data: Dataset,
        settings: Settings,
        monitor: Monitor | None = None,
        on_interim: Callable[[Fit], None] | None = None,
    ) -> Fit:
        """A cancelled fit returns what it has, with the status `STOPPED`."""
        run = _Run(time.perf_counter(), prepare(data, settings), monitor or Monitor(), on_interim)
        fit = run.solve_all(_Memory.between(self._last, run), self._threads)
        self._last = run.finished()
        return fit


class _Run:
    """One fit under way."""

    def __init__(
        self,
        began: float,
        preparation: Preparation,
        monitor: Monitor,
        on_interim: Callable[[Fit], None] | None,
    ) -> None:
        self.preparation = preparation
        self.solved: dict[Contest, Solved] = {}
        self._began = self._last_interim = began
        self._monitor, self._on_interim = monitor, on_interim
        self._contests = preparation.contests

    def solve_all(self, memory: "_Memory | None", threads: int | None) -> Fit:
        contests, preparation = self._contests, self.preparation
        rows_each = len(preparation.data) * (
            1 if contests[0][1] is None else 2 / len(preparation.classes)
        )
        # A failure in one machine stops the others, but must not cancel the caller's monitor.
        machines = self._monitor.silent()
        solved = map_in_threads(
            lambda contest: self._solve(contest, memory, machines),
            contests,
            threads if rows_each >= _ROWS_FOR_THREADS else 1,
            on_failure=machines.cancel,
        )
        return assemble(preparation, solved, time.perf_counter() - self._began)

    def _solve(self, contest: Contest, memory: "_Memory | None", monitor: Monitor) -> Solved:
        preparation = self.preparation
        rows = preparation.rows_of(contest)
        is_convex = preparation.kernel.satisfies_mercer
        if not is_convex:
            # Among many local optima, a fixed order and a cold start always find the same one.
            keys = (
                preparation.weights[rows],
                preparation.labels[rows],
                *preparation.points[rows].T,
            )
            rows = rows[np.lexsort(keys)]
        problem, origin = preparation.problem_of(contest, rows)
        earlier = memory.earlier(contest, rows) if memory and is_convex else None

        def observe(so_far: Callable[[], Solution]) -> None:
            now = time.perf_counter()
            if now - self._last_interim < _SECONDS_BETWEEN_INTERIMS:
                return
            self._report_progress()
            if self._on_interim and len(self._contests) == 1:
                solved = Solved(contest, rows, problem, origin, so_far())
                self._on_interim(assemble(preparation, [solved], now - self._began))
            # However long an interim fit takes to show, most of the time goes to solving.
            self._last_interim = now + 3 * (time.perf_counter() - now)

        try:
            with np.errstate(all="ignore"):
                solution = solve(problem, preparation.settings.tol, monitor, earlier, observe)
        except NotSeparableError as error:
            raise _not_separable(preparation, contest, rows[error.witness]) from None
        self.solved[contest] = Solved(contest, rows, problem, origin, solution)
        if len(self._contests) > 1:
            self._report_progress()
        return self.solved[contest]

    def _report_progress(self) -> None:
        total = len(self._contests)
        self._monitor.report(len(self.solved) / total if total > 1 else None, "Training")

    def finished(self) -> "_Run":
        """Lets go of the caller's objects, so that a trainer can be copied and stored."""
        del self._monitor, self._on_interim
        return self


@dataclass(frozen=True, eq=False)
class _Memory:
    """The last fit's solutions, and how its rows became the present ones."""

    last: _Run
    classes: tuple[str, ...]
    origins: Ints
    unmoved: Bools

    @classmethod
    def between(cls, last: _Run | None, run: _Run) -> "_Memory | None":
        if last is None or not _are_close(last.preparation, run.preparation):
            return None
        old, new = last.preparation, run.preparation
        origins, unmoved = trace_rows(
            np.nan_to_num(old.data.X) if old.settings.impute else old.data.X,
            np.nan_to_num(new.data.X) if new.settings.impute else new.data.X,
        )
        if 2 * np.count_nonzero(origins >= 0) < len(origins):
            return None
        same_space = (
            old.scaling.matches(new.scaling)
            and not new.kernel.is_linear
            and not new.settings.impute
        )
        return cls(last, new.classes, origins, unmoved & same_space)

    def earlier(self, contest: Contest, rows: Ints) -> Earlier | None:
        solved = self.last.solved.get(contest)
        if solved is None or solved.solution.report.status == Status.BELOW_PRECISION:
            return None
        # The extra last entry is what an origin of −1 looks up.
        positions = np.full(len(self.last.preparation.data) + 1, -1)
        positions[solved.rows] = np.arange(len(solved.rows))
        origins = positions[self.origins[rows]]
        return Earlier(solved.problem, solved.solution, origins, self.unmoved[rows])


def _are_close(old: Preparation, new: Preparation) -> bool:
    def is_near(a: float, b: float) -> bool:
        return a <= _LARGEST_WARM_JUMP * b and b <= _LARGEST_WARM_JUMP * a

    return (
        old.classes == new.classes
        and old.kernel == replace(new.kernel, gamma=old.kernel.gamma, coef0=old.kernel.coef0)
        and (old.settings.loss, old.settings.scale) == (new.settings.loss, new.settings.scale)
        and is_near(old.kernel.gamma, new.kernel.gamma)
        and is_near(old.settings.C, new.settings.C)
    )


def _not_separable(preparation: Preparation, contest: Contest, witness: Ints) -> NotSeparableError:
    first, second = ("the rest" if c is None else repr(preparation.classes[c]) for c in contest)
    numbers = [str(row + 1) for row in np.sort(witness)]
    listed = ", ".join(numbers[:12]) + (", …" if len(numbers) > 12 else "")
    return NotSeparableError(
        f"Classes {first} and {second} are not separable with this kernel: points {listed} "
        "(counting from 1) overlap. Use a finite C, or another kernel.",
        witness,
    )
