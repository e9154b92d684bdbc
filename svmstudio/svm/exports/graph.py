"""Builds an ONNX graph, one operator at a time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmstudio.base.errors import import_extra


class Graph:
    """Collects nodes. Each method returns the name of the value that it adds."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix  # keeps the names in a loop's body apart from those around it
        self.onnx = import_extra("onnx", "onnx")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: ArrayLike, dtype: type = np.float64) -> str:
        name = f"{self._prefix}constant_{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: object) -> str:
        name = name or f"{self._prefix}{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name

    def sum(self, value: str, axis: int, keep_axis: bool = True) -> str:
        axes = self.constant([axis], np.int64)
        return self.add("ReduceSum", value, axes, keepdims=int(keep_axis))
