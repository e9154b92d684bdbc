"""A model as one file of C99, which is also C++, and needs only the maths library."""

import re
from collections.abc import Iterable, Iterator
from string import Template

from svmstudio.base.errors import InputError
from svmstudio.base.wording import shown
from svmstudio.data.dataset import column_names
from svmstudio.data.sparse import dense
from svmstudio.data.tasks import Task
from svmstudio.svm.exports.formulas import c_kernel
from svmstudio.svm.exports.literals import TITLES, listed
from svmstudio.svm.exports.probability import c_probabilities
from svmstudio.svm.kernels.kernel import terms_by_centre
from svmstudio.svm.model import TIE_TOLERANCE, Model

DEFAULT_PREFIX = "svm"

# Every name outside a function has the prefix, so that one source file can include two exports.
_FILE = Template("""\
/* $title with the $kernel_title kernel, exported by SVM Studio.
 *
 * ${p}_predict takes one unscaled number for each of ${p}_columns.
 * It returns $result, or $failure if the row cannot be scored.
 * A column named "feature=value" is 1 where the feature has that value, and otherwise 0.
 * Names are UTF-8.
 *
 * C99 or C++, with C linkage; link with -lm. It allocates nothing, and any thread may call it.
 */

#include <math.h>

enum {
$class_count    ${p}_column_count = $column_count,
    ${p}_machine_count = $machine_count
};

#ifdef __cplusplus
extern "C" {
#endif
$type ${p}_predict(const double *x);
${classes_declared}extern const char *const ${p}_columns[${p}_column_count];
#ifdef __cplusplus
}
#endif

const char *const ${p}_columns[${p}_column_count] = {
$columns
};

$tables

static double ${p}_scaled(const double *x, long i)
{
    const double value = $value;
    return (value - ${p}_offset[i]) / ${p}_spread[i];
}

$add_terms

/* Adds each machine's f to zeros. Returns whether the row can be scored. */
static int ${p}_scores(const double *x, double *f)
{
    for (long i = 0; i < ${p}_column_count; i++)
        if (!isfinite(${p}_scaled(x, i)))
            return 0;
    ${p}_add_terms(x, f);
    for (int m = 0; m < ${p}_machine_count; m++) {
        f[m] += ${p}_intercept[m];
        if (!isfinite(f[m]))
            return 0;
    }
    return 1;
}

$decide

$type ${p}_predict(const double *x)
{
    double f[${p}_machine_count] = {0};
    return ${p}_scores(x, f) ? ${p}_decide(f) : $failure;
}
""")

_DECIDE_NUMBER = Template("""\
static double ${p}_decide(const double *f)
{
    return f[0];
}""")

_DECIDE_CLASS = Template("""\
const char *const ${p}_classes[${p}_class_count] = {
$classes
};

$tables

$rule""")

_VOTES = Template("""\
/* The class with the most votes or the largest score. A tie goes to the earliest. */
static int ${p}_decide(const double *f)
{
    double tally[${p}_class_count] = {0}, best = -HUGE_VAL;
    int place = 0;
    for (int m = 0; m < ${p}_machine_count; m++) {
        if (${p}_negative[m] < 0)
            tally[${p}_positive[m]] = f[m];
        else
            tally[f[m] > 0 ? ${p}_positive[m] : ${p}_negative[m]] += 1;
    }
    for (int c = 0; c < ${p}_class_count; c++)
        best = fmax(best, tally[c]);
    while (tally[${p}_tie_order[place]] < best - $tie_tolerance)
        place++;
    return ${p}_tie_order[place];
}""")

_LINEAR_TERMS = Template("""\
/* Each machine's w, for scaled rows. */
$weights

/* f(x) = w . x + b */
static void ${p}_add_terms(const double *x, double *f)
{
    for (long i = 0; i < ${p}_column_count; i++) {
        const double value = ${p}_scaled(x, i);
        for (long m = 0; m < ${p}_machine_count; m++)
            f[m] += ${p}_weights[m * ${p}_column_count + i] * value;
    }
}""")

# The terms are ordered by support vector, so each kernel value is used as soon as it is computed,
# and the stack does not grow with their number.
_KERNEL_TERMS = Template("""\
/* Each support vector's terms: a machine that uses it, and its alpha * y there. */
$tables

static double ${p}_kernel(const double *x, const double *z)
{
$kernel
}

/* f(x) = sum of alpha * y * K(support vector, x), plus b */
static void ${p}_add_terms(const double *x, double *f)
{
    double scaled[${p}_column_count];
    for (long i = 0; i < ${p}_column_count; i++)
        scaled[i] = ${p}_scaled(x, i);
    for (long v = 0; v < $vector_count; v++) {
        const double k = ${p}_kernel(scaled, ${p}_support_vectors + v * ${p}_column_count);
        for (long t = ${p}_first_term[v]; t < ${p}_first_term[v + 1]; t++)
            f[${p}_term_machine[t]] += ${p}_term_weight[t] * k;
    }
}""")


