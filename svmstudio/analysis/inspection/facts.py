"""A machine in words: its figures as named lines, and its discriminant as mathtext."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svmstudio.analysis.inspection.readings import PointState, Readings
from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import in_force
from svmstudio.base.wording import counted, significant
from svmstudio.data.sparse import Matrix, column_ranges, same_values
from svmstudio.data.tasks import Task
from svmstudio.learners import PARAMETERS
from svmstudio.svm.fit import nu_bounds
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.kernels.standard import Polynomial
from svmstudio.svm.model import Machine, Model
from svmstudio.svm.report import Report
from svmstudio.workspace.scene import Scene

_MOST_COMPONENTS = 12
_LONGEST_VECTOR = 3
_LONGEST_NAME = 17
_DIGITS = 6
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

_OTHER_OPTIMA = (
    "α may not be unique: another solve can give these points a share of it, "
    "with the same w and objective"
)

Term = tuple[float, str]

_MOST_TERMS = 6
_TERMS_PER_LINE = 3
_MOST_EXPANDED_DEGREE = 3
_NEGLIGIBLE = 1e-9
_COEFFICIENTS = {
    Task.CLASSIFICATION: r"\alpha_i y_i",
    Task.ONE_CLASS: r"\alpha_i",
    Task.REGRESSION: r"(\alpha_i - \alpha_i^*)",
}


@dataclass(frozen=True)
class Fact:
    name: str
    value: str
    tip: str


def model_facts(readings: Readings) -> list[Fact]:
    model, index = readings.model, readings.choice
    if model is None:
        return list(_learner_facts(readings))
    if index is None:
        facts = [
            Fact("Machines", f"{len(model.machines):,}", "Choose one above to see its w and b"),
        ]
        if model.knows_support:
            count = f"{len(model.support_vectors):,}"
            facts.append(Fact("Support vectors", count, "Of any of the machines"))
        report = model.report
    else:
        facts = list(_machine_facts(readings, model, index))
        report = model.machines[index].report
    return facts if report is None else [*facts, *_solver_facts(report, summed=index is None)]


def comparison(loaded: Scene, fitted: Readings) -> list[Fact]:
    """The loaded model beside the fit that replaced it."""
    before, after = loaded.result, fitted.result
    if before.predictions is None or after.predictions is None or after.accuracy is None:
        return []
    if not same_values(loaded.document.data.X, fitted.document.data.X):
        return []
    if loaded.document.data.classes != fitted.document.data.classes:
        return []
    accuracy = before.judged(fitted.document, before.predictions).accuracy or 0.0
    changed = np.count_nonzero(before.predictions != after.predictions)
    tip = "The loaded model, then the new fit"
    counts = ("?" if r.support_count is None else f"{r.support_count:,}" for r in (before, after))
    return [
        Fact("Accuracy", f"{accuracy:.2%} → {after.accuracy:.2%}", f"{tip}, on today's labels"),
        Fact("Support vectors", " → ".join(counts), tip),
        Fact("Predictions changed", f"{changed:,}", "Points on which the two models disagree"),
    ]


def _learner_facts(readings: Readings) -> Iterator[Fact]:
    """A learner that is no SVM has no α and no margins, but it has its settings."""
    if (predictor := readings.result.predictor) is not None:
        for parameter in in_force(PARAMETERS, predictor.settings):
            text = parameter.text(predictor.settings[parameter])
            yield Fact(parameter.label, text, parameter.tooltip)


def _machine_facts(readings: Readings, model: Model, index: int) -> Iterator[Fact]:
    machine, norm = model.machines[index], float(readings.weight_norms[index])
    if model.task == Task.CLASSIFICATION:
        negative = "the rest" if machine.negative is None else model.classes[machine.negative]
        yield Fact("y = +1", model.classes[machine.positive], "The class on the side where f > 0")
        yield Fact("y = −1", negative, "The class on the side where f < 0")
    if model.tube is not None:
        yield Fact("ε", significant(model.tube, _DIGITS), "Half the height of the tube")
    if (fit := readings.result.fit) is not None and (shares := nu_bounds(fit, index)):
        tip = "The share of the points whose α is at its bound, which is at most ν"
        yield Fact(shares.error_name.capitalize(), f"{shares.errors:.1%} ≤ ν", tip)
        yield Fact("Support share", f"{shares.support:.1%} ≥ ν", "Of the points, those with α > 0")
    scaled = ", scaled" if model.scaling.rescales else ""
    bias = machine.intercept
    if plane := model.hyperplane(machine):
        yield from _weight_facts(model, machine, plane[0])
        bias = plane[1]
    yield Fact("b", significant(_cleaned(bias), _DIGITS), "The bias")
    space = "In the kernel's feature space" + (", after scaling" if scaled else "")
    yield Fact(f"‖w‖{scaled}", significant(norm, _DIGITS), space)
    width = significant(2 / norm, _DIGITS) if norm > 0 else "no boundary"
    if model.task == Task.CLASSIFICATION:
        yield Fact(f"Margin width{scaled}", width, f"2/‖w‖. {space}")
    count = f"{len(machine.support):,}" if model.knows_support else "not in the file"
    if (fit := readings.result.fit) is not None:
        solved = fit.machines[index]
        bounded = np.count_nonzero(solved.is_support & solved.is_bounded)
        count += f" ({len(machine.support) - bounded:,} free, {bounded:,} bounded)"
    yield Fact("Support vectors", count, "The points with α > 0")
    if touching := int(np.count_nonzero(readings.states == PointState.ON_MARGIN)):
        yield Fact("On the margin, α = 0", counted(touching, "point"), _OTHER_OPTIMA)
    slack = float(np.nansum(readings.slack[~readings.document.is_test]))
    yield Fact("Σξ", significant(_cleaned(slack), _DIGITS), "The training points' total slack")
    if violations := np.count_nonzero(readings.states == PointState.VIOLATED):
        yield Fact("KKT violations", f"{violations:,}", "Points beyond the solver's tolerance")


def _solver_facts(report: Report, summed: bool) -> Iterator[Fact]:
    over = ", summed over the machines" if summed else ""
    primal, dual = report.primal_objective, report.dual_objective
    yield Fact("Primal objective", significant(primal, _DIGITS), f"½‖w‖² plus the loss{over}")
    yield Fact(
        "Dual objective", significant(dual, _DIGITS), f"The dual's linear term less ½‖w‖²{over}"
    )
    gap = significant(report.duality_gap, 2)
    yield Fact("Duality gap", gap, "Primal minus dual: 0 at the exact optimum")
    iterations = counted(report.iterations, "iteration")
    tip = f"{report.status.explanation}\nAfter an edit, the count starts from the last solution."
    yield Fact("Solver", f"{report.status.value}, {iterations}", tip)


def _cleaned(value: float) -> float:
    """For a number on the scale of f, where 1e-16 is rounding error and would only puzzle."""
    return 0.0 if abs(value) < 1e-12 else value


def _weight_facts(model: Model, machine: Machine, w: Floats) -> Iterator[Fact]:
    """A short w as a vector; a long one by feature, the most influential first."""
    vectors, scaled = model.support_vectors[machine.support], model.scaling.rescales
    spans = np.ptp(column_ranges(vectors), axis=0) if len(vectors) else 1
    effects = np.abs(w * model.scaling.spread) * spans
    sizes = np.abs(w) * _magnitudes(model.scaling.undo(vectors))
    w = np.where(sizes < 1e-12 * sizes.max(), 0.0, w)
    own, seen = w.tolist(), (w * model.scaling.spread).tolist()
    if len(w) <= _LONGEST_VECTOR:
        yield Fact("w", _vector(own), "Σ αᵢyᵢxᵢ, in the data's own units")
        if scaled:
            yield Fact("w, scaled", _vector(seen), "For the scaled features that the solver saw")
        return
    names = model.scaling.columns(model.features)
    for column in np.argsort(-effects, kind="stable")[:_MOST_COMPONENTS].tolist():
        name = names[column]
        name = name.partition(": ")[2] if len(model.features) == 1 else name  # a text's term
        short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        value = significant(own[column])
        value += f" (scaled: {significant(seen[column], 3)})" if scaled else ""
        tip = f"The weight of {name}, column {column + 1} of {len(w):,}, in the data's own units"
        yield Fact(f"w{str(column + 1).translate(_SUBSCRIPTS)} {short}", value, tip)


def _magnitudes(X: Matrix) -> Floats:
    """The largest absolute value in each column."""
    return np.abs(column_ranges(X)).max(axis=0) if X.shape[0] else np.zeros(X.shape[1])


def _vector(values: list[float]) -> str:
    return f"({', '.join(significant(value, _DIGITS) for value in values)})"


def discriminant(readings: Readings, model: Model, index: int) -> list[str]:
    """Written out in the features where that is short; otherwise as a sum of kernels."""
    machine, kernel = model.machines[index], model.kernel
    if plane := model.hyperplane(machine):
        w, b = plane
        terms = [(weight, f"x_{{{n}}}") for n, weight in enumerate(w.tolist(), 1)]
        sizes = _magnitudes(model.scaling.undo(model.support_vectors))
        return _equation(_significant([*terms, (b, "")], [*sizes, 1.0]))
    is_plain = model.support_vectors.shape[1] == 2 and not model.scaling.rescales
    if is_plain and isinstance(kernel, Polynomial) and kernel.degree <= _MOST_EXPANDED_DEGREE:
        return [*_equation(_monomials(kernel, model, machine), most=10), *_kernel_lines(kernel)]
    rows = np.flatnonzero((readings.alpha > 0) & (readings.machines == index))
    if len(rows) == len(machine.support) <= _MOST_TERMS and readings.result.fit is not None:
        coefficients = (readings.signs * readings.alpha)[rows].tolist()
        kernels = (rf"K(x^{{({row + 1})}}, x)" for row in rows)
        terms = [*zip(coefficients, kernels, strict=True), (machine.intercept, "")]
        lines = _equation(_significant(terms, [1.0] * len(terms)), _MOST_TERMS + 1, per_line=2)
    else:
        total = rf"\sum_i {_COEFFICIENTS[model.task]} K(x_i, x)"
        lines = _equation(_significant([(1.0, total), (machine.intercept, "")], [1.0, 1.0]))
    return [*lines, *_kernel_lines(kernel)]


def latex_number(value: float) -> str:
    digits, _, exponent = f"{value + 0.0:.4g}".partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


def _kernel_lines(kernel: Kernel) -> list[str]:
    values = [f"{p.latex or p.short_label} = {latex_number(v)}" for p, v in kernel.numbers.items()]
    return [f"K(x, z) = {kernel.latex}", r",\quad ".join(values)][: 1 + bool(values)]


def _monomials(kernel: Polynomial, model: Model, machine: Machine) -> list[Term]:
    """Σ αy (γ s·x + r)^d + b in two features, multiplied out by the multinomial theorem."""
    first, second = model.support_vectors[machine.support].T
    across, up = np.abs(first).max(initial=0), np.abs(second).max(initial=0)
    terms, sizes = [], []
    for order in range(kernel.degree, -1, -1):
        factor = kernel.gamma**order * kernel.coef0 ** (kernel.degree - order)
        for j in range(order + 1):
            i = order - j
            ways = math.comb(kernel.degree, order) * math.comb(order, j)
            weight = ways * factor * float(machine.coefficients @ (first**i * second**j))
            terms.append(
                (weight + (0 if order else machine.intercept), _power(1, i) + _power(2, j))
            )
            sizes.append(across**i * up**j)
    return _significant(terms, sizes)


def _power(feature: int, exponent: int) -> str:
    return {0: "", 1: f"x_{{{feature}}}"}.get(exponent, f"x_{{{feature}}}^{{{exponent}}}")


def _significant(terms: Sequence[Term], sizes: Sequence[float]) -> list[Term]:
    """Without the terms that are only rounding error, judged by their effect on f."""
    effects = [abs(weight) * size for (weight, _), size in zip(terms, sizes, strict=True)]
    least = _NEGLIGIBLE * min(1.0, max(effects))
    return [term for term, effect in zip(terms, effects, strict=True) if effect > least]


def _equation(
    terms: Sequence[Term], most: int = _MOST_TERMS, per_line: int = _TERMS_PER_LINE
) -> list[str]:
    parts = [_signed(weight, symbol) for weight, symbol in terms] or ["0"]
    if len(parts) > most:
        parts = [*parts[: most - 2], r"+ \cdots", parts[-1]]
    parts[0] = "f(x) = " + parts[0].removeprefix("+ ")
    lines = [" ".join(parts[at : at + per_line]) for at in range(0, len(parts), per_line)]
    return [lines[0], *(rf"\quad {line}" for line in lines[1:])]


def _signed(weight: float, symbol: str) -> str:
    number = latex_number(abs(weight))
    if symbol:
        number = symbol if number == "1" else rf"{number}\,{symbol}"
    return f"{'-' if weight < 0 else '+'} {number}"
