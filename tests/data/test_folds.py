import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from svmstudio.base.errors import InputError
from svmstudio.data.folds import hold_out, make_folds
from tests.analysis.examples import blobs


def test_ordinary_folds_are_scikit_learns():
    data = blobs([30, 17, 9])
    folds = make_folds(data, 5, seed=3)
    peer = StratifiedKFold(5, shuffle=True, random_state=3).split(data.X, data.y)
    for fold, (_, held_out) in enumerate(peer):
        assert folds.validation_rows(fold).tolist() == held_out.tolist()
    assert folds.notes == ()


@given(st.lists(st.integers(1, 12), max_size=5), st.integers(2, 8), st.integers(0, 99))
def test_every_fold_trains_on_every_class_of_two_points_or_more(extra, count, seed):
    data = blobs([2, 3, *extra])
    folds = make_folds(data, count, seed)
    for fold in range(folds.count):
        training, held_out = folds.split(data, fold)
        assert len(held_out) > 0
        assert (training.class_counts[data.class_counts > 1] > 0).all()
        assert (held_out.class_counts <= np.ceil(data.class_counts / folds.count)).all()


def test_a_lone_point_of_the_second_class_is_named():
    with pytest.raises(InputError, match=r"class B \(1 point\)"):
        make_folds(blobs([4, 1]))


def test_a_rare_third_class_is_noted_and_not_refused():
    (note,) = make_folds(blobs([20, 20, 1])).notes
    assert "class C (1 point)" in note


def test_copied_rows_are_noted():
    (note,) = make_folds(blobs([20, 20]).take(np.arange(50) % 40)).notes
    assert "10 of 50 points repeat" in note


def test_tiny_classes_lower_the_number_of_folds():
    folds = make_folds(blobs([3, 3]), 10)
    assert folds.count == 3
    assert "3 folds are used" in folds.notes[0]


@pytest.mark.parametrize(("count", "seed"), [(1, 0), (-2, 0), (5, -1), (5, 2**32)])
def test_impossible_requests_are_refused(count, seed):
    with pytest.raises(InputError, match="cannot be"):
        make_folds(blobs([9, 9]), count, seed)


def test_the_test_set_is_stratified_and_seeded():
    data = blobs([80, 20, 1])
    mask = hold_out(data, 0.25, seed=1)
    assert data.take(mask).class_counts.tolist() == [20, 5, 0]
    assert (mask == hold_out(data, 0.25, seed=1)).all()
    assert (mask != hold_out(data, 0.25, seed=2)).any()


def test_the_test_set_never_takes_a_whole_class():
    data = blobs([2, 3])
    assert data.take(~hold_out(data, 0.95)).class_counts.tolist() == [1, 1]
    with pytest.raises(InputError, match="too few points"):
        hold_out(data, 0.05)
