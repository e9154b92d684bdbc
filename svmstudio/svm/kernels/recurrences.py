"""The dynamic programs behind the subsequence and tree kernels, for many pairs at a time."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.compiling import compiled


@compiled
def subsequence_products(
    starts: Ints, symbols: Ints, first: Ints, second: Ints, length: int, decay: float
) -> Floats:
    products = np.zeros(len(first))
    for pair in range(len(first)):
        x = symbols[starts[first[pair]] : starts[first[pair] + 1]]
        z = symbols[starts[second[pair]] : starts[second[pair] + 1]]
        # reach[n, j]: the common subsequences of n symbols in x so far and in z[:j], each weighed
        # as if it ran on to the ends of both.
        reach = np.zeros((length, len(z) + 1))
        reach[0] = 1.0
        matches, total = np.empty(len(z)), 0.0
        for symbol in x:
            for j in range(len(z)):
                matches[j] = decay * decay if z[j] == symbol else 0.0
                total += matches[j] * reach[length - 1, j]
            # The longest first, so that the shorter ones do not yet count this symbol.
            for n in range(length - 1, 0, -1):
                ending_here = 0.0
                for j in range(len(z)):
                    ending_here = decay * ending_here + matches[j] * reach[n - 1, j]
                    reach[n, j + 1] = decay * reach[n, j + 1] + ending_here
        products[pair] = total
    return products


@compiled
def tree_products(
    trees: tuple[Ints, ...], first: Ints, second: Ints, decay: float, table: Floats
) -> Floats:
    """`table` is left with the last pair's weight of the fragments that start at two nodes."""
    starts, rules, first_child, children = trees
    products = np.zeros(len(first))
    for pair in range(len(first)):
        a, b = starts[first[pair]], starts[second[pair]]
        for i in range(starts[first[pair] + 1] - a):
            for j in range(starts[second[pair] + 1] - b):
                weight = 0.0
                if rules[a + i] == rules[b + j]:
                    weight, own, other = decay, first_child[a + i], first_child[b + j]
                    for k in range(first_child[a + i + 1] - own):
                        weight *= 1 + table[children[own + k], children[other + k]]
                    products[pair] += weight
                table[i, j] = weight
    return products
