"""Work that falls into independent tasks, and the threads that run it. See also `cluster`."""

import multiprocessing
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import Any, Protocol

import numpy as np

from svmstudio.base.monitor import Monitor
from svmstudio.base.threads import WAKE_SECONDS, import_in_turn, one_blas_thread, usable_cores


class Batch(Protocol):
    """A task gives the same result on any thread or machine. All of it can be pickled."""

    @property
    def tasks(self) -> Sequence[Any]:
        """In the order in which they should start."""

    def describe(self, task: Any) -> str:
        """For the progress bar."""

    def do(self, task: Any, monitor: Monitor) -> Any: ...


# Does all of a batch's tasks, yields their results as they finish, and reports progress.
Runner = Callable[[Batch, Monitor], Generator[Any, None, None]]


def repeatable() -> AbstractContextManager[None]:
    """BLAS threads would compete with ours, and make rounding depend on the number of cores."""
    import scipy.linalg  # noqa: F401 (SciPy's own BLAS can be limited only once it is loaded)

    return one_blas_thread()


@dataclass(frozen=True)
class Threads:
    jobs: int | None = None  # None: one for each core

    def __call__(self, batch: Batch, monitor: Monitor) -> Generator[Any, None, None]:
        tasks = batch.tasks
        progress = np.zeros(len(tasks))

        def run(index: int) -> Any:
            def advance(share_done: float | None, _: str = "") -> None:
                progress[index] = share_done or 0.0
                monitor.report(float(progress.mean()), batch.describe(tasks[index]))

            monitor.check()
            result = batch.do(tasks[index], monitor.heard_by(advance))
            advance(1.0)
            return result

        import_in_turn()
        # This pool's threads are daemons, so quitting never waits for a search.
        threads = max(1, min(self.jobs or usable_cores(), len(tasks)))
        with repeatable(), ThreadPool(threads) as pool:
            results = pool.imap_unordered(run, range(len(tasks)))
            while True:
                try:
                    yield results.next(WAKE_SECONDS)
                except multiprocessing.TimeoutError:
                    continue
                except StopIteration:
                    return
