import os
import threading
from functools import partial

import pytest

from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.processes import in_own_process


def never_ending():
    yield os.getpid()
    threading.Event().wait()


def refusing():
    yield None
    raise InputError("No rows.")


def test_cancelling_ends_work_that_never_looks_at_its_monitor():
    items = in_own_process(never_ending, monitor := Monitor())
    process = next(items)
    monitor.cancel()
    with pytest.raises(Cancelled):
        next(items)
    with pytest.raises(ProcessLookupError):
        os.getpgid(process)


def test_errors_and_crashes_reach_the_caller():
    items = in_own_process(refusing, Monitor())
    assert next(items) is None
    with pytest.raises(InputError, match="No rows"):
        next(items)
    with pytest.raises(ChildProcessError):
        list(in_own_process(partial(os._exit, 1), Monitor()))
