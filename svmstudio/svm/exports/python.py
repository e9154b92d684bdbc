"""A model as a Python module that needs only the standard library."""

import re
from collections.abc import Iterable
from string import Template

from svmstudio.data.dataset import column_names
from svmstudio.svm.exports.literals import listed, number
from svmstudio.svm.model import TIE_TOLERANCE, Machine, Model

_MODULE = Template('''\
"""A support vector classifier with the $kernel_title kernel, exported by SVM Studio.

predict(rows) returns the class of each row. A row holds one unscaled number for each of COLUMNS.
A column named "feature=value" is 1 where the feature has that value, and otherwise 0.
"""

import math

CLASSES = $classes
COLUMNS = $columns


def predict(rows):
    """The name of each row's class. Raises ValueError for a row that cannot be scored."""
    return [CLASSES[_decide(_scores(_prepare(row)))] for row in rows]


def _prepare(row):
    x = [math.nan if value is None else float(value) for value in row]
    if len(x) != len(COLUMNS):
        raise ValueError("a row has %d values, but the model needs %d" % (len(x), len(COLUMNS)))
    if _FILL is not None:
        x = [fill if math.isnan(value) else value for value, fill in zip(x, _FILL)]
    if not all(map(math.isfinite, x)):
        raise ValueError("a row has a missing or infinite value")
    return [(value - offset) / spread for value, offset, spread in zip(x, _OFFSET, _SPREAD)]


def _kernel(x, z):
$kernel


def _scores(x):
    """f(x) = sum of alpha * y * K(support vector, x), plus b, for each machine."""
    try:
        k = [_kernel(x, vector) for vector in _SUPPORT_VECTORS]
    except OverflowError:
        k = [math.nan] * len(_SUPPORT_VECTORS)
    scores = [
        sum(weight * k[index] for index, weight in zip(support, weights)) + b
        for _, _, b, support, weights in _MACHINES
    ]
    if not all(map(math.isfinite, scores)):
        raise ValueError("a row's values are too large for this model")
    return scores


def _decide(scores):
    """The class with the most votes or the largest score. A tie goes to the earliest."""
    tally = [0] * len(CLASSES)
    for (positive, negative, *_), f in zip(_MACHINES, scores):
        if negative is None:
            tally[positive] = f
        else:
            tally[positive if f > 0 else negative] += 1
    enough = max(tally) - $tie_tolerance
    return next(index for index in _TIE_ORDER if tally[index] >= enough)


_TIE_ORDER = $tie_order
_FILL = $fill
_OFFSET = $offset
_SPREAD = $spread

# The class for f > 0, the class for f <= 0 (None: all the rest), b, support vectors, alpha * y.
_MACHINES = [
$machines
]

_SUPPORT_VECTORS = [
$vectors
]
''')


def python_source(model: Model) -> str:
    scaling = model.scaling
    return _MODULE.substitute(
        kernel_title=model.kernel.title,
        classes=_names(model.classes),
        columns=_names(column_names(model.features)),
        kernel=_kernel_body(model),
        tie_order=_numbers(model.tie_order or range(len(model.classes))),
        tie_tolerance=TIE_TOLERANCE,
        fill=None if scaling.fill is None else _numbers(scaling.fill),
        offset=_numbers(scaling.offset),
        spread=_numbers(scaling.spread),
        machines="\n".join(map(_machine, model.machines)),
        vectors="\n".join(f"    {_numbers(row, 4)}," for row in model.support_vectors.tolist()),
    )


def _kernel_body(model: Model) -> str:
    kernel = model.kernel
    term = "(a - b) * (a - b)" if kernel.uses_distance else "a * b"
    lines = [f"{name} = {number(value)}" for name, value in kernel.values.items()]
    lines.append(f"s = sum({term} for a, b in zip(x, z))")
    lines.append("return " + re.sub(r"\w+\(", r"math.\g<0>", kernel.source))
    return "\n".join(f"    {line}" for line in lines)


def _machine(machine: Machine) -> str:
    parts = [machine.positive, machine.negative, number(machine.intercept)]
    parts += [_numbers(machine.support, 8), _numbers(machine.coefficients, 8)]
    return "    (\n" + "".join(f"        {part},\n" for part in parts) + "    ),"


def _names(names: Iterable[str]) -> str:
    # As escaped literals, and never in a comment, names cannot become code.
    return "[\n" + "".join(f"    {name!a},\n" for name in names) + "]"


def _numbers(values: Iterable[float], indent: int = 0) -> str:
    lines = listed(values, indent + 4)
    return f"[\n{lines}\n{' ' * indent}]" if "\n" in lines else f"[{lines.strip()}]"
