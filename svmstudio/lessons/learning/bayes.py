"""No rule has a smaller risk than the Bayes classifier."""

from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.parameters import Choice, Slider
from svmstudio.lessons.inputs import solved
from svmstudio.lessons.learning.charts import band, level, risk_text, series
from svmstudio.lessons.learning.known import (
    NEW_SAMPLE,
    component_handles,
    distribution_link,
    known_distribution,
    setting_slider,
    starting_sample,
)
from svmstudio.lessons.lesson import Lesson, Plot, Readout, State, Values, View, point_handles
from svmstudio.lessons.sketch import line_across, rounded, vector
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Area, Axis, Chart, Handle, Lines, Mark, Markers
from svmstudio.theory.distribution import UNEQUAL_GAUSSIANS, Distribution
from svmstudio.theory.pictures import bayes_boundary, class_ink, ellipses
from svmstudio.theory.risk import Risk, Rule, bayes_risk, integrator, translation
from svmstudio.workspace.document import Document

_LINE, _SVM = "Your line", "The SVM"
_ENDS = ("first end", "second end")
_FRESH_POINTS = 20_000
_CLOSE = 0.02


@dataclass(frozen=True, eq=False)
class _Challenger:
    risk: Risk
    empirical_risks: Floats  # on the first 1, 2, 3, ... fresh points


def view(state: State) -> View:
    distribution, classes = known_distribution(state.document), state.document.data.classes
    mesh = Mesh.over(state.viewport)
    boundary = state.remember(
        "boundary", (distribution, mesh), lambda: bayes_boundary(distribution, mesh)
    )
    overlays: list[Mark] = [*ellipses(distribution, classes), boundary]
    if state["rule"] == _LINE:
        line = line_across(*_line(state.values), state.viewport)
        overlays.append(Lines(line, "accent", width=2.0, legend=_LINE))

    best, challenger = bayes_risk(distribution), _challenger(state, distribution)
    excess = challenger.risk.value - best.value
    probe = np.array([state.cursor or distribution.extent().mean(axis=0)])
    if state.cursor is None:
        overlays.append(Markers(probe, "text", "x", size=12.0, legend="x"))
    return View(
        overlays=tuple(overlays),
        show_svm=state["rule"] == _SVM,
        readouts=(
            Readout("Bayes risk R*", str(best)),
            Readout(f"{state['rule']}'s risk R", str(challenger.risk)),
            *_at_probe(distribution, probe),
        ),
        plots=(
            Plot(_convergence_chart(challenger, best)),
            Plot(_section_chart(distribution, classes, probe[0])),
        ),
        note=f"R − R* = {risk_text(excess)}, and nothing can make it negative. "
        "Risks are integrated numerically; ± gives a 99% interval.",
        task_met=state["rule"] == _LINE and excess <= _CLOSE,
    )


def _line(values: Values) -> tuple[Floats, float]:
    first, second = (np.array(values[key]) for key in _ENDS)
    w = (second - first)[::-1] * [1, -1]
    return w, -float(w @ first)


def _challenger(state: State, distribution: Distribution) -> _Challenger:
    nodes = integrator(distribution)

    def measure(rule: Rule) -> _Challenger:
        fresh = distribution.fresh_sample(_FRESH_POINTS)
        mistakes = np.cumsum(rule(fresh.X) != fresh.y)
        return _Challenger(nodes.risk(rule, state.monitor), mistakes / np.arange(1, len(fresh) + 1))

    def measure_line() -> _Challenger:
        w, b = _line(state.values)

        def side(points: Floats) -> Ints:
            return (points @ w + b > 0).astype(np.intp)

        # Each class gets the side that suits it, whichever way the line was drawn.
        return measure(side if nodes.risk(side).value <= 0.5 else lambda points: 1 - side(points))

    if state["rule"] == _LINE:
        return state.remember("line", (distribution, *map(state.values.get, _ENDS)), measure_line)
    model = solved(state.scene).model
    rule = translation(model.classify, model.classes, distribution.classes)
    return state.remember("svm", (distribution, model), lambda: measure(rule))


