"""A model as an ONNX graph of plain float64 operators.

ONNX's own SVMClassifier holds only float32, and has no one-vs-rest. The graph has no
Transpose: before 1.26, onnxruntime fuses one with a MatMul into an operator that lacks float64.
"""

import json
import math
from collections.abc import Callable

import numpy as np

from svmstudio import __version__
from svmstudio.base.arrays import Floats
from svmstudio.base.formulas import Operation, Term, names_in
from svmstudio.data.dataset import column_names
from svmstudio.data.sparse import dense
from svmstudio.data.tasks import Task
from svmstudio.svm.exports.graph import Graph
from svmstudio.svm.exports.probability import onnx_likeliest, onnx_probabilities
from svmstudio.svm.kernels.kernel import MEASURES
from svmstudio.svm.model import TIE_TOLERANCE, Model

_OPSET = 13
_IR_VERSION = 8
_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "^": "Pow", "negative": "Neg"}
# ‖x‖² − 2x·z + ‖z‖² errs by about ε‖z‖². Up to this γ‖z‖², the kernel keeps ten digits.
_LARGEST_SAFE_EXPANSION = 1e5


def onnx_bytes(model: Model) -> bytes:
    graph = Graph()
    rows = _scaled_rows(graph, model)
    intercepts = graph.constant([machine.intercept for machine in model.machines])
    scores = graph.add("Add", _sums(graph, model, rows), intercepts, name="scores")
    helper, types = graph.onnx.helper, graph.onnx.TensorProto
    if model.task == Task.REGRESSION:
        name, kind, failure = "prediction", types.DOUBLE, graph.constant(np.nan)
        answer = graph.sum(scores, axis=1, keep_axis=False)
    else:
        name, kind, failure = "class_index", types.INT64, graph.constant(-1, np.int64)
        if model.calibration is None:
            answer = _decision(graph, model, scores)
        else:
            probabilities = onnx_probabilities(graph, model, model.calibration, scores)
            answer = onnx_likeliest(graph, model, probabilities)
    graph.add("Where", _is_scorable(graph, rows, scores), answer, failure, name=name)

    columns = column_names(model.features)
    inputs = [helper.make_tensor_value_info("X", types.DOUBLE, ["rows", len(columns)])]
    outputs = [
        helper.make_tensor_value_info(name, kind, ["rows"]),
        helper.make_tensor_value_info("scores", types.DOUBLE, ["rows", len(model.machines)]),
    ]
    if model.calibration is not None:
        shape = ["rows", len(model.classes)]
        outputs.append(helper.make_tensor_value_info(probabilities, types.DOUBLE, shape))
    exported = helper.make_model(
        helper.make_graph(graph.nodes, "svm", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="SVM Studio",
        producer_version=__version__,
    )
    names = {"classes": json.dumps(model.classes), "columns": json.dumps(columns)}
    helper.set_model_props(exported, names)
    return bytes(exported.SerializeToString())


def _scaled_rows(graph: Graph, model: Model) -> str:
    rows, scaling = "X", model.scaling
    if scaling.fill is not None:
        # Only NaN differs from itself. Older runtimes have no IsNaN for float64.
        present = graph.add("Equal", rows, rows)
        rows = graph.add("Where", present, rows, graph.constant(scaling.fill))
    centred = graph.add("Sub", rows, graph.constant(scaling.offset))
    return graph.add("Div", centred, graph.constant(scaling.spread))


def _similarities(graph: Graph, model: Model, rows: str) -> str:
    """K, with the axes (row, support vector)."""
    vectors, kernel = dense(model.support_vectors), model.kernel
    used = names_in(kernel.term)
    if not len(vectors):
        vectors = np.zeros((1, vectors.shape[1]))
    values = {name: graph.constant(value) for name, value in kernel.values.items() if name in used}
    if "dot" in used:
        values["dot"] = graph.add("MatMul", rows, graph.constant(vectors.T))
    if "sqdist" in used:
        values["sqdist"] = _squared_distances(graph, vectors, rows, kernel.steepness)
    if "l1" in used:
        values["l1"] = _by_features(graph, vectors, rows, lambda gap: graph.add("Abs", gap))
    if "norms" in used:
        own = graph.add("Sqrt", graph.sum(graph.add("Mul", rows, rows), axis=1))
        values["norms"] = graph.add("Mul", own, graph.constant(np.linalg.norm(vectors, axis=1)))
    if used.isdisjoint(MEASURES):  # A constant needs the shape of K all the same.
        zeros = graph.add("MatMul", rows, graph.constant(np.zeros_like(vectors.T)))
        return graph.add("Add", zeros, _translate(graph, kernel.term, values))
    return _translate(graph, kernel.term, values)


def _squared_distances(graph: Graph, vectors: Floats, rows: str, steepness: float) -> str:
    centre = vectors.mean(axis=0)
    norms = ((vectors - centre) ** 2).sum(axis=1)
    if steepness * float(norms.max()) <= _LARGEST_SAFE_EXPANSION:
        centred = graph.add("Sub", rows, graph.constant(centre))
        products = graph.add("MatMul", centred, graph.constant(-2 * (vectors - centre).T))
        own_norms = graph.sum(graph.add("Mul", centred, centred), axis=1)
        total = graph.add("Add", graph.add("Add", products, graph.constant(norms)), own_norms)
        return graph.add("Abs", total)  # Rounding can leave it below 0, where it has no root.
    return _by_features(graph, vectors, rows, lambda gap: graph.add("Mul", gap, gap))


def _by_features(graph: Graph, vectors: Floats, rows: str, term: Callable[[str], str]) -> str:
    """The sum of a term for each feature's difference."""
    total = graph.constant(0.0)
    for index, values in enumerate(vectors.T):
        column = graph.add("Gather", rows, graph.constant([index], np.int64), axis=1)
        difference = graph.add("Sub", graph.constant(values), column)
        total = graph.add("Add", total, term(difference))
    return total


def _translate(graph: Graph, term: Term, values: dict[str, str]) -> str:
    """The kernel's own formula as operators, so that a new kernel needs no change here."""
    if not isinstance(term, Operation):
        return values[term] if isinstance(term, str) else graph.constant(term)
    operands = [_translate(graph, operand, values) for operand in term.operands]
    if term.operator == "cos":  # onnxruntime has only the sine in float64.
        return graph.add("Sin", graph.add("Add", *operands, graph.constant(math.pi / 2)))
    return graph.add(_OPERATORS.get(term.operator, term.operator.capitalize()), *operands)


def _sums(graph: Graph, model: Model, rows: str) -> str:
    """f − b, with the axes (row, machine)."""
    if model.kernel.is_linear:
        return graph.add("MatMul", rows, graph.constant(model.normals.T))
    similarities, sums = _similarities(graph, model, rows), []
    for machine in model.machines:
        # Runtimes differ over a product of empty matrices.
        empty = not len(machine.support)
        support = graph.constant([0] if empty else machine.support, np.int64)
        weights = graph.constant([[0.0]] if empty else machine.coefficients[:, np.newaxis])
        sums.append(
            graph.add("MatMul", graph.add("Gather", similarities, support, axis=1), weights)
        )
    return graph.add("Concat", *sums, axis=1)


def _decision(graph: Graph, model: Model, scores: str) -> str:
    tally = scores
    if not model.one_vs_rest:
        # Each class starts with the votes it would get if every f were negative.
        classes = np.eye(len(model.classes))
        positive = classes[[machine.positive for machine in model.machines]]
        negative = classes[np.array([machine.negative for machine in model.machines])]
        wins = graph.add("Greater", scores, graph.constant(0.0))
        wins = graph.add("Cast", wins, to=graph.onnx.TensorProto.DOUBLE)
        swing = graph.add("MatMul", wins, graph.constant(positive - negative))
        tally = graph.add("Add", swing, graph.constant(negative.sum(axis=0)))
    order = graph.constant(model.tie_order or range(len(model.classes)), np.int64)
    ranked = graph.add("Gather", tally, order, axis=1)
    # Capped just under the largest, tied scores are equal, and ArgMax takes the first.
    cap = graph.add("Sub", graph.add("ReduceMax", ranked, axes=[1]), graph.constant(TIE_TOLERANCE))
    first_best = graph.add("ArgMax", graph.add("Min", ranked, cap), axis=1, keepdims=0)
    return graph.add("Gather", order, first_best)


def _is_scorable(graph: Graph, rows: str, scores: str) -> str:
    # x − x is 0 for a finite number, and NaN for any other.
    values = graph.add("Concat", rows, scores, axis=1)
    residue = graph.sum(graph.add("Sub", values, values), axis=1, keep_axis=False)
    return graph.add("Equal", residue, graph.constant(0.0))
