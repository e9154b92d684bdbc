"""f as a sum of one term for each support vector, and Mercer's condition."""

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Settings
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Output,
    Place,
    Plot,
    Readout,
    State,
    percent,
    rounded,
)
from svmstudio.lessons.inputs import require_svm, solved, two_classes
from svmstudio.lessons.machines.starts import HARD_MARGIN, cluster, points_by_class
from svmstudio.plot.marks import UNIT_CIRCLE, Axis, Chart, Label, Lines, Mark, Markers
from svmstudio.svm.fit import Fit
from svmstudio.svm.kernels.standard import Rbf, sigma_from_gamma
from svmstudio.workspace.document import Document

_MAX_POINTS = 500  # the eigenvalues take cubic time
# A negative eigenvalue smaller than this share of the largest is rounding error.
_ROUNDING = 1e-10


def _start() -> Document:
    first = cluster((-2.0, -0.4), 1.0, 6, seed=3) + cluster((0.9, -1.5), 0.9, 5, seed=4)
    second = cluster((-0.2, 0.7), 0.9, 6, seed=5) + cluster((2.2, 1.1), 1.0, 5, seed=6)
    settings = HARD_MARGIN | Settings(kernel="rbf", C=10.0, gamma=0.5, tol=1e-5)
    return points_by_class(settings, first, second)


def output(state: State) -> Output:
    require_svm(state.document, scale="none")
    two_classes(state.document, _MAX_POINTS)
    fit = solved(state.scene)
    kernel = fit.model.kernel
    eigenvalues = state.remember("eigenvalues", fit, lambda: _gram_eigenvalues(fit))
    broken = bool(eigenvalues[-1] < 0)

    ends = np.array([state["P"], state["Q"]])
    overlays: list[Mark] = []
    if state.wants("section"):
        overlays.append(Lines(ends, "accent", legend="Section"))
        overlays += [Label(state[key], key, "accent", (0.5, -0.6)) for key in "PQ"]
    if isinstance(kernel, Rbf) and kernel.gamma > 0:
        overlays += _bump_discs(fit, sigma_from_gamma(kernel.gamma))
    section, total = _section_chart(fit, ends)
    return Output(
        overlays=tuple(overlays),
        numbers={
            "accuracy": fit.accuracy,
            "support": len(fit.support),
            "crossings": int(np.count_nonzero(np.diff(total > 0))),
            "eigenvalue": eigenvalues[-1],
            "rank": int(np.count_nonzero(eigenvalues)),
            "mercer": not broken,
        },
        plots={"section": Plot(section), "eigenvalues": Plot(_eigenvalue_chart(eigenvalues))},
        note=_BROKEN if broken else "",
    )


_BROKEN = "The solver's answer may be only a local optimum."


def _gram_eigenvalues(fit: Fit) -> Floats:
    values = np.linalg.eigvalsh(fit.model.kernel.matrix(fit.data.X, fit.data.X))[::-1]
    cleaned: Floats = np.where(abs(values) > _ROUNDING * abs(values).max(), values, 0.0)
    return cleaned


def _bump_discs(fit: Fit, sigma: float) -> list[Mark]:
    circle = np.vstack([sigma * UNIT_CIRCLE[::2], [np.nan] * 2])
    centres, labels = fit.data.X[fit.support], fit.data.y[fit.support]
    return [
        Lines((centres[labels == k, np.newaxis] + circle).reshape(-1, 2), int(k), 1.0, opacity=0.4)
        for k in np.unique(labels)
    ]


def _section_chart(fit: Fit, ends: Floats) -> tuple[Chart, Floats]:
    """Also f itself along the section."""
    model, machine = fit.model, fit.model.machines[0]
    along = np.linspace(0, 1, 120)
    places = ends[0] + np.outer(along, ends[1] - ends[0])
    vectors = model.support_vectors[machine.support]
    terms = model.kernel.matrix(places, vectors) * machine.coefficients
    labels = fit.data.y[fit.support[machine.support]]
    marks: list[Mark] = [Lines(np.array([[0.0, 0.0], [1.0, 0.0]]), "muted", 1.0)]
    for k in np.unique(labels):
        curves = [np.column_stack([[*along, np.nan], [*t, np.nan]]) for t in terms.T[labels == k]]
        marks.append(Lines(np.vstack(curves), int(k), 1.0, opacity=0.8))
    total = terms.sum(axis=1) + machine.intercept
    marks.append(Lines(np.column_stack([along, total]), "text", 2.0, legend="f(x)"))
    x_axis = Axis(range=(0.0, 1.0), ticks=((0.0, "P"), (1.0, "Q")))
    return Chart(tuple(marks), x_axis, Axis("f and its terms")), total


def _eigenvalue_chart(eigenvalues: Floats) -> Chart:
    """Sizes on a log axis, since the negative ones are often far smaller than the rest."""
    spots = np.column_stack([np.arange(1, len(eigenvalues) + 1), abs(eigenvalues)])
    marks = (
        Markers(spots[eigenvalues > 0], "good", size=6.0, legend="positive"),
        Markers(spots[eigenvalues < 0], "bad", "down", 8.0, legend="negative"),
    )
    x_axis = Axis("largest first, without zeros", (0.0, len(eigenvalues) + 1.0))
    return Chart(marks, x_axis, Axis("eigenvalue's size", log=True))


EXPERIMENT = Experiment(
    points={"four-groups": _start},
    output=output,
    charts={CANVAS: "The points", "section": "f from P to Q", "eigenvalues": "Gram eigenvalues"},
    readouts={
        "accuracy": Readout("Training accuracy", percent),
        "support": Readout("Terms in the sum"),
        "crossings": Readout("Changes of sign"),
        "eigenvalue": Readout("Least eigenvalue", lambda value: rounded(value, 3)),
        "rank": Readout("Non-zero eigenvalues"),
        "mercer": Readout("Mercer's condition", lambda holds: "holds here" if holds else "broken"),
    },
    controls=(
        Place("P", "P", default=(-2.8, -1.4), tooltip="Drag to move the section"),
        Place("Q", "Q", default=(0.4, 1.6), tooltip="Drag to move the section"),
    ),
)
