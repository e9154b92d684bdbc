"""Runs a typed formula at nearly the speed of a compiled one. This imports no numba.

The formula becomes a short program for a stack machine, whose one loop is compiled ahead. Each
instruction works on hundreds of values at once, so reading it costs next to nothing.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.formulas import Operation, Term
from svmstudio.svm.kernels.kernel import exp_of_negative

# An instruction is (code, argument, factor, shift). It leaves factor·result + shift on the stack.
_LOAD, _CONSTANT, _CLIP, _ADD, _MULTIPLY, _DIVIDE, _POWER, _MIN, _MAX = range(9)
_SAME, _RECIPROCAL, _SQUARE, _WHOLE_POWER, _EXP, _LOG, _SQRT, _TANH, _COS, _ABS = range(9, 19)
_CODES = {"+": _ADD, "*": _MULTIPLY, "/": _DIVIDE, "^": _POWER, "min": _MIN, "max": _MAX}
_CODES |= {"exp": _EXP, "log": _LOG, "sqrt": _SQRT, "tanh": _TANH, "cos": _COS, "abs": _ABS}

_HEADER = 3  # the numbers of inputs, of places on the stack and of instructions
_CHUNK = 496  # values at a time, which keeps the stack in the processor's nearest cache
_LARGEST_WHOLE_POWER = 127
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LN2 = math.log(2)


def program_for(term: Term, inputs: Sequence[str]) -> Floats:
    """For `run`. The term's only names are the `inputs`."""
    writer = _Writer(inputs)
    writer.push(term)
    return np.append([len(inputs), writer.deepest, len(writer.steps)], writer.steps)


class _Writer:
    def __init__(self, inputs: Sequence[str]) -> None:
        self.inputs = inputs
        self.steps: list[list[float]] = []
        self.depth = self.deepest = 0

    def emit(self, code: int, argument: float = 0.0) -> None:
        self.steps.append([code, argument, 1.0, 0.0])
        self.depth += 1 if code <= _CLIP else -1 if code < _SAME else 0
        self.deepest = max(self.deepest, self.depth)

    def multiply(self, factor: float) -> None:
        if self.steps[-1][2:] != [1.0, 0.0]:
            self.emit(_SAME)
        self.steps[-1][2] = factor

    def add(self, shift: float) -> None:
        if self.steps[-1][3] != 0:
            self.emit(_SAME)
        self.steps[-1][3] = shift

    def push(self, term: Term) -> None:
        if isinstance(term, str):
            # A squared distance that comes from products can be a hair below zero.
            self.emit(_CLIP if term == "sqdist" else _LOAD, self.inputs.index(term))
        elif isinstance(term, Operation):
            self.operate(term.operator, term.operands)
        else:
            self.emit(_CONSTANT, term)

    def operate(self, operator: str, operands: tuple[Term, ...]) -> None:
        match operator, operands:
            case "negative", (x,):
                self.operate("*", (x, -1.0))
            case "-", (x, float(c)):
                self.operate("+", (x, -c))
            case "-", (x, y):
                self.operate("+", (x, Operation("negative", (y,))))
            case "+", (x, float(c)) | (float(c), x):
                self.push(x)
                self.add(c)
            case "*", (x, float(c)) | (float(c), x):
                self.push(x)
                self.multiply(c)
            case "/", (x, float(c)) if abs(c) > 1e-300:
                self.operate("*", (x, 1 / c))
            case "/", (float(c), x):
                self.push(x)
                self.emit(_RECIPROCAL)
                self.multiply(c)
            case "^", (x, float(c)) if abs(c) <= _LARGEST_WHOLE_POWER:
                self.push(x)
                self.raise_to(c)
            case "^", (float(c), x) if 0 < c < math.inf:
                self.operate("exp", (Operation("*", (x, math.log(c))),))
            case _:
                for operand in operands:
                    self.push(operand)
                self.emit(_CODES[operator])

    def raise_to(self, power: float) -> None:
        """The C library's `pow` cannot be vectorised."""
        if not (2 * power).is_integer():
            self.emit(_LOG)
            self.multiply(power)
            self.emit(_EXP)
            return
        if not power.is_integer():
            self.emit(_SQRT)
            power *= 2
        if power < 0:
            self.emit(_RECIPROCAL)
        if abs(power) != 1:
            self.emit(_SQUARE if abs(power) == 2 else _WHOLE_POWER, abs(power))


