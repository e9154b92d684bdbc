"""Principal components in a kernel's feature space, found among a few landmark rows.

Only kernel values are used, so the rows may be of any kind.
"""

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.data.dataset import Dataset
from svmstudio.data.sparse import Matrix
from svmstudio.learners.predictor import Predictor

_LANDMARKS = 256
_FEWEST_LANDMARKS = 32
_MOST_VALUES = 8_000_000  # of K between the rows and the landmarks
_ROWS_IN_A_BLOCK = 4_096
_NEGLIGIBLE = 1e-10  # an eigenvalue, beside the size of K


def sample_of(rows: Ints, count: int) -> Ints:
    """Seeded, and in the rows' order."""
    if len(rows) <= count:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, count, replace=False))


def landmarks_among(rows: Ints, is_test: Bools) -> Ints:
    """Positions in `rows`. Training rows, since a given kernel may be known for no others."""
    count = min(_LANDMARKS, max(_FEWEST_LANDMARKS, _MOST_VALUES // len(rows)))
    trained = np.flatnonzero(~is_test[rows])
    return sample_of(trained if len(trained) else np.arange(len(rows)), count)


def kernel_values(predictor: Predictor, X: Matrix, rows: Ints, landmarks: Dataset) -> Floats:
    """K between these rows of X and the landmarks. What overflows counts as 0."""
    blocks = np.array_split(rows, 1 + len(rows) // _ROWS_IN_A_BLOCK)
    with np.errstate(all="ignore"):
        K = np.vstack([predictor.kernel_matrix(X[block], landmarks) for block in blocks])
    return np.nan_to_num(K, copy=False, posinf=0.0, neginf=0.0)


def centred(K: Floats) -> Floats:
    means = K.mean(axis=0)
    result: Floats = K - means - means[:, np.newaxis] + means.mean()
    return result


def leading_directions(K: Floats, count: int, size: float) -> Floats:
    """Columns of coefficients on the landmarks, each a unit vector in the feature space.

    K is centred, and `size` is its trace before anything was taken from it. A direction in which
    nothing varies is zero.
    """
    values, vectors = np.linalg.eigh(K)
    values, vectors = values[: -count - 1 : -1], vectors[:, : -count - 1 : -1]
    # A direction's sign is arbitrary; fixing it gives the same picture on every machine.
    signs = np.where((vectors**3).sum(axis=0) < 0, -1.0, 1.0)
    directions: Floats = vectors * signs * _unit_scales(values, size)
    return directions


def refined_direction(K: Floats, start: Floats, size: float, steps: int = 12) -> Floats:
    """As the first of `leading_directions`, by power iteration from one that is near it."""
    vector, value = start, 0.0
    for _ in range(steps):
        vector = K @ vector
        value = float(np.linalg.norm(vector))
        vector = vector / (value or 1.0)
    return vector * _unit_scales(np.array([value]), size)


def _unit_scales(values: Floats, size: float) -> Floats:
    counts = values > _NEGLIGIBLE * abs(size)
    scales: Floats = counts / np.sqrt(np.where(counts, values, 1.0))
    return scales
