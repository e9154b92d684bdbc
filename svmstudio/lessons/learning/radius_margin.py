"""The second view of the VC bound's lesson: a wide margin limits the VC dimension."""

import numpy as np

from svmstudio.lessons.inputs import fitted_line, solved, two_classes
from svmstudio.lessons.lesson import Plot, Readout, State, View
from svmstudio.lessons.sketch import as_point, number
from svmstudio.plot.marks import UNIT_CIRCLE, Arrow, Axis, Chart, Label, Lines, Markers
from svmstudio.svm.settings import TOLERANCE
from svmstudio.theory.bounds import enclosing_circle, margin_dimension

_MOST_DIMENSIONS = 10_000


def radius_margin_view(state: State) -> View:
    points = two_classes(state.document).points
    fit = solved(state.scene)
    norm = float(np.linalg.norm(fitted_line(fit)[0]))
    centre, radius = enclosing_circle(points)
    farthest = points[np.linalg.norm(points - centre, axis=1).argmax()]
    note = (
        "This is an estimate, not a guarantee: the theorem needs the limit on ‖w‖ to be fixed "
        "before the points are seen."
    )
    if inside := np.count_nonzero(fit.machines[0].slack > 10 * state.document.settings[TOLERANCE]):
        note += (
            f" It also needs an empty margin, which {inside} of these points violate. "
            "Drag the two Gaussians apart."
        )
    return View(
        overlays=(
            Lines(centre + radius * UNIT_CIRCLE, "accent", 2.0, legend="Enclosing circle"),
            Arrow(as_point(centre), as_point(farthest), width=1.5),
            Label(as_point((centre + farthest) / 2), "R", "accent", anchor=(-0.4, -0.2), scale=1.2),
        ),
        readouts=(
            Readout("Radius R", number(radius)),
            Readout("‖w‖", number(norm)),
            Readout("R²‖w‖²", number((radius * norm) ** 2)),
            Readout("h in the plane", f"≤ {margin_dimension(radius, norm, 2)}"),
            Readout("h in any dimension", f"≤ {margin_dimension(radius, norm, 10**15):,}"),
        ),
        plots=(Plot(_dimension_chart(radius, norm)),),
        note=note,
    )


def _dimension_chart(radius: float, norm: float) -> Chart:
    dimensions = np.unique(np.geomspace(1, _MOST_DIMENSIONS, 200).round())
    limited = [margin_dimension(radius, norm, int(d)) for d in dimensions]
    marks = (
        Lines(np.column_stack([dimensions, dimensions + 1]), "muted", legend="Any hyperplane"),
        Lines(np.column_stack([dimensions, limited]), "accent", 2.0, legend="With this margin"),
        Markers(np.array([[2.0, margin_dimension(radius, norm, 2)]]), "accent"),
    )
    return Chart(
        marks,
        Axis("Dimensions d", (1.0, _MOST_DIMENSIONS), log=True),
        Axis("h at most", (0.8, 100.0 * _MOST_DIMENSIONS), log=True),
        "The same R and ‖w‖ in more dimensions",
    )
