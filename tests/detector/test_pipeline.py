from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.monitor import Monitor
from svmstudio.detector import training
from svmstudio.detector.boxes import overlaps
from svmstudio.detector.evaluation import evaluate
from svmstudio.detector.hog import window_features
from svmstudio.detector.images import AnnotatedImage
from svmstudio.detector.scanning import detect, scan
from svmstudio.detector.training import Recipe, describe, train_on_images
from tests.detector.figures import SMALL, few_windows, scene, scenes, train, trained

UNSEEN = scenes(range(100, 112))


def test_it_finds_figures_that_it_has_not_seen():
    judged = evaluate(trained().detector, UNSEEN, Monitor())
    assert judged.curve.average_precision > 0.9
    assert judged.window_accuracy > 0.97


def test_the_weights_are_those_of_libsvm_on_the_same_windows():
    X = np.array(list(describe(trained().cutouts, SMALL, Monitor(), "").values()))
    peer = SVC(kernel="linear", C=0.01, class_weight={1: 3}).fit(X, trained().signs.astype(int))
    detector = trained().detector
    np.testing.assert_allclose(
        X @ detector.weights + detector.bias, peer.decision_function(X), atol=0.01
    )


def test_each_object_is_a_positive_both_ways_round():
    first, second = trained().cutouts[:2]
    np.testing.assert_array_equal(first.patch(SMALL), second.patch(SMALL)[:, ::-1])
    assert (trained().signs > 0).sum() == 2 * 32


def test_dense_scores_are_those_of_windows_cut_out_one_by_one():
    detector, pixels = trained().detector, np.vstack([each.read() for each in UNSEEN[:2]])
    levels = scan(detector, pixels, lambda level: level)
    for level in levels[0], levels[8]:  # full size, and half
        # Away from the edge, which one way repeats before scaling and the other after.
        inner = np.indices(level.scores.shape)[:, 5:-6:2, 5:-5:2]
        rows, columns = inner.reshape(2, -1)
        assert len(rows) > 10
        features = window_features(pixels, level.windows(rows, columns), SMALL)
        expected = features @ detector.weights + detector.bias
        np.testing.assert_allclose(level.scores[rows, columns], expected, atol=1e-4)


def test_mining_leaves_fewer_false_alarms():
    def alarms(detector):
        found = [(detect(detector, each.read(), -0.8).boxes, each.boxes) for each in UNSEEN]
        return sum((overlaps(*pair).max(axis=1) < 0.3).sum() for pair in found)

    unmined = train(scenes(range(16)), rounds=0)
    assert alarms(trained().detector) < alarms(unmined.detector)


def test_tightening_improves_the_boxes():
    def fit(detector):
        found = [(detect(detector, each.read(), -1).boxes, each.boxes) for each in UNSEEN]
        return np.mean([overlaps(*pair).max(axis=0) for pair in found])

    assert fit(trained().detector) > fit(replace(trained().detector, tightening=None))


def test_a_figure_that_fills_the_image_is_found():
    x, y, w, h = UNSEEN[0].boxes[0].round().astype(int)
    found = detect(trained().detector, UNSEEN[0].read()[y : y + h, x : x + w].copy(), -0.5)
    assert overlaps(found.boxes[:1], np.array([[0, 0, w, h]])).item() > 0.7


def test_a_higher_threshold_only_drops_detections():
    low, high = (detect(trained().detector, UNSEEN[1].read(), t) for t in (-1.0, 0.0))
    assert len(low) > len(high) > 0
    np.testing.assert_array_equal(low.boxes[: len(high)], high.boxes)


def test_objects_smaller_than_the_window_are_magnified():
    small = scenes(range(14), heights=(24, 32))
    detector = train(small[:10], rounds=1).detector
    assert detector.magnification == pytest.approx(36 / 24, abs=0.1)
    assert evaluate(detector, small[10:], Monitor()).curve.average_precision > 0.8


def test_difficult_objects_are_neither_positives_nor_negatives():
    marked = [replace(each, difficult=np.array([False, True])) for each in scenes(range(4))]
    result = train(marked, rounds=1)
    for cutout in result.cutouts:
        box = result.detector.framing.objects_in(np.array([cutout.window]))
        assert overlaps(box, cutout.image.boxes[1:]).item() < 0.3


def test_the_windows_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(training, "MOST_WINDOWS", 40)
    result = train_on_images(scenes(range(6)), Recipe(SMALL, rounds=3), Monitor())
    assert len(result.cutouts) == 40
    assert (result.signs > 0).sum() == 20


def test_training_reports_progress_and_can_be_cancelled():
    seen = []

    def listen(fraction, text):
        seen.append(fraction)
        if "Mining" in text:
            monitor.cancel()

    monitor = Monitor(listen)
    with few_windows(), pytest.raises(Cancelled):
        train_on_images([scene(0)], Recipe(SMALL), monitor)
    assert 0 == seen[0] < seen[-1] < 0.5


def test_scenes_with_nothing_to_learn_from_are_explained():
    bare = AnnotatedImage.of_pixels("bare", UNSEEN[0].read()[:48, :24])
    with pytest.raises(InputError, match="no box"):
        train_on_images([bare], Recipe(SMALL), Monitor())
    full = replace(bare, boxes=np.array([[3.0, 6, 18, 36]]), difficult=np.array([False]))
    with pytest.raises(InputError, match="no background"):
        train_on_images([full], Recipe(SMALL), Monitor())
