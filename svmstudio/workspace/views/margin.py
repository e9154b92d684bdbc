"""The textbook's picture, drawn in the kernel's feature space.

Across is f(x) = w·φ(x) + b. Up is the first principal component of what remains of φ(x) once its
part along w is removed. With u = w·φ, those remainders have the kernel K − uuᵀ/‖w‖².
"""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.wording import shown
from svmstudio.data.dataset import sorted_classes
from svmstudio.data.sparse import Matrix
from svmstudio.learners.predictor import UNSCORED, Predictor
from svmstudio.plot.contours import Viewport
from svmstudio.plot.field import straight_layers
from svmstudio.plot.marks import Layers
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views import components
from svmstudio.workspace.views.view import (
    Placement,
    Probe,
    View,
    is_table_of_classes,
    of_features,
    projected,
    row_scores,
)


class MarginView(View):
    name = "margin"
    title = "Margin view"
    tip = "f(x) across, so that the boundary and the margins are straight and every side is exact"

    def __init__(self) -> None:
        self._values: _KernelValues | None = None
        self._direction: Floats | None = None

    @classmethod
    def applies(cls, document: Document) -> bool:
        return is_table_of_classes(document)

    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        classes, is_whole = document.data.classes, len(predictor.classes) == 2
        pair = _Pair.of(predictor, shown_pair(document, predictor.classes))
        inks = [classes.index(name) for name in pair.names]
        f = pair.f(row_scores(document, result, predictor))
        is_shown = np.isfinite(f)
        if not is_whole:
            is_shown &= np.isin(document.data.y, inks)
        rows = np.flatnonzero(is_shown)
        if not len(rows):
            return projected(document)
        points = np.full((len(document), 2), np.nan)
        points[rows, 0] = f[rows]
        points[rows, 1] = self._heights(document, predictor, rows, f[rows], pair.norm, draft)
        left, right = map(shown, pair.names)
        against = "" if is_whole else f": {left} against {right}"
        up = "First principal component"
        if pair.norm is not None:
            up = "Main direction along the boundary"
        probable = predictor if is_whole and predictor.goes_by_probability else None
        is_right = probable.decide(f[:, np.newaxis]) if probable else f > 0
        return _Strip(
            points=points,
            labels=(f"{_as_class(left)}  ←  f(x)  →  {_as_class(right)}", up),
            title=f"Margin view of {of_features(document)}{against}",
            caution="" if is_whole else "The other classes are not shown.",
            regions=np.where(is_shown, np.where(is_right, inks[1], inks[0]), UNSCORED),
            names=pair.names,
            inks=inks,
            probable=probable,
            has_margins=pair.machine is not None and bool(predictor.margin_levels),
            classes_shown=None if is_whole else inks,
            machine=None if is_whole else pair.machine,
        )

    def _heights(
        self,
        document: Document,
        predictor: Predictor,
        rows: Ints,
        f: Floats,
        norm: float | None,
        draft: bool,
    ) -> Floats:
        values = self._values
        if values is None or not values.serve(document.data.X, predictor, rows):
            if values is None or not np.array_equal(values.rows, rows):
                self._direction = None
            values = self._values = _KernelValues(document, predictor, rows)
        # Once centred, f is u.
        along_w = (f - f[values.landmarks].mean()) / norm if norm else np.zeros(len(f))
        u = along_w[values.landmarks]
        remainder, last = values.among - np.outer(u, u), self._direction
        if draft and last is not None and last.any():
            direction = components.refined_direction(remainder, last, values.size)
        else:
            direction = components.leading_directions(remainder, 1, values.size)[:, 0]
        if last is not None and direction @ last < 0:
            direction = -direction
        self._direction = direction
        heights: Floats = values.to_landmarks @ direction - along_w * (u @ direction)
        return heights - float(heights.mean())


