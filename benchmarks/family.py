"""The four further machines beside scikit-learn's, on one thread.

    python -m benchmarks.family

It reads the real data in SVMSTUDIO_DATA, and takes about a minute.
"""

import numpy as np
from scipy.io import loadmat
from sklearn import datasets, svm
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import svmstudio
from benchmarks.solver.cases import moons, real_file, twenty_features
from benchmarks.solver.measuring import median_seconds
from svmstudio.svm.warmup import warm_up


def cases():
    """A name, the rows and their targets, and the settings of each estimator that is tried."""
    X, y = datasets.load_svmlight_file(str(real_file("heart_scale")))
    yield "heart_scale, 270 × 13", X.toarray(), y, {"NuSVC": {"gamma": 1 / 13}}
    table = {"NuSVC": {"nu": 0.3}, "OneClassSVM": {"nu": 0.1}}
    yield "4,000 × 20", *twenty_features(4_000), table
    cardio = scale(loadmat(real_file("cardio.mat"))["X"])
    yield "cardio, 1,831 × 21", cardio, None, {"OneClassSVM": {"gamma": 1 / 21}}
    concrete = np.loadtxt(real_file("concrete.csv"), delimiter=",", skiprows=1)
    tubes = {"SVR": {"C": 100, "gamma": 0.125, "epsilon": 1}, "NuSVR": {"C": 100, "gamma": 0.125}}
    yield "concrete, 1,030 × 8", scale(concrete[:, :-1]), concrete[:, -1], tubes
    friedman = datasets.make_friedman1(4_000, 10, noise=1, random_state=0)
    yield "Friedman, 4,000 × 10", *friedman, {"SVR": {"C": 10}, "NuSVR": {"C": 10}}
    X, y = moons(10_000)
    yield "10,000 points in the plane", X, y, table
    wave = np.sin(3 * X[:, 0]) + np.random.default_rng(0).normal(0, 0.2, len(X))
    yield "10,000 points round a curve", X[:, :1], wave, {"SVR": {}, "NuSVR": {}}


def measure(name, X, y, settings):
    ours, theirs = getattr(svmstudio, name), getattr(svm, name)
    (seconds, model), (peer_seconds, peer) = median_seconds(
        lambda: ours(n_jobs=1, **settings).fit(X, y), lambda: theirs(**settings).fit(X, y)
    )
    assert model.status_ == "converged", model.status_
    method = "predict" if "SVR" in name else "decision_function"
    f, peer_f = (getattr(each, method)(X[:1_000]) for each in (model, peer))
    difference = np.abs(f - peer_f).max()
    assert difference < 0.01 * np.ptp(peer_f), difference
    return (
        f"{seconds:.3g} s | {peer_seconds:.3g} s | {peer_seconds / seconds:.1f}× | {difference:.1g}"
    )


def main():
    warm_up()
    print("| Data | Machine | Ours | scikit-learn | Ratio | Largest difference in f |")
    print("|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for title, X, y, machines in cases():
            for name, settings in machines.items():
                row = measure(name, np.ascontiguousarray(X), y, settings)
                print(f"| {title} | `{name}` | {row} |", flush=True)


if __name__ == "__main__":
    main()
