"""Runs a batch of fits on a Dask cluster."""

import time
from collections.abc import Generator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

from svmstudio import __version__
from svmstudio.analysis.runners import Batch, repeatable
from svmstudio.base.errors import InputError, import_extra
from svmstudio.base.monitor import Monitor

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Cluster:
    address: str
    connect_seconds: float = 10.0
    no_worker_seconds: float = 60.0

    def __call__(self, batch: Batch, monitor: Monitor) -> Generator[Any, None, None]:
        distributed = import_extra("distributed", "cluster")
        monitor.step(None, "Connecting to the scheduler")
        with self._connect(distributed) as client:
            try:
                self._check_installations(client)
                yield from self._gather(client, _submit(client, batch), monitor)
            except distributed.KilledWorker as error:
                raise InputError(
                    "Workers keep dying on the same fit, usually for lack of memory. "
                    "Give them more, or use fewer rows."
                ) from error
            except (OSError, CancelledError) as error:
                raise InputError(
                    f"The connection to the scheduler at {self.address} was lost. "
                    "Restart the cluster, or work without a scheduler."
                ) from error

    def _connect(self, distributed: Any) -> Any:
        # Given no address, Dask would start a cluster or join one named in its configuration.
        if not self.address.strip():
            raise InputError("The scheduler's address is empty. Give it as tcp://HOST:PORT.")
        try:
            return distributed.Client(
                self.address, timeout=self.connect_seconds, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"The scheduler at {self.address} cannot be reached. Check that it is running and "
                "that the address reads tcp://HOST:PORT, or work without a scheduler."
            ) from error

    def _check_installations(self, client: Any) -> None:
        remedy = f"Install SVM Studio {__version__} on the scheduler and on every worker."
        try:
            answers = [client.run_on_scheduler(_installed_version)]
        except Exception as error:  # Dask passes a remote failure on as any type at all.
            answers = [error]
        answers += client.run(_installed_version, on_error="return").values()
        # A connection that fails just now is no fault of the installation.
        versions = {answer for answer in answers if not isinstance(answer, OSError)}
        if any(isinstance(version, Exception) for version in versions):
            raise InputError(f"The cluster cannot import svmstudio. {remedy}")
        if others := sorted(versions - {__version__}):
            raise InputError(f"The cluster runs SVM Studio {', '.join(others)}. {remedy}")

    def _gather(
        self, client: Any, futures: list[Any], monitor: Monitor
    ) -> Generator[Any, None, None]:
        pending = set(futures)
        worker_seen = time.monotonic()
        while pending:
            # Polled, because Dask's own waits would sit out an empty or a lost cluster for ever.
            time.sleep(_POLL_SECONDS)
            for future in [future for future in pending if future.done()]:
                # A result dies with its worker. It is then computed again, and fetched later.
                try:
                    result = future.result(timeout=self.connect_seconds)
                except TimeoutError:
                    continue
                pending.remove(future)
                yield result
            workers = len(client.nthreads())
            if workers:
                worker_seen = time.monotonic()
            elif pending and time.monotonic() - worker_seen > self.no_worker_seconds:
                raise InputError(
                    f"The scheduler at {self.address} has no workers. "
                    f"Start one with: dask worker {self.address}"
                )
            text = "Working on the cluster" if workers else "Waiting for a worker"
            monitor.step(1 - len(pending) / len(futures), text)


def _submit(client: Any, batch: Batch) -> list[Any]:
    import dask.config

    # As a task, the data stays with the scheduler. Scattered, it would be lost with a worker.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        shared = client.submit(_share, _Parcel(batch), pure=False)
    count = len(batch.tasks)
    futures: list[Any] = client.map(_do_on_worker, [shared] * count, range(count), pure=False)
    return futures


class _Parcel:
    """Hides a dataclass from Dask, which would take it apart in search of futures."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch


def _share(parcel: _Parcel) -> Batch:
    return parcel.batch


def _do_on_worker(batch: Batch, index: int) -> Any:
    with repeatable():
        return batch.do(batch.tasks[index], Monitor())


def _installed_version() -> str:
    return __version__
