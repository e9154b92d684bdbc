"""Runs the tests of `sklearn.svm` that are installed with scikit-learn against our estimators.

    python scripts/scikit_learn_tests.py [PYTEST ARGUMENTS]

A case counts for an estimator if it makes one. docs/python.md gives the reason for each failure.
The exit status is 1 if fewer than nine in ten of the SVC cases pass.
"""

import functools
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import sklearn.svm

import svmstudio

NAMES = ("SVC", "NuSVC", "OneClassSVM", "SVR", "NuSVR")
FILES = ("test_svm.py", "test_sparse.py")
REQUIRED_SHARE = 0.9


class Tally:
    """A pytest plugin that puts our estimators in the place of scikit-learn's."""

    def __init__(self) -> None:
        self.made: set[str] = set()
        self.cases: dict[str, list[bool]] = defaultdict(list)
        self.failures: list[str] = []
        for name in NAMES:
            setattr(sklearn.svm, name, self._watched(getattr(svmstudio, name)))

    def _watched(self, estimator: Any) -> Any:
        """The class itself, with `sparse_output` on by default, and noting each use."""
        construct = estimator.__init__
        construct.__kwdefaults__["sparse_output"] = True

        @functools.wraps(construct)
        def noted(*arguments: Any, **keywords: Any) -> None:
            self.made.add(estimator.__name__)
            construct(*arguments, **keywords)

        estimator.__init__ = noted
        return estimator

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        self.made.clear()
        return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and not report.skipped:
            for name in self.made:
                self.cases[name].append(report.passed)
            if report.failed:
                self.failures.append(report.nodeid.rpartition("/")[2])


def main() -> int:
    tally, folder = Tally(), Path(sklearn.svm.__file__).parent / "tests"
    options = ["-q", "--tb=no", "-rN", "--disable-warnings", "-p", "no:cacheprovider"]
    # The project's own settings for pytest are not meant for these files.
    options += ["-c", os.devnull, "--rootdir", str(folder), "--confcutdir", str(folder.parents[1])]
    pytest.main([*(str(folder / name) for name in FILES), *options, *sys.argv[1:]], [tally])
    print(*(f"Failed: {failure}" for failure in tally.failures), sep="\n")
    for name in NAMES:
        print(f"{name}: {sum(tally.cases[name])} of {len(tally.cases[name])} cases pass")
    return int(not sum(tally.cases["SVC"]) >= REQUIRED_SHARE * len(tally.cases["SVC"]) > 0)


if __name__ == "__main__":
    sys.exit(main())
