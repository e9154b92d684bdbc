"""Runs library code that cannot be interrupted in a process of its own, which can be ended."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from svmstudio.base.files import is_broken_pipe
from svmstudio.base.monitor import Monitor

Item = TypeVar("Item")

_SECONDS_BETWEEN_CHECKS = 0.05
# Not multiprocessing, which would run the user's own main script again.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def in_own_process(
    work: Callable[[], Iterator[Item]], monitor: Monitor
) -> Generator[Item, None, None]:
    """What `work` yields or raises. All of that must pickle, and so must `work`."""
    command, pipe = [sys.executable, "-c", _START, *map(str, sys.path)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        threading.Thread(target=_end_if_cancelled, args=(process, monitor), daemon=True).start()
        try:
            with process.stdin:
                pickle.dump(work, process.stdin)
            while (message := pickle.load(process.stdout)) is not None:
                if isinstance(message, BaseException):
                    raise message
                yield message[0]
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            if isinstance(error, OSError) and not is_broken_pipe(error):
                raise
            monitor.check()
            raise ChildProcessError("the process ended early") from error
        finally:
            process.kill()


def _end_if_cancelled(process: "subprocess.Popen[bytes]", monitor: Monitor) -> None:
    while process.returncode is None and not monitor.cancelled:
        time.sleep(_SECONDS_BETWEEN_CHECKS)
    process.kill()


def serve() -> None:
    """The other process's side."""

    def send(message: object) -> None:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    try:
        for item in pickle.load(sys.stdin.buffer)():
            send([item])
    except Exception as error:
        send(error)
    else:
        send(None)
