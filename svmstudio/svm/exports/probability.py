"""`svm/probability.py` again in Python, C and ONNX, for a model that predicts by probability."""

from string import Template

import numpy as np

from svmstudio.svm.exports.graph import Graph
from svmstudio.svm.exports.literals import listed, number
from svmstudio.svm.model import Model
from svmstudio.svm.probability import (
    COUPLING_TOLERANCE,
    LARGEST_LOG_ODDS,
    LEAST_PAIRWISE,
    MOST_SWEEPS,
    Sigmoids,
)

_PYTHON = Template('''
# The log-odds of a machine's class for f > 0 are slope * f + shift.
_SLOPES = [
$slopes
]
_SHIFTS = [
$shifts
]

# This class is predicted wherever it has at least this probability. None: the likeliest class is.
POSITIVE = $positive
THRESHOLD = $threshold


def predict_proba(rows):
    """For each row, the probability of each of CLASSES."""
    if hasattr(rows, "columns"):
        rows = _rows_of_frame(rows)
    return [_probabilities(_scores(_prepare(row))) for row in rows]


def _decide(scores):
    p = dict(zip(CLASSES, _probabilities(scores)))
    if POSITIVE is not None and p.pop(POSITIVE) >= THRESHOLD:
        return POSITIVE
    return max(p, key=p.get)


def _sigmoid(log_odds):
    return 1 / (1 + math.exp(min(-log_odds, $largest)))


def _probabilities(scores):
    log_odds = [slope * f + shift for f, slope, shift in zip(scores, _SLOPES, _SHIFTS)]
$body''')

_PYTHON_BODIES = {
    "pair": "    return [_sigmoid(-log_odds[0]), _sigmoid(log_odds[0])]",
    "rest": """\
    wins = [_sigmoid(value) for value in log_odds]
    return [win / sum(wins) for win in wins]""",
    "coupled": f"""\
    # Pairwise coupling: the p that minimises p'Qp (Wu, Lin and Weng 2004, second method).
    count = len(CLASSES)
    Q = [[0.0] * count for _ in CLASSES]
    for (i, j), value in zip(_MACHINES, log_odds):
        r = min(max(_sigmoid(value), {LEAST_PAIRWISE}), 1 - {LEAST_PAIRWISE})
        Q[i][i] += (1 - r) ** 2
        Q[j][j] += r**2
        Q[i][j] = Q[j][i] = -r * (1 - r)
    p = [1 / count] * count
    for _ in range({MOST_SWEEPS}):
        Qp = [_dot(row, p) for row in Q]
        pQp = _dot(p, Qp)
        if max(abs(value - pQp) for value in Qp) < {COUPLING_TOLERANCE} / count:
            break
        for c in _TIE_ORDER:
            step = (_dot(p, Qp) - Qp[c]) / Q[c][c]
            p[c] += step
            p = [value / (1 + step) for value in p]
            Qp = [(value + step * q) / (1 + step) for value, q in zip(Qp, Q[c])]
    return p


def _dot(first, second):
    return sum(a * b for a, b in zip(first, second))""",
}

_C = Template("""\
/* The probability of machine m's class for f > 0, or with a sign of -1 that of its other side. */
static double ${p}_wins(const double *f, int m, double sign)
{
    return 1 / (1 + exp(fmin(-sign * (${p}_slope[m] * f[m] + ${p}_shift[m]), $largest)));
}

$probabilities

/* The likeliest class. But a `positive` one wins exactly where it reaches the threshold. */
static int ${p}_decide(const double *f)
{
    const int positive = $positive;
    const double threshold = $threshold;
    double p[${p}_class_count];
    int best = positive == 0;
    ${p}_probabilities(f, p);
    for (int c = 0; c < ${p}_class_count; c++) {
        if (c == positive && p[c] >= threshold)
            return c;
        if (c != positive && p[c] > p[best])
            best = c;
    }
    return best;
}

/* As ${p}_predict. Unless it returns -1, it also fills p with each class's probability. */
int ${p}_predict_proba(const double *x, double *p)
{
    double f[${p}_machine_count] = {0};
    if (!${p}_scores(x, f))
        return -1;
    ${p}_probabilities(f, p);
    return ${p}_decide(f);
}""")

