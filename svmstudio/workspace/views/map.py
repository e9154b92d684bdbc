"""All classes at once: the rows are laid out by their scores, and the shading interpolates those.

The layout stays still while the model changes, so that only the shading has to follow.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.data.sparse import Matrix
from svmstudio.learners.predictor import UNSCORED, Predictor
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.field import fading_layers
from svmstudio.plot.marks import Layers
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views import components
from svmstudio.workspace.views.view import (
    Placement,
    Probe,
    View,
    class_inks,
    is_table_of_classes,
    of_features,
    projected,
    row_scores,
)

LEAST_AGREEMENT = 0.99
_MOST_FLAT_CLASSES = 4  # The scores of more do not fit in a plane, and need t-SNE.
_ANCHORS = 2_000  # rows that are laid out themselves; the others follow their neighbours
_FEWEST_FOR_TSNE = 10
_COMPONENTS = 10
_PARTING_STEPS = 120
_POINT_SIZE = 0.08  # roughly, in the layout's standard deviations
# Beside the scores, whose total spread is 1: the features, and a gap between predicted classes.
_FEATURE_SPREAD, _CLASS_GAP = 0.5, 0.5

_NODES, _DRAFT_NODES = 260, 130  # along each axis of the shading
_NEIGHBOURS = 8
_SOFTNESS = 0.02  # in the layout's standard deviations, as are these three
_FADE_FROM, _FADE_TO, _BORDERS_TO = 0.2, 0.7, 1.2


class MapView(View):
    name = "map"
    title = "Map"
    tip = "Every class in its region, with the rows laid out by the model's scores"

    def __init__(self) -> None:
        self._layout: Embedding | None = None
        self._offered: object = None

    @classmethod
    def applies(cls, document: Document) -> bool:
        return is_table_of_classes(document)

    @classmethod
    def suits(cls, document: Document) -> bool:
        return cls.applies(document) and int(np.count_nonzero(document.data.class_counts)) > 2

    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        rows = _ScoredRows.of(document, result, predictor)
        if not len(rows.scored):
            return projected(document)
        if layout is not self._offered and isinstance(layout, Embedding) and layout.is_of(document):
            self._layout = self._offered = layout
        if self._layout is None or not self._layout.is_of(document) or self._layout.is_premature:
            self._layout = _flat_layout(rows)
        elif not self._layout.has_placed(rows):
            self._layout = _carried_over(self._layout, rows)
        layout = self._layout
        placement = _Map(
            points=layout.points,
            labels=("", ""),
            has_units=False,
            title=f"Map of {of_features(document)}",
            caution="Shading is interpolated; distances have no units.",
            layout=layout,
            lay_out=partial(_best_layout, rows),
            rows=rows,
            inks=class_inks(document, predictor),
        )
        if draft:
            return placement
        winners = layout.fine.winners_at(layout.points, rows.scores[layout.anchors])
        regions = np.array([*placement.inks, UNSCORED], np.intp)[winners]
        is_poor = not layout.is_final or rows.agreement(winners) < LEAST_AGREEMENT
        is_hopeless = layout.is_final and layout.predictor is predictor
        return replace(placement, regions=regions, wants_layout=is_poor and not is_hopeless)


@dataclass(frozen=True, eq=False)
class _ScoredRows:
    """A document's rows as one model sees them."""

    document: Document
    predictor: Predictor
    scored: Ints
    scores: Floats  # (rows, classes): the largest is the prediction's; 0 for an unscored row

    @classmethod
    def of(cls, document: Document, result: Result, predictor: Predictor) -> "_ScoredRows":
        raw = row_scores(document, result, predictor)
        is_scored = np.isfinite(raw.sum(axis=1))
        scores = _class_scores(predictor, np.where(is_scored[:, np.newaxis], raw, 0.0))
        return cls(document, predictor, np.flatnonzero(is_scored), scores)

    @cached_property
    def winners(self) -> Ints:
        winners: Ints = self.scores[self.scored].argmax(axis=1)
        return winners

    def agreement(self, regions: Ints) -> float:
        return float(np.mean(regions[self.scored] == self.winners))


def _class_scores(predictor: Predictor, raw: Floats) -> Floats:
    scores = predictor.confidences(raw).T.copy()
    # Where votes tie, the class with the best worst score need not be the one that is predicted.
    winners = predictor.decide(raw)
    tied = np.flatnonzero(scores.argmax(axis=1) != winners)
    scores[tied, winners[tied]] = scores[tied].max(axis=1) + 0.01
    return scores


@dataclass(frozen=True, eq=False)
class Embedding:
    document: Document
    predictor: Predictor  # whose scores it was made from
    points: Floats  # of every row, in standard deviations
    anchors: Ints  # the rows whose scores are interpolated
    is_final: bool  # False: a slower method would do better

    def is_of(self, document: Document) -> bool:
        old, new = self.document, document
        return old.data.features is new.data.features and old.source == new.source

    @property
    def is_premature(self) -> bool:
        """Machines that were still unsolved put the rows on a few lines."""
        return not (self.is_final or self.predictor.is_finished)

    def has_placed(self, rows: _ScoredRows) -> bool:
        is_same = rows.document.data.X is self.document.data.X
        return is_same and not np.isnan(self.points[rows.scored, 0]).any()

    @cached_property
    def fine(self) -> "_Shading":
        return _Shading(self, _NODES)

    @cached_property
    def coarse(self) -> "_Shading":
        return _Shading(self, _DRAFT_NODES)


