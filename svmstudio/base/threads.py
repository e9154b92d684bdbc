"""Shares compiled work, which releases the GIL, among the processor's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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
    # BLAS's own threads would only compete with these.
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        try:
            return list(pool.map(function, items))
        except BaseException:
            if on_failure:
                on_failure()
            raise


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
