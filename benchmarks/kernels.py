"""A typed formula beside the built-in kernel that it spells out, and the cost of 5,000 stories.

python -m benchmarks.kernels [formulas|stories]
"""

import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, make_classification, make_moons
from threadpoolctl import threadpool_limits

from benchmarks.solver.measuring import median_seconds
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.training import Trainer
from svmstudio.svm.warmup import warm_up

TABLES = {
    "moons, 300 × 2": partial(make_moons, 300, noise=0.25, random_state=0),
    "moons, 2,000 × 2": partial(make_moons, 2_000, noise=0.25, random_state=0),
    "moons, 20,000 × 2": partial(make_moons, 20_000, noise=0.25, random_state=0),
    "5,000 × 20": partial(make_classification, 5_000, 20, random_state=0),
    "digits, 1,797 × 64": partial(load_digits, return_X_y=True),
}


def fit(data, settings):
    return Trainer(threads=1).fit(data, settings).report.dual_objective


def formulas():
    print(f"{'Table':20}{'Kernel':11}{'Built-in, ms':>13}{'Formula, ms':>13}{'Ratio':>7}")
    for title, make in TABLES.items():
        X, y = make()
        data = Dataset(X, y, tuple(map(str, range(y.max() + 1))), numbered_features(X.shape[1]))
        for name in ("rbf", "poly", "laplacian"):
            typed = Settings(kernel="formula", formula=KERNELS[name].formula)
            works = (partial(fit, data, settings) for settings in (Settings(kernel=name), typed))
            with threadpool_limits(1):
                (own, optimum), (seconds, same) = median_seconds(*works, fewest_turns=3)
            assert abs(same - optimum) < 1e-2 * optimum
            print(f"{title:20}{name:11}{1e3 * own:13.1f}{1e3 * seconds:13.1f}{seconds / own:7.1f}")


def write_stories(path, count=5_000, topics=8, length=300, words=50_000):
    """Words by Zipf's law. A fifth of each story comes from its topic's own ranking of them."""
    random = np.random.default_rng(0)
    letters = np.array([*"abcdefghijklmnopqrstuvwxyz"])
    vocabulary = np.array(["".join(random.choice(letters, 4 + n % 6)) for n in range(words)])
    rankings = [random.permutation(words) for _ in range(topics)]
    chances = 1 / np.arange(1, words + 1) ** 1.15
    ranks = random.choice(words, (count, length), p=chances / chances.sum())
    with path.open("w") as file:
        for story, own in enumerate(ranks):
            own[::5] = rankings[story % topics][own[::5]]
            file.write(f"topic{story % topics}\t{' '.join(vocabulary[own])}\n")


def stories():
    with tempfile.TemporaryDirectory() as folder:
        table, model = Path(folder, "stories.tsv"), Path(folder, "model.json")
        write_stories(table)
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "svmstudio", "fit", table, "-o", model], check=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
        print(
            f"{table.stat().st_size / 1e6:.1f} MB of stories: {time.perf_counter() - began:.1f} s, "
            f"{peak:.0f} MB at the peak, and a model of {model.stat().st_size / 1e6:.1f} MB"
        )


if __name__ == "__main__":
    warm_up()
    for part in (stories, formulas):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
