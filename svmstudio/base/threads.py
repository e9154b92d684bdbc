"""Shares compiled work, which releases the GIL, among the processor's cores."""

import importlib
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, lru_cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WAKE_SECONDS = 0.2  # On Windows, Ctrl+C cannot interrupt a wait, so none may be long.
_TANGLED = ("sklearn", "scipy", "pandas")  # Their modules import each other in circles.


def usable_cores() -> int:
    """The cores of this process, or fewer where OMP_NUM_THREADS says so, as joblib's workers do."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(limit))) if limit.isdecimal() else cores


def map_in_threads(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    threads: int | None = None,
    on_failure: Callable[[], None] | None = None,
) -> list[Result]:
    """The results in order. `on_failure` should make the calls that are under way end soon."""
    threads = min(len(items), threads or usable_cores())
    if threads <= 1:
        return [function(item) for item in items]
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        try:
            results = []
            for future in [pool.submit(function, item) for item in items]:
                while not future.done():
                    wait([future], WAKE_SECONDS)
                results.append(future.result())
            return results
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            if on_failure:
                on_failure()
            raise


@cache
def import_in_turn() -> None:
    """Let one thread at a time load the large libraries, which are imported when first needed.

    Python locks each module apart, and fails two threads that enter a circle at different places.
    It has no public hook that every import passes.
    """
    machinery: Any = importlib._bootstrap
    load, lock = machinery._find_and_load, threading.RLock()

    def load_in_turn(name: str, *rest: Any) -> Any:
        with lock if name.partition(".")[0] in _TANGLED else nullcontext():
            return load(name, *rest)

    machinery._find_and_load = load_in_turn


class _BlasLimit:
    """The limit holds for the whole process, so the first to come sets it and the last lifts it."""

    lock = threading.Lock()
    holders = 0
    undo = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would compete with ours, and cost more than small products gain."""
    with _BlasLimit.lock:
        if not _BlasLimit.holders:
            _BlasLimit.undo.enter_context(_blas("scipy.linalg" in sys.modules).limit(limits=1))
        _BlasLimit.holders += 1
    try:
        yield
    finally:
        with _BlasLimit.lock:
            _BlasLimit.holders -= 1
            if not _BlasLimit.holders:
                _BlasLimit.undo.close()


@lru_cache(maxsize=1)
def _blas(with_scipy: bool) -> Any:
    """Finding the libraries is slow, so it is repeated only once SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
