import math
import pickle
import random

import numpy as np
import pytest

from svmstudio.base.formulas import FormulaError, evaluate, latex_lines, names_in, parse

VALUES = {"a": 2, "b": 3.0, "gamma": 0.5}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + a^b * 2", 17),
        ("-a**2", -4),
        ("a^b^2", 512),
        ("a^-1 + 1e-1 + .5", 1.1),
        ("  γ·a² −\n1 ", 1),
        ("max(a, b, 7) - min(a, +b)", 5),
        ("exp(log(a)) + sqrt(abs(-9)) + cos(0) + tanh(0)", 6),
        ("1/0", math.inf),
        ("9^9^9^9", math.inf),
        ("(-8)^0.5", math.nan),
        ("1 < a <= 2 and not b == 4", 1),
        ("1 < b < a or (a ≠ 2)", 0),
        ("(a > 1) + (b > 1) == 2", 1),
    ],
)
def test_a_formula_has_its_hand_worked_value(text, value):
    assert evaluate(parse(text, VALUES, logic=True), VALUES) == pytest.approx(value, nan_ok=True)


def test_names_may_stand_for_arrays():
    term = parse("a * a + 1", VALUES)
    assert names_in(term) == {"a"}
    assert evaluate(term, {"a": np.arange(3)}).tolist() == [1, 2, 5]


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("", "", "empty"),
        (" a^2 + gama^2", "gama", "Did you mean gamma?"),
        ("γ * sin(a)", "sin", "no function 'sin'"),
        ("2a", "2a", "Write *"),
        ("(a)(b)", ")(", "Write *"),
        ("gamma(a)", "gamma", "Write *"),
        ("exp(-(a)", "(", "never closed"),
        ("a)", ")", "closes nothing"),
        ("a ^ ", "^", "ends too soon"),
        ("a * / b", "/", "cannot be read"),
        ("0,5*a", "0,5*a", "0.5"),
        ("a * 95%", "95%", "Write 0.95."),
        ("5 % 2", "%", "cannot be used. Remove"),
        ("exp + 1", "exp", "is a function"),
        ("exp(a, b)", "exp(a, b)", "one number"),
        ("min(a)", "min(a)", "two numbers"),
        ("1e999", "1e999", "too large"),
        ("1 + (a < b)", "a < b", "cannot be used"),
        ("a.real", "a.real", "cannot be used"),
        ("a // b", "a // b", "cannot be used"),
        ("True", "True", "cannot be used"),
        ("open('file')", "'", "cannot be used"),
        ("a" + " " * 500, " ", "longer than 500"),
        ("-" * 499 + "a", "-", "40 levels"),
        ("(" * 240 + "a" + ")" * 240, "(", "40 levels"),
    ],
)
def test_a_mistake_is_marked_where_it_is(text, marked, words):
    with pytest.raises(FormulaError) as caught:
        parse(text, VALUES)
    error = pickle.loads(pickle.dumps(caught.value))
    assert text[error.start : error.end] == marked
    assert words in str(error)


@pytest.mark.parametrize(
    ("text", "words"), [("a = 10", "Write =="), ("a >= 2.5% and b", "Write 0.025.")]
)
def test_a_check_in_everyday_spelling_gets_its_remedy(text, words):
    with pytest.raises(FormulaError, match=words):
        parse(text, VALUES, logic=True)


def test_whatever_is_typed_gives_a_number_or_a_marked_mistake():
    pieces = [*"ab12.,()+-*/^<= e", "exp(", "min(", "and", "not ", "if", "γ", "j", "0x"]
    chance, parsed, marks = random.Random(0), 0, []
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        try:
            parsed += isinstance(evaluate(parse(text, VALUES, logic=True), VALUES), float)
        except FormulaError as error:
            marks.append(0 <= error.start <= error.end <= len(text))
    assert all(marks)
    assert parsed > 100


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a*b - b", [r"a \, b - b"]),
        ("exp(a) - cos(a) * cos(b)", [r"\exp(a)", r"- \, \cos(a)", r"\times \, \cos(b)"]),
        ("a - (exp(a) + exp(b))", ["a", r"- \, (\exp(a) + \exp(b))"]),
    ],
)
def test_a_long_formula_breaks_only_outside_brackets(text, lines):
    assert latex_lines(parse(text, "ab"), {"a": "a", "b": "b"}, 8) == lines
