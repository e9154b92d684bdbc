import threading

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QPushButton

from svmstudio.base.errors import InputError
from svmstudio.gui.jobs import LatestJob
from tests.gui.driving import settle, wait_until


@pytest.fixture
def owner(qapp):
    return QObject()


def collecting(job):
    results = []
    job.result.connect(results.append)
    return results


def blocked(gate, value, started=None):
    def work(monitor):
        if started is not None:
            started.append(monitor)
        gate.wait()
        return value

    return work


def test_work_runs_elsewhere_and_reports_here(owner):
    job, threads = LatestJob(owner), []
    job.result.connect(lambda worker: threads.extend([worker, threading.current_thread()]))
    job.submit(lambda _: threading.current_thread())
    wait_until(lambda: not job.busy)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


@pytest.mark.parametrize(("patience", "expected"), [(None, [4]), (60_000, [0, 4])])
def test_the_newest_work_wins_and_only_a_patient_job_delivers_stale_results(
    owner, patience, expected
):
    job, gate = LatestJob(owner, patience_ms=patience), threading.Event()
    results = collecting(job)
    for value in range(5):
        job.submit(blocked(gate, value))
    gate.set()
    wait_until(lambda: not job.busy)
    assert results == expected


def test_patience_runs_out(owner):
    job, gate, monitors = LatestJob(owner, patience_ms=1), threading.Event(), []
    job.submit(blocked(gate, "slow", monitors))
    job.submit(lambda _: "next")
    wait_until(lambda: monitors and monitors[0].cancelled)
    gate.set()
    wait_until(lambda: not job.busy)


@pytest.mark.parametrize(("ending", "expected"), [("cancel", []), ("stop", ["so far"])])
def test_cancel_drops_the_result_and_stop_keeps_it(owner, ending, expected):
    job, gate, monitors = LatestJob(owner), threading.Event(), []
    results = collecting(job)
    job.submit(blocked(gate, "so far", monitors))
    wait_until(lambda: monitors)
    getattr(job, ending)()
    assert monitors[0].cancelled
    gate.set()
    job.submit(lambda _: "later", interrupt=False)
    wait_until(lambda: not job.busy)
    assert results == [*expected, "later"]


def test_partial_results_arrive_while_the_work_goes_on(owner):
    job, gate = LatestJob(owner), threading.Event()
    results = collecting(job)

    def work(_):
        yield "rough"
        gate.wait()
        yield "fine"

    job.submit(work)
    wait_until(lambda: results == ["rough"])
    assert job.busy
    gate.set()
    wait_until(lambda: not job.busy)
    assert results == ["rough", "fine"]


def test_a_resting_job_starts_only_the_last_work(owner):
    job, started = LatestJob(owner, rest_ms=5), []
    for value in range(3):
        job.submit(lambda _, value=value: started.append(value))
    wait_until(lambda: not job.busy)
    assert started == [2]


def test_a_fault_in_the_work_reaches_the_exception_hook(owner, qtbot):
    job = LatestJob(owner)
    with qtbot.captureExceptions() as caught:
        job.submit(lambda _: 1 / 0)
        wait_until(lambda: not job.busy)
    assert [kind for kind, *_ in caught] == [ZeroDivisionError]


def test_a_task_turns_a_refusal_into_one_message(window):
    def work(_):
        raise InputError("Line 3 is short.")

    window.run_task("Reading", work, pytest.fail)
    settle(window)
    assert window.errors == ["Line 3 is short."]


def test_a_long_task_appears_and_can_be_cancelled(window):
    gate, monitors, results = threading.Event(), [], []
    task = window.run_task("Reading", blocked(gate, "table", monitors), results.append)
    wait_until(task.isVisible)
    task.findChild(QPushButton).click()
    assert monitors[0].cancelled
    gate.set()
    settle(window)
    assert results == window.errors == []


def test_closing_does_not_wait_for_work(window):
    gate, monitors = threading.Event(), []
    window.run_task("Reading", blocked(gate, None, monitors), pytest.fail)
    wait_until(lambda: monitors)
    assert window.close()
    assert monitors[0].cancelled
    gate.set()