def run(values: Floats, count: int, program: Floats) -> None:
    """`values` holds each input in turn, and K replaces the first. numba compiles this loop."""
    size = count // int(program[0])
    stack = np.empty((int(program[1]), _CHUNK))
    for first in range(0, size, _CHUNK):
        n, top = min(_CHUNK, size - first), -1
        for at in range(_HEADER, _HEADER + 4 * int(program[2]), 4):
            code, argument, a, b = program[at], program[at + 1], program[at + 2], program[at + 3]
            top += 1 if code <= _CLIP else -1 if code < _SAME else 0
            if code == _CONSTANT:
                for k in range(n):
                    stack[top, k] = a * argument + b
            elif code <= _CLIP:
                start, least = int(argument) * size + first, 0.0 if code == _CLIP else -math.inf
                for k in range(n):
                    x = values[start + k]
                    stack[top, k] = a * (least if x < least else x) + b
            elif code == _ADD:
                for k in range(n):
                    stack[top, k] = a * (stack[top, k] + stack[top + 1, k]) + b
            elif code == _MULTIPLY:
                for k in range(n):
                    stack[top, k] = a * (stack[top, k] * stack[top + 1, k]) + b
            elif code == _DIVIDE:
                for k in range(n):
                    stack[top, k] = a * (stack[top, k] / stack[top + 1, k]) + b
            elif code == _POWER:
                for k in range(n):
                    stack[top, k] = a * stack[top, k] ** stack[top + 1, k] + b
            elif code <= _MAX:
                for k in range(n):
                    x, y = stack[top, k], stack[top + 1, k]
                    is_first = ((x < y) if code == _MIN else (x > y)) | math.isnan(x)
                    stack[top, k] = a * (x if is_first else y) + b
            elif code == _SAME:
                for k in range(n):
                    stack[top, k] = a * stack[top, k] + b
            elif code == _RECIPROCAL:
                for k in range(n):
                    stack[top, k] = a * (1 / stack[top, k]) + b
            elif code == _SQUARE:
                for k in range(n):
                    stack[top, k] = a * (stack[top, k] * stack[top, k]) + b
            elif code == _WHOLE_POWER:
                for k in range(n):
                    x, y = stack[top, k], 1.0
                    for bit in range(8):
                        y = y * x if (int(argument) >> bit) & 1 else y
                        x *= x
                    stack[top, k] = a * y + b
            elif code == _EXP:
                for k in range(n):
                    # The same series serves above 0, but for the last steps before overflow.
                    x = 710.0 if stack[top, k] > 710 else stack[top, k]
                    y = exp_of_negative(x - 1 if x > 709 else x)
                    stack[top, k] = a * (y * math.e if x > 709 else y) + b
            elif code == _LOG:
                for k in range(n):
                    stack[top, k] = a * logarithm(stack[top, k]) + b
            elif code == _SQRT:
                for k in range(n):
                    stack[top, k] = a * np.sqrt(stack[top, k]) + b
            elif code == _TANH:
                for k in range(n):
                    y = exp_of_negative(-2 * abs(stack[top, k]))
                    stack[top, k] = a * math.copysign((1 - y) / (1 + y), stack[top, k]) + b
            elif code == _COS:
                for k in range(n):
                    stack[top, k] = a * np.cos(stack[top, k]) + b
            else:
                for k in range(n):
                    stack[top, k] = a * abs(stack[top, k]) + b
        for k in range(n):
            values[first + k] = stack[0, k]


def logarithm(x: float) -> float:
    """log(2ᵏ·m) as k·log 2 + 2·artanh((m − 1)/(m + 1)), which LLVM can vectorise."""
    is_tiny = x < 1e-300
    bits: Any = np.float64(x * 2.0**200 if is_tiny else x).view(np.int64)
    k = (bits - _ROOT_HALF_BITS) >> 52
    m: Any = np.int64(bits - (k << 52)).view(np.float64)
    s, series = (m - 1) / (m + 1), 0.0
    for term in range(11):
        series = series * (s * s) + 2 / (21 - 2 * term)
    value = (k - 200 * is_tiny) * _LN2 + s * series
    special = -math.inf if x == 0 else x if x > 0 else math.nan
    return float(value if (x > 0) & (x < math.inf) else special)
