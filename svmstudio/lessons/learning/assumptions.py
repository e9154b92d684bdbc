"""What the theory takes for granted, broken one thing at a time. Each experiment draws its own."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, ndtr

from svmstudio.analysis.validation import cross_validate
from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Choice, Settings, Slider, Toggle
from svmstudio.data.dataset import Dataset, numbered_features
from svmstudio.lessons.experiment import (
    Button,
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    percent,
    yes_or_no,
)
from svmstudio.lessons.inputs import fitted_line
from svmstudio.lessons.learning.charts import level, marker, risk_axis, series
from svmstudio.lessons.sketch import class_markers, line_across
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Axis, Chart, Lines, Mark, Markers
from svmstudio.svm.training import train
from svmstudio.theory.distribution import TWO_GAUSSIANS
from svmstudio.theory.neighbours import Neighbours
from svmstudio.theory.risk import COARSE, integrator
from svmstudio.theory.separability import cover_fraction, is_separable, labellings
from svmstudio.workspace.document import Document

# In every experiment the classes are unit Gaussians whose means lie 2 apart.
_BAYES = float(ndtr(-1))
_BOX = Viewport((-4.6, 4.6), (-3.2, 3.2))
_LINEAR = Settings(kernel="linear")
_SUBJECTS, _MOST_COPIES, _JITTER, _FOLDS = 60, 8, 0.04, 5
_TRAINING, _TESTED, _REPEATS = 100, 400, 3
_DIMENSIONS = (1, 2, 5, 10, 20, 50, 100, 200)
_MOST_SHATTERED = 10


def output(state: State) -> Output:
    experiment = {"copies": _copies, "drift": _drift, "densities": _densities, "shatter": _shatter}
    numbers, charts = experiment[state["show"]](state)
    plots = {name: Plot(chart) for name, chart in charts.items()}
    return Output(
        show_svm=False,
        numbers={"bayes": _BAYES, **numbers},
        plots=plots,
        lacks={"points"} - plots.keys(),
    )


def _scatter(*marks: Mark) -> Chart:
    return Chart(marks, Axis(range=_BOX.x_range), Axis(range=_BOX.y_range), equal_scales=True)


def _copies(state: State) -> tuple[Numbers, dict[str, Chart]]:
    """Each subject is measured several times, and 1-NN is validated on the measurements."""
    draw, copies, counts = state["draw"], state["copies"], range(1, _MOST_COPIES + 1)
    trials = np.array([_copies_trial(count, state["grouped"], draw) for count in counts])
    marks = (
        series(counts, trials[:, 0], "second", "Validation says"),
        series(counts, trials[:, 1], "accent", "True risk"),
        marker(copies, trials[copies - 1, 0], "second"),
        marker(copies, trials[copies - 1, 1], "accent"),
    )
    data = _measurements(copies, draw)
    charts = {
        "points": _scatter(*class_markers(data.X, data.y, 8.0)),
        "curve": Chart(marks, Axis("Measurements of each subject"), risk_axis(0.4)),
    }
    return dict(zip(("validation", "risk"), trials[copies - 1], strict=True)), charts


def _measurements(copies: int, draw: int) -> Dataset:
    data = TWO_GAUSSIANS.fresh_sample(_SUBJECTS, draw).take(np.tile(np.arange(_SUBJECTS), copies))
    return replace(data, X=data.X + np.random.default_rng(draw).normal(0, _JITTER, data.X.shape))


@lru_cache(maxsize=64)
def _copies_trial(copies: int, grouped: bool, draw: int) -> tuple[float, float]:
    data = _measurements(copies, draw)
    rng = np.random.default_rng(draw)
    units = np.tile(rng.permutation(_SUBJECTS), copies) if grouped else rng.permutation(len(data))
    wrong = 0
    for held in (units % _FOLDS == fold for fold in range(_FOLDS)):
        rule = Neighbours(data.X[~held], data.y[~held], 2)
        wrong += int(np.count_nonzero(rule.classify(data.X[held], 1) != data.y[held]))
    nodes = integrator(TWO_GAUSSIANS, COARSE)
    risk = nodes.risk_of_decisions(Neighbours(data.X, data.y, 2).classify(nodes.nodes, 1))
    return wrong / len(data), risk.value


def _drift(state: State) -> tuple[Numbers, dict[str, Chart]]:
    """A line is trained and validated, and then the two classes turn about the origin."""
    data = TWO_GAUSSIANS.fresh_sample(2 * _TRAINING, state["draw"])

    def learn() -> tuple[Floats, float, float]:
        accuracy = cross_validate(data, _LINEAR, monitor=state.monitor).predictions.accuracy
        return *fitted_line(train(data, _LINEAR, state.monitor.silent())), 1 - accuracy

    w, b, validation = state.remember("line", state["draw"], learn)
    angles = np.append(np.linspace(0, 180, 91), state["turn"])
    means = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    risks = _line_risk(means @ w, b, float(np.hypot(*w)))
    (cos, sin), later = means[-1], TWO_GAUSSIANS.fresh_sample(2 * _TRAINING, state["draw"] + 1)
    marks = (
        level((0.0, 180.0), validation, "second", "Validation said"),
        series(angles[:-1], risks[:-1], "accent", "True risk"),
        marker(angles[-1], risks[-1], "accent"),
    )
    charts = {
        "points": _scatter(
            *class_markers(later.X @ [[cos, sin], [-sin, cos]], later.y, 6.0),
            Lines(line_across(w, b, _BOX), "text", 2.0, legend="The line, trained before the turn"),
        ),
        "curve": Chart(marks, Axis("Turn (°)", (0.0, 180.0)), risk_axis(0.9)),
    }
    return {"validation": validation, "risk": risks[-1]}, charts


def _line_risk(reach: Floats, b: float, norm: float) -> Floats:
    """For unit Gaussians at ±m, where `reach` is w·m."""
    risks: Floats = (ndtr((-reach - b) / norm) + ndtr((b - reach) / norm)) / 2
    return risks


def _densities(state: State) -> tuple[Numbers, dict[str, Chart]]:
    """Only the first feature tells the classes apart. The others are noise."""
    draw, chosen = state["draw"], state["dimensions"]
    risk, svm_risk, error = _density_trial(chosen, draw)
    numbers: Numbers = {"risk": risk, "svm_risk": svm_risk, "density_error": error}
    if not state.wants("curve"):
        return numbers, {}
    trials = []
    for done, dimensions in enumerate(_DIMENSIONS):
        state.monitor.step(done / len(_DIMENSIONS), f"{dimensions} dimensions")
        trials.append(_density_trial(dimensions, draw))
    risks, svm_risks, _ = np.array(trials).T
    across = (1.0, float(_DIMENSIONS[-1]))
    marks = (
        level(across, _BAYES, "good", "R*"),
        series(_DIMENSIONS, svm_risks, "second", "Linear SVM"),
        series(_DIMENSIONS, risks, "accent", "Estimated densities"),
        marker(chosen, risk, "accent"),
    )
    return numbers, {"curve": Chart(marks, Axis("Dimensions d", across, log=True), risk_axis(0.45))}


@lru_cache(maxsize=256)
def _density_trial(dimensions: int, draw: int) -> tuple[float, float, float]:
    """Means of: the plug-in rule's risk, the SVM's, and the median |log₁₀| error of a density."""
    found = []
    for repeat in range(_REPEATS):
        # Columns are drawn one by one, so that more dimensions extend the same points.
        noise = np.random.default_rng([draw, repeat]).normal(size=(dimensions, _TRAINING + _TESTED))
        X, y = noise.T.copy(), np.arange(_TRAINING + _TESTED) % 2
        X[:, 0] += 2 * y - 1
        known, new = X[:_TRAINING], X[_TRAINING:]
        estimates = np.array([kernel_log_density(known[k::2], new) for k in (0, 1)])
        own = estimates[y[_TRAINING:], np.arange(_TESTED)]
        true = -(np.square(noise[:, _TRAINING:]).sum(axis=0) + dimensions * math.log(math.tau)) / 2
        # Averaging the posterior, not the labels, takes most of the chance out of the risk.
        second = 1 / (1 + np.exp(-2 * new[:, 0]))
        risk = np.where(estimates[1] > estimates[0], 1 - second, second).mean()
        data = Dataset(known, y[:_TRAINING], ("A", "B"), numbered_features(dimensions))
        w, b = fitted_line(train(data, _LINEAR | Settings(C=0.01)))
        svm_risk = _line_risk(w[:1], b, float(np.linalg.norm(w)))[0]
        found.append((risk, svm_risk, np.median(abs(own - true)) / math.log(10)))
    risk, svm_risk, error = np.mean(found, axis=0).tolist()
    return risk, svm_risk, error


def kernel_log_density(known: Floats, points: Floats) -> Floats:
    """A Gaussian bump on each known point, with Scott's width for a spread of 1."""
    count, dimensions = known.shape
    variance = count ** (-2 / (dimensions + 4))
    bumps = logsumexp(-cdist(points, known, "sqeuclidean") / (2 * variance), axis=1)
    logs: Floats = bumps - math.log(count) - dimensions * math.log(math.tau * variance) / 2
    return logs


