import numpy as np

from svmstudio.theory.machines import (
    AMBIGUOUS,
    by_largest_score,
    by_sign,
    by_sign_without_last,
    by_votes,
)

# Who says yes: the first; the first two; nobody; the last; the first and the last.
SCORES = np.array([[1, -1, -1], [1, 2, -1], [-3, -2, -1], [-1, -1, 1], [1, -1, 2]], dtype=float)


def test_k_machines_by_sign_need_exactly_one_yes():
    assert by_sign(SCORES).tolist() == [0, AMBIGUOUS, AMBIGUOUS, 2, AMBIGUOUS]


def test_without_the_last_machine_its_class_is_the_default():
    assert by_sign_without_last(SCORES).tolist() == [0, AMBIGUOUS, 2, 2, 0]


def test_the_largest_score_always_decides():
    assert by_largest_score(SCORES).tolist() == [0, 1, 2, 2, 2]


def test_a_shared_lead_is_a_tie():
    votes = np.array([[3, 2, 1, 0], [2, 2, 1, 1], [1, 1, 1, 3]], dtype=float)
    assert by_votes(votes).tolist() == [0, AMBIGUOUS, 3]
