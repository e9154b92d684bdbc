"""Runs a search on this machine's cores. The solver releases the GIL, so threads suffice."""

from collections.abc import Generator
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import one_blas_thread, usable_cores
from svmstudio.evaluation.paths import PathScores, Problem, score_path


@dataclass(frozen=True)
class Threads:
    jobs: int | None = None  # None: one for each core

    def __call__(self, problem: Problem, monitor: Monitor) -> Generator[PathScores, None, None]:
        paths = problem.paths
        progress = np.zeros(len(paths))

        def run(index: int) -> PathScores:
            def advance(share_done: float) -> None:
                progress[index] = share_done
                monitor.report(float(progress.mean()), "Searching the grid")

            scores = score_path(problem, *paths[index], monitor, advance)
            advance(1.0)
            return scores

        # BLAS threads would compete with ours, and make rounding depend on the number of cores.
        # This pool's threads are daemons, so quitting never waits for a search.
        threads = min(self.jobs or usable_cores(), len(paths))
        with one_blas_thread(), ThreadPool(threads) as pool:
            yield from pool.imap_unordered(run, range(len(paths)))
