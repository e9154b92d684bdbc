"""Runs the leaderboard's entries, all on the same folds, and proposes a set of them."""

import math
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module

import numpy as np
from msgspec.structs import replace as amended

from svmstudio.analysis.grid import Grid, make_grid, searchable
from svmstudio.analysis.nested import Nesting
from svmstudio.analysis.runners import Runner, Threads, repeatable
from svmstudio.analysis.scoring import METRICS, Metric, choose_metric, keyed_scores, task_metrics
from svmstudio.analysis.search import PathScores, score_path
from svmstudio.base.errors import Cancelled, InputError, NoSolutionError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings, changed, declared, effective, in_force
from svmstudio.data.folds import DEFAULT_FOLDS, make_folds
from svmstudio.data.tasks import Task
from svmstudio.learners import (
    LEARNER,
    LEARNERS,
    PARAMETERS,
    learner_for,
    same_settings,
    summary,
    task_of,
)
from svmstudio.learners.baselines import Baseline
from svmstudio.learners.learner import ScikitLearner
from svmstudio.learners.predictor import Predictor
from svmstudio.learners.probabilities import PROBABILITY, THRESHOLD
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.kernels import ALL_KERNELS
from svmstudio.svm.kernels.precomputed import Precomputed
from svmstudio.svm.settings import KERNEL
from svmstudio.theory.risk import true_risk
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import Entry, Record

# Kinds of model, simplest first: a kernel's name, or else a learner's; "tree" is both.
# Any other comes last.
_SIMPLEST_FIRST = (
    *("majority", "mean", "naive-bayes", "lda", "logistic", "linear", "perceptron", "tree", "knn"),
    *("spectrum", "poly", "rbf", "laplacian", "forest", "mlp"),
)
# Tried only by name: they find the same models as the learners with C.
_TWINS = ("nu-svm", "nu-svr")
# Nor these on text, whose thousands of terms they would hold for every row.
_DENSE_ONLY = ("naive-bayes", "lda", "perceptron")

_Task = tuple[int, int, int]  # an entry, a row of its grid, and a split


def complexity(settings: Settings) -> int:
    kind = settings[KERNEL] if _has_kernel(settings) else settings[LEARNER]
    return _SIMPLEST_FIRST.index(kind) if kind in _SIMPLEST_FIRST else len(_SIMPLEST_FIRST)


def ranking_metric(document: Document) -> Metric:
    suited = task_metrics(document.task)
    return next((metric for metric in suited if metric.name == document.metric), suited[0])


def is_in_use(entry: Entry, document: Document) -> bool:
    if entry.model is not None or document.model is not None:
        return entry.model is document.model
    return same_settings(edits.use_entry(document, entry).settings, document.settings)


def suited_kernels(document: Document) -> list[str]:
    """Those with a single optimum, which need nothing from the user."""
    names = (name for name in (*_SIMPLEST_FIRST, Precomputed.name) if name in ALL_KERNELS)
    return [name for name in names if not ALL_KERNELS[name].objection(document.training_data)]


def candidates(document: Document, learners: Collection[str] = ()) -> list[Entry]:
    """An entry for each learner that suits the task, or that is named, and for each of its kernels.

    They are standardised, and take the document's other minor settings, such as class weights.
    """
    suited = [name for name, learner in LEARNERS.items() if learner.task == document.task]
    if unsuited := [name for name in learners if name not in suited]:
        raise InputError(
            f"{unsuited[0]!r} is not a learner for {document.task}. Use: {', '.join(suited)}."
        )
    minor = {parameter.name for parameter in declared(PARAMETERS) if parameter.is_minor}
    kept = Settings(**{name: v for name, v in document.settings.items() if name in minor})
    entries = []
    skipped = _TWINS + _DENSE_ONLY * document.data.has_strings
    for name in dict.fromkeys(learners) or [name for name in suited if name not in skipped]:
        base = kept | {LEARNER.name: name, "scale": "standard"}
        if issubclass(LEARNERS[name], Baseline):
            base |= {THRESHOLD.name: None}
        if ranking_metric(document).name == "log-loss" and _has_kernel(base):
            base |= {PROBABILITY.name: True}
        for kernel in suited_kernels(document) if _has_kernel(base) else [KERNEL.default]:
            if kernel == "linear" and _is_centred_one_class(document):
                continue
            settings = _pinned(changed(PARAMETERS, base, {KERNEL.name: kernel}))
            is_tuned = bool(searchable(settings))
            entries.append(Entry(name=_title(settings), settings=settings, is_tuned=is_tuned))
    return sorted(entries, key=lambda entry: complexity(entry.settings))


