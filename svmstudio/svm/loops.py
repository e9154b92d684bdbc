"""The vectorised loops from which kernel rows, sums and factorisations are built."""

from typing import NamedTuple

from svmstudio.base.arrays import Floats
from svmstudio.base.compiling import compiled, compiled_sums
from svmstudio.svm.bits import call_transform


class NativeKernel(NamedTuple):
    """A kernel as compiled code sees it."""

    address: int  # of its compiled `transform`
    uses_distance: bool
    gamma: float
    degree: int
    coef0: float


@compiled
def transform(kernel: NativeKernel, values: Floats) -> None:
    """Turn dot products or squared distances into kernel values, in place."""
    call_transform(kernel.address, values, kernel.gamma, kernel.degree, kernel.coef0)


@compiled
def kernel_row(kernel: NativeKernel, point: Floats, columns: Floats, row: Floats) -> None:
    """K between `point` and each of the points that `columns` holds feature by feature."""
    for k in range(len(row)):
        row[k] = 0.0
    if kernel.uses_distance:
        add_squared_distances(row, columns, point)
    else:
        add_rows(row, columns, point)
    transform(kernel, row)


@compiled
def add_rows(total: Floats, matrix: Floats, weights: Floats) -> None:
    """total += weights @ matrix, over the leading rows and the trailing columns that fit."""
    skip = matrix.shape[1] - len(total)
    # Four rows in one pass save three quarters of the traffic to `total`.
    whole = len(weights) // 4 * 4
    for r in range(0, whole, 4):
        a, b, c, d = weights[r], weights[r + 1], weights[r + 2], weights[r + 3]
        p, q = matrix[r, skip:], matrix[r + 1, skip:]
        s, t = matrix[r + 2, skip:], matrix[r + 3, skip:]
        for k in range(len(total)):
            total[k] = total[k] + a * p[k] + b * q[k] + c * s[k] + d * t[k]
    for r in range(whole, len(weights)):
        add_multiple(total, matrix[r, skip:], weights[r])


@compiled
def add_squared_distances(total: Floats, columns: Floats, point: Floats) -> None:
    whole = len(point) // 4 * 4
    for r in range(0, whole, 4):
        a, b, c, d = point[r], point[r + 1], point[r + 2], point[r + 3]
        for k in range(len(total)):
            p, q = columns[r, k] - a, columns[r + 1, k] - b
            s, t = columns[r + 2, k] - c, columns[r + 3, k] - d
            total[k] = total[k] + p * p + q * q + s * s + t * t
    for r in range(whole, len(point)):
        a = point[r]
        for k in range(len(total)):
            p = columns[r, k] - a
            total[k] += p * p


@compiled
def add_multiple(total: Floats, vector: Floats, weight: float) -> None:
    for k in range(len(total)):
        total[k] += weight * vector[k]


@compiled_sums
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total