_C_BODIES = {
    "pair": """\
static void ${p}_probabilities(const double *f, double *p)
{
    p[0] = ${p}_wins(f, 0, -1);
    p[1] = ${p}_wins(f, 0, 1);
}""",
    "rest": """\
static void ${p}_probabilities(const double *f, double *p)
{
    double total = 0;
    for (int c = 0; c < ${p}_class_count; c++)
        total += p[c] = ${p}_wins(f, c, 1);
    for (int c = 0; c < ${p}_class_count; c++)
        p[c] /= total;
}""",
    "coupled": """\
static double ${p}_class_dot(const double *a, const double *b)
{
    double total = 0;
    for (int c = 0; c < ${p}_class_count; c++)
        total += a[c] * b[c];
    return total;
}

/* Pairwise coupling: the p that minimises p'Qp (Wu, Lin and Weng 2004, second method). */
static void ${p}_probabilities(const double *f, double *p)
{
    enum { count = ${p}_class_count };
    double Q[count][count] = {{0}}, Qp[count];
    for (int m = 0; m < ${p}_machine_count; m++) {
        const int i = ${p}_positive[m], j = ${p}_negative[m];
        const double r = fmin(fmax(${p}_wins(f, m, 1), $least), 1 - $least);
        Q[i][i] += (1 - r) * (1 - r);
        Q[j][j] += r * r;
        Q[i][j] = Q[j][i] = -r * (1 - r);
    }
    for (int c = 0; c < count; c++)
        p[c] = 1 / (double)count;
    for (int sweep = 0; sweep < $sweeps; sweep++) {
        double error = 0;
        for (int c = 0; c < count; c++)
            Qp[c] = ${p}_class_dot(Q[c], p);
        for (int c = 0; c < count; c++)
            error = fmax(error, fabs(Qp[c] - ${p}_class_dot(p, Qp)));
        if (error < $tolerance / (double)count)
            break;
        for (int place = 0; place < count; place++) {
            const int c = ${p}_tie_order[place];
            const double step = (${p}_class_dot(p, Qp) - Qp[c]) / Q[c][c];
            p[c] += step;
            for (int k = 0; k < count; k++) {
                p[k] /= 1 + step;
                Qp[k] = (Qp[k] + step * Q[c][k]) / (1 + step);
            }
        }
    }
}""",
}


def _kind(model: Model) -> str:
    return "pair" if len(model.machines) == 1 else "rest" if model.one_vs_rest else "coupled"


def python_probabilities(model: Model, sigmoids: Sigmoids) -> str:
    threshold = model.threshold
    return _PYTHON.substitute(
        slopes=listed(sigmoids.slopes),
        shifts=listed(sigmoids.offsets),
        positive=threshold and f"CLASSES[{threshold.positive}]",
        threshold=threshold and repr(float(threshold.probability)),
        largest=LARGEST_LOG_ODDS,
        body=_PYTHON_BODIES[_kind(model)],
    )


def c_probabilities(model: Model, prefix: str) -> str:
    threshold = model.threshold
    return _C.substitute(
        p=prefix,
        largest=LARGEST_LOG_ODDS,
        positive=threshold.positive if threshold else -1,
        threshold=number(threshold.probability) if threshold else 0,
        probabilities=Template(_C_BODIES[_kind(model)]).substitute(
            p=prefix, least=LEAST_PAIRWISE, sweeps=MOST_SWEEPS, tolerance=COUPLING_TOLERANCE
        ),
    )


def onnx_probabilities(graph: Graph, model: Model, sigmoids: Sigmoids, scores: str) -> str:
    """With the axes (row, class)."""
    against = graph.add("Mul", scores, graph.constant(-sigmoids.slopes))
    against = graph.add("Sub", against, graph.constant(sigmoids.offsets))
    if _kind(model) == "pair":
        against = graph.add("Mul", against, graph.constant([-1.0, 1.0]))
    odds = graph.add("Exp", graph.add("Min", against, graph.constant(LARGEST_LOG_ODDS)))
    p = graph.add("Div", graph.constant(1.0), graph.add("Add", graph.constant(1.0), odds))
    if _kind(model) == "rest":
        p = graph.add("Div", p, graph.sum(p, axis=1))
    elif _kind(model) == "coupled":
        p = _onnx_coupled(graph, model, p)
    return graph.add("Identity", p, name="probabilities")


