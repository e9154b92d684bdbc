"""Whether probabilities mean what they say: the reliability diagram, and the true posterior."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.analysis.metrics import Predictions
from svmstudio.base.arrays import Floats
from svmstudio.base.wording import shown
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Axis, Chart, Heatmap, Lines, Mark, Markers, segments
from svmstudio.workspace.document import Document

_BINS = 10
_MOST_CLASSES = 10
_SHARES = (-0.02, 1.02)
_MAP_STEPS = 100
_Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Reliability:
    """Of one class, in each tenth of probability that holds any rows."""

    label: int
    promised: Floats  # the mean probability
    observed: Floats  # the share of the rows that are of the class
    sizes: Floats
    true: Floats | None  # the mean of the true posterior, where it is known

    @classmethod
    def of(cls, found: Predictions, label: int, truth: Predictions | None) -> "Reliability":
        assert found.probabilities is not None
        p = found.probabilities[:, label]
        bins = np.unique(np.minimum(p * _BINS, _BINS - 1).astype(np.intp), return_inverse=True)[1]
        sizes = np.bincount(bins).astype(np.float64)

        def means(values: Floats) -> Floats:
            return np.bincount(bins, values) / sizes

        posteriors = None if truth is None else truth.probabilities
        true = None if posteriors is None else means(posteriors[:, label])
        return cls(label, means(p), means(found.truth == label), sizes, true)

    @property
    def intervals(self) -> Floats:
        """Wilson's 95% interval of each observed share, as points for `Lines`."""
        share, pull = self.observed, _Z_95**2 / self.sizes
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
        return segments(*(np.column_stack([self.promised, end]) for end in (low, high)))


def reliability_chart(found: Predictions, positive: int, truth: Predictions | None = None) -> Chart:
    """Of two classes, each is the other turned over, so only the positive one is drawn."""
    present = np.unique(found.truth).tolist()
    labels = present if 2 < len(present) <= _MOST_CLASSES else [positive]
    curves = [Reliability.of(found, label, truth) for label in labels]
    marks: list[Mark] = [Lines(np.array([[0.0, 0.0], [1.0, 1.0]]), "muted", 1.0, "dotted")]
    for curve in curves:
        points = np.column_stack([curve.promised, curve.observed])
        sizes = 4 + 8 * np.sqrt(curve.sizes / curve.sizes.max())
        marks.append(Lines(points, curve.label, legend=found.classes[curve.label]))
        marks.append(Markers(points, curve.label, size=sizes))
    if len(curves) == 1:
        (curve,) = curves
        marks.insert(1, Lines(curve.intervals, curve.label, 1.0, opacity=0.5))
        if curve.true is not None:
            true = np.column_stack([curve.promised, curve.true])
            marks.append(Lines(true, "good", dash="dashed", legend="True posterior"))
    x, y = Axis("Predicted probability", _SHARES), Axis("Observed share", _SHARES)

    def rows() -> Iterator[tuple[str | float, ...]]:
        for each in curves:
            for promised, observed, size in zip(
                each.promised, each.observed, each.sizes, strict=True
            ):
                yield found.classes[each.label], float(promised), float(observed), int(size)

    header = "series", x.label, y.label, "points"
    return Chart(tuple(marks), x, y, "Reliability", numbers=(header, rows))


def by_true_posterior(document: Document, found: Predictions) -> Predictions | None:
    """The same rows with the best probabilities possible, where the distribution is known."""
    if document.distribution is None or found.probabilities is None:
        return None
    posteriors = document.distribution.posteriors(document.data.X[found.rows])
    return replace(
        found, probabilities=_in_order(posteriors, document.distribution.classes, found.classes)
    )


def _in_order(probabilities: Floats, own: Sequence[str], classes: Sequence[str]) -> Floats:
    """A class that is not among its `own` has no probability."""
    columns, none = dict(zip(own, probabilities.T, strict=True)), np.zeros(len(probabilities))
    return np.column_stack([columns.get(name, none) for name in classes])


@dataclass(frozen=True, eq=False)
class PosteriorMaps:
    """The model's probabilities and the true ones over the plane, for the document's classes."""

    mesh: Mesh
    classes: tuple[str, ...]
    axes: tuple[str, str]
    model: Floats
    true: Floats

    @classmethod
    def of(cls, document: Document, predictor: Predictor) -> "PosteriorMaps | None":
        known, classes = document.distribution, document.data.classes
        if known is None or predictor.calibration is None:
            return None
        mesh = Mesh.over(document.viewport(), _MAP_STEPS)
        with np.errstate(all="ignore"):
            rows = document.plane.rows(mesh.points)
            own = predictor.calibration.probabilities(predictor.scores(rows))
        model = _in_order(own, predictor.classes, classes)
        true = _in_order(known.posteriors(rows), known.classes, classes)
        return cls(mesh, classes, document.projection.labels, model, true)

    def charts(self, label: int) -> tuple[Chart, Chart]:
        name = shown(self.classes[label])
        return (
            self._chart(self.model[:, label], f"The model's P({name})"),
            self._chart(self.true[:, label], f"The true P({name})"),
        )

    def _chart(self, p: Floats, title: str) -> Chart:
        xs, ys = ((float(each[0]), float(each[-1])) for each in (self.mesh.xs, self.mesh.ys))
        marks = (
            Heatmap(p.reshape(self.mesh.shape), xs, ys, (0.0, 1.0), smooth=True, legend=" "),
            Lines(self.mesh.zero_line(p - 0.5), "white", 1.2),
        )
        return Chart(marks, Axis(self.axes[0], xs), Axis(self.axes[1], ys), title)
