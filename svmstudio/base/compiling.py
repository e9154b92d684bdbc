"""The one way in which this package compiles a function with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# `fastmath=True` would also assume that no value is infinite or NaN.
_FUSED = {"contract", "nsz"}
_REORDERED = _FUSED | {"reassoc"}


def compiled(function: Function) -> Function:
    """Compile on first use, release the GIL while running, and keep the result on disk."""
    return _compile(function, fastmath=_FUSED)


def compiled_sums(function: Function) -> Function:
    """As `compiled`, and sums may be added in any order, which lets them be vectorised."""
    return _compile(function, fastmath=_REORDERED)


def compiled_part(function: Function) -> Function:
    """For a function that only compiled code may call. With no Python entry it compiles sooner."""
    return _compile(function, fastmath=_FUSED, no_cpython_wrapper=True, _nrt=False)


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder for the cache is writable.
        return cast(Function, numba.njit(**options)(function))
