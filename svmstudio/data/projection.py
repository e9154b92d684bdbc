"""How rows with any number of features become points in a plane, and back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.data.dataset import Dataset, feature_spans
from svmstudio.data.scaling import Scaling, learn_scaling
from svmstudio.data.sparse import Matrix, dense, dense_columns, is_sparse
from svmstudio.data.strings import without_strings

# Past this ratio between the two axes' spreads, equal scales would flatten the points to a line.
_MOST_UNEQUAL_SPREADS = 5.0
# Components are learned from a sample of about this size, so that choosing them is quick.
_SAMPLED_VALUES = 500_000
# On a column of so few values the points would pile up in lines.
_MOST_CODES = 5


@dataclass(frozen=True, eq=False)
class Plane:
    """The point (x, y) of a picture stands for the row origin + x·across + y·up."""

    origin: Floats
    across: Floats
    up: Floats

    @classmethod
    def of_two_features(cls) -> "Plane":
        return cls(np.zeros(2), np.array([1.0, 0.0]), np.array([0.0, 1.0]))

    def rows(self, points: Floats) -> Floats:
        return self.origin + points[:, :1] * self.across + points[:, 1:] * self.up

    def grid_rows(self, xs: Floats, ys: Floats) -> Floats:
        """The rows at every (x, y), with x running fastest."""
        return self.rows(np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))]))


@dataclass(frozen=True, eq=False)
class Projection:
    """Chosen once and then kept, so that editing a point never moves the others."""

    plane: Plane
    reader: Floats  # (columns, 2): a row is shown at (row − plane.origin) @ reader
    centre: Floats  # a typical row, which stands in for missing values
    labels: tuple[str, str]
    columns: tuple[int, ...]  # the columns on the axes; empty for principal components
    equal_scales: bool = True
    scale: str | None = None  # the scaling under which principal components were found
    through: Floats | None = None  # a row that the plane holds in place of the centre
    through_name: str = ""
    has_strings: bool = False  # No place on the plane then stands for a row.

    @cached_property
    def is_slice(self) -> bool:
        """Whether the model has more dimensions than the canvas shows."""
        return len(self.centre) > 2 or self.has_strings

    def points(self, X: Matrix) -> Floats:
        X = without_strings(X)
        if is_sparse(X):
            filled = replace(Scaling.identity(len(self.centre)), fill=self.centre).apply(X)
            return np.asarray(filled @ self.reader - self.plane.origin @ self.reader)
        if len(self.columns) == 2:
            shown = list(self.columns)
            is_whole = shown == list(range(X.shape[1]))
            return _filled(X if is_whole else X.take(shown, axis=1), self.centre[shown])
        return (_filled(X, self.centre) - self.plane.origin) @ self.reader


def default_projection(data: Dataset) -> Projection:
    """The first two columns, preferring numbers to categories, and measurements to codes."""
    numeric = {feature.name for feature in data.features if not feature.categories}
    names = data.columns
    is_code = np.zeros(len(names), dtype=np.bool_)
    if len(names) > 2 and len(data) > 4 * _MOST_CODES:
        steps = np.diff(np.sort(without_strings(_sample(data.X)), axis=0), axis=0) > 0
        is_code = steps.sum(axis=0) < _MOST_CODES
    order = np.lexsort((is_code, np.array([name not in numeric for name in names]))).tolist()
    return onto_columns(data, *order[:2])


def onto_columns(data: Dataset, *columns: int) -> Projection:
    """Two columns, or the only one. The others are held at their mean or commonest category."""
    centre = _typical_row(data)
    reader = np.zeros((len(centre), 2))
    reader[columns, range(len(columns))] = 1.0
    origin = np.where(reader.any(axis=1), 0.0, centre)
    across, up = (*(data.columns[column] for column in columns), "")[:2]
    points = _filled(dense_columns(data.X, columns), centre[list(columns)])
    plane = Plane(origin, reader[:, 0].copy(), reader[:, 1].copy())
    # A slice shows neither the margin's width nor its right angles, so it may fill the canvas.
    equal_scales = len(centre) == 2 and _spreads_are_alike(points)
    found = Projection(plane, reader, centre, (across, up), columns, equal_scales)
    return replace(found, has_strings=True) if data.has_strings else found


def onto_components(data: Dataset, scale: str = "none") -> Projection:
    """The first two principal components of the rows, scaled as the model scales them."""
    if len(data) < 2 or data.X.shape[1] < 2 or data.has_strings:
        return default_projection(data)
    sample = _sample(data.X)
    scaling = learn_scaling(sample, scale, impute=True)
    centre = _column_means(sample)
    centred = (_filled(sample, centre) - centre) / scaling.spread
    leading, shares = _leading_directions(centred)
    across, up = (f"PC{n} ({share:.0%} of the variance)" for n, share in enumerate(shares, 1))
    plane = Plane(centre, *(leading * scaling.spread))
    reader = (leading / scaling.spread).T
    equal_scales = _spreads_are_alike(centred @ leading.T)
    return Projection(plane, reader, centre, (across, up), (), equal_scales, scale)


def through_row(projection: Projection, row: Floats, name: str) -> Projection:
    """The parallel plane that holds this row. Every point keeps its position."""
    row, plane = _filled(row, projection.centre), projection.plane
    x, y = projection.points(row[np.newaxis])[0]
    plane = replace(plane, origin=row - x * plane.across - y * plane.up)
    return replace(projection, plane=plane, through=row, through_name=name)


def _sample(X: Matrix) -> Floats:
    total, count = X.shape[0], max(_SAMPLED_VALUES // X.shape[1], 50)
    return dense(X if total <= count else X[np.random.default_rng(0).choice(total, count, False)])


def _leading_directions(centred: Floats) -> tuple[Floats, Floats]:
    """The two directions of most variance as rows, and each one's share of all the variance."""
    centred = centred / (np.abs(centred).max() or 1.0)
    is_wide = centred.shape[1] > len(centred)
    variances, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    best = vectors[:, :-3:-1]
    leading = (np.linalg.qr(centred.T @ best).Q if is_wide else best).T
    # A direction's sign is arbitrary; fixing it gives the same picture on every machine.
    # Loadings can tie, as those of a two-way category do, and rounding must not choose.
    is_largest = np.abs(leading) >= (1 - 1e-9) * np.abs(leading).max(axis=1, keepdims=True)
    signs = np.sign(leading[[0, 1], is_largest.argmax(axis=1)])
    return leading * signs[:, np.newaxis], np.abs(variances[:-3:-1]) / (variances.sum() or 1.0)


def _typical_row(data: Dataset) -> Floats:
    row = _column_means(without_strings(data.X))
    for feature, span in feature_spans(data.features):
        if feature.categories:
            shares = row[span]
            shares[:] = np.arange(len(shares)) == shares.argmax()
    return row


def _column_means(X: Matrix) -> Floats:
    fill = learn_scaling(X, "none", impute=True).fill
    assert fill is not None
    return fill


def _filled(X: Floats, centre: Floats) -> Floats:
    missing = np.isnan(X)
    return np.where(missing, centre, X) if missing.any() else X


def _spreads_are_alike(points: Floats) -> bool:
    if points.shape[1] < 2:
        return False
    spreads = np.ptp(points, axis=0) if len(points) else np.zeros(2)
    return bool(spreads.min() == 0 or spreads.max() <= _MOST_UNEQUAL_SPREADS * spreads.min())
