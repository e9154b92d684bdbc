"""The one path from data to a model, for the window, the commands and the estimator."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import NotSeparableError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.base.threads import map_in_threads, usable_cores
from svmstudio.data.dataset import Dataset
from svmstudio.svm.band import Drafts
from svmstudio.svm.fit import Fit
from svmstudio.svm.formulations import Formulation
from svmstudio.svm.machines import Preparation, Solved, assemble, prepare
from svmstudio.svm.probability import ClassPair
from svmstudio.svm.settings import TOLERANCE
from svmstudio.svm.solver import head_start, solution_at, solve
from svmstudio.svm.solver.problem import Limits, Solution, Start
from svmstudio.svm.solver.starts import WarmStart
from svmstudio.svm.warm_start import WarmStarts, warm_starts

_SECONDS_BETWEEN_INTERIMS = 0.25
# Smaller problems spend too much of their time in Python to gain from threads.
_ROWS_FOR_THREADS = 1_000
# Machines whose K costs less than this, about a millisecond, are solved in batches.
_SMALL_MATRIX, _BATCH = 1e6, 64
# By how much of itself an automatic gamma may drift before a draft follows it.
_GAMMA_DRIFT = 1e-3


def train(data: Dataset, settings: Settings, monitor: Monitor | None = None) -> Fit:
    return Trainer().fit(data, settings, monitor)


class Trainer:
    """Starts each fit from the last one. One thread at a time may use it."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads  # None: all cores
        self.limits = Limits()  # for each machine
        self._last: tuple[Preparation, list[Solved]] | None = None
        self._drafts = Drafts()

    def fit(
        self,
        data: Dataset,
        settings: Settings,
        monitor: Monitor | None = None,
        on_interim: Callable[[Fit], None] | None = None,
        *,
        draft: bool = False,
    ) -> Fit:
        """A long fit shows its state to `on_interim`. A cancelled one returns it, as `STOPPED`.

        Every move changes an automatic gamma a little, and with it all of K. A `draft` keeps the
        last gamma while that is close, so that a few kernel rows update the solution. Among many
        points it solves only a `Band` of them.
        """
        began, monitor = time.perf_counter(), monitor or Monitor()
        if draft and (fit := self._drafts.refit(data, settings, monitor)):
            return replace(fit, seconds=time.perf_counter() - began)
        last = self._last[0] if self._last else None
        preparation = prepare(data, settings, None if last and last.is_draft else last, monitor)
        preparation.check()
        if draft and last and _has_barely_drifted(last, preparation):
            preparation = replace(preparation, kernel=last.kernel, is_draft=True)
        starts = warm_starts(*self._last, preparation) if self._last else None
        run = _Training(preparation, starts, self.limits, monitor, on_interim)
        solved = run.solve_all(self.threads)
        self._last = preparation, solved
        fit = assemble(preparation, solved, time.perf_counter() - began)
        self._drafts.start_from(preparation, solved[0], fit, settings, draft)
        return fit

    def saved(self) -> tuple[Dataset, Settings, list[Floats]] | None:
        """All that `restore` needs to warm-start another trainer: the β of each machine."""
        if self._last is None:
            return None
        preparation, solved = self._last
        return preparation.data, preparation.settings, [each.solution.beta for each in solved]

    def restore(self, data: Dataset, settings: Settings, betas: list[Floats]) -> None:
        preparation = prepare(data, settings)
        pairs = zip(preparation.pairs, betas, strict=True)
        self._last = preparation, [_stopped(preparation, pair, beta) for pair, beta in pairs]


def _stopped(preparation: Preparation, pair: ClassPair, beta: Floats | None = None) -> Solved:
    """A machine whose solve stands at β, or has not begun."""
    rows, problem = preparation.problem_of(pair)
    solution = solution_at(problem, np.zeros(len(problem)) if beta is None else beta)
    _ = problem.source.largest  # Asked for later, it would bring the copy of the rows back.
    problem.source.release()
    return Solved(pair, rows, problem, solution)


def _has_barely_drifted(old: Preparation, new: Preparation) -> bool:
    if old.settings != new.settings or old.kernel == new.kernel:
        return False
    pairs = zip(old.kernel.numbers.values(), new.kernel.numbers.values(), strict=True)
    return all(abs(after - before) <= _GAMMA_DRIFT * abs(before) for before, after in pairs)


