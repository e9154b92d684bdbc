"""Timing, the peers, and the check of the answers."""

import resource
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from threadpoolctl import threadpool_limits

from benchmarks.solver.cases import moons
from svmstudio import SVC
from svmstudio.svm.warmup import warm_up

# LIBSVM needs hours for some cases. A ratio against a capped run is shown as a lower bound.
PEER_ITERATIONS = 10_000_000


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def median_seconds(*works, fewest_turns=1):
    """For each work, its median seconds and its last result, from up to 15 turns in about 4 s.

    They take turns, so that a change in the machine's speed affects all of them.
    """
    turns = []
    while len(turns) < fewest_turns or (len(turns) < 15 and sum(map(sum, turns)) < 4):
        seconds, results = zip(*map(timed, works), strict=True)
        turns.append(seconds)
    return list(zip(np.median(turns, axis=0), results, strict=True))


def fit_in_this_process(rows, C):
    """The seconds of one fit, and the peak bytes of the whole process."""
    warm_up()
    X, y = moons(rows)
    with threadpool_limits(1):
        [(seconds, model)] = median_seconds(lambda: SVC(C=C).fit(X, y))
    assert model.status_ == "converged"
    return seconds, peak_memory()


def peak_memory():
    status = Path("/proc/self/status")
    if status.exists():  # Linux's rusage would count the parent's peak too.
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def peer_kinds():
    kinds = {"scikit-learn": svm.SVC}
    if find_spec("sklearnex"):
        import daal4py
        from sklearnex.svm import SVC

        daal4py.daalinit(1)
        kinds["intelex"] = SVC
    return kinds


def fit_peer(kind, X, y, settings):
    # An iteration of intelex solves a whole block of variables. A cap only shortens a peer's time.
    limit = PEER_ITERATIONS if kind is svm.SVC else 100
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return kind(max_iter=limit, **settings).fit(X, y)


def was_capped(peer):
    return np.max(peer.n_iter_) >= peer.max_iter


def check(ours, peer, X):
    """Fails unless our answer is optimal. Returns the share of equal predictions."""
    assert ours.status_ == "converged", ours.status_
    rows = X[:2_000]
    agreement = np.mean(ours.predict(rows) == peer.predict(rows))
    if len(ours.classes_) == 2:
        # The peer is no oracle on hard cases, but its dual is a lower bound on the optimum.
        assert dual_objective(ours, peer) >= dual_objective(peer, peer) * (1 - 1e-4)
    else:
        assert agreement > 0.995
    return agreement


def dual_objective(model, peer):
    beta, vectors = model.dual_coef_[0], model.support_vectors_
    parameters = {"gamma": peer._gamma, "degree": peer.degree, "coef0": peer.coef0}
    gram = pairwise_kernels(vectors, metric=peer.kernel, filter_params=True, **parameters)
    return np.abs(beta).sum() - beta @ gram @ beta / 2
