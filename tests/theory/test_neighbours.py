import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from svmstudio.theory.neighbours import Neighbours, cover_hart_ceiling, stone_k
from tests.theory.gaussians import two_gaussians


def test_decisions_agree_with_scikit_learn_across_chunks():
    sample, queries = two_gaussians().sample(300), two_gaussians().sample(3000, 1).X
    ks = (1, 7, 101)
    decisions = Neighbours(sample.X, sample.y, 2).classify_for_each(ks, queries)
    for k, decided in zip(ks, decisions, strict=True):
        assert (decided == KNeighborsClassifier(k).fit(sample.X, sample.y).predict(queries)).all()


def test_the_nearest_point_breaks_a_tie_and_k_may_exceed_n():
    rule = Neighbours(np.array([[0.0, 0], [1, 0], [5, 0]]), np.array([2, 0, 1]), 3)
    queries = np.array([[0.4, 0], [0.6, 0], [4, 0]])
    assert rule.classify(queries, 2).tolist() == [2, 0, 1]
    assert rule.classify(queries, 50).tolist() == [2, 0, 1]


def test_the_cover_hart_ceiling():
    assert cover_hart_ceiling(0.1) == pytest.approx(0.18)
    assert cover_hart_ceiling(0.5) == 0.5


def test_stones_k_is_the_odd_number_nearest_the_root():
    assert [stone_k(n) for n in (1, 10, 30, 50, 1000)] == [1, 3, 5, 7, 31]