def current_entry(document: Document, grid: Grid | None = None) -> Entry:
    """The document's own model. Pass the `grid` whose search chose its settings, if one did."""
    settings = _pinned(document.settings)
    for entry in document.entries:
        if is_in_use(entry, document):
            return entry
    if document.model is not None:
        name = "Loaded model"
    elif grid is not None:
        name = f"{_title(settings)}, from Tune"
    else:
        name = summary(settings)
    taken = {entry.name for entry in document.entries}
    names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return Entry(
        name=next(free for free in names if free not in taken),
        settings=settings,
        is_tuned=grid is not None,
        grid=grid.values if grid else {},
        model=document.model,
    )


def _pinned(settings: Settings) -> Settings:
    """Even no threshold is written out, or loading the entry would keep another model's."""
    is_classifier = task_of(settings) == Task.CLASSIFICATION
    decision = {THRESHOLD.name: settings[THRESHOLD]} if is_classifier else {}
    return effective(PARAMETERS, settings) | decision


def _is_centred_one_class(document: Document) -> bool:
    """No plane then parts the rows from the origin, which standardising puts in their midst."""
    return (
        document.task == Task.ONE_CLASS
        and isinstance(document.data.X, np.ndarray)
        and not document.data.has_strings
    )


def _has_kernel(settings: Settings) -> bool:
    return any(parameter.name == KERNEL.name for parameter in in_force(PARAMETERS, settings))


def _title(settings: Settings) -> str:
    title = LEARNER.text(settings[LEARNER])
    return f"{title}, {KERNEL.text(settings[KERNEL])}" if _has_kernel(settings) else title


@dataclass(frozen=True, eq=False)
class _Finished:
    task: _Task
    path: PathScores
    seconds: float
    failure: str = ""


@dataclass(frozen=True, eq=False)
class _Fits:
    """A `Batch` of all the paths of all the entries."""

    nesting: Nesting
    grids: dict[int, Grid]
    names: list[str]
    metric: str

    @cached_property
    def tasks(self) -> list[_Task]:
        return [
            (index, row, split)
            for index, grid in self.grids.items()
            for row in range(grid.shape[0])
            for split in self.nesting.splits_for(grid)
        ]

    def describe(self, task: _Task) -> str:
        return self.names[task[0]]

    def do(self, task: _Task, monitor: Monitor) -> _Finished:
        (index, row, place), data = task, self.nesting.data
        grid, split = self.grids[index], self.nesting.splits[place]
        # An inner split only chooses, by the ranking metric or else by the usual one.
        is_inner = place >= self.nesting.folds.count
        names = {self.metric, choose_metric(None, data.target).name} if is_inner else METRICS
        try:
            if issubclass(LEARNERS[grid.base[LEARNER]], ScikitLearner):
                import_module(
                    "sklearn.base"
                )  # Else the first entry's time would hold a second of it.
            began = time.thread_time()
            path = score_path(grid, row, data, split, monitor, [METRICS[name] for name in names])
        except Cancelled:
            raise
        except Exception as error:  # One learner's failure must cost only its own row.
            return _Finished(task, PathScores.blank(grid, data, split), 0.0, _explained(error))
        return _Finished(task, path, time.thread_time() - began)


