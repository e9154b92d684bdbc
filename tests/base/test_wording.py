import math

import pytest

from svmstudio.base.wording import shell_word, significant, typed_number


@pytest.mark.parametrize(
    ("text", "value"),
    [("0.5", 0.5), ("0,5", 0.5), ("5e-1", 0.5), ("−1/4", -0.25), (" 3 / 2 ", 1.5), ("∞", math.inf)],
)
def test_typed_numbers(text, value):
    assert typed_number(text) == value


@pytest.mark.parametrize("text", ["", "one", "1/0", "1/", "1/2/3", "1,2,3"])
def test_other_text_is_no_number(text):
    assert math.isnan(typed_number(text))


@pytest.mark.parametrize(
    ("value", "text"),
    [(-2 / 3, "−0.6667"), (-0.0, "0"), (123456.7, "123457"), (2e9, "2e+09"), (-math.inf, "−∞")],
)
def test_significant_digits(value, text):
    assert significant(value) == text


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("linux", ["-C", "'my é.csv'", r"'data\a.csv'"]),
        ("win32", ["-C", '"my é.csv"', r"data\a.csv"]),
    ],
)
def test_a_command_is_quoted_for_the_systems_shell(monkeypatch, platform, expected):
    monkeypatch.setattr("sys.platform", platform)
    assert [shell_word(word) for word in ("-C", "my é.csv", r"data\a.csv")] == expected