def onnx_likeliest(graph: Graph, model: Model, p: str) -> str:
    if (threshold := model.threshold) is not None:
        is_short = graph.add("Less", p, graph.constant(threshold.probability))
        moved = graph.add("Where", is_short, graph.constant(-1.0), graph.constant(2.0))
        is_positive = np.arange(len(model.classes)) == threshold.positive
        p = graph.add("Where", graph.constant(is_positive, np.bool_), moved, p)
    return graph.add("ArgMax", p, axis=1, keepdims=0)


def _onnx_coupled(graph: Graph, model: Model, wins: str) -> str:
    count, (first, second) = len(model.classes), np.array(model.pairs).T
    wins = graph.add("Max", wins, graph.constant(LEAST_PAIRWISE))
    wins = graph.add("Min", wins, graph.constant(1 - LEAST_PAIRWISE))
    # r[i, j] is picked from each machine's wins, then its losses, and for i = j a zero.
    losses, zeros = graph.add("Sub", graph.constant(1.0), wins), graph.add("Sub", wins, wins)
    sources = graph.add("Concat", wins, losses, zeros, axis=1)
    places = np.full((count, count), 2 * len(first))
    places[first, second], places[second, first] = np.arange(2 * len(first)).reshape(2, -1)
    r, mirrored = (
        graph.add("Gather", sources, graph.constant(each, np.int64), axis=1)
        for each in (places, places.T)
    )
    squares = graph.sum(graph.add("Mul", r, r), axis=1)
    diagonal = graph.add("Mul", squares, graph.constant(np.eye(count)))
    Q = graph.add("Sub", diagonal, graph.add("Mul", r, mirrored))
    start = graph.add("Add", graph.sum(zeros, axis=1), graph.constant(np.full(count, 1 / count)))
    limits = graph.constant(MOST_SWEEPS, np.int64), graph.constant(True, np.bool_)
    return graph.add("Loop", *limits, start, body=_onnx_sweep(model, Q))


def _onnx_sweep(model: Model, Q: str) -> object:
    """The body of the loop. It leaves alone the rows that have settled, and ends when all have."""
    body, count, p = Graph("sweep_"), len(model.classes), "sweep_p"
    add, helper, types = body.add, body.onnx.helper, body.onnx.TensorProto

    def gaps(p: str, Qp: str) -> str:
        return add("Sub", body.sum(add("Mul", p, Qp), axis=1), Qp)

    beside_Q = add("Unsqueeze", p, body.constant([1], np.int64))
    Qp = body.sum(add("Mul", Q, beside_Q), axis=2, keep_axis=False)
    error = add("ReduceMax", add("Abs", gaps(p, Qp)), axes=[1])
    is_open = add("Greater", error, body.constant(COUPLING_TOLERANCE / count))
    is_open = add("Cast", is_open, to=types.DOUBLE)
    for c in model.tie_order or range(count):
        own, row = (
            body.constant([c], np.int64),
            add("Gather", Q, body.constant(c, np.int64), axis=1),
        )
        step = add("Div", *(add("Gather", each, own, axis=1) for each in (gaps(p, Qp), row)))
        step = add("Mul", step, is_open)
        total = add("Add", step, body.constant(1.0))
        p = add("Div", add("Add", p, add("Mul", step, body.constant(np.eye(count)[c]))), total)
        Qp = add("Div", add("Add", Qp, add("Mul", step, row)), total)
    goes_on = add("Greater", add("ReduceSum", is_open, keepdims=0), body.constant(0.0))
    value, shape = helper.make_tensor_value_info, ["rows", count]
    inputs = [
        value("sweep_number", types.INT64, []),
        value("sweep_is_wanted", types.BOOL, []),
        value("sweep_p", types.DOUBLE, shape),
    ]
    outputs = [value(goes_on, types.BOOL, []), value(p, types.DOUBLE, shape)]
    return helper.make_graph(body.nodes, "sweep", inputs, outputs, body.constants)