class _Training:
    """The binary problems of one fit, while they are being solved."""

    def __init__(
        self,
        preparation: Preparation,
        starts: WarmStarts | None,
        limits: Limits,
        monitor: Monitor,
        on_interim: Callable[[Fit], None] | None,
    ) -> None:
        self._preparation, self._starts, self._limits = preparation, starts, limits
        self._monitor, self._on_interim = monitor, on_interim
        # A failure in one machine stops the others, but must not cancel the caller's monitor.
        self._machines_monitor = monitor.silent()
        self._pairs, self._tolerance = preparation.pairs, preparation.settings[TOLERANCE]
        self._so_far: dict[ClassPair, Solved] = {}
        self._finished = 0
        self._began = self._last_report = self._last_interim = time.perf_counter()

    def solve_all(self, threads: int | None) -> list[Solved]:
        if len(self._pairs) == 1:
            self._limits = replace(self._limits, threads=threads or usable_cores())
        share = 1 if self._pairs[0][1] is None else 2 / max(2, len(self._preparation.classes))
        pairs, size = self._pairs, share * len(self._preparation.data)
        source = self._preparation.source
        is_small = size**2 * source.value_cost < _SMALL_MATRIX and not source.linear_features
        if is_small and len(pairs) > 1 and not self._starts:
            batches = (pairs[first : first + _BATCH] for first in range(0, len(pairs), _BATCH))
            return [solved for batch in batches for solved in self._solve_batch(batch)]
        threads = threads if size >= _ROWS_FOR_THREADS else 1
        return map_in_threads(self._solve, pairs, threads, self._machines_monitor.cancel)

    def _solve_batch(self, pairs: list[ClassPair]) -> list[Solved]:
        """Stage by stage. Python is far slower where SMO keeps emptying the caches."""
        if self._monitor.cancelled:
            return list(map(self._state_of, pairs))
        rows, problems = zip(*map(self._preparation.problem_of, pairs), strict=True)
        with np.errstate(all="ignore"):
            begun = [
                None if self._monitor.cancelled else head_start(each, self._tolerance, self._limits)
                for each in problems
            ]
        solved = list(map(self._finish, pairs, rows, problems, begun))
        self._observe(lambda: solved[-1])
        return solved

    def _solve(self, pair: ClassPair) -> Solved:
        if self._monitor.cancelled and not self._starts and len(self._pairs) > 1:
            return self._state_of(pair)  # Merely to begin a large machine takes a while.
        return self._finish(pair, *self._preparation.problem_of(pair))

    def _finish(
        self, pair: ClassPair, rows: Ints, problem: Formulation, begun: Start | None = None
    ) -> Solved:
        last = self._starts.of(pair, rows, problem) if self._starts else None

        def observe(solution_so_far: Callable[[], Solution]) -> None:
            self._observe(lambda: Solved(pair, rows, problem, solution_so_far()))

        spent = 0

        def solver(aim: float, start: WarmStart | None) -> Solution:
            """A formulation may solve again, more finely, and the iterations add up."""
            nonlocal spent
            left = self._limits
            if spent:
                left = replace(left, iterations=left.iterations - spent)
            found = solve(problem, aim, self._machines_monitor, start, observe, left, begun)
            before, spent = spent, spent + found.report.iterations
            return (
                replace(found, report=replace(found.report, iterations=spent)) if before else found
            )

        try:
            with np.errstate(all="ignore"):
                problem.check()
                solution = problem.solved_by(solver, self._tolerance, last)
                if not np.isfinite(solution.product).all():
                    self._preparation.kernel.explain_non_finite()
                if solution.report.status.is_failure:
                    problem.explain_failure(solution)
        except NotSeparableError as error:
            sides = [None if c is None else self._preparation.classes[c] for c in pair]
            raise not_separable(sides, rows[error.witness]) from None
        if len(self._pairs) > 1 and solution.block:
            solution = replace(solution, block=None)  # One for each pair would fill the memory.
        problem.source.release()
        self._so_far[pair] = Solved(pair, rows, problem, solution)
        self._finished += 1
        return self._so_far[pair]

    def _state_of(self, pair: ClassPair) -> Solved:
        known = self._so_far
        return known.get(pair) or known.setdefault(pair, _stopped(self._preparation, pair))

    def _observe(self, current: Callable[[], Solved]) -> None:
        if time.perf_counter() - self._last_report <= _SECONDS_BETWEEN_INTERIMS:
            return
        now = self._last_report = time.perf_counter()
        total = len(self._pairs)
        self._monitor.report(self._finished / total if total > 1 else None, "Training")
        if self._on_interim and now - self._last_interim > _SECONDS_BETWEEN_INTERIMS:
            self._last_interim = math.inf  # Meanwhile the other threads go on solving.
            solved = current()
            self._so_far[solved.pair] = solved
            machines = list(map(self._state_of, self._pairs))
            self._on_interim(assemble(self._preparation, machines, now - self._began))
            # However long an interim fit takes to show, most of the time goes to solving.
            self._last_interim = now + 3 * (time.perf_counter() - now)


def not_separable(sides: Sequence[object], witness: Iterable[int]) -> NotSeparableError:
    """`sides` are two classes, of which None stands for all the rest."""
    first, second = sorted("the rest" if side is None else repr(side) for side in sides)
    numbers = [str(row + 1) for row in sorted(witness)]
    listed = ", ".join(numbers[:12]) + (", …" if len(numbers) > 12 else "")
    error = NotSeparableError(
        f"Classes {first} and {second} are not separable with this kernel: rows {listed} "
        "(counting from 1) overlap. Use a finite C, or another kernel.",
        witness,
    )
    error.sides = tuple(sides)
    return error