def _layout(rows: _ScoredRows, points: Floats, anchors: Ints, is_final: bool) -> Embedding:
    placed = np.full((len(rows.document), 2), np.nan)
    placed[rows.scored] = points
    return Embedding(rows.document, rows.predictor, placed, anchors, is_final)


def _standardised(points: Floats) -> Floats:
    spreads = points.std(axis=0)
    scaled: Floats = (points - points.mean(axis=0)) / np.where(spreads > 0, spreads, 1.0)
    return scaled


def _flat_layout(rows: _ScoredRows) -> Embedding:
    """The first two principal components of the scores, which cost nothing."""
    anchors = components.sample_of(rows.scored, _ANCHORS)
    scores = rows.scores[rows.scored] - rows.scores[rows.scored].mean(axis=0)
    if scores.shape[1] == 2:  # The two scores mirror each other, so the features give the height.
        points = np.column_stack([scores[:, 1], _Description(rows, anchors).of(rows)[:, 4]])
    else:
        directions = np.linalg.eigh(scores.T @ scores)[1][:, :-3:-1]
        points = scores @ directions
        points *= np.where((points**3).sum(axis=0) < 0, -1.0, 1.0)
    layout = _layout(rows, _standardised(points), anchors, is_final=False)
    # Rows pile up where their scores are alike: in classes that lie far apart, or under a tree.
    places = len(np.unique((layout.points[anchors] / _POINT_SIZE).round(), axis=0))
    is_spread = places > 0.7 * min(len(anchors), 600)
    is_enough = is_spread and len(np.unique(rows.winners)) <= _MOST_FLAT_CLASSES
    return replace(layout, is_final=is_enough)


