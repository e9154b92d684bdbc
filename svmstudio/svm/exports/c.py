"""A model as one C99 file that needs only the maths library."""

from collections.abc import Iterable
from string import Template

from svmstudio.data.dataset import column_names
from svmstudio.svm.exports.literals import listed, number
from svmstudio.svm.kernels.kernel import terms_by_centre
from svmstudio.svm.model import TIE_TOLERANCE, Model

# The terms are ordered by support vector, so each kernel value is used as soon as it is computed,
# and the stack does not grow with their number.
_FILE = Template("""\
/* A support vector classifier with the $kernel_title kernel, exported by SVM Studio.
 *
 * svm_predict takes one unscaled number for each of svm_columns, and returns an index into
 * svm_classes, or -1 if the row cannot be scored. A column named "feature=value" is 1 where the
 * feature has that value, and otherwise 0. Names are UTF-8.
 *
 * C99; link with -lm. It allocates nothing, and any thread may call it.
 */

#include <math.h>

enum { CLASSES = $class_count, COLUMNS = $column_count, MACHINES = $machine_count, \
VECTORS = $vector_count };

int svm_predict(const double *x);

const char *const svm_classes[CLASSES] = {
$classes
};

const char *const svm_columns[COLUMNS] = {
$columns
};

$tables

static double kernel(const double *x, const double *z)
{
$parameters    double s = 0;
    for (long i = 0; i < COLUMNS; i++)
        s += $term;
    return $kernel;
}

/* The class with the most votes or the largest score. A tie goes to the earliest. */
static int decide(const double *f)
{
    double tally[CLASSES] = {0}, best = -HUGE_VAL;
    int place = 0;
    for (int m = 0; m < MACHINES; m++) {
        if (!isfinite(f[m]))
            return -1;
        if (negative[m] < 0)
            tally[positive[m]] = f[m];
        else
            tally[f[m] > 0 ? positive[m] : negative[m]] += 1;
    }
    for (int c = 0; c < CLASSES; c++)
        best = fmax(best, tally[c]);
    while (tally[tie_order[place]] < best - $tie_tolerance)
        place++;
    return tie_order[place];
}

int svm_predict(const double *x)
{
    double scaled[COLUMNS], f[MACHINES] = {0};
    for (long i = 0; i < COLUMNS; i++) {
        const double value = $value;
        if (!isfinite(value))
            return -1;
        scaled[i] = (value - offset[i]) / spread[i];
    }
    /* f(x) = sum of alpha * y * K(support vector, x), plus b, for each machine. */
    for (long v = 0; v < VECTORS; v++) {
        const double k = kernel(scaled, support_vectors + v * COLUMNS);
        for (long t = first_term[v]; t < first_term[v + 1]; t++)
            f[term_machine[t]] += term_weight[t] * k;
    }
    for (int m = 0; m < MACHINES; m++)
        f[m] += intercept[m];
    return decide(f);
}
""")


def c_source(model: Model) -> str:
    kernel, columns = model.kernel, column_names(model.features)
    return _FILE.substitute(
        kernel_title=kernel.title,
        class_count=len(model.classes),
        column_count=len(columns),
        machine_count=len(model.machines),
        vector_count=len(model.support_vectors),
        classes=_strings(model.classes),
        columns=_strings(columns),
        tables="\n\n".join(_tables(model)),
        parameters="".join(
            f"    const double {name} = {number(value)};\n" for name, value in kernel.values.items()
        ),
        term="(x[i] - z[i]) * (x[i] - z[i])" if kernel.uses_distance else "x[i] * z[i]",
        kernel=kernel.source,
        tie_tolerance=TIE_TOLERANCE,
        value="x[i]" if model.scaling.fill is None else "isnan(x[i]) ? fill[i] : x[i]",
    )


def _tables(model: Model) -> Iterable[str]:
    scaling, machines = model.scaling, model.machines
    if scaling.fill is not None:
        yield _array("double fill", scaling.fill)
    yield _array("double offset", scaling.offset)
    yield _array("double spread", scaling.spread)
    yield _array("int tie_order", model.tie_order or range(len(model.classes)))
    yield "/* Each machine's class for f > 0, its class for f <= 0 (-1: all the rest), and b. */"
    yield _array("int positive", [m.positive for m in machines])
    yield _array("int negative", [-1 if m.negative is None else m.negative for m in machines])
    yield _array("double intercept", [m.intercept for m in machines])

    starts, owners, weights = terms_by_centre(model.sums, len(model.support_vectors))
    yield "/* Each support vector's terms: a machine that uses it, and its alpha * y there. */"
    yield _array("long first_term", starts)
    yield _array("int term_machine", owners)
    yield _array("double term_weight", weights)
    yield _array("double support_vectors", model.support_vectors.ravel().tolist())


def _array(declaration: str, values: Iterable[float]) -> str:
    # C has no empty arrays.
    return f"static const {declaration}[] = {{\n{listed(values) or '    0'}\n}};"


def _strings(names: Iterable[str]) -> str:
    return "\n".join(f'    "{"".join(map(_escaped, name.encode()))}",' for name in names)


def _escaped(byte: int) -> str:
    # "?" could start a trigraph. Unlike hexadecimal escapes, octal ones end after three digits.
    plain = 32 <= byte < 127 and chr(byte) not in '"\\?'
    return chr(byte) if plain else f"\\{byte:03o}"
