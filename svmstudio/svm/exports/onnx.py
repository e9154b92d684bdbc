"""A model as an ONNX graph of plain float64 operators.

ONNX's own SVMClassifier holds only float32, and has no one-vs-rest. The graph has no
Transpose: before 1.26, onnxruntime fuses one with a MatMul into an operator that lacks float64.
"""

import ast
import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmstudio import __version__
from svmstudio.base.arrays import Floats
from svmstudio.base.errors import import_extra
from svmstudio.data.dataset import column_names
from svmstudio.data.sparse import dense
from svmstudio.svm.kernels import Kernel
from svmstudio.svm.model import TIE_TOLERANCE, Model

_OPSET = 13
_IR_VERSION = 8
_OPERATORS = {ast.Add: "Add", ast.Sub: "Sub", ast.Mult: "Mul", ast.Div: "Div", ast.USub: "Neg"}
# ‖x‖² − 2x·z + ‖z‖² errs by about ε‖z‖². Up to this γ‖z‖², the kernel keeps ten digits.
_LARGEST_SAFE_EXPANSION = 1e5


class _Graph:
    """Collects nodes. Each method returns the name of the value that it adds."""

    def __init__(self) -> None:
        self.onnx = import_extra("onnx", "onnx")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: ArrayLike, dtype: type = np.float64) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: object) -> str:
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name

    def sum(self, value: str, axis: int, keep_axis: bool = True) -> str:
        axes = self.constant([axis], np.int64)
        return self.add("ReduceSum", value, axes, keepdims=int(keep_axis))


def onnx_bytes(model: Model) -> bytes:
    graph = _Graph()
    rows = _scaled_rows(graph, model)
    intercepts = graph.constant([machine.intercept for machine in model.machines])
    scores = graph.add("Add", _sums(graph, model, rows), intercepts, name="scores")
    _mark_unscorable(graph, _decision(graph, model, scores), rows, scores)

    helper, types = graph.onnx.helper, graph.onnx.TensorProto
    columns = column_names(model.features)
    inputs = [helper.make_tensor_value_info("X", types.DOUBLE, ["rows", len(columns)])]
    outputs = [
        helper.make_tensor_value_info("class_index", types.INT64, ["rows"]),
        helper.make_tensor_value_info("scores", types.DOUBLE, ["rows", len(model.machines)]),
    ]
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


def _scaled_rows(graph: _Graph, model: Model) -> str:
    rows, scaling = "X", model.scaling
    if scaling.fill is not None:
        # Only NaN differs from itself. Older runtimes have no IsNaN for float64.
        present = graph.add("Equal", rows, rows)
        rows = graph.add("Where", present, rows, graph.constant(scaling.fill))
    centred = graph.add("Sub", rows, graph.constant(scaling.offset))
    return graph.add("Div", centred, graph.constant(scaling.spread))


def _similarities(graph: _Graph, model: Model, rows: str) -> str:
    """K, with the axes (row, support vector)."""
    vectors, kernel = dense(model.support_vectors), model.kernel
    if not len(vectors):
        vectors = np.zeros((1, vectors.shape[1]))
    if kernel.uses_distance:
        s = _squared_distances(graph, vectors, rows, kernel.steepness)
    else:
        s = graph.add("MatMul", rows, graph.constant(vectors.T))
    return _translate(graph, ast.parse(kernel.source, mode="eval").body, kernel, s)


def _squared_distances(graph: _Graph, vectors: Floats, rows: str, steepness: float) -> str:
    centre = vectors.mean(axis=0)
    norms = ((vectors - centre) ** 2).sum(axis=1)
    if steepness * float(norms.max()) <= _LARGEST_SAFE_EXPANSION:
        centred = graph.add("Sub", rows, graph.constant(centre))
        products = graph.add("MatMul", centred, graph.constant(-2 * (vectors - centre).T))
        own_norms = graph.sum(graph.add("Mul", centred, centred), axis=1)
        return graph.add("Add", graph.add("Add", products, graph.constant(norms)), own_norms)
    total = graph.constant(0.0)
    for index, values in enumerate(vectors.T):
        column = graph.add("Gather", rows, graph.constant([index], np.int64), axis=1)
        difference = graph.add("Sub", graph.constant(values), column)
        total = graph.add("Add", total, graph.add("Mul", difference, difference))
    return total


def _translate(graph: _Graph, node: ast.expr, kernel: Kernel, s: str) -> str:
    """The kernel's own formula as operators, so that a new kernel needs no change here."""
    match node:
        case ast.Name(name):
            return s if name == "s" else graph.constant(kernel.values[name])
        case ast.Constant(int() | float() as value):
            return graph.constant(value)
        case ast.UnaryOp(op, operand):
            operator, operands = _OPERATORS[type(op)], [operand]
        case ast.BinOp(left, op, right):
            operator, operands = _OPERATORS[type(op)], [left, right]
        case ast.Call(ast.Name(function), operands):
            operator = function.capitalize()
        case _:
            raise NotImplementedError(ast.unparse(node))
    return graph.add(operator, *(_translate(graph, part, kernel, s) for part in operands))


def _sums(graph: _Graph, model: Model, rows: str) -> str:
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


def _decision(graph: _Graph, model: Model, scores: str) -> str:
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


def _mark_unscorable(graph: _Graph, decision: str, rows: str, scores: str) -> None:
    # x − x is 0 for a finite number, and NaN for any other.
    values = graph.add("Concat", rows, scores, axis=1)
    residue = graph.sum(graph.add("Sub", values, values), axis=1, keep_axis=False)
    finite = graph.add("Equal", residue, graph.constant(0.0))
    graph.add("Where", finite, decision, graph.constant(-1, np.int64), name="class_index")
