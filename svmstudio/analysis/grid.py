"""The settings that a search tries: two of the parameters that declare a `Sweep`, crossed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Number, Settings, Sweep, effective, in_force
from svmstudio.data.dataset import Dataset
from svmstudio.data.vocabulary import learn_encoding
from svmstudio.learners import PARAMETERS, same_settings
from svmstudio.svm.settings import TUBE

Cell = tuple[int, int]  # (row, column)


@dataclass(frozen=True)
class Grid:
    base: Settings  # everything that is not searched
    # By name and ascending: first those that change from column to column, then from row to row.
    values: Mapping[str, tuple[float, ...]]
    tube: float | None = None  # the ε of every cell, where the search chose it to suit the target

    @property
    def sweeps(self) -> dict[Number, Sweep]:
        return {p: sweep for p, sweep in searchable(self.base).items() if p.name in self.values}

    @property
    def parameters(self) -> list[Number]:
        return list(self.sweeps)

    @property
    def shape(self) -> tuple[int, int]:
        columns, rows = [*map(len, self.values.values()), 1, 1][:2]
        return rows, columns

    def parameters_at(self, cell: Cell) -> dict[str, float]:
        places = zip(self.values.items(), reversed(cell), strict=False)
        suited = {} if self.tube is None else {TUBE.name: self.tube}
        return {name: values[place] for (name, values), place in places} | suited

    def settings_at(self, cell: Cell) -> Settings:
        return self.base | self.parameters_at(cell)

    def describe(self, cell: Cell) -> str:
        values = self.parameters_at(cell)
        named = [p for p in (*self.parameters, TUBE) if p.name in values]
        return ", ".join(p.phrase(values[p.name]) for p in named) or "its only setting"

    def covers(self, settings: Settings) -> bool:
        """Whether `settings` differ from the grid's own in the searched parameters alone."""
        return same_settings(settings | self.parameters_at((0, 0)), self.settings_at((0, 0)))

    def cell_of(self, settings: Settings, used: Settings | None = None) -> Cell | None:
        """`used` are a fit's own settings, which hold the number for a rule such as "scale"."""
        if not self.covers(settings) or self.tube not in (None, settings[TUBE]):
            return None
        places = []
        for parameter in self.parameters:
            value = settings[parameter]
            value = used[parameter] if isinstance(value, str) and used else value
            if not isinstance(value, str):
                steps = enumerate(self.values[parameter.name])
                places += [place for place, step in steps if math.isclose(step, value)][:1]
        if len(places) < len(self.values):
            return None
        column, row = [*places, 0, 0][:2]
        return row, column

    def complexity(self, cell: Cell) -> list[int]:
        """A sort key, simplest first. A whole number, such as a degree, outranks any other."""
        places = zip(self.sweeps.items(), reversed(cell), strict=False)
        ranked = sorted(places, key=lambda each: not each[0][0].whole)
        return [-place if sweep.larger_is_simpler else place for (_, sweep), place in ranked]

    def edges(self, cell: Cell) -> list[str]:
        """The sides of the grid that the cell touches, and beyond which more could be tried."""
        sides, values = [], self.parameters_at(cell)
        for parameter, sweep in self.sweeps.items():
            value, tried = values[parameter.name], self.values[parameter.name]
            name = parameter.symbol or parameter.label.lower()
            if len(tried) > 1 and value == tried[0] > sweep.steps[0]:
                sides.append(f"the smallest {name}")
            if len(tried) > 1 and value == tried[-1] < sweep.steps[-1] and math.isfinite(value):
                sides.append(f"the largest {name}")
        return sides

    def centred_on(self, cell: Cell) -> "Grid":
        """A grid of the same shape with the cell in its middle."""
        middle, values = self.parameters_at(cell), {}
        for parameter, sweep in self.sweeps.items():
            count = len(self.values[parameter.name])
            values[parameter.name] = sweep.around(middle[parameter.name], count // 2, count)
        return replace(self, values=values)


def searchable(settings: Settings) -> dict[Number, Sweep]:
    numbers = (p for p in in_force(PARAMETERS, settings) if isinstance(p, Number))
    return {number: number.sweep for number in numbers if number.sweep}


def make_grid(
    data: Dataset,
    settings: Settings,
    chosen: Mapping[str, Iterable[float]] | None = None,
    *,
    brief: bool = False,
    crossed: str | None = None,
) -> Grid:
    """The usual ranges, or a `brief` part of them, except where values are `chosen`.

    Of more than two parameters it takes those with several chosen values, or the one to be
    `crossed` with the first, and then the earliest that no single value fixes.
    """
    sweeps, chosen, values = searchable(settings), dict(chosen or {}), {}
    tube = None
    if TUBE in in_force(PARAMETERS, settings):
        given = list(chosen.pop(TUBE.name, ()))
        if len(given) > 1:
            raise InputError("epsilon takes one value in a search. ν-SVR finds it for each cell.")
        if given:
            tube = TUBE.check(given[0])
        elif settings[TUBE] == TUBE.default:  # It is meant for a target with a spread of 1.
            tube = Sweep(0).around(TUBE.default * _target_spread(data), 0, 1)[0]
    names = [parameter.name for parameter in sweeps]
    if others := [name for name in chosen if name not in names]:
        remedy = f"Give values for {' or '.join(names)}" if names else "It has nothing to search"
        raise InputError(f"{others[0]} cannot be searched with this model. {remedy}.")
    for parameter, sweep in sweeps.items():
        if parameter.name in chosen:
            values[parameter.name] = tuple(sorted({*map(parameter.check, chosen[parameter.name])}))
        else:
            usual = sweep.alone if sweep.alone and len(sweeps) == 1 else sweep
            steps = _usual_values(usual, data, effective(PARAMETERS, settings))
            places = (usual.brief or range(0, len(steps), 2)) if brief else range(len(steps))
            values[parameter.name] = tuple(steps[place] for place in places)
    fixed = {name: values[name][0] for name in chosen if len(values[name]) == 1}
    varied = [name for name in names if name not in fixed and name in (*chosen, crossed)]
    if len(varied) > 2:
        raise InputError(f"A search crosses two parameters, not {', '.join(varied)}. Fix the rest.")
    axes = sorted(names, key=lambda name: (name not in varied, name in fixed))[:2]
    base = settings | {name: value for name, value in fixed.items() if name not in axes}
    return Grid(base, {name: values[name] for name in names if name in axes}, tube)


def _target_spread(data: Dataset) -> float:
    known = data.y[~np.isnan(data.y)]
    return (float(known.std()) if len(known) else 0.0) or 1.0


def _usual_values(sweep: Sweep, data: Dataset, settings: Settings) -> tuple[float, ...]:
    first = sweep.first
    if callable(first):
        first = first(learn_encoding(data.X, data.features, settings).apply(data.X))
    unit = _target_spread(data) if sweep.follows_target else 1
    return sweep.around(first * unit, 0, sweep.count)
