import numpy as np
import pytest

from svmstudio.theory.separability import labellings
from svmstudio.theory.vc import FAMILIES, realisations

SIX = [(0, 0), (4, 1), (5, 3), (2, 6), (-1, 3), (2, 2.5)]
SEVEN = [*SIX, (3.3, -2)]
ON_A_CIRCLE = [(5, 0), (3, 4), (-4, 3), (-5, 0), (0, -5), (4, -3)]
TWINS = [(0, 0), (0, 0), (1, 2)]
CLOSE = [(0, 0), (1e-5, 0), (0, 1e-5), (1e-5, 1e-5), (3, 3)]


@pytest.mark.parametrize(
    ("family", "points", "count"),
    [
        ("lines", [(1, 1)], 2),
        ("lines", SIX[:3], 8),
        ("lines", [(0, 0), (1, 1), (3, 3)], 6),
        ("lines", SIX[:4], 14),
        ("lines", SIX, 32),
        ("quadratics", SIX, 64),
        ("quadratics", ON_A_CIRCLE, 62),
        ("quadratics", SEVEN, 126),
        ("cubics", SEVEN, 128),
        ("rbf", SEVEN, 128),
        ("rbf", CLOSE, 32),
        ("rbf", TWINS, 4),
        ("nearest", SEVEN, 128),
        ("nearest", TWINS, 4),
    ],
)
def test_each_separator_gives_its_labelling_and_the_count_is_the_known_one(family, points, count):
    points = np.array(points, float) + 100
    found = list(realisations(FAMILIES[family], points))
    assert sum(f is not None for f in found) == count
    for f, signs in zip(found, labellings(len(points)), strict=True):
        assert f is None or (np.sign(f(points)) == signs).all()
