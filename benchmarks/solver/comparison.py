"""This tree's `SVC` beside another tree's, in turns, by CPU time on one thread.

python -m benchmarks.solver.comparison OTHER_CLONE
"""

import argparse
import math
import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from benchmarks.solver import cases

SQUARED = {"loss": "squared_hinge"}


@cache
def work():
    """For each name: the data, the settings, and the edit that a warm refit follows, if any."""
    small, large = cases.moons(100), cases.moons(10_000)
    apart = small[0] + 5 * small[1][:, None], small[1]
    found = {
        "20 moons": (cases.moons(20), {}, None),
        "200 moons": (cases.moons(200), {}, None),
        "2,000 moons": (cases.moons(2_000), {}, None),
        "10,000 moons, C = 100": (large, {"C": 100}, None),
        "2,000 moons, linear, C = 1e3": (cases.moons(2_000), {"kernel": "linear", "C": 1e3}, None),
        "2,000 moons, squared hinge": (cases.moons(2_000), SQUARED, None),
        "10,000 moons, linear, squared hinge": (large, {"kernel": "linear", **SQUARED}, None),
        "100 points, hard margin": (apart, {"kernel": "linear", "C": math.inf}, None),
        "digits": (load_digits(return_X_y=True), {}, None),
        "3,000 × 20": (cases.twenty_features(3_000), {}, None),
    }
    for data in (small, large):
        for edit in ("move a support vector", "remove a support vector", "C + 10%"):
            found[f"{len(data[1]):,} moons, warm, {edit}"] = data, {"C": 1, "gamma": 1.0}, edit
    return found


def enter(tree):
    sys.path.insert(0, str(tree))
    import svmstudio

    assert Path(svmstudio.__file__).is_relative_to(tree), f"{tree} is not a clone"
    threadpool_limits(1)


def turn(name):
    """The median seconds of the fits that a twentieth of a second allows, and the objective."""
    from svmstudio import SVC

    (X, y), settings, edit = work()[name]
    seconds, began = [], time.process_time()
    while time.process_time() - began < 0.05:
        model, rows = SVC(n_jobs=1, warm_start=bool(edit), **settings), (X, y)
        if edit:
            edits = cases.edits(X, y, settings, model.fit(X, y).support_[0])
            *rows, changed = next(rest for title, *rest in edits if title == edit)
            model.set_params(**changed)
        before = time.process_time()
        model.fit(*rows)
        seconds.append(time.process_time() - before)
    assert model.status_ == "converged", name
    return statistics.median(seconds), model.dual_objective_


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.solver.comparison")
    parser.add_argument("other", type=Path, help="the root of another clone")
    parser.add_argument("--turns", type=int, default=15)
    options, context = parser.parse_args(), multiprocessing.get_context("spawn")
    trees = Path(__file__).resolve().parents[2], options.other.resolve()
    pools = [ProcessPoolExecutor(1, context, enter, (tree,)) for tree in trees]
    print("| Work | This tree | The other | Its time ÷ ours |\n|---|---|---|---|")
    ratios = []
    for name in work():
        # The first turn loads the compiled code.
        first, *turns = (
            [pool.submit(turn, name).result() for pool in pools] for _ in range(options.turns + 1)
        )
        assert math.isclose(first[0][1], first[1][1], rel_tol=1e-4), f"{name}: the optima differ"
        ours, theirs = ([each[side][0] for each in turns] for side in (0, 1))
        ratios.append(statistics.median(b / a for a, b in zip(ours, theirs, strict=True)))
        cells = " | ".join(f"{1e3 * statistics.median(each):.2f} ms" for each in (ours, theirs))
        print(f"| {name} | {cells} | {ratios[-1]:.2f}× |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}×, least {min(ratios):.2f}×")


if __name__ == "__main__":
    main()
