from tests.gui.driving import settle


def test_the_first_sample_is_solved(window):
    assert settle(window).solution.accuracy > 0.8
