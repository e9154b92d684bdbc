"""How a large table is given cores and memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from numpy._core import multiarray

from svmstudio.base.threads import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_MANY_ROWS = 50_000  # With fewer, the threads would mostly wait for the GIL.
_MOST_THREADS = 4  # Each holds a copy or two of a column.


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], rows: int = _MANY_ROWS
) -> Iterator[Result]:
    """As `map`, but for a table of many rows, threads work a few items ahead of the caller."""
    if rows < _MANY_ROWS or (threads := min(usable_cores(), _MOST_THREADS)) == 1:
        yield from map(function, items)
        return
    pool, begun = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            begun.append(pool.submit(function, item))
            if len(begun) > 2 * threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def arrow_pool() -> Any:
    """jemalloc where pyarrow has it, since its default allocator asks for huge pages too."""
    import pyarrow as pa

    has_jemalloc = "jemalloc" in pa.supported_memory_backends()
    return pa.jemalloc_memory_pool() if has_jemalloc else pa.default_memory_pool()


@contextmanager
def small_pages() -> Iterator[None]:
    """Stops numpy from asking Linux for huge pages.

    A virtual machine may have to fetch each from its host, at several times the cost of small
    ones. The few passes over a table do not earn that back.
    """
    ask = getattr(multiarray, "_set_madvise_hugepage", lambda _: False)
    was_asking = ask(False)
    try:
        yield
    finally:
        if was_asking:  # Of loads that overlap, only the first finds it so.
            ask(True)
