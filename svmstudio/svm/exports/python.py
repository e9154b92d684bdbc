"""A model as a Python module that needs only the standard library."""

from collections.abc import Iterable
from string import Template

from svmstudio.data.dataset import column_names
from svmstudio.data.sparse import dense
from svmstudio.data.tasks import Task
from svmstudio.svm.exports.formulas import python_kernel
from svmstudio.svm.exports.literals import TITLES, listed
from svmstudio.svm.exports.probability import python_probabilities
from svmstudio.svm.model import TIE_TOLERANCE, Model

_MODULE = Template('''\
"""$title with the $kernel_title kernel, exported by SVM Studio.

predict(rows) returns each row's $result. A row holds one unscaled number for each of COLUMNS.
A column named "feature=value" is 1 where the feature has that value, and otherwise 0.
A data frame's columns are matched by name, and may hold such a feature's values as they are.
"""

import math

${classes}COLUMNS = $columns


def predict(rows):
    """Each row's $result. Raises ValueError for a row that cannot be scored."""
    if hasattr(rows, "columns"):
        rows = _rows_of_frame(rows)
    return [_decide(_scores(_prepare(row))) for row in rows]


def _rows_of_frame(frame):
    names = list(frame.columns)
    if not any(isinstance(name, str) for name in names):
        return zip(*(frame[name] for name in names))
    columns = {name: frame[name] for name in COLUMNS if name in names}
    for feature, categories in _CATEGORIES.items():
        if feature in names:
            values = [_category(value, categories) for value in frame[feature]]
            for category in categories:
                marks = [None if value is None else value == category for value in values]
                columns[feature + "=" + category] = marks
    absent = [name for name in COLUMNS if name not in columns]
    if absent:
        raise ValueError("the rows have no column " + ", ".join(map(repr, absent[:10])))
    return zip(*(columns[name] for name in COLUMNS))


def _category(value, categories):
    """None for a missing or unknown value. A gap makes a frame hold the code 3 as 3.0."""
    text = str(value).strip()
    if isinstance(value, float) and value.is_integer() and text not in categories:
        text = str(int(value))
    return text if value is not None and text in categories else None


def _prepare(row):
    x = [math.nan if str(value) in ("None", "<NA>") else float(value) for value in row]
    if len(x) != len(COLUMNS):
        raise ValueError("a row has %d values, but the model needs %d" % (len(x), len(COLUMNS)))
    if _FILL is not None:
        x = [fill if math.isnan(value) else value for value, fill in zip(x, _FILL)]
    if not all(map(math.isfinite, x)):
        raise ValueError("a row has a missing or infinite value")
    return [(value - offset) / spread for value, offset, spread in zip(x, _OFFSET, _SPREAD)]


$sums


def _scores(x):
    scores = [total + b for total, b in zip(_sums(x), _INTERCEPTS)]
    if not all(map(math.isfinite, scores)):
        raise ValueError("a row's values are too large for this model")
    return scores


$decide


_CATEGORIES = $categories
_FILL = $fill
_OFFSET = $offset
_SPREAD = $spread
_INTERCEPTS = $intercepts

$tables
''')

_DECIDE_NUMBER = """\
def _decide(scores):
    return scores[0]"""

_DECIDE_CLASS = Template("""\
# Each machine's class for f > 0, and its class for f <= 0 (None: all the rest).
_MACHINES = [
$machines
]
_TIE_ORDER = $tie_order
$rule""")

_VOTES = Template('''

def _decide(scores):
    """The class with the most votes or the largest score. A tie goes to the earliest."""
    tally = [0] * len(CLASSES)
    for (positive, negative), f in zip(_MACHINES, scores):
        if negative is None:
            tally[positive] = f
        else:
            tally[positive if f > 0 else negative] += 1
    enough = max(tally) - $tie_tolerance
    return next(CLASSES[index] for index in _TIE_ORDER if tally[index] >= enough)''')

_LINEAR_SUMS = '''\
def _sums(x):
    """w . x for each machine."""
    return [sum(weight * value for weight, value in zip(w, x)) for w in _WEIGHTS]'''

_KERNEL_SUMS = Template('''\
$kernel


def _sums(x):
    """The sum of alpha * y * K(support vector, x) for each machine."""
    k = [_kernel(x, vector) for vector in _SUPPORT_VECTORS]
    return [
        sum(weight * k[index] for index, weight in zip(support, weights))
        for support, weights in zip(_SUPPORT, _COEFFICIENTS)
    ]''')


def python_source(model: Model) -> str:
    scaling, machines = model.scaling, model.machines
    if model.kernel.is_linear:
        sums, tables = _LINEAR_SUMS, [_table("_WEIGHTS", model.normals.tolist())]
    else:
        sums = _KERNEL_SUMS.substitute(kernel=python_kernel(model.kernel))
        tables = [
            _table("_SUPPORT", [machine.support for machine in machines]),
            _table("_COEFFICIENTS", [machine.coefficients for machine in machines]),
            _table("_SUPPORT_VECTORS", dense(model.support_vectors).tolist()),
        ]
    return _MODULE.substitute(
        kernel_title=model.kernel.title,
        title=TITLES[model.task],
        result="predicted number" if model.task == Task.REGRESSION else "class",
        classes=f"CLASSES = {_names(model.classes)}\n" if model.classes else "",
        decide=_DECIDE_NUMBER if model.task == Task.REGRESSION else _decide_class(model),
        columns=_names(column_names(model.features)),
        categories=ascii({f.name: f.categories for f in model.features if f.categories}),
        sums=sums,
        fill=None if scaling.fill is None else _numbers(scaling.fill),
        offset=_numbers(scaling.offset),
        spread=_numbers(scaling.spread),
        intercepts=_numbers([machine.intercept for machine in machines]),
        tables="\n\n".join(tables),
    )


def _decide_class(model: Model) -> str:
    rule = _VOTES.substitute(tie_tolerance=TIE_TOLERANCE)
    if model.calibration is not None:
        rule = python_probabilities(model, model.calibration)
    return _DECIDE_CLASS.substitute(
        machines="\n".join(f"    ({m.positive}, {m.negative})," for m in model.machines),
        tie_order=_numbers(model.tie_order or range(len(model.classes))),
        rule=rule,
    )


def _table(name: str, rows: Iterable[Iterable[float]]) -> str:
    return f"{name} = [\n" + "".join(f"    {_numbers(row, 4)},\n" for row in rows) + "]"


def _names(names: Iterable[str]) -> str:
    # As escaped literals, and never in a comment, names cannot become code.
    return "[\n" + "".join(f"    {name!a},\n" for name in names) + "]"


def _numbers(values: Iterable[float], indent: int = 0) -> str:
    lines = listed(values, indent + 4)
    return f"[\n{lines}\n{' ' * indent}]" if "\n" in lines else f"[{lines.strip()}]"
