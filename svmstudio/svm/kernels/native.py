"""Compiles a kernel's `transform`. Kept apart so that the kernels import without numba."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba.extending import register_jitable

from svmstudio.svm.kernels.exponential import exp_of_negative

_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy"}
_SIGNATURE = "void(CPointer(float64), intp, CPointer(float64))"
_LOCK = threading.Lock()

register_jitable(forceinline=True, **_OPTIONS)(exp_of_negative)


def address_of(transform: Callable[..., None]) -> int:
    with _LOCK:
        return int(_compile(transform).address)


@cache
def _compile(transform: Callable[..., None]) -> Any:
    try:
        return numba.cfunc(_SIGNATURE, cache=True, **_OPTIONS)(transform)
    except RuntimeError:  # No folder for the cache is writable.
        return numba.cfunc(_SIGNATURE, **_OPTIONS)(transform)
