"""An exponential that LLVM can vectorise, which it cannot do with the C library's."""

import math
from typing import Any

import numpy as np

# Adding this leaves the nearest integer in a float's last bits.
_ROUNDER = 1.5 * 2.0**52
_LOG2_E = 1 / math.log(2)
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
# Taylor's series for |r| ≤ ln(2)/2, shortened by Chebyshev economisation.
_SERIES = (
    1.0,
    1.0,
    0.5000000000000019,
    0.16666666666666702,
    0.041666666666487974,
    0.00833333333330951,
    0.001388888895234707,
    0.00019841269909250933,
    2.480148544815057e-05,
    2.7557224927351573e-06,
    2.7632652169579545e-07,
    2.5114879796112005e-08,
)


def exp_of_negative(x: float) -> float:
    """exp(x) for x ≤ 0 with no call and no branch, as 2ᵏ·exp(r)."""
    x = -709.0 if x < -709.0 else x  # The bits of 2ᵏ are then those of zero.
    shifted = x * _LOG2_E + _ROUNDER
    k = shifted - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    # Estrin's scheme keeps the chain of dependent operations short.
    c, r2 = _SERIES, r * r
    low = (c[2] + r * c[3]) + r2 * (c[4] + r * c[5])
    high = (c[6] + r * c[7]) + r2 * ((c[8] + r * c[9]) + r2 * (c[10] + r * c[11]))
    series = (c[0] + r * c[1]) + r2 * (low + r2 * r2 * high)
    two_to_k: Any = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return float(series * two_to_k)
