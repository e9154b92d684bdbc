"""sign(sin ax) has a single parameter, yet shatters the points xᵢ = base⁻ⁱ however many they are.

The labels are stored in the digits of a/π. That is a whole number, so Python's integers keep
the construction exact where floating point would run out of digits.
"""

import math
from collections.abc import Iterable

import numpy as np

from svmstudio.base.arrays import Floats


def shattering_frequency(signs: Iterable[float], base: int) -> int:
    """The a/π for which sin(axᵢ) has the i-th sign, counting from 1."""
    return 1 + sum(int(base**place) for place, sign in enumerate(signs, 1) if sign < 0)


def sines_at_points(frequency: int, count: int, base: int) -> Floats:
    """sin(axᵢ) for a = frequency·π, with each angle reduced exactly to within ±π/2."""
    sines = []
    for place in range(1, count + 1):
        half_turn = base**place
        half_turns, rest = divmod(frequency, half_turn)
        size = math.sin(math.pi * (min(rest, half_turn - rest) / half_turn))
        sines.append(-size if half_turns % 2 else size)
    return np.array(sines)
