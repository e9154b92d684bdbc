import numpy as np
import pytest

from svmstudio.theory.separability import labellings
from svmstudio.theory.vc import shattering_frequency, sines_at_points


@pytest.mark.parametrize("base", [2, 10])
def test_one_parameter_gives_all_labellings_of_five_points(base):
    for signs in labellings(5):
        frequency = shattering_frequency(signs, base)
        plain = np.sin(np.pi * frequency * float(base) ** -np.arange(1, 6))
        assert (np.sign(plain) == signs).all()
        assert sines_at_points(frequency, 5, base) == pytest.approx(plain, abs=1e-9)


def test_it_stays_exact_past_the_digits_of_a_float():
    signs = np.random.default_rng(0).choice([-1, 1], 200)
    assert (np.sign(sines_at_points(shattering_frequency(signs, 2), 200, 2)) == signs).all()
