"""An exponential that LLVM can vectorise, which it cannot do with the C library's."""

import math
from typing import Any

import numpy as np

# Adding this leaves the nearest integer in a float's last bits.
_ROUNDER = 1.5 * 2.0**52
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
_LOG2_E = 1 / math.log(2)
_TAYLOR = tuple(1 / math.factorial(power) for power in range(14))


def exp_of_negative(x: float) -> float:
    """exp(x) for x ≤ 0 with no call and no branch, as 2ᵏ·exp(r) with |r| ≤ ln(2)/2."""
    shifted = x * _LOG2_E + _ROUNDER
    k = shifted - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    # Even and odd powers apart halve the chain of dependent operations.
    c, r2 = _TAYLOR, r * r
    even = c[2] + r2 * (c[4] + r2 * (c[6] + r2 * (c[8] + r2 * (c[10] + r2 * c[12]))))
    odd = c[3] + r2 * (c[5] + r2 * (c[7] + r2 * (c[9] + r2 * (c[11] + r2 * c[13]))))
    series = 1.0 + (r + r2 * (even + r * odd))
    two_to_k: Any = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return 0.0 if x < -700.0 else series * two_to_k
