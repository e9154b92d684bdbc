import subprocess
import sys
from pathlib import Path

import numpy  # noqa: F401  (loads a BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from svmstudio.base.threads import map_in_threads, one_blas_thread


def blas_threads():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


def test_overlapping_limits_leave_the_users_setting():
    with threadpool_limits(2):
        before = blas_threads()
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_a_failure_is_raised_and_stops_the_rest():
    stopped = []
    assert map_in_threads(lambda x: 1 / x, [1, 2, 4], threads=2) == [1, 0.5, 0.25]
    with pytest.raises(ZeroDivisionError):
        map_in_threads(lambda x: 1 / x, [1, 0], threads=2, on_failure=lambda: stopped.append(True))
    assert stopped


# The second thread enters scikit-learn by a side door, while the first is half-way in.
RACE = """
import importlib, sys, time
from concurrent.futures import ThreadPoolExecutor
from svmstudio.base.threads import import_in_turn

import_in_turn()
slow = ("import", "sklearn._config")
sys.addaudithook(lambda event, given: (event, *given[:1]) == slow and time.sleep(0.3))
with ThreadPoolExecutor() as pool:
    first = pool.submit(importlib.import_module, "sklearn.metrics")
    while "sklearn" not in sys.modules:
        time.sleep(0)
    importlib.import_module("sklearn.base")
    first.result()
"""


def test_two_threads_may_be_the_first_to_need_scikit_learn():
    subprocess.run([sys.executable, "-c", RACE], check=True, cwd=Path(__file__).parents[2])