def _shatter(state: State) -> tuple[Numbers, dict[str, Chart]]:
    dimensions, count = state["space"], state["count"]
    realised = _realised(dimensions, count, state["draw"])
    counts = np.arange(1, 2 * _MOST_SHATTERED + 1)
    marks = (
        series(counts, [cover_fraction(n, 2) for n in counts.tolist()], "muted", "In the plane"),
        Markers(
            np.array([[count, 100 * realised / 2**count]]), "accent", size=12.0, legend="Tried"
        ),
    )
    if state["formula"]:
        shares = [cover_fraction(n, dimensions) for n in counts.tolist()]
        marks = (series(counts, shares, "accent", "Cover's formula"), *marks)  # type: ignore[assignment]
    title = f"Random points in {dimensions} dimensions"
    y_axis = Axis("Labellings separable (%)", (-4.0, 104.0))
    numbers: Numbers = {
        "tally": f"{realised:,} of {2**count:,}",
        "realised": realised,
        "shattered": realised == 2**count,
    }
    return numbers, {"curve": Chart(marks, Axis("Points n", (0.5, 20.5)), y_axis, title)}


@lru_cache(maxsize=128)
def _realised(dimensions: int, count: int, draw: int) -> int:
    points = np.random.default_rng(draw).normal(size=(count, dimensions))
    # A labelling and its opposite stand or fall together.
    return 2 * sum(is_separable(points, signs) for signs in labellings(count)[: 2 ** (count - 1)])


