"""What a formula's shape proves, once numbers stand for its parameters.

Sums, products and exponentials of Mercer kernels are Mercer kernels. By Schoenberg's theorem so are
exp(−N) and N to a negative power, where N ≥ 0 is negative definite, as `sqdist` and `l1` are.
"""

import math
from enum import Flag, auto

from svmstudio.base.formulas import Operation, Term


class _Is(Flag):
    MERCER = auto()
    DISTANCE = auto()  # negative definite, and nowhere below 0
    NEARNESS = auto()  # minus a distance


_UNKNOWN = _Is(0)


def is_mercer(term: Term) -> bool:
    """Wherever it is finite. False says only that the rules do not show it."""
    return _Is.MERCER in _kind(term)


def _kind(term: Term) -> _Is:
    match term:
        case str():
            return _Is.MERCER if term == "dot" else _Is.DISTANCE
        case float():
            return _Is.MERCER | _Is.DISTANCE if term >= 0 else _Is.NEARNESS
        case Operation("+", (x, y)):
            return _kind(x) & _kind(y)
        case Operation("-", (x, y)):
            return _kind(x) & _negated(_kind(y))
        case Operation("negative", (x,)):
            return _negated(_kind(x))
        case Operation("*", (x, float(c)) | (float(c), x)) | Operation("/", (x, float(c))):
            return _kind(x) if c >= 0 else _negated(_kind(x))
        case Operation("*", (x, y)):
            return _kind(x) & _kind(y) & _Is.MERCER
        case Operation("/", (x, y)) if _Is.DISTANCE in _kind(y):
            return _kind(x) & _Is.MERCER
        case Operation("exp", (x,)) if _kind(x) & (_Is.MERCER | _Is.NEARNESS):
            return _Is.MERCER
        case Operation("sqrt", (x,)):
            return _kind(x) & _Is.DISTANCE
        case Operation("^", (x, float(power))) if power < 0:
            return _Is.MERCER if _Is.DISTANCE in _kind(x) else _UNKNOWN
        case Operation("^", (x, float(power))):
            kept = _Is.MERCER if power.is_integer() else _UNKNOWN
            return _kind(x) & (kept | _Is.DISTANCE if power <= 1 else kept)
    return _UNKNOWN


def _negated(kind: _Is) -> _Is:
    if _Is.DISTANCE in kind:
        return _Is.NEARNESS
    return _Is.DISTANCE if _Is.NEARNESS in kind else _UNKNOWN


def degree_of(term: Term) -> float:
    """As a polynomial in its names. Infinite if it is none."""
    match term:
        case str():
            return 1
        case float():
            return 0
        case Operation("+" | "-" | "negative", operands):
            return max(map(degree_of, operands))
        case Operation("*", operands):
            return sum(map(degree_of, operands))
        case Operation("/", (x, float())):
            return degree_of(x)
        case Operation("^", (x, float(power))) if power > 0 and power.is_integer():
            return power * degree_of(x)
    return math.inf
