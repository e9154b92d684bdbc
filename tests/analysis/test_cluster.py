"""Every cluster here is started by the test itself, on loopback and with no dashboard."""

import json
import logging
import os
import socket
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from svmstudio.analysis.cluster import Cluster
from svmstudio.analysis.grid import make_grid
from svmstudio.analysis.search import Plan, search
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.cli import main
from svmstudio.data.folds import make_folds
from svmstudio.data.tables import write_dataset
from tests.analysis.examples import moons

distributed = pytest.importorskip("distributed")


@contextmanager
def local_cluster(workers, processes=False):
    with distributed.LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        scheduler_port=0,
        dashboard_address=None,
        # Even without a dashboard, the scheduler serves its health check over HTTP.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def problem():
    data = moons(200)
    return Plan(data, make_grid(data, Settings(scale="standard")), make_folds(data))


def test_a_cluster_that_loses_a_worker_gives_the_same_scores_as_threads(problem):
    expected = search(problem).fold_scores
    with local_cluster(2, processes=True) as cluster:
        killed = []

        def kill_a_busy_worker(fraction, _):
            if fraction and not killed:
                busy = max(cluster.scheduler.workers.values(), key=lambda w: len(w.processing))
                nanny = cluster.workers[busy.name]
                killed.append((fraction, busy.address))
                os.kill(nanny.pid, 9)

        result = search(
            problem, runner=Cluster(cluster.scheduler_address), monitor=Monitor(kill_a_busy_worker)
        )
        ((share_done, address),) = killed
        assert share_done < 1
        assert address not in cluster.scheduler.workers
    assert np.array_equal(result.fold_scores, expected, equal_nan=True)


def test_compare_gives_the_same_with_and_without_a_scheduler(tmp_path, capsys):
    write_dataset(tmp_path / "moons.csv", moons(60))

    def models(*flags):
        learners = "--learners", "svm,knn", "--folds", "3"
        assert main(["compare", str(tmp_path / "moons.csv"), *learners, "--json", *flags]) == 0
        return [model | {"seconds": 0} for model in json.loads(capsys.readouterr().out)["models"]]

    with local_cluster(1) as cluster:
        remote = models("--scheduler", cluster.scheduler_address)
        (worker,) = cluster.workers.values()
        assert worker.state.executed_count > 50
    assert remote == models("--jobs", "1") == models("--jobs", "3")


def test_tune_prints_the_same_with_and_without_a_scheduler(tmp_path, capsys):
    write_dataset(tmp_path / "moons.csv", moons())
    command = ["tune", str(tmp_path / "moons.csv"), "--kernel", "linear", "--json"]
    assert main(command) == 0
    alone = capsys.readouterr().out
    with local_cluster(1) as cluster:
        assert main([*command, "--scheduler", cluster.scheduler_address]) == 0
        (worker,) = cluster.workers.values()
        assert worker.state.executed_count >= 5
    assert capsys.readouterr().out == alone


@pytest.mark.parametrize(
    ("alteration", "message"),
    [
        ("import svmstudio; svmstudio.__version__ = '0.0'", "runs SVM Studio 0.0"),
        ("import sys; sys.modules['svmstudio'] = None", "cannot import svmstudio"),
    ],
)
def test_a_worker_without_this_version_is_refused(problem, alteration, message):
    with local_cluster(1, processes=True) as cluster:
        with distributed.Client(cluster, set_as_default=False) as client:
            client.run(exec, alteration, {})
        with pytest.raises(InputError, match=message):
            search(problem, runner=Cluster(cluster.scheduler_address))


def test_a_cluster_without_workers_says_how_to_start_one(problem):
    with local_cluster(0) as cluster, pytest.raises(InputError, match=r"no workers.*dask worker"):
        search(problem, runner=Cluster(cluster.scheduler_address, no_worker_seconds=0))


def test_a_scheduler_that_goes_away_gives_one_message(problem):
    with local_cluster(0) as cluster:
        monitor = Monitor(lambda fraction, _: fraction is not None and cluster.close())
        with pytest.raises(InputError, match="was lost"):
            search(problem, runner=Cluster(cluster.scheduler_address, 1.0), monitor=monitor)


def test_a_scheduler_that_cannot_be_reached_is_named(problem):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # Ours, and not listening: every connection is refused.
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address} cannot be reached"):
            search(problem, runner=Cluster(address, connect_seconds=0.3))


def test_the_missing_extra_is_named(problem, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install .*\[cluster\]"):
        search(problem, runner=Cluster(""))
