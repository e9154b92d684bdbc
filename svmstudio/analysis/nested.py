"""Nested validation: each fold is scored with settings that were chosen without its rows.

The inner folds of one outer fold are simply the other outer folds. A model that was trained
without folds i and j then serves twice: scored on j it helps to choose for i, and scored on i it
helps to choose for j. And the search that gives the final settings, on the outer folds, has already
scored every cell on each of them. So k folds take k(k + 1)/2 fits of a cell in place of k².
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from svmstudio.analysis.grid import Cell, Grid
from svmstudio.analysis.scoring import Metric, choose_metric
from svmstudio.analysis.search import PathScores, ScoreMap, Split
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds, make_folds

# With fewer folds none is left to train on, and with more the pairs outnumber plain inner folds.
_PAIRED_FOLDS = range(3, 10)
_INNER_FOLDS = 4

Place = tuple[int, int]  # a split, and one of its held-out sets
Paths = Mapping[tuple[int, int], PathScores]  # by the row of the grid and the split


@dataclass(frozen=True, eq=False)
class Nesting:
    data: Dataset
    folds: Folds
    splits: list[Split]  # the outer folds come first
    inner: list[list[Place]]  # for each outer fold, the sets that choose its settings

    @classmethod
    def of(cls, data: Dataset, folds: Folds) -> "Nesting":
        outer = range(folds.count)
        splits = [Split.of(folds, i) for i in outer]
        inner: list[list[Place]] = [[] for _ in outer]
        if folds.count in _PAIRED_FOLDS:
            for i, j in combinations(outer, 2):
                inner[i].append((len(splits), 1))
                inner[j].append((len(splits), 0))
                training = np.flatnonzero((folds.assignment != i) & (folds.assignment != j))
                splits.append(Split(training, splits[i].held_out + splits[j].held_out))
        else:
            for i in outer:
                for split in _own_splits(data, splits[i].training, folds.seed):
                    inner[i].append((len(splits), 0))
                    splits.append(split)
        return cls(data, folds, splits, inner)

    def splits_for(self, grid: Grid) -> range:
        """A single setting needs no inner folds."""
        return range(self.folds.count if grid.shape == (1, 1) else len(self.splits))

    def outcome(self, grid: Grid, metric: Metric, paths: Paths) -> tuple[Floats, Cell, Metric]:
        """The scores by (fold, metric), the final cell, and the metric that chose it."""
        places = [(fold, 0) for fold in range(self.folds.count)]
        outer = self._map(grid, metric, paths, places)
        if outer.best is None:  # A model without this metric is still tuned, for the usual one.
            outer = self._map(grid, choose_metric(None, self.data.target), paths, places)
        if outer.best is None:
            raise NoSolutionError(
                "No setting gave a model in every fold. Rescale the features, or try a finite C."
            )
        cells = (self._choice(outer, paths, fold) for fold in range(self.folds.count))
        scores = [outer.fold_scores[cell][fold] for fold, cell in enumerate(cells)]
        return np.array(scores), outer.best, outer.metric

    def _choice(self, outer: ScoreMap, paths: Paths, fold: int) -> Cell:
        """Of the cells that can be trained for this fold. With no evidence, the simplest."""
        grid, is_trained = outer.grid, np.isfinite(outer.fold_scores[:, :, fold]).any(axis=2)
        # An inner fold of a tiny table may have lost a class, and so have no model at all.
        places = [
            (split, place)
            for split, place in (self.inner[fold] if is_trained.size > 1 else ())
            if any(np.isfinite(paths[row, split].scores).any() for row in range(grid.shape[0]))
        ]
        if places:
            inner = self._map(grid, outer.metric, paths, places)
            inner.fold_scores[~is_trained] = np.nan
            if inner.best is not None:
                return inner.best
        cells = ((int(row), int(column)) for row, column in np.argwhere(is_trained))
        return min(cells, key=grid.complexity)

    def _map(self, grid: Grid, metric: Metric, paths: Paths, places: list[Place]) -> ScoreMap:
        rows = range(grid.shape[0])
        scores = [[paths[row, s].scores[:, place] for s, place in places] for row in rows]
        errors = [[paths[row, s].errors[:, place] for s, place in places] for row in rows]
        scored = np.concatenate([self.splits[s].held_out[place] for s, place in places])
        return ScoreMap(
            grid=grid,
            metric=metric,
            fold_scores=np.array(scores).swapaxes(1, 2),
            errors=np.sum(errors, axis=1),
            class_sizes=self.data.take(scored).class_counts,
        )


def _own_splits(data: Dataset, rows: Ints, seed: int) -> list[Split]:
    try:
        folds = make_folds(data.take(rows), _INNER_FOLDS, seed)
    except InputError:
        return []
    return [
        Split(rows[folds.training_rows(fold)], (rows[folds.validation_rows(fold)],))
        for fold in range(folds.count)
    ]
