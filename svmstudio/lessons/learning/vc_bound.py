"""The VC bound beside the gap that it bounds, measured over many samples."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Choice, Slider
from svmstudio.lessons.inputs import fitted_line, solved, two_classes
from svmstudio.lessons.learning.charts import (
    HINGE_NOTE,
    band,
    convergence_note,
    marker,
    risk_text,
    series,
)
from svmstudio.lessons.learning.known import (
    DELTA,
    NEW_SAMPLE,
    SAMPLE_SIZE,
    backdrop,
    canvas_sample,
    component_handles,
    known_distribution,
    setting_slider,
    starting_sample,
)
from svmstudio.lessons.lesson import Lesson, Plot, Readout, State, View
from svmstudio.lessons.sketch import as_point, rounded
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import (
    UNIT_CIRCLE,
    Arrow,
    Axis,
    Bars,
    Chart,
    Label,
    Lines,
    Mark,
    Markers,
    bars,
)
from svmstudio.svm.settings import TOLERANCE
from svmstudio.theory.distribution import TWO_GAUSSIANS
from svmstudio.theory.polynomials import Trial, curve_trial, fit_and_measure
from svmstudio.theory.vc import bound_verdict, enclosing_circle, margin_dimension, vc_confidence

_GAP, _MARGIN = "The bound and the gap", "Radius and margin"
_REPEATS = 100
_BATCH = 5
_TASK_DIMENSION = 10
_MOST_DIMENSIONS = 10_000


def view(state: State) -> Iterator[View]:
    if state["show"] == _MARGIN:
        yield _radius_margin_view(state)
        return
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    own = fit_and_measure(distribution, sample, state["h"], state.monitor)
    boundary = Mesh.around(distribution.extent()).boundary(own.curve.scores)
    overlays = (*backdrop(state.document), Lines(boundary, "accent", 2.0, legend="Fitted curve"))
    trials: list[Trial] = []
    for repeat in range(_REPEATS):
        state.monitor.step(repeat / _REPEATS, f"Sample {repeat + 1} of {_REPEATS}")
        trials.append(curve_trial(distribution, len(sample), state["h"], repeat))
        if repeat == 0 or len(trials) % _BATCH == 0:
            yield replace(
                _gap_view(own, trials, state["h"], len(sample), state["delta"]), overlays=overlays
            )


def _gap_view(own: Trial, trials: list[Trial], h: int, count: int, delta: float) -> View:
    confidence = vc_confidence(h, count, delta)
    bound = own.training_risk + confidence
    gaps = np.array([trial.true_risk - trial.training_risk for trial in trials])
    return View(
        show_svm=False,
        readouts=(
            Readout("Empirical risk", risk_text(own.training_risk)),
            Readout("+ VC confidence", risk_text(confidence)),
            Readout("= bound on the risk", risk_text(bound)),
            Readout("True risk", risk_text(own.true_risk)),
            Readout("Largest gap", risk_text(gaps.max())),
            Readout("Bound broken in", f"{np.sum(gaps > confidence)} of {len(gaps)} samples"),
        ),
        plots=(
            Plot(_gap_chart(gaps, confidence)),
            Plot(_confidence_chart(h, count, delta, float(gaps.max()))),
        ),
        note=f"The bound {bound_verdict(bound)}. It covers every curve of the class; the gap "
        f"measured is the fitted curve's. {HINGE_NOTE}" + convergence_note([own, *trials]),
        task_met=h >= _TASK_DIMENSION and bound < 0.5,
    )


def _gap_chart(gaps: Floats, confidence: float) -> Chart:
    reach = 100 * max(gaps.max(), confidence if math.isfinite(confidence) else 0.0, 0.01)
    across = (min(100 * gaps.min(), 0.0) - 0.05 * reach, 1.05 * reach)
    counts, edges = np.histogram(100 * gaps, bins=50, range=across)
    top = 1.1 * float(counts.max())
    marks: list[Mark] = [Bars(bars(edges, 1.0 * counts), "accent", 0.7, legend="Measured")]
    if math.isfinite(confidence):
        wall = np.array([[100 * confidence, 0], [100 * confidence, top]])
        marks.append(Lines(wall, "third", width=2.0, legend="VC confidence"))
    x = Axis("True − empirical risk (%)", across)
    return Chart(tuple(marks), x, Axis("Samples", (0.0, top)), f"The gap in {len(gaps)} samples")


def _confidence_chart(h: int, count: int, delta: float, largest_gap: float) -> Chart:
    across = (10.0, 1e5)
    counts = np.geomspace(max(across[0], h + 1), across[1], 100)
    marks: list[Mark] = [
        band(across, 1.0, 2.0, "bad", "Vacuous"),
        series(counts, [vc_confidence(h, n, delta) for n in counts], "third", "VC confidence"),
        marker(count, largest_gap, "accent", "Largest gap"),
    ]
    if count > h:
        marks.append(marker(count, vc_confidence(h, count, delta), "third"))
    y = Axis("Gap (%)", (0.0, 160.0))
    return Chart(tuple(marks), Axis("n", across, log=True), y, f"For h = {h}, as n grows")


def _radius_margin_view(state: State) -> View:
    """A wide margin limits the VC dimension."""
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
            Readout("Radius R", rounded(radius)),
            Readout("‖w‖", rounded(norm)),
            Readout("R²‖w‖²", rounded((radius * norm) ** 2)),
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


LESSON = Lesson(
    task=f"With h = {_TASK_DIMENSION} or more, make the bound promise a risk below 50%.",
    start=lambda: starting_sample(TWO_GAUSSIANS, 50, kernel="linear", C=10.0),
    view=view,
    controls=(
        Choice("show", "Show", tooltip="Which bound to look at", options=(_GAP, _MARGIN)),
        SAMPLE_SIZE,
        Slider(
            "h",
            "VC dimension h",
            tooltip="The class holds all sums of the first h of 1, x, y, x², xy, y², ...",
            default=3,
            low=2,
            high=28,
            whole=True,
            shown_if={"show": _GAP},
        ),
        replace(DELTA, shown_if={"show": _GAP}),
        setting_slider("C", "C", "A smaller C widens the margin", {"show": _MARGIN}),
        NEW_SAMPLE,
    ),
    handles=component_handles,
    slow=True,
)
