from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, StratifiedKFold

from svmstudio.base.errors import InputError
from svmstudio.data.dataset import Target
from svmstudio.data.folds import hold_out, make_folds
from tests.analysis.examples import blobs, dataset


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


def sides(split, keys):
    """The most places in which the rows of any one key lie."""
    return max(len(set(split[keys == key])) for key in set(keys))


@given(st.integers(0, 99))
def test_copies_and_groups_are_never_parted_and_the_classes_stay_even(seed):
    origins = np.random.default_rng(seed).integers(200, size=300)
    data = blobs([140, 60]).take(origins)
    patients = np.array([f"p{origin // 4}" if origin % 3 else "" for origin in origins], object)
    grouped = replace(data, groups=patients)
    for split in (make_folds(grouped, 5, seed).assignment, hold_out(grouped, 0.3, seed)):
        assert sides(split, origins) == sides(split[patients != ""], patients[patients != ""]) == 1
    folds, largest = make_folds(data, 5, seed), np.bincount(origins).max()
    assert sides(folds.assignment, origins) == 1
    counts = [folds.split(data, fold)[1].class_counts for fold in range(5)]
    assert np.ptp(counts, axis=0).max() <= largest
    tested = data.take(hold_out(data, 0.3, seed)).class_counts
    assert np.abs(tested - 0.3 * data.class_counts).max() <= largest / 2


def test_copies_count_whatever_their_class_or_the_sign_of_a_zero():
    X = np.vstack([blobs([9, 9]).X, [[0.0, np.nan], [-0.0, -np.nan]]])
    data = dataset(X, [0] * 9 + [1] * 10 + [0])
    assert all(np.ptp(make_folds(data, 5, seed).assignment[-2:]) == 0 for seed in range(9))


def test_few_groups_lower_the_number_of_folds_and_a_class_in_one_group_is_named():
    data = blobs([6, 6])
    folds = make_folds(replace(data, groups=np.array(list("abc" * 4), object), group_name="site"))
    assert folds.notes == ("There are only 3 groups of site, so 3 folds are used.",)
    with pytest.raises(InputError, match="one fold holds all of class B"):
        make_folds(replace(data, groups=np.array(list("aabbcc" + "d" * 6), object)))


def test_groups_that_copies_would_chain_together_stay_apart():
    data = dataset(np.arange(40).reshape(-1, 1) % 4, np.arange(40) % 2)
    folds = make_folds(replace(data, groups=(np.arange(40) // 8).astype(str).astype(object)))
    assert np.bincount(folds.assignment).tolist() == [8] * 5
    assert "link most of the groups" in folds.notes[0]


def test_the_folds_of_a_regression_are_scikit_learns():
    data = replace(blobs([11, 11]), y=np.linspace(0, 1, 22), classes=(), target=Target.NUMBERS)
    peer = KFold(5, shuffle=True, random_state=0).split(data.X)
    assert [rows.tolist() for _, rows in peer] == [
        make_folds(data).validation_rows(fold).tolist() for fold in range(5)
    ]
    assert hold_out(data, 0.5).sum() == 11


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


def test_as_many_folds_as_rows_leave_one_out():
    folds = make_folds(blobs([5, 4]), 9)
    assert [folds.validation_rows(fold).tolist() for fold in range(9)] == [[n] for n in range(9)]
