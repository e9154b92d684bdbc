"""Our fit and LIBLINEAR's, and one fit measured in a process of its own."""

from functools import partial

from scipy import sparse
from sklearn import svm
from threadpoolctl import threadpool_limits

from benchmarks.solver.measuring import peak_memory, timed
from svmstudio import SVC


def shape(X):
    return f"{X.shape[0]:,} × {X.shape[1]:,}"


def our_fit(X, y, jobs=1, **settings):
    model = SVC(n_jobs=jobs, **settings).fit(X, y)
    assert model.status_ == "converged", model.status_
    return model


def liblinear(X, y):
    model = svm.LinearSVC(loss="hinge", tol=0.1, max_iter=1_000_000, random_state=0).fit(X, y)
    assert model.n_iter_ < model.max_iter
    return model


def fit_in_this_process(make, rows, settings):
    """The shape and bytes of the data, the seconds of one fit, and the process's peak bytes."""
    X, y = make(rows)
    our_fit(X[:6_000], y[:6_000], **settings)  # loads the compiled code
    with threadpool_limits(1):
        seconds, _ = timed(partial(our_fit, X, y, **settings))
    return shape(X), 12 * X.nnz if sparse.issparse(X) else X.nbytes, seconds, peak_memory()
