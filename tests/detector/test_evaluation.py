from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from svmstudio.detector.boxes import corrected, corrections, overlaps, suppress
from svmstudio.detector.evaluation import precision_recall
from svmstudio.detector.images import AnnotatedImage


def squares(*lefts):
    return np.array([(left, 0, 12, 12) for left in lefts], dtype=float).reshape(-1, 4)


def scene(lefts, difficult=()):
    blank = AnnotatedImage("scene", (100, 100), read=None)
    return replace(blank, boxes=squares(*lefts), difficult=np.isin(lefts, difficult))


def test_overlaps_by_hand():
    np.testing.assert_allclose(overlaps(squares(0), squares(0, 4, 6, 12)), [[1, 1 / 2, 1 / 3, 0]])


def test_a_correction_takes_a_box_to_its_target():
    box, target = np.array([[10.0, 10, 20, 40]]), np.array([[12.0, 0, 40, 40]])
    np.testing.assert_allclose(corrections(box, target), [[0.6, -0.25, np.log(2), 0]])
    np.testing.assert_allclose(corrected(box, corrections(box, target)), target, atol=1e-12)


def test_suppression_keeps_neighbours_and_removes_repeats_and_parts():
    boxes = np.vstack([squares(9, 0, 2), [(1, 1, 4, 4)]])
    winners, voted = suppress(boxes, np.array([0.5, 2.0, 2.0, 1.0]), most=10)
    assert winners.tolist() == [1, 0]
    np.testing.assert_allclose(voted, squares(1, 9))


def test_average_precision_by_hand():
    scenes = [scene([0, 50, 80], difficult=[80]), scene([0, 30]), scene([])]
    found = [
        # A hit, the same object again, a difficult one, and an IoU of exactly a half.
        (squares(0, 1, 80, 54), np.array([9.0, 8, 7, 5])),
        (squares(5, 30), np.array([4.0, 3])),  # too far off, and a hit
        (squares(0), np.array([6.0])),
    ]
    curve = precision_recall(scenes, found)
    np.testing.assert_allclose(curve.precision, [1, 1 / 2, 1 / 3, 2 / 4, 2 / 5, 3 / 6])
    np.testing.assert_allclose(curve.recall, np.array([1, 1, 1, 2, 2, 3]) / 4)
    assert curve.average_precision == pytest.approx((1 + 1 / 2 + 1 / 2) / 4)
    assert curve.at(4.5) == (0.5, 0.5)


def test_the_curve_is_scikit_learns_where_every_object_is_found():
    random = np.random.default_rng(0)
    hits, lefts = random.random(200) < 0.4, 20 * np.arange(200)
    scores = (random.normal(size=200) + hits).round(1)
    curve = precision_recall([scene(lefts[hits])], [(squares(*lefts), scores)])
    precision, recall, _ = precision_recall_curve(hits, scores)
    np.testing.assert_allclose([curve.precision, curve.recall], [precision[-2::-1], recall[-2::-1]])


def test_finding_nothing_scores_zero():
    curve = precision_recall([scene([0])], [(squares(), np.empty(0))])
    assert (curve.average_precision, curve.at(0)[1]) == (0, 0)
