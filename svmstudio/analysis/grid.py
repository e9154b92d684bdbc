"""The settings that a search tries: values of C, crossed with one parameter of the kernel."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Dataset
from svmstudio.data.scaling import learn_scaling
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.settings import MAX_DEGREE, Settings

Cell = tuple[int, int]  # (row, column): a value of the kernel's parameter, and one of C
SYMBOLS = {"C": "C", "gamma": "γ", "degree": "degree"}


@dataclass(frozen=True)
class Grid:
    base: Settings  # everything that is not searched
    costs: tuple[float, ...]  # C, ascending
    parameter: str | None = None  # "gamma" or "degree"; None leaves a single row
    values: tuple[float, ...] = ()  # ascending

    @property
    def shape(self) -> tuple[int, int]:
        return max(1, len(self.values)), len(self.costs)

    def parameters_at(self, cell: Cell) -> dict[str, float]:
        row, column = cell
        of_kernel = {self.parameter: self.values[row]} if self.parameter else {}
        return {"C": self.costs[column], **of_kernel}

    def settings_at(self, cell: Cell, base: Settings | None = None) -> Settings:
        row, column = cell
        settings = replace(base or self.base, C=self.costs[column])
        if self.parameter == "degree":
            return replace(settings, degree=int(self.values[row]))
        return replace(settings, gamma=self.values[row]) if self.parameter else settings

    def describe(self, cell: Cell) -> str:
        pairs = self.parameters_at(cell).items()
        return ", ".join(f"{SYMBOLS[name]} = {value:g}" for name, value in pairs)

    def covers(self, settings: Settings) -> bool:
        """Whether `settings` differ from the grid's own in the searched parameters alone."""
        return self.settings_at((0, 0), settings) == self.settings_at((0, 0))

    def cell_of(self, settings: Settings) -> Cell | None:
        value = getattr(settings, self.parameter) if self.parameter else None
        if settings.C not in self.costs or not self.covers(settings):
            return None
        if self.parameter and value not in self.values:
            return None
        return self.values.index(value) if self.parameter else 0, self.costs.index(settings.C)

    def complexity(self, cell: Cell) -> tuple[int, int]:
        """A sort key, simplest first: the lower degree, then the lower C, then the lower γ."""
        row, column = cell
        return (row, column) if self.parameter == "degree" else (column, row)

    def edges(self, cell: Cell) -> list[str]:
        """The sides of the grid that the cell touches, and beyond which more could be tried."""
        sides = []
        for name, value in self.parameters_at(cell).items():
            tried = self.costs if name == "C" else self.values
            if len(tried) > 1 and value == tried[0] and (name, value) != ("degree", 1):
                sides.append(f"the smallest {SYMBOLS[name]}")
            if len(tried) > 1 and value == tried[-1] and math.isfinite(value):
                sides.append(f"the largest {SYMBOLS[name]}")
        return sides

    def centred_on(self, cell: Cell) -> "Grid":
        """A grid of the same shape with the cell in its middle."""
        row, column = cell
        rows, columns = self.shape
        costs = _ladder(_rung(self.costs[column]) - columns // 2, columns)
        if self.parameter == "degree":
            first = min(max(1, int(self.values[row]) - rows // 2), MAX_DEGREE - rows + 1)
            return replace(self, costs=costs, values=tuple(range(first, first + rows)))
        values = _ladder(_rung(self.values[row]) - rows // 2, rows) if self.parameter else ()
        return replace(self, costs=costs, values=values)


def searched_parameter(kernel: str) -> str | None:
    return next((name for name in ("degree", "gamma") if name in KERNELS[kernel].parameters), None)


def make_grid(
    data: Dataset, settings: Settings, chosen: Mapping[str, Iterable[float]] | None = None
) -> Grid:
    """The usual ranges, except for the parameters whose values are `chosen`."""
    parameter = searched_parameter(settings.kernel)
    axes = {name: tuple(sorted(set(values))) for name, values in (chosen or {}).items()}
    for name, values in axes.items():
        _check_axis(settings, parameter, name, values)
    if parameter is None:
        return Grid(settings, axes.get("C") or _ladder(_rung(0.001), 13))
    costs = axes.get("C") or _ladder(_rung(0.1), 10)
    if parameter == "degree":
        return Grid(settings, costs, parameter, tuple(map(int, axes.get(parameter, range(1, 6)))))
    return Grid(settings, costs, parameter, axes.get(parameter) or _gammas(data, settings))


def _check_axis(
    settings: Settings, parameter: str | None, name: str, values: tuple[float, ...]
) -> None:
    if name not in ("C", parameter):
        raise InputError(
            f"{name} cannot be searched with the {settings.kernel} kernel. "
            f"Give values for C{f' or {parameter}' if parameter else ''}."
        )
    for value in values:
        replace(settings, **{name: value})  # type: ignore[arg-type]  # Settings checks it


def _gammas(data: Dataset, settings: Settings) -> tuple[float, ...]:
    """From a nearly linear boundary to islands: the range follows the units of the data."""
    scaled = learn_scaling(data.X, settings.scale, settings.impute).apply(data.X)
    # Not the variance of all values together, which columns far from each other would inflate.
    variance = float(scaled.var(axis=0).sum())
    typical = 1 / variance if 1e-200 < variance < 1e200 else 1.0
    return _ladder(_rung(typical) - 5, 10)


def _rung(value: float) -> int:
    return round(2 * math.log10(value))


def _ladder(first_rung: int, count: int) -> tuple[float, ...]:
    """Half-decade steps as round numbers: ..., 0.1, 0.3, 1, 3, 10, ..."""
    rungs = range(first_rung, first_rung + count)
    return tuple(float(f"{3 if rung % 2 else 1}e{rung // 2}") for rung in rungs)