def _whole(name: str, label: str, low: int, high: int, default: int, tooltip: str) -> Slider:
    return Slider(
        name,
        label,
        tooltip=tooltip,
        low=low,
        high=high,
        default=default,
        whole=True,
        log=high > 180,
    )


EXPERIMENT = Experiment(
    points={"none": Document.of_points},
    output=output,
    charts={"curve": "The curve", "points": "The points"},
    readouts={
        "validation": Readout("Validation says", percent),
        "risk": Readout("True risk", percent),
        "bayes": Readout("Bayes risk R*", percent),
        "svm_risk": Readout("Linear SVM's risk", percent),
        "density_error": Readout("Density is off by", lambda power: f"× {10**power:,.3g}"),
        "tally": Readout("Separable", None),
        "realised": Readout("Labellings separable"),
        "shattered": Readout("Shattered", yes_or_no),
    },
    controls=(
        Choice(
            "show",
            "Show",
            options={
                "copies": "Repeated subjects",
                "drift": "Drift",
                "densities": "Densities",
                "shatter": "Shattering",
            },
            tooltip="Which experiment",
        ),
        _whole("copies", "Measurements each", 1, _MOST_COPIES, 1, "Of each of 60 subjects"),
        Toggle("grouped", "Deal folds by subject", tooltip="Keep a subject's rows in one fold"),
        _whole("turn", "Turn, in degrees", 0, 180, 0, "How far the classes turn after training"),
        _whole("dimensions", "Dimensions d", 1, _DIMENSIONS[-1], 1, "All but one are noise"),
        _whole("space", "Dimensions d", 1, 8, 6, "In which points are shattered"),
        _whole("count", "Points n", 2, _MOST_SHATTERED, 3, "How many points to shatter"),
        Toggle("formula", "Show Cover's formula", tooltip="The share that should be separable"),
        Button("draw", "New sample", default=2, tooltip="Draw other points"),
    ),
    vary=None,
)
