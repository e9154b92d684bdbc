"""No rule has a smaller risk than the Bayes classifier."""

from dataclasses import dataclass, replace

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.parameters import Choice, Slider, Toggle
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Place,
    Plot,
    Readout,
    State,
    Values,
    percent,
    rounded,
)
from svmstudio.lessons.inputs import solved
from svmstudio.lessons.learning.charts import band, level, series
from svmstudio.lessons.learning.known import (
    NEW_SAMPLE,
    STRETCHED_GAUSSIANS,
    distribution_link,
    known_distribution,
    starting_sample,
)
from svmstudio.lessons.sketch import line_across
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Area, Axis, Chart, Lines, Mark, Markers
from svmstudio.theory.distribution import UNEQUAL_GAUSSIANS, Distribution
from svmstudio.theory.pictures import bayes_boundary, class_ink, ellipses
from svmstudio.theory.risk import Risk, Rule, bayes_risk, integrator, translation

_LINE, _SVM = "line", "svm"
_ENDS = ("end_1", "end_2")
_FRESH_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class _Challenger:
    risk: Risk
    empirical_risks: Floats  # on the first 1, 2, 3, ... fresh points


def output(state: State) -> Output:
    distribution, classes = known_distribution(state.document), state.document.data.classes
    mesh = Mesh.over(state.viewport)
    boundary = state.remember(
        "boundary", (distribution, mesh), lambda: bayes_boundary(distribution, mesh)
    )
    overlays: list[Mark] = [*ellipses(distribution, classes), *[boundary] * state["boundary"]]
    if state["rule"] == _LINE:
        line = line_across(*_line(state.values), state.viewport)
        overlays.append(Lines(line, "accent", width=2.0, legend="Your line"))

    best, probe = bayes_risk(distribution), np.array([state["probe"]])
    # Where it can be dragged, its handle marks it.
    if state.wants("section", "posterior", "likelihood") and not state.wants("probe"):
        overlays.append(Markers(probe, "text", "x", size=14.0, legend="x"))
    numbers: Numbers = {"bayes": best.value, **_at_probe(distribution, probe)}
    plots = {"section": Plot(_section_chart(distribution, classes, probe[0]))}
    if state["rule"] != "none":
        challenger = _challenger(state, distribution)
        numbers |= {"risk": challenger.risk.value, "excess": challenger.risk.value - best.value}
        plots["convergence"] = Plot(_convergence_chart(challenger, best))
    return Output(
        overlays=tuple(overlays),
        show_svm=state["rule"] == _SVM,
        numbers=numbers,
        plots=plots,
        lacks={"convergence"} - plots.keys(),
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


def _at_probe(distribution: Distribution, probe: Floats) -> Numbers:
    """The terms are those of the labels as they come, noise included, so the theorem holds."""
    priors = distribution.priors @ distribution.confusion
    rows = {
        "likelihood": distribution.joint_densities(probe)[0] / priors,
        "priors": priors,
        "posterior": distribution.posteriors(probe)[0],
    }
    return {
        "classes": "\t".join(distribution.classes),
        **{
            name: "\t".join(f"{value:#.3g}" if value > 1e-4 else "0" for value in row)
            for name, row in rows.items()
        },
        "posterior_a": rows["posterior"][0],
        "likelihood_ratio": rows["likelihood"][0] / (rows["likelihood"][1] or np.nan),
    }


def _convergence_chart(challenger: _Challenger, best: Risk) -> Chart:
    counts = np.unique(np.geomspace(10, _FRESH_POINTS, 300).round().astype(np.intp))
    risk, across = challenger.risk.value, (10.0, float(_FRESH_POINTS))
    reach = 2 * np.sqrt(risk * (1 - risk) / counts)
    marks = (
        band(counts, np.maximum(risk - reach, 0), risk + reach, "accent", "R ± 2 s.e."),
        level(across, risk, "accent", ""),
        level(across, best.value, "good", "R*"),
        series(counts, challenger.empirical_risks[counts - 1], "text", "Empirical risk"),
    )
    return Chart(
        marks,
        Axis("Fresh points n", across, log=True),
        Axis("Risk (%)", (0.0, max(1.0, 100 * (risk + 1.3 * reach[0])))),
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
        Axis(f"x1, along x2 = {rounded(probe[1], 2)}", (left, right)),
        Axis("p(x | y) P(y)", (0.0, max(1.15 * float(joint.max()), 1e-3))),
    )


EXPERIMENT = Experiment(
    points={"unequal": lambda: starting_sample(UNEQUAL_GAUSSIANS, 120, gamma=0.5)},
    output=output,
    charts={CANVAS: "The points", "section": "Likelihood × prior", "convergence": "Empirical risk"},
    readouts={
        "classes": Readout("At x, class", None),
        "likelihood": Readout("p(x | y)", None),
        "priors": Readout("P(y)", None),
        "posterior": Readout("P(y | x)", None),
        "posterior_a": Readout("P(A | x)"),
        "likelihood_ratio": Readout("p(x | A) / p(x | B)"),
        "bayes": Readout("Bayes risk R*", percent),
        "risk": Readout("Your risk R", percent),
        "excess": Readout("R − R*", percent),
    },
    controls=(
        Choice(
            "rule",
            "Challenger",
            tooltip="The rule to set against Bayes",
            options={"none": "None", _LINE: "Your line", _SVM: "The SVM"},
        ),
        Toggle("boundary", "Show the Bayes boundary", tooltip="Where the two posteriors are equal"),
        Place("probe", "x", default=(0.6, 0.3), tooltip="Drag to read the posterior here"),
        Place(_ENDS[0], "First end", default=(-2.4, -1.0), tooltip="Drag to move your line"),
        Place(_ENDS[1], "Second end", default=(2.0, 1.2), tooltip="Drag to move your line"),
        STRETCHED_GAUSSIANS,
        Slider(
            "prior",
            "Prior of class A",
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
)
