"""The flags that say how to cross-validate, shared by `tune` and `compare`."""

import argparse
from typing import Any

from svmstudio.analysis.cluster import Cluster
from svmstudio.analysis.runners import Runner, Threads
from svmstudio.analysis.scoring import METRICS
from svmstudio.cli.output import note
from svmstudio.data.folds import DEFAULT_FOLDS


def add_search_options(group: Any) -> None:
    add = group.add_argument
    add("--folds", type=int, default=DEFAULT_FOLDS, metavar="K", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="shuffles the folds (default: 0)")
    add(
        "--metric",
        choices=list(METRICS),
        help="default: accuracy; rmse for a regression; balanced for one class",
    )
    add("--jobs", type=_jobs, metavar="N", help="threads (default, or -1: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="search on this Dask cluster instead")


def runner_from(args: argparse.Namespace) -> Runner:
    if args.scheduler is None:
        return Threads(args.jobs)
    if args.jobs is not None:
        note("--jobs has no effect on a cluster, whose workers have their own threads.")
    return Cluster(args.scheduler)


def _jobs(text: str) -> int | None:
    if text == "-1":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of threads. Use 1 or more.")
    return int(text)
