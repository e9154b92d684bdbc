"""Runs the sections and prints each as a Markdown table."""

import multiprocessing
import statistics
from functools import partial

import numpy as np
from sklearn import svm
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from benchmarks.solver.__main__ import describe, heading, ms, row, run, times
from benchmarks.solver.measuring import fit_peer, median_seconds, peer_kinds, was_capped
from benchmarks.tables import cases
from benchmarks.tables.fitting import fit_in_this_process, liblinear, our_fit, shape
from svmstudio.analysis.grid import make_grid
from svmstudio.analysis.runners import Threads
from svmstudio.analysis.search import Plan, search
from svmstudio.base.parameters import Settings
from svmstudio.base.threads import usable_cores
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.data.folds import make_folds

# As in LinearSVC, many classes are each set against the rest.
LINEAR = {"kernel": "linear", "multiclass": "ovr"}


def beside_peers(ours, *peers):
    """Each one's median seconds and result. Our first call may compile, so it does not count."""
    ours()
    return median_seconds(ours, *peers)


def kernel_fits(groups):
    """The geometric mean is that of the first group."""
    kinds, ratios = peer_kinds(), []
    heading("Data", "Rows × features", "Settings", "Ours", *kinds, "Same predictions")
    for name, (make, settings) in (case for group in groups for case in group.items()):
        X, y = make()
        (seconds, ours), *peers = beside_peers(
            partial(our_fit, X, y, **settings),
            *(partial(fit_peer, kind, X, y, settings) for kind in kinds.values()),
        )
        ratios.append(peers[0][0] / seconds)
        some = X[:: len(y) // 500 + 1]
        agreement = np.mean(ours.predict(some) == peers[0][1].predict(some))
        assert agreement > 0.99, agreement
        cells = [f"{ms(t)}: {times(t / seconds, was_capped(peer))}" for t, peer in peers]
        row(name, shape(X), describe(settings), ms(seconds), *cells, f"{agreement:.1%}")
    counted = ratios[: len(groups[0])]
    mean, least = times(statistics.geometric_mean(counted)), times(min(counted))
    print(f"\nThe first {len(counted)} beside scikit-learn: geometric mean {mean}, least {least}")


def objective(model, X, y):
    """½‖w‖² + Σξ with a free bias, summed over the machines."""
    sides = model.classes_[-len(model.coef_) :]
    margins = np.where(y[:, np.newaxis] == sides, 1, -1) * (X @ model.coef_.T + model.intercept_)
    return (model.coef_**2).sum() / 2 + np.maximum(0, 1 - margins).sum()


def linear_fits():
    heading("Data", "Rows × features", "Ours", "LinearSVC", "Our objective", "LinearSVC's")
    for name, make in cases.LINEAR.items():
        X, y = make()
        (seconds, ours), (theirs, peer) = beside_peers(
            partial(our_fit, X, y, **LINEAR), partial(liblinear, X, y)
        )
        objectives = [f"{objective(model, X, y):,.2f}" for model in (ours, peer)]
        row(name, shape(X), ms(seconds), f"{ms(theirs)}: {theirs / seconds:.2f}×", *objectives)


def linear_predictions():
    heading("Data", "Rows × features", "Ours", "LinearSVC")
    for name, make in cases.LINEAR.items():
        X, y = make()
        ours, peer = our_fit(X[:5_000], y[:5_000], **LINEAR), liblinear(X[:5_000], y[:5_000])
        (seconds, _), (theirs, _) = beside_peers(partial(ours.predict, X), partial(peer.predict, X))
        row(name, shape(X), ms(seconds), f"{ms(theirs)}: {theirs / seconds:.2f}×")


def memory():
    heading("Data", "Rows × features", "Size of the data", "Fit", "Peak memory of the process")
    for name, make, usual, settings in (
        ("MNIST, 10 classes, RBF", cases.mnist, 4_000, {"C": 10}),
        ("Noisy (synthetic), linear", cases.noisy_plane, 20_000, LINEAR),
        ("Text (synthetic), linear", cases.zipf_texts, 5_000, LINEAR),
        ("Text (synthetic), RBF", cases.zipf_texts, 2_000, {}),
    ):
        for rows in (usual, 10 * usual):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                size, data, seconds, peak = pool.apply(fit_in_this_process, (make, rows, settings))
            row(name, size, f"{data / 1e6:,.0f} MB", ms(seconds), f"{peak / 1e6:,.0f} MB")


def cores():
    heading("Two classes, RBF", "Rows × features", "One thread", f"{usable_cores()} threads")
    for name, (X, y), settings in (
        ("One-hot (synthetic)", cases.one_hot(20_000), {}),
        ("Narrow kernel (synthetic)", cases.wrong_labels(), {"C": 100, "gamma": 0.5}),
    ):
        our_fit(X[:6_000], y[:6_000], **settings)
        works = (partial(our_fit, X, y, jobs, **settings) for jobs in (1, -1))
        (one, _), (many, _) = median_seconds(*works, fewest_turns=2)
        row(name, shape(X), ms(one), f"{ms(many)}: {times(one / many)}")


def searches():
    heading("MNIST", "Fits", "Ours", "GridSearchCV", "Largest difference in a score")
    X, y = cases.mnist(1_000)
    data = Dataset(X, y, tuple("0123456789"), numbered_features(X.shape[1]))
    axes = {"C": [0.3, 1, 3, 10, 30], "gamma": [0.003, 0.01, 0.03]}
    plan = Plan(data, make_grid(data, Settings(), axes), make_folds(data))
    peer = GridSearchCV(svm.SVC(), axes, cv=PredefinedSplit(plan.folds.assignment), refit=False)
    (seconds, ours), (theirs, _) = beside_peers(
        partial(search, plan, runner=Threads(1)), partial(peer.fit, X, y)
    )
    gap = np.abs(ours.scores.T.ravel() - peer.cv_results_["mean_test_score"]).max()
    row(shape(X), 75, ms(seconds), f"{ms(theirs)}: {times(theirs / seconds)}", f"{gap:.2%}")


USUAL = {
    "rbf": partial(kernel_fits, [cases.RBF, cases.WIDE]),
    "linear": linear_fits,
    "text": partial(kernel_fits, [cases.TEXT]),
    "predict": linear_predictions,
}
SECTIONS = USUAL | {"memory": memory, "cores": cores, "search": searches}


if __name__ == "__main__":
    run("tables", SECTIONS, USUAL)