def _at_probe(distribution: Distribution, probe: Floats) -> list[Readout]:
    """The terms are those of the labels as they come, noise included, so the theorem holds."""
    priors = distribution.priors @ distribution.confusion
    rows = {
        "Likelihood p(x | y)": distribution.joint_densities(probe)[0] / priors,
        "Prior P(y)": priors,
        "Posterior P(y | x)": distribution.posteriors(probe)[0],
    }
    return [
        Readout(f"At x = {vector(probe[0].round(1))}", "  ·  ".join(distribution.classes)),
        *(
            Readout(label, "  ·  ".join(f"{value:.3f}" for value in values))
            for label, values in rows.items()
        ),
    ]


def _convergence_chart(challenger: _Challenger, best: Risk) -> Chart:
    counts = np.unique(np.geomspace(10, _FRESH_POINTS, 300).round().astype(np.intp))
    risk, across = challenger.risk.value, (10.0, float(_FRESH_POINTS))
    reach = 2 * np.sqrt(risk * (1 - risk) / counts)
    marks = (
        band(counts, np.maximum(risk - reach, 0), risk + reach, "accent", "R ± 2 standard errors"),
        level(across, risk, "accent", ""),
        level(across, best.value, "good", "R*"),
        series(counts, challenger.empirical_risks[counts - 1], "text", "Empirical risk"),
    )
    return Chart(
        marks,
        Axis("Fresh points n", across, log=True),
        Axis("Risk (%)", (0.0, max(1.0, 100 * (risk + 1.3 * reach[0])))),
        "A fixed rule, tried on more and more points",
    )


def _section_chart(distribution: Distribution, classes: tuple[str, ...], probe: Floats) -> Chart:
    left, right = distribution.extent()[:, 0]
    xs = np.linspace(left, right, 200)
    along = np.column_stack([np.append(xs, probe[0]), np.full(len(xs) + 1, probe[1])])
    joint = distribution.joint_densities(along)
    marks: list[Mark] = []
    for name, heights in zip(distribution.classes, joint.T, strict=True):
        ink, curve = class_ink(name, classes), np.column_stack([xs, heights[:-1]])
        marks += [
            Area(np.vstack([[left, 0], curve, [right, 0]]), ink, opacity=0.2),
            Lines(curve, ink),
            Markers(np.array([[probe[0], heights[-1]]]), ink, legend=name),
        ]
    return Chart(
        tuple(marks),
        Axis("x1", (left, right)),
        Axis("p(x | y) P(y)", (0.0, max(1.15 * float(joint.max()), 1e-3))),
        f"Likelihood × prior along x2 = {rounded(probe[1], 2)}",
    )


def _handles(document: Document, values: Values) -> list[Handle]:
    ends = point_handles(values, _ENDS if values["rule"] == _LINE else (), "Drag to move your line")
    return [*component_handles(document, values, axes=True), *ends]


LESSON = Lesson(
    task="Drag your line until its risk is within 2 percentage points of the Bayes risk.",
    start=lambda: starting_sample(UNEQUAL_GAUSSIANS, 120, gamma=0.5),
    view=view,
    controls=(
        Choice(
            "rule", "Challenger", tooltip="The rule to set against Bayes", options=(_LINE, _SVM)
        ),
        setting_slider("C", "C", "The price of a margin violation", {"rule": _SVM}),
        setting_slider("gamma", "γ", "A larger γ lets the boundary bend more", {"rule": _SVM}),
        Slider(
            "prior",
            "Prior of the first class",
            tooltip="The share of points that come from the first class",
            low=0.05,
            high=0.95,
            link=distribution_link(
                lambda known: float(known.priors[0]), lambda known, p: known.with_prior(0, p), 0.5
            ),
        ),
        Slider(
            "noise",
            "Label noise",
            tooltip="The chance that a point is given the other class's label",
            low=0.0,
            high=0.4,
            link=distribution_link(
                lambda known: known.noise, lambda known, noise: replace(known, noise=noise), 0.0
            ),
        ),
        NEW_SAMPLE,
    ),
    variables=dict(zip(_ENDS, [(-2.2, -2.0), (2.0, 1.2)], strict=True)),
    handles=_handles,
    follows_cursor=True,
)
