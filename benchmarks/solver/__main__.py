"""Runs the sections and prints each as a Markdown table."""

import argparse
import copy
import multiprocessing
import platform
import statistics
from functools import partial

import numpy as np
import sklearn
from sklearn import svm
from threadpoolctl import threadpool_limits

from benchmarks.solver import cases
from benchmarks.solver.measuring import (
    check,
    fit_in_this_process,
    fit_peer,
    median_seconds,
    peer_kinds,
    timed,
    was_capped,
)
from svmstudio import SVC
from svmstudio.base.threads import usable_cores
from svmstudio.svm.warmup import warm_up


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def ms(seconds):
    return f"{seconds * 1e3:,.{1 if seconds < 0.1 else 0}f} ms"


def times(ratio, is_lower_bound=False):
    return f"{'> ' * int(is_lower_bound)}{ratio:,.{1 if ratio < 100 else 0}f}×"


def describe(settings):
    return (
        ", ".join(f"{k}={v:g}" if k != "kernel" else v for k, v in settings.items()) or "defaults"
    )


def cold_fits(source):
    kinds, ratios = peer_kinds(), []
    heading("Data", "Rows", "Settings", "Ours", *kinds, "Same predictions")
    for name, (X, y), settings in source():
        (seconds, ours), *peers = median_seconds(
            partial(SVC(n_jobs=1, **settings).fit, X, y),
            *(partial(fit_peer, kind, X, y, settings) for kind in kinds.values()),
        )
        ratios.append(peers[0][0] / seconds)
        cells = [f"{ms(t)}: {times(t / seconds, was_capped(peer))}" for t, peer in peers]
        agreement = check(ours, peers[0][1], X)
        row(name, f"{len(X):,}", describe(settings), ms(seconds), *cells, f"{agreement:.1%}")
    mean = statistics.geometric_mean(ratios)
    print(f"\nBeside scikit-learn: geometric mean {times(mean)}, least {times(min(ratios))}")


def warm_refits():
    heading("C", "Edit", "Warm", "Our cold fit", "scikit-learn")
    X, y = cases.moons(10_000)
    for C in (1, 100):
        settings = {"C": C, "gamma": 1.0}
        fitted = SVC(n_jobs=1, warm_start=True, **settings).fit(X, y)
        rows = np.random.default_rng(0).choice(fitted.support_, 9, replace=False)
        for trials in zip(*(cases.edits(X, y, settings, each) for each in rows), strict=True):
            spent = []
            for _, new_X, new_y, new_settings in trials:
                model = copy.deepcopy(fitted).set_params(**new_settings)
                warm, _ = timed(partial(model.fit, new_X, new_y))
                cold, _ = timed(partial(SVC(n_jobs=1, **new_settings).fit, new_X, new_y))
                theirs, peer = timed(partial(fit_peer, svm.SVC, new_X, new_y, new_settings))
                check(model, peer, new_X)
                spent.append((warm, cold, theirs))
            warm, cold, theirs = np.median(spent, axis=0)
            row(C, trials[0][0], ms(warm), *(f"{ms(t)}: {times(t / warm)}" for t in (cold, theirs)))


def predictions():
    heading("Model", "Support vectors", "Ours", "scikit-learn")
    for name, make in (("moons", cases.moons), ("20 features", cases.twenty_features)):
        X, y = make(102_000)
        ours, peer = (kind(tol=1e-6).fit(X[:2_000], y[:2_000]) for kind in (SVC, svm.SVC))
        (seconds, scores), (theirs, expected) = median_seconds(
            partial(ours.set_params(n_jobs=1).decision_function, X[2_000:]),
            partial(peer.decision_function, X[2_000:]),
        )
        np.testing.assert_allclose(scores, expected, atol=1e-3)
        row(name, len(ours.support_), ms(seconds), f"{ms(theirs)}: {times(theirs / seconds)}")


def all_cores():
    heading("Work", "One thread", f"{usable_cores()} threads")
    X, y = cases.twenty_features(110_000, classes=5)
    models = SVC(n_jobs=1), SVC()
    for name, work in (
        ("Fit, 5 classes, 10,000 × 20", lambda model: model.fit(X[:10_000], y[:10_000])),
        ("Predict 100,000 rows with it", lambda model: model.predict(X[10_000:])),
    ):
        (one, _), (many, _) = median_seconds(*(partial(work, model) for model in models))
        row(name, ms(one), f"{ms(many)}: {times(one / many)}")


def growth():
    heading("Rows of moons", "C", "Cold fit", "Peak memory of the process")
    for rows in (1_000, 10_000, 100_000):
        for C in (1, 100):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                seconds, peak = pool.apply(fit_in_this_process, (rows, C))
            row(f"{rows:,}", C, ms(seconds), f"{peak / 1e6:.0f} MB")


SECTIONS = {
    "planar": partial(cold_fits, cases.planar),
    "tables": partial(cold_fits, cases.tables),
    "hard": partial(cold_fits, cases.hard),
    "esl": partial(cold_fits, cases.esl),
    "warm": warm_refits,
    "predict": predictions,
    "cores": all_cores,
    "growth": growth,
}


def run(name, sections, usual):
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{name}")
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(sections)}")
    chosen = parser.parse_args().sections or usual
    if unknown := set(chosen) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    warm_up()
    print(
        platform.machine(), "Python", platform.python_version(), "scikit-learn", sklearn.__version__
    )
    with threadpool_limits(1):
        for section in chosen:
            print(f"\n## {section}\n")
            sections[section]()


if __name__ == "__main__":
    run("solver", SECTIONS, SECTIONS)