def _best_layout(rows: _ScoredRows, monitor: Monitor) -> Embedding:
    """The first of three that is true enough: the flat one, that with more room, and t-SNE."""
    flat = _flat_layout(rows)
    if flat.is_final and _is_true(flat, rows):
        return flat
    monitor.step(None, "Laying out the map")
    anchors = flat.anchors
    described, own = _Description(rows, anchors).of(rows), np.searchsorted(rows.scored, anchors)

    def around(places: Floats) -> Embedding:
        places = _parted(_standardised(places), monitor)
        points = _among_neighbours(described, described[own], places)
        points[own] = places
        return _layout(rows, points, anchors, is_final=True)

    # The features, and failing them a little noise, part rows whose scores are the same.
    noise = 1e-3 * np.random.default_rng(0).normal(size=(len(own), described.shape[1]))
    features = (described[own] + noise)[:, 2 * rows.scores.shape[1] :][:, :2]
    start, is_tiny = flat.points[anchors] + 0.2 * features, len(own) < _FEWEST_FOR_TSNE
    if is_tiny or len(np.unique(rows.winners)) <= _MOST_FLAT_CLASSES:
        roomy = around(start)
        if is_tiny or _is_true(roomy, rows):
            return roomy
    from sklearn.manifold import TSNE

    perplexity = min(30.0, (len(own) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, init=1e-4 * start, max_iter=400, angle=0.7, random_state=0)
    return around(tsne.fit_transform(described[own] + noise).astype(np.float64))


def _is_true(layout: Embedding, rows: _ScoredRows) -> bool:
    regions = layout.fine.winners_at(layout.points, rows.scores[layout.anchors])
    return rows.agreement(regions) >= LEAST_AGREEMENT


def _parted(points: Floats, monitor: Monitor) -> Floats:
    """Points that would hide each other push each other away, so that every one can be seen."""
    from scipy.spatial import KDTree

    stretch = np.array([1.6, 1.0])  # as the canvas is wider than it is high
    points, gap = points * stretch, min(0.13, float(np.sqrt(7 / len(points))))
    for _ in range(_PARTING_STEPS):
        monitor.check()
        distances, nearest = KDTree(points).query(points, list(range(2, 8)))
        away = points[:, np.newaxis] - points[nearest.clip(max=len(points) - 1)]
        pushes = (gap - distances).clip(min=0) / np.maximum(distances, 1e-9)
        points = points + 0.3 * np.einsum("ij,ijk->ik", pushes, away)
    return _standardised(points)


def _carried_over(old: Embedding, rows: _ScoredRows) -> Embedding:
    """After an edit of the rows, those that are left stay where they were."""
    predictor, X = rows.predictor, old.document.data.X
    anchors = components.sample_of(rows.scored, _ANCHORS)
    description = _Description(rows, anchors)
    with np.errstate(all="ignore"):
        scores = _class_scores(predictor, np.nan_to_num(predictor.scores(X[old.anchors])))
    known = description.describe(X, old.anchors, scores)
    points = _among_neighbours(description.of(rows), known, old.points[old.anchors])
    return replace(_layout(rows, points, anchors, old.is_final), predictor=old.predictor)


class _Description:
    """What makes rows neighbours: their scores, their prediction, and some principal components."""

    def __init__(self, rows: _ScoredRows, anchors: Ints) -> None:
        X, self._predictor = rows.document.data.X, rows.predictor
        landmarks = rows.scored[components.landmarks_among(rows.scored, rows.document.is_test)]
        self._landmarks = rows.document.data.take(landmarks)
        K = components.centred(self._kernel(X, landmarks))
        directions = components.leading_directions(K, _COMPONENTS, float(np.trace(K)))
        self._directions = directions * _FEATURE_SPREAD / _total_spread(K @ directions)
        self._spread = _total_spread(rows.scores[anchors])

    def of(self, rows: _ScoredRows) -> Floats:
        return self.describe(rows.document.data.X, rows.scored, rows.scores[rows.scored])

    def describe(self, X: Matrix, rows: Ints, scores: Floats) -> Floats:
        gaps = _CLASS_GAP * np.eye(scores.shape[1])[scores.argmax(axis=1)]
        return np.hstack([scores / self._spread, gaps, self._kernel(X, rows) @ self._directions])

    def _kernel(self, X: Matrix, rows: Ints) -> Floats:
        return components.kernel_values(self._predictor, X, rows, self._landmarks)


def _total_spread(values: Floats) -> float:
    return float(np.sqrt(values.var(axis=0).sum())) or 1.0


def _among_neighbours(described: Floats, known: Floats, places: Floats) -> Floats:
    """Each row between those of its nearest known rows that lie together on the map."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(4, len(known)), algorithm="brute").fit(known)
    distances, nearest = search.kneighbors(described)
    near = places[nearest]
    is_together = np.linalg.norm(near - near[:, :1], axis=2) < _FADE_FROM
    weights = is_together / (distances**2 + 1e-12)
    points: Floats = np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), near)
    return points


class _Shading:
    """A mesh over a layout, with the weights that carry the anchors' scores to its nodes."""

    def __init__(self, layout: Embedding, nodes: int) -> None:
        from scipy.sparse import csr_array
        from scipy.spatial import KDTree

        anchors = layout.points[layout.anchors]
        low, high = np.nanmin(layout.points, axis=0), np.nanmax(layout.points, axis=0)
        self.mesh = Mesh(*np.linspace(low - _FADE_TO, high + _FADE_TO, nodes).T.copy())
        ranks = list(range(1, min(_NEIGHBOURS, len(anchors)) + 1))
        distances, nearest = KDTree(anchors).query(self.mesh.points, ranks)
        weights = 1 / (distances**2 + _SOFTNESS**2)
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(0, weights.size + 1, len(ranks))
        shape = len(weights), len(anchors)
        self._weights: Any = csr_array((weights.ravel(), nearest.ravel(), starts), shape=shape)
        nearness = np.interp(distances[:, 0], (_FADE_FROM, _FADE_TO), (1.0, 0.0))
        self.nearness = nearness.reshape(self.mesh.shape)
        self.is_known = (distances[:, 0] < _BORDERS_TO).reshape(self.mesh.shape)

    def field(self, anchor_scores: Floats) -> Floats:
        """The scores with the axes (y, x, class)."""
        # Without a floor, a third class could win a sliver between two that reject each other.
        if (lead := float(np.median(anchor_scores.max(axis=1)))) > 0:
            anchor_scores = np.maximum(anchor_scores, -lead)
        scores: Floats = (self._weights @ anchor_scores).reshape(*self.mesh.shape, -1)
        return scores

    def winners_at(self, points: Floats, anchor_scores: Floats) -> Ints:
        """The class that is shaded at each point, read from the very field that is drawn."""
        from scipy.interpolate import RegularGridInterpolator

        axes, field = (self.mesh.ys, self.mesh.xs), self.field(anchor_scores)
        scores = RegularGridInterpolator(axes, field, bounds_error=False)(points[:, ::-1])
        return np.where(np.isnan(scores[:, 0]), UNSCORED, scores.argmax(axis=1))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Map(Placement):
    layout: Embedding
    rows: _ScoredRows
    inks: list[int]

    def layers(self, viewport: Viewport, draft: bool) -> Layers:
        return self._layers

    @cached_property
    def _layers(self) -> Layers:
        """The same for every viewport, so that a pan draws nothing anew."""
        shading = self.layout.coarse if self.regions is None else self.layout.fine
        field = shading.field(self.rows.scores[self.layout.anchors])
        # Until a better layout arrives, the borders are a thicket that says nothing of the model.
        is_known = shading.is_known & self.layout.is_final
        return fading_layers(shading.mesh, field, shading.nearness, is_known, self.inks)

    def probe(self, x: float, y: float) -> Probe | None:
        layout, at = self.layout, np.array([[x, y]])
        if np.linalg.norm(layout.points[layout.anchors] - at, axis=1).min() > _FADE_TO:
            return None
        (winner,) = layout.fine.winners_at(at, self.rows.scores[layout.anchors])
        return None if winner == UNSCORED else Probe(self.rows.predictor.classes[winner])
