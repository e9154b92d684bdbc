"""The one way in which this package compiles a function with numba.

While another process fills numba's cache, small problems need not wait for it: the same functions
can run as the plain Python that they are.
"""

import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# `fastmath=True` would also assume that no value is infinite or NaN.
_FUSED = {"contract", "nsz"}
_REORDERED = _FUSED | {"reassoc"}
# With a larger array than this, Python could take longer than compiling.
_MOST_INTERPRETED = 200_000

interpreting = threading.Event()  # While it is set, calls with small arrays compile nothing.


def compiled(function: Function, in_python: Function | None = None) -> Function:
    """Compile on first use, release the GIL while running, and keep the result on disk.

    `in_python` stands in for a function that Python cannot run.
    """
    return cast(Function, _Compiled(in_python or function, _jit(function, fastmath=_FUSED)))


def compiled_sums(function: Function) -> Function:
    """As `compiled`, and sums may be added in any order, which lets them be vectorised."""
    return cast(Function, _Compiled(function, _jit(function, fastmath=_REORDERED)))


def compiled_sparse(function: Function) -> Function:
    """As `compiled`, with plain arithmetic, for sums over scattered values.

    Vectorised, those need slow gather instructions; fused, each term waits longer for the last.
    """
    return cast(Function, _Compiled(function, _jit(function)))


def compiled_part(function: Function, in_python: Function | None = None) -> Function:
    """For a function that only compiled code may call. With no Python entry it compiles sooner."""
    native = _jit(function, fastmath=_FUSED, no_cpython_wrapper=True, _nrt=False)
    return cast(Function, _Part(in_python or function, native))


class _Part:
    """Compiled code calls the compiled function, and interpreted code the plain one."""

    def __init__(self, plain: Callable[..., Any], native: Any) -> None:
        update_wrapper(self, plain)
        self._plain, self._native = plain, native
        self._numba_type_ = native._numba_type_  # What numba takes this object for.

    def __call__(self, *arguments: Any) -> Any:
        return self._plain(*arguments)


class _Compiled(_Part):
    def __call__(self, *arguments: Any) -> Any:
        if interpreting.is_set() and all(
            getattr(each, "size", 0) <= _MOST_INTERPRETED for each in arguments
        ):
            return self._plain(*arguments)
        return self._native(*arguments)


def _jit(function: Callable[..., Any], **options: Any) -> Any:
    import numba  # Not above, since the window sets `interpreting` before numba is loaded.

    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder for the cache is writable.
        return numba.njit(**options)(function)
