import math

import pytest

from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings, Sweep, changed, checked, effective, stored
from svmstudio.learners import PARAMETERS


def test_only_the_chosen_options_parameters_are_in_force():
    settings = Settings(kernel="linear", degree=7, depth=2)
    assert not {"gamma", "degree", "depth"} & effective(PARAMETERS, settings).keys()
    assert effective(PARAMETERS, settings | {"kernel": "poly"})["degree"] == 7
    assert "kernel" not in effective(PARAMETERS, settings | {"learner": "tree"})


@pytest.mark.parametrize(("before", "after"), [({}, 0), ({"coef0": 1}, 0), ({"coef0": 2}, 2)])
def test_a_value_at_its_default_follows_the_kernel_and_a_chosen_one_stays(before, after):
    sigmoid = changed(PARAMETERS, Settings(kernel="poly", **before), {"kernel": "sigmoid"})
    assert effective(PARAMETERS, sigmoid)["coef0"] == after


def test_choosing_what_is_in_force_already_changes_nothing():
    settings = Settings()
    assert changed(PARAMETERS, settings, {"kernel": "rbf", "C": 1}) is settings


def test_the_stored_form_has_the_defaults_in_force_and_the_values_that_wait():
    settings = Settings(learner="forest", C=math.inf, class_weight=(("a", 2.0),))
    fields = stored(PARAMETERS, settings)
    assert (fields["depth"], fields["C"], fields["class_weight"]) == (15, "inf", {"a": 2})
    assert checked(PARAMETERS, Settings(**fields)) == effective(PARAMETERS, settings) | settings


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"C": 0}, "C cannot be 0. Use a positive number, or inf"),
        ({"gamma": math.inf}, "a number of 0 or more, or 'scale'"),
        ({"degree": 2.5}, "a whole number from 0 to 100"),
        ({"depth": "deep"}, "depth cannot be 'deep'"),
        ({"learner": "oracle"}, "one of: svm, nu-svm, .*perceptron"),
        ({"class_weight": {"a": -1}}, "The weight of a cannot be -1"),
        ({"gama": 1}, "no setting named 'gama'"),
    ],
)
def test_a_bad_value_is_refused_with_what_would_do(values, words):
    with pytest.raises(InputError, match=words):
        checked(PARAMETERS, Settings(**values))


def test_a_sweep_is_centred_where_there_is_room_and_stops_at_its_ends():
    assert Sweep(1).around(2.5, 1, 3) == (1, 3, 10)
    degrees = Sweep(1, steps=range(1, 101))
    assert (degrees.around(1, 2, 3), degrees.around(100, 1, 3)) == ((1, 2, 3), (98, 99, 100))