def shown_pair(document: Document, classes: tuple[str, ...]) -> tuple[str, str]:
    """The document's own choice among these classes, or else the two largest. Sorted."""
    chosen = document.pair
    if chosen is None or len({*chosen} & {*classes}) < 2:
        counts = dict(zip(document.data.classes, document.data.class_counts, strict=True))
        first, second = sorted(sorted_classes(classes), key=lambda name: -counts[name])[:2]
        chosen = first, second
    first, second = sorted(chosen, key=classes.index)
    return first, second


@dataclass(frozen=True)
class _Pair:
    """Two classes and the score between them, which is positive for the second."""

    names: tuple[str, str]
    positive: int  # a column of the predictor's scores
    negative: int | None = None  # another, to be taken from it
    machine: int | None = None  # where one binary SVM decides between the two
    norm: float | None = None  # its ‖w‖

    @classmethod
    def of(cls, predictor: Predictor, names: tuple[str, str]) -> "_Pair":
        first, second = map(predictor.classes.index, names)
        for index, machine in enumerate(predictor.model.machines if predictor.model else ()):
            if {machine.positive, machine.negative} == {first, second}:
                names = names if machine.positive == second else names[::-1]
                return cls(names, index, machine=index, norm=_weight_norm(predictor, index))
        return cls(names, 0) if predictor.score_count == 1 else cls(names, second, first)

    def f(self, scores: Floats) -> Floats:
        own = scores[:, self.positive]
        return own if self.negative is None else own - scores[:, self.negative]


def _weight_norm(predictor: Predictor, index: int) -> float:
    if predictor.fit is not None:
        return predictor.fit.machines[index].weight_norm
    assert predictor.model is not None
    if predictor.support is None or predictor.model.kernel.is_linear:
        return float(np.linalg.norm(predictor.model.normals[index]))
    machine = predictor.model.machines[index]
    u = predictor.scores(predictor.support.vectors[machine.support])[:, index] - machine.intercept
    return float(np.sqrt(max(float(machine.coefficients @ u), 0.0)))


class _KernelValues:
    """K between the rows and some landmarks among them. A change of C leaves it as it is."""

    def __init__(self, document: Document, predictor: Predictor, rows: Ints) -> None:
        data = document.data
        self._X, self._scaling, self._kernel = data.X, predictor.scaling, _kernel_of(predictor)
        self.rows = rows
        self.landmarks = components.landmarks_among(rows, document.is_test)
        chosen = data.take(rows[self.landmarks])
        self.to_landmarks = components.kernel_values(predictor, data.X, rows, chosen)
        self.among = components.centred(self.to_landmarks[self.landmarks])
        self.size = float(np.trace(self.among))

    def serve(self, X: Matrix, predictor: Predictor, rows: Ints) -> bool:
        is_alike = X is self._X and _kernel_of(predictor) == self._kernel
        scales_alike = predictor.scaling.matches(self._scaling)
        return is_alike and scales_alike and np.array_equal(rows, self.rows)


def _kernel_of(predictor: Predictor) -> object:
    return predictor.model.kernel if predictor.model else None


@dataclass(frozen=True, eq=False, kw_only=True)
class _Strip(Placement):
    names: tuple[str, str]  # left and right
    inks: list[int]
    has_margins: bool
    probable: Predictor | None  # where f is that of a whole model that goes by probability

    @property
    def extent(self) -> Floats:
        reach = 1.0 if self.has_margins else 0.0
        return np.vstack([self.shown_points, (-reach, 0.0), (reach, 0.0)])

    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        return straight_layers(viewport, self.inks, self.has_margins, self.probable)

    def probe(self, x: float, y: float) -> Probe:
        if self.probable is None or self.probable.calibration is None:
            return Probe(self.names[x > 0], x)
        f = np.array([x])
        side = int(self.probable.decide(f))
        return Probe(self.names[side], x, float(self.probable.calibration.probabilities(f)[side]))


def _as_class(name: str) -> str:
    """On an axis, a name such as "−1" or "+" would be taken for a value of f."""
    return name if name[:1].isalpha() else f"class {name}"
