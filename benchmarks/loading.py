"""Time and memory to load a table of 100,000 and 1,000,000 rows, beside pandas and scikit-learn.

Each load runs in a fresh process. Memory is the growth of its peak resident size. The two sides
take three turns each, and the medians are shown.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from svmstudio.data.tables import load_dataset

FEATURES = 10
TURNS = 3
KINDS = (
    "CSV",
    "CSV, decimal commas",
    "CSV, words and gaps",
    "CSV, one short row",
    "CSV, 100 short rows",
    "LIBSVM",
)
# macOS counts the peak in bytes, Linux in kilobytes.
_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024


def write(kind: str, rows: int, path: Path) -> None:
    random = np.random.default_rng(0)
    X, y = random.normal(size=(rows, FEATURES)).round(5), random.integers(3, size=rows)
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    if kind == "LIBSVM":
        dump_svmlight_file(X, y, str(path), zero_based=False)
        return
    if "words" in kind:
        frame["x0"] = frame["x0"].mask(random.random(rows) < 0.01)
        frame["x1"] = (1e6 * frame["x1"]).astype(int)
        for name in ("x2", "x3", "label"):
            frame[name] = random.choice(["north", "east", "south"], rows)
    frame.to_csv(path, index=False, **dialect(kind))
    if "short" in kind:
        lines = path.read_bytes().split(b"\n")
        for at in random.integers(1, rows, 1 if "one" in kind else 100):
            lines[at] = lines[at].rpartition(b",")[0]
        path.write_bytes(b"\n".join(lines))


def dialect(kind: str) -> dict[str, str]:
    return {"sep": ";", "decimal": ","} if "commas" in kind else {}


def ours(kind: str, path: Path) -> int:
    imported = load_dataset(path)
    return len(imported.dataset) + imported.skipped_rows


def peer(kind: str, path: Path) -> int:
    """The peer is told the format; our reader has to find it."""
    if kind == "LIBSVM":
        return len(load_svmlight_file(path)[0].toarray())
    return len(pd.read_csv(path, **dialect(kind)))


def measure(load: Callable[[str, Path], int], kind: str, path: Path) -> tuple[int, float, float]:
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    rows = load(kind, path)
    seconds = time.perf_counter() - start
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return rows, seconds, growth * _PEAK_UNIT / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run on small files")
    parser.add_argument("--rows", type=int, help="one size, in place of the two")
    args = parser.parse_args()
    sizes = (args.rows,) if args.rows else (2_000,) if args.quick else (100_000, 1_000_000)
    print(f"{'':<20}{'rows':>10}{'file MB':>9}{'s':>7}{'MB':>7}{'peer s':>8}{'MB':>7}{'× peer':>8}")
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as fresh,
    ):
        path = Path(folder) / "table"
        for kind in KINDS:
            for size in sizes:
                fresh.apply(write, (kind, size, path))
                turns = [
                    [fresh.apply(measure, (load, kind, path)) for load in (ours, peer)]
                    for _ in range(TURNS)
                ]
                assert all(rows == size for turn in turns for rows, _, _ in turn)
                (_, seconds, memory), (_, peer_seconds, peer_memory) = np.median(turns, axis=0)
                print(
                    f"{kind:<20}{size:>10,}{path.stat().st_size / 1e6:>9.1f}{seconds:>7.2f}"
                    f"{memory:>7.0f}{peer_seconds:>8.2f}{peer_memory:>7.0f}"
                    f"{seconds / peer_seconds:>8.1f}"
                )


if __name__ == "__main__":
    main()