def check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
        raise InputError(
            f"'{shown(prefix)}' cannot start a name in C. "
            "Use a letter, followed by letters, digits or underscores."
        )


def c_source(model: Model, prefix: str = DEFAULT_PREFIX) -> str:
    check_prefix(prefix)
    columns = column_names(model.features)
    return _FILE.substitute(
        (_for_numbers if model.task == Task.REGRESSION else _for_classes)(model, prefix),
        p=prefix,
        title=TITLES[model.task],
        kernel_title=model.kernel.title,
        column_count=len(columns),
        machine_count=len(model.machines),
        columns=_strings(columns),
        tables="\n\n".join(_tables(model, prefix)),
        value="x[i]" if model.scaling.fill is None else f"isnan(x[i]) ? {prefix}_fill[i] : x[i]",
        add_terms=(_linear_terms if model.kernel.is_linear else _kernel_terms)(model, prefix),
    )


def _for_numbers(model: Model, p: str) -> dict[str, str]:
    return {
        "type": "double",
        "result": "the predicted number",
        "failure": "NAN",
        "class_count": "",
        "classes_declared": "",
        "decide": _DECIDE_NUMBER.substitute(p=p),
    }


def _for_classes(model: Model, p: str) -> dict[str, str]:
    machines = model.machines
    tables = [
        _array(f"int {p}_tie_order", model.tie_order or range(len(model.classes))),
        "/* Each machine's class for f > 0, and its class for f <= 0 (-1: all the rest). */",
        _array(f"int {p}_positive", [m.positive for m in machines]),
        _array(f"int {p}_negative", [-1 if m.negative is None else m.negative for m in machines]),
    ]
    declared = f"extern const char *const {p}_classes[{p}_class_count];\n"
    rule = _VOTES.substitute(p=p, tie_tolerance=TIE_TOLERANCE)
    if model.calibration is not None:
        # Only pairwise coupling reads those tables, and compilers warn of any that are unused.
        tables = tables if len(machines) > 1 and not model.one_vs_rest else []
        tables.append("/* The log-odds of a machine's class for f > 0 are slope * f + shift. */")
        tables.append(_array(f"double {p}_slope", model.calibration.slopes))
        tables.append(_array(f"double {p}_shift", model.calibration.offsets))
        declared = f"int {p}_predict_proba(const double *x, double *p);\n{declared}"
        rule = c_probabilities(model, p)
    return {
        "type": "int",
        "result": f"an index into {p}_classes",
        "failure": "-1",
        "class_count": f"    {p}_class_count = {len(model.classes)},\n",
        "classes_declared": declared,
        "decide": _DECIDE_CLASS.substitute(
            p=p,
            classes=_strings(model.classes),
            tables="\n\n".join(tables),
            rule=rule,
        ),
    }


def _tables(model: Model, p: str) -> Iterator[str]:
    scaling, machines = model.scaling, model.machines
    if scaling.fill is not None:
        yield _array(f"double {p}_fill", scaling.fill)
    yield _array(f"double {p}_offset", scaling.offset)
    yield _array(f"double {p}_spread", scaling.spread)
    yield _array(f"double {p}_intercept", [m.intercept for m in machines])


def _linear_terms(model: Model, p: str) -> str:
    weights = _array(f"double {p}_weights", model.normals.ravel().tolist())
    return _LINEAR_TERMS.substitute(p=p, weights=weights)


def _kernel_terms(model: Model, p: str) -> str:
    kernel, vectors = model.kernel, dense(model.support_vectors)
    starts, owners, weights = terms_by_centre(model.sums, len(vectors))
    tables = (
        _array(f"long {p}_first_term", starts),
        _array(f"int {p}_term_machine", owners),
        _array(f"double {p}_term_weight", weights),
        _array(f"double {p}_support_vectors", vectors.ravel().tolist()),
    )
    return _KERNEL_TERMS.substitute(
        p=p,
        tables="\n\n".join(tables),
        vector_count=len(vectors),
        kernel=c_kernel(kernel, f"{p}_column_count"),
    )


def _array(declaration: str, values: Iterable[float]) -> str:
    # C has no empty arrays.
    return f"static const {declaration}[] = {{\n{listed(values) or '    0'}\n}};"


def _strings(names: Iterable[str]) -> str:
    return "\n".join(f'    "{"".join(map(_escaped, name.encode()))}",' for name in names)


def _escaped(byte: int) -> str:
    # "?" could start a trigraph. Unlike hexadecimal escapes, octal ones end after three digits.
    plain = 32 <= byte < 127 and chr(byte) not in '"\\?'
    return chr(byte) if plain else f"\\{byte:03o}"
