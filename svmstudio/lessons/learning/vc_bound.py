"""The VC bound beside the gap that it bounds, measured over many samples."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Slider
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    percent,
    yes_or_no,
)
from svmstudio.lessons.inputs import fitted_line, solved, two_classes
from svmstudio.lessons.learning.charts import HINGE_NOTE, band, convergence_note, marker, series
from svmstudio.lessons.learning.known import (
    DELTA,
    GAUSSIANS,
    NEW_SAMPLE,
    SAMPLE_SIZE,
    canvas_sample,
    known_distribution,
    starting_sample,
)
from svmstudio.lessons.machines.starts import two_groups
from svmstudio.lessons.sketch import as_point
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
from svmstudio.theory.vc import VACUOUS, enclosing_circle, margin_dimension, vc_confidence

_REPEATS = 100
_BATCH = 5
_CURVES_DRAWN = 15
_MOST_CROSSES = 30  # More would bury the points and the curve.
_MOST_DIMENSIONS = 10_000


def output(state: State) -> Iterator[Output]:
    if state.wants("dimensions", "radius", "norm", "capacity"):
        yield _radius_margin_view(state)
        return
    distribution, sample = known_distribution(state.document), canvas_sample(state.document)
    h, count, mesh = state["h"], len(sample), Mesh.around(distribution.extent(), 160)
    own = fit_and_measure(distribution, sample, h, state.monitor)
    confidence = vc_confidence(h, count, state["delta"])
    numbers: Numbers = {
        "training": own.training_risk,
        "risk": own.true_risk,
        "gap": own.true_risk - own.training_risk,
        "confidence": confidence,
        "bound": own.training_risk + confidence,
        "vacuous": own.training_risk + confidence >= VACUOUS,
    }
    wrong = sample.X[own.curve.classify(sample.X) != sample.y]
    overlays: list[Mark] = [
        Lines(mesh.boundary(own.curve.scores), "accent", 2.5, legend="This sample"),
    ]
    if len(wrong) <= _MOST_CROSSES:
        overlays.append(Markers(wrong, "bad", "x", 15.0, legend="Misclassified"))
    plots = {"confidence": Plot(_confidence_chart(h, count, state["delta"], own.training_risk))}
    shown = Output(
        overlays=tuple(overlays),
        show_svm=False,
        numbers=numbers,
        plots=plots,
        lacks=("dimensions",),
        note=HINGE_NOTE,
    )
    yield shown
    trials: list[Trial] = []
    for repeat in range(_REPEATS if state.wants("gaps", "largest_gap", "broken") else 0):
        state.monitor.step(repeat / _REPEATS, f"Sample {repeat + 1} of {_REPEATS}")
        trials.append(curve_trial(distribution, count, h, repeat))
        if repeat < _CURVES_DRAWN:
            line = mesh.boundary(trials[-1].curve.scores)
            overlays.insert(0, Lines(line, "muted", 1.0, opacity=0.4, legend="Other samples"))
        if len(trials) % _BATCH == 0:
            gaps = np.array([trial.true_risk - trial.training_risk for trial in trials])
            yield replace(
                shown,
                overlays=tuple(overlays),
                numbers=numbers
                | {"largest_gap": gaps.max(), "broken": int(sum(gaps > confidence))},
                plots=plots | {"gaps": Plot(_gap_chart(gaps, confidence))},
                note=HINGE_NOTE + convergence_note([own, *trials]),
            )


def _gap_chart(gaps: Floats, confidence: float) -> Chart:
    reach = 100 * max(gaps.max(), confidence if math.isfinite(confidence) else 0.0, 0.01)
    across = (min(100 * gaps.min(), 0.0) - 0.05 * reach, 1.05 * reach)
    counts, edges = np.histogram(100 * gaps, bins=50, range=across)
    top = 1.1 * float(counts.max())
    marks: list[Mark] = [
        Bars(bars(edges, 1.0 * counts), "accent", 0.7, legend=f"{len(gaps)} samples")
    ]
    if math.isfinite(confidence):
        wall = np.array([[100 * confidence, 0], [100 * confidence, top]])
        marks.append(Lines(wall, "third", width=2.0, legend="VC confidence"))
    x = Axis("True − empirical risk (%)", across)
    return Chart(tuple(marks), x, Axis("Samples", (0.0, top)))


def _confidence_chart(h: int, count: int, delta: float, training_risk: float) -> Chart:
    across = (10.0, 1e5)
    counts = np.geomspace(max(across[0], h + 1), across[1], 100)
    marks: list[Mark] = [
        band(across, VACUOUS, 2.0, "bad", "Vacuous"),
        series(counts, [vc_confidence(h, n, delta) for n in counts], "third", f"ε for h = {h}"),
    ]
    if count > h:
        bound = training_risk + vc_confidence(h, count, delta)
        marks.append(marker(count, bound, "accent", "Your bound"))
    y = Axis("Risk (%)", (0.0, 160.0))
    return Chart(tuple(marks), Axis("n", across, log=True), y)


def _radius_margin_view(state: State) -> Output:
    """A wide margin limits the VC dimension."""
    points = two_classes(state.document).points
    fit = solved(state.scene)
    norm = float(np.linalg.norm(fitted_line(fit)[0]))
    centre, radius = enclosing_circle(points)
    farthest = points[np.linalg.norm(points - centre, axis=1).argmax()]
    note = "An estimate: the theorem needs A to be fixed before the points are seen."
    if inside := np.count_nonzero(fit.machines[0].slack > 10 * state.document.settings[TOLERANCE]):
        note += f" It also needs an empty margin, which {inside} of these points violate."
    return Output(
        lacks=("gaps", "confidence"),
        overlays=(
            Lines(centre + radius * UNIT_CIRCLE, "accent", 2.0, legend="Enclosing circle"),
            Arrow(as_point(centre), as_point(farthest), width=1.5),
            Label(as_point((centre + farthest) / 2), "r", "accent", anchor=(-0.4, -0.2), scale=1.2),
        ),
        in_sight=centre + radius * np.array([[-1.0, -1.0], [1.0, 1.0]]),
        numbers={
            "radius": radius,
            "norm": norm,
            "capacity": margin_dimension(radius, norm, 10**15),
        },
        plots={"dimensions": Plot(_dimension_chart(radius, norm))},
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
        Axis("h at most", (0.8, 2.0 * _MOST_DIMENSIONS), log=True),
    )


EXPERIMENT = Experiment(
    points={
        "overlapping": lambda: starting_sample(TWO_GAUSSIANS, 50, kernel="linear", C=10.0),
        "separable": two_groups,
    },
    output=output,
    charts={
        CANVAS: "The points",
        "gaps": "The gap in 100 samples",
        "confidence": "The VC confidence",
        "dimensions": "h in more dimensions",
    },
    readouts={
        "training": Readout("Empirical risk", percent),
        "risk": Readout("True risk", percent),
        "gap": Readout("Gap", percent),
        "confidence": Readout("VC confidence", percent),
        "bound": Readout("Bound on the risk", percent),
        "vacuous": Readout("Vacuous", yes_or_no),
        "largest_gap": Readout("Largest gap of 100", percent),
        "broken": Readout("Bound broken in"),
        "radius": Readout("Radius r"),
        "norm": Readout("‖w‖"),
        "capacity": Readout("h for any d, at most"),
    },
    controls=(
        SAMPLE_SIZE,
        Slider(
            "h",
            "VC dimension h",
            tooltip="The class holds all sums of the first h of 1, x, y, x², xy, y², ...",
            default=3,
            low=2,
            high=28,
            whole=True,
        ),
        DELTA,
        NEW_SAMPLE,
        GAUSSIANS,
    ),
    slow={"gaps", "largest_gap", "broken", "confidence"},
)