def run_entries(
    document: Document,
    entries: Sequence[Entry],
    monitor: Monitor,
    runner: Runner | None = None,
    folds: int = DEFAULT_FOLDS,
    seed: int = 0,
) -> Iterator[Entry]:
    """Yields each entry with its record, as soon as it has one. Test rows choose nothing."""
    monitor.step(None, "Making the folds")
    data, blank = document.training_data, Record(fingerprint=document.fingerprint)
    metric = choose_metric(ranking_metric(document).name, data.target)
    grids: dict[int, Grid] = {}
    for index, entry in enumerate(entries):
        try:
            settings = edits.use_entry(document, entry).settings
            if entry.model is not None:
                yield _score_loaded(document, entry, SvmPredictor.of(entry.model), monitor)
            elif entry.is_tuned:
                grids[index] = make_grid(data, settings, entry.grid, brief=True)
            else:
                grids[index] = Grid(settings, {})
        except StudioError as error:
            yield replace(entry, record=amended(blank, failure=str(error)))
    if not grids:
        return
    nesting = Nesting.of(data, make_folds(data, folds, seed))
    fits = _Fits(nesting, grids, [entry.name for entry in entries], metric.name)
    expected = Counter(index for index, _, _ in fits.tasks)
    done: dict[int, list[_Finished]] = {index: [] for index in grids}
    with closing((runner or Threads())(fits, monitor)) as results:
        for result in results:
            done[index := result.task[0]].append(result)
            if len(done[index]) == expected[index]:
                parts = document, entries[index], nesting, grids[index], metric, done.pop(index)
                try:
                    finished = _conclude(*parts, monitor.silent())
                except Cancelled:
                    raise
                except Exception as error:
                    record = amended(blank, failure=_explained(error))
                    finished = replace(entries[index], record=record)
                yield finished


def _conclude(
    document: Document,
    entry: Entry,
    nesting: Nesting,
    grid: Grid,
    metric: Metric,
    results: list[_Finished],
    monitor: Monitor,
) -> Entry:
    """Chooses the settings, and trains them on all the training rows."""
    began, outer = time.thread_time(), nesting.folds.count
    failures = sorted((r.task, r.failure) for r in results if r.failure and r.task[2] < outer)
    if failures:
        raise NoSolutionError(failures[0][1])
    scores, cell, tuned_for = nesting.outcome(grid, metric, {r.task[1:]: r.path for r in results})
    settings = _pinned(grid.settings_at(cell))
    with repeatable():
        predictor = learner_for(settings, threads=1).fit(nesting.data, settings, monitor)
    monitor.check()
    if predictor.status is not None and not predictor.is_finished:
        raise NoSolutionError(predictor.status.explanation)
    by_fold = {
        each.key: [None if math.isnan(score) else score for score in column]
        for each, column in zip(METRICS.values(), scores.T.tolist(), strict=True)
        if not all(map(math.isnan, column))
    }
    record = amended(
        record_of(document, predictor, monitor),
        by_fold=by_fold,
        seconds=sum(result.seconds for result in results) + time.thread_time() - began,
        tuned_for=tuned_for.name if entry.is_tuned else "",
        fold_notes=nesting.folds.notes,
    )
    return replace(entry, settings=settings, record=record)


def _score_loaded(document: Document, entry: Entry, model: Predictor, monitor: Monitor) -> Entry:
    caveat = (
        "A loaded model may have seen these points, so it is neither cross-validated nor ranked."
    )
    return replace(entry, record=amended(record_of(document, model, monitor), caveat=caveat))


def record_of(document: Document, predictor: Predictor, monitor: Monitor) -> Record:
    """All that can be said of a model without training it again."""
    known = document.distribution if document.task == Task.CLASSIFICATION else None
    return Record(
        fingerprint=document.fingerprint,
        training=keyed_scores(predictor, document.training_data),
        test=keyed_scores(predictor, document.test_data),
        true_risk=true_risk(known, predictor, monitor).value if known else None,
        caveat=predictor.caveat,
    )


def _explained(error: Exception) -> str:
    if isinstance(error, StudioError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this learner. Use fewer rows."
    return f"It met an unexpected fault: {type(error).__name__}: {error}"
