"""A machine's discriminant with its numbers filled in, as lines of mathtext."""

import math
from collections.abc import Sequence

import numpy as np

from svmstudio.svm.kernels import Kernel
from svmstudio.svm.model import Machine, Model
from svmstudio.workspace.inspection.readings import Readings

Term = tuple[float, str]

_MOST_TERMS = 6
_TERMS_PER_LINE = 3
_MOST_EXPANDED_DEGREE = 3
_NEGLIGIBLE = 1e-9
_SYMBOLS = {"gamma": r"\gamma", "degree": "d", "coef0": "r"}


def discriminant(readings: Readings, model: Model, index: int) -> list[str]:
    """Written out in the features where that is short; otherwise as a sum of kernels."""
    machine, kernel = model.machines[index], model.kernel
    if plane := model.hyperplane(machine):
        w, b = plane
        terms = [(weight, f"x_{{{n}}}") for n, weight in enumerate(w.tolist(), 1)]
        sizes = np.abs(model.scaling.undo(model.support_vectors)).max(axis=0, initial=0)
        return _equation(_significant([*terms, (b, "")], [*sizes, 1.0]))
    small = model.support_vectors.shape[1] == 2 and kernel.degree <= _MOST_EXPANDED_DEGREE
    if kernel.name == "poly" and small and not model.scaling.rescales:
        return [*_equation(_monomials(model, machine), most=10), *_kernel_lines(kernel)]
    rows = np.flatnonzero((readings.alpha > 0) & (readings.machines == index))
    if len(rows) == len(machine.support) <= _MOST_TERMS and readings.solution.fit is not None:
        coefficients = (readings.signs * readings.alpha)[rows].tolist()
        kernels = (rf"K(x^{{({row + 1})}}, x)" for row in rows)
        terms = [*zip(coefficients, kernels, strict=True), (machine.intercept, "")]
        lines = _equation(_significant(terms, [1.0] * len(terms)), _MOST_TERMS + 1, per_line=2)
    else:
        total = r"\sum_i \alpha_i y_i K(x_i, x)"
        lines = _equation(_significant([(1.0, total), (machine.intercept, "")], [1.0, 1.0]))
    return [*lines, *_kernel_lines(kernel)]


def latex_number(value: float) -> str:
    digits, _, exponent = f"{value + 0.0:.4g}".partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


def _kernel_lines(kernel: Kernel) -> list[str]:
    values = (
        f"{_SYMBOLS[name]} = {latex_number(getattr(kernel, name))}" for name in kernel.parameters
    )
    return [f"K(x, z) = {kernel.latex}", r",\quad ".join(values)][: 1 + bool(kernel.parameters)]


def _monomials(model: Model, machine: Machine) -> list[Term]:
    """Σ αy (γ s·x + r)^d + b in two features, multiplied out by the multinomial theorem."""
    kernel, (first, second) = model.kernel, model.support_vectors[machine.support].T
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
