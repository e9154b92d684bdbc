"""Formulas that users type, such as a kernel or the check of a lesson's task.

Python's parser finds the structure, and a walk turns the few kinds of node that are allowed into a
`Term`. The text is never run, and no part of it reaches generated code.
"""

import ast
import difflib
import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH


@dataclass(frozen=True)
class Operation:
    operator: str  # a key of `OPERATORS`
    operands: tuple["Term", ...]  # one or two


Term: TypeAlias = float | str | Operation  # a string is a name

FUNCTIONS: dict[str, np.ufunc] = {
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
    "cos": np.cos,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
}
_ARITHMETIC: dict[type[ast.AST], tuple[str, np.ufunc]] = {
    ast.Add: ("+", np.add),
    ast.Sub: ("-", np.subtract),
    ast.Mult: ("*", np.multiply),
    ast.Div: ("/", np.divide),
    ast.Pow: ("^", np.power),
    ast.USub: ("negative", np.negative),
}
_LOGIC: dict[type[ast.AST], tuple[str, np.ufunc]] = {
    ast.Lt: ("<", np.less),
    ast.LtE: ("<=", np.less_equal),
    ast.Gt: (">", np.greater),
    ast.GtE: (">=", np.greater_equal),
    ast.Eq: ("==", np.equal),
    ast.NotEq: ("!=", np.not_equal),
    ast.And: ("and", np.logical_and),
    ast.Or: ("or", np.logical_or),
    ast.Not: ("not", np.logical_not),
}
OPERATORS: dict[str, np.ufunc] = FUNCTIONS | dict([*_ARITHMETIC.values(), *_LOGIC.values()])

_SUM, _PRODUCT, _FACTOR, _ATOM = range(4)  # how tightly a typeset part binds

# Python's ^ binds more loosely than +, so it is respelt before parsing. The rest come from pasting.
_SPELLINGS = {"^": "**", "²": "**2", "³": "**3", "−": "-", "×": "*", "·": "*", "γ": "gamma"}
_SPELLINGS |= {"≤": "<=", "≥": ">=", "≠": "!="}
_FOREIGN = re.compile(r"[^A-Za-z0-9_ .,()+\-*/<>=!]")
_LONE_EQUALS = re.compile(r"(?<![<>=!])=(?!=)")
_NUMBER = r"(?<![\w.])(?>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)"
_MISSING_TIMES = re.compile(rf"(?:{_NUMBER}|\))(?: *(?!(?:and|or)\b)|(?<!\)))[A-Za-z_(]")


class FormulaError(InputError):
    """`text[start:end]` is the mistake, and `reason` is the message without its place."""

    def __init__(self, reason: str, start: int = 0, end: int = 0) -> None:
        super().__init__(f"The formula has a mistake at character {start + 1}. {reason}")
        self.reason, self.start, self.end = reason, start, end

    def __reduce__(self) -> tuple[Callable[..., "FormulaError"], tuple[str, int, int]]:
        return FormulaError, (self.reason, self.start, self.end)


def parse(text: str, names: Collection[str], *, logic: bool = False) -> Term:
    """The formula over these names. `logic` also allows comparisons, `and`, `or` and `not`."""
    if len(text) > MAX_FORMULA_LENGTH:
        reason = f"It is longer than {MAX_FORMULA_LENGTH} characters. Shorten it."
        raise FormulaError(reason, MAX_FORMULA_LENGTH, len(text))
    return _Parser(text, names, logic).parse()


def evaluate(term: Term, values: Mapping[str, Any]) -> Any:
    """The value as a float, or an array of them. True is 1, and what is undefined is NaN."""
    if not isinstance(term, Operation):
        return np.asarray(values[term] if isinstance(term, str) else term, np.float64)[()]
    operands = [evaluate(operand, values) for operand in term.operands]
    with np.errstate(all="ignore"):
        return OPERATORS[term.operator](*operands).astype(np.float64, copy=False)


def names_in(term: Term) -> set[str]:
    if isinstance(term, Operation):
        return {name for operand in term.operands for name in names_in(operand)}
    return {term} if isinstance(term, str) else set()


def with_values(term: Term, values: Mapping[str, float]) -> Term:
    """With these numbers for their names, and every part that is then constant worked out."""
    if not isinstance(term, Operation):
        return float(values[term]) if isinstance(term, str) and term in values else term
    term = Operation(term.operator, tuple(with_values(each, values) for each in term.operands))
    is_constant = all(isinstance(each, float) for each in term.operands)
    return float(evaluate(term, {})) if is_constant else term


def latex_of(term: Term, symbols: Mapping[str, str]) -> str:
    """For matplotlib's mathtext. `symbols` has the LaTeX of each name."""
    return _latex(term, symbols, _SUM)


def latex_lines(term: Term, symbols: Mapping[str, str], room: int, least: int = _SUM) -> list[str]:
    """Broken before its outermost signs, into lines of `room` glyphs where that can be done."""
    whole = _latex(term, symbols, least)
    glyphs = re.sub(r"\\(?:Vert|gamma|cdot|times|sqrt)", "x", whole)
    if not isinstance(term, Operation) or len(re.sub(r"\\,|[\\{}^_ ]", "", glyphs)) <= room:
        return [whole]
    binding = {"+": _SUM, "-": _SUM, "*": _PRODUCT}.get(term.operator, -1)
    if binding < least:
        return [whole]
    left, right = term.operands
    first, *rest = latex_lines(right, symbols, room, _PRODUCT)
    sign = r"\times" if term.operator == "*" else term.operator
    return [*latex_lines(left, symbols, room, binding), rf"{sign} \, {first}", *rest]


def _latex(term: Term, symbols: Mapping[str, str], least: int) -> str:
    """In brackets, if it binds less tightly than `least`."""

    def part(index: int, binding: int = _SUM) -> str:
        assert isinstance(term, Operation)
        return _latex(term.operands[index], symbols, binding)

    if isinstance(term, str):
        # A symbol such as x·z is itself a product.
        text, binding = symbols[term], _FACTOR if " " in symbols[term] else _ATOM
    elif not isinstance(term, Operation):
        digits, _, power = f"{term:.10g}".partition("e")
        text, binding = (
            (rf"{digits} \times 10^{{{int(power)}}}", _PRODUCT) if power else (digits, _ATOM)
        )
    elif term.operator in ("+", "-"):
        text, binding = f"{part(0)} {term.operator} {part(1, _PRODUCT)}", _SUM
    elif term.operator == "negative":
        text, binding = f"-{part(0, _PRODUCT)}", _SUM
    elif term.operator == "*":
        is_negated = isinstance(left := term.operands[0], Operation) and left.operator == "negative"
        sign = r"\times" if (right := part(1, _PRODUCT))[0].isdigit() else r"\,"
        binding = _SUM if is_negated else _PRODUCT
        text = f"{part(0, binding)} {sign} {right}"
    elif term.operator == "/":
        text, binding = f"{part(0, _PRODUCT)} / {part(1, _ATOM)}", _PRODUCT
    elif term.operator == "^":
        text, binding = f"{{{part(0, _ATOM)}}}^{{{part(1)}}}", _FACTOR
    else:
        inside = ", ".join(map(part, range(len(term.operands))))
        shapes = {"sqrt": rf"\sqrt{{{inside}}}", "abs": f"|{inside}|"}
        text, binding = shapes.get(term.operator, rf"\{term.operator}({inside})"), _ATOM
    return text if binding >= least else f"({text})"


def _joined(operator: str, terms: list[Term]) -> Term:
    return reduce(lambda left, right: Operation(operator, (left, right)), terms)


class _Parser:
    def __init__(self, text: str, names: Collection[str], logic: bool) -> None:
        self.text, self.names = text, names
        self.operators = _ARITHMETIC | _LOGIC if logic else _ARITHMETIC
        first = len(text) - len(text.lstrip())
        pieces = [" " if c.isspace() else _SPELLINGS.get(c, c) for c in text.strip()]
        self.source = "".join(pieces)
        # For each character of the source, the one of the text that it came from.
        self.places = [first + index for index, piece in enumerate(pieces) for _ in piece]

    def mistake(self, reason: str, start: int, end: int) -> FormulaError:
        last = len(self.places) - 1
        start = min(max(start, 0), last)
        end = min(max(end - 1, start), last)
        return FormulaError(reason, self.places[start], self.places[end] + 1)

    def mistake_in(self, node: ast.expr, reason: str) -> FormulaError:
        return self.mistake(reason, node.col_offset, node.end_col_offset or 0)

    def parse(self) -> Term:
        if not self.source:
            raise FormulaError("It is empty. Type a formula.")
        if found := re.search(rf"({_NUMBER}) *%(?! *(?!(?:and|or)\b)[\w(])", self.source):
            reason = f"'%' cannot be used. Write {float(found[1]) / 100:.10g}."
            raise self.mistake(reason, *found.span())
        if ast.Eq in self.operators and (found := _LONE_EQUALS.search(self.source)):
            raise self.mistake("Write ==, <= or >= to compare.", *found.span())
        if found := _FOREIGN.search(self.source):
            raise self.mistake(f"{found[0]!r} cannot be used. Remove it.", *found.span())
        if found := _MISSING_TIMES.search(self.source):
            raise self.mistake("An operator is missing. Write * to multiply.", *found.span())
        self.check_brackets()
        try:
            tree = ast.parse(self.source, mode="eval")
        except SyntaxError as error:
            if self.source[-1] in "+-*/<>=!," or not error.offset:
                reason = "It ends too soon. Add a number or a name."
                raise self.mistake(reason, len(self.source), 0) from None
            reason = "This cannot be read. Look for a missing operator, number or name."
            raise self.mistake(reason, error.offset - 1, (error.end_offset or 0) - 1) from None
        return self.term(tree.body, 0)

    def check_brackets(self) -> None:
        opened: list[int] = []
        for index, character in enumerate(self.source):
            if character == "(":
                opened.append(index)
                self.check_depth(len(opened), index)
            elif character == ")":
                if not opened:
                    raise self.mistake("This bracket closes nothing. Remove it.", index, 0)
                opened.pop()
        if opened:
            raise self.mistake("This bracket is never closed. Add a ).", opened[-1], 0)

    def check_depth(self, depth: int, index: int) -> None:
        if depth > MAX_FORMULA_DEPTH:
            reason = f"It nests more than {MAX_FORMULA_DEPTH} levels deep. Simplify it."
            raise self.mistake(reason, index, 0)

    def term(self, node: ast.expr, depth: int) -> Term:
        self.check_depth(depth, node.col_offset)

        def terms(*nodes: ast.expr) -> list[Term]:
            return [self.term(each, depth + 1) for each in nodes]

        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                if not math.isfinite(number := float(str(value))):
                    raise self.mistake_in(node, "This number is too large. Use a smaller one.")
                return number
            case ast.Name(id=name):
                if name in FUNCTIONS and name not in self.names:
                    raise self.mistake_in(node, f"{name} is a function. Write {name}(…).")
                return self.known(node, self.names, "name")
            case ast.UnaryOp(op=ast.UAdd()):
                return terms(node.operand)[0]
            case ast.UnaryOp():
                return Operation(self.operator(node, node.op), (*terms(node.operand),))
            case ast.BinOp():
                return _joined(self.operator(node, node.op), terms(node.left, node.right))
            case ast.BoolOp():
                return _joined(self.operator(node, node.op), terms(*node.values))
            case ast.Compare():
                operators = [self.operator(node, each) for each in node.ops]
                sides = terms(node.left, *node.comparators)
                links = [_joined(each, sides[k : k + 2]) for k, each in enumerate(operators)]
                return _joined("and", links)
            case ast.Call(func=ast.Name() as function, keywords=[]):
                return self.call(node, function, terms(*node.args))
            case ast.Tuple(elts=[_, *_]):
                raise self.mistake_in(node, "A comma cannot stand here. Write decimals like 0.5.")
        raise self.unsupported(node)

    def call(self, node: ast.expr, function: ast.Name, arguments: list[Term]) -> Term:
        if function.id in self.names and function.id not in FUNCTIONS:
            raise self.mistake_in(function, f"{function.id} is a number. Write * to multiply.")
        name = self.known(function, FUNCTIONS, "function")
        if FUNCTIONS[name].nin == 1:
            if len(arguments) != 1:
                raise self.mistake_in(node, f"{name} takes one number. Write decimals like 0.5.")
            return Operation(name, (*arguments,))
        if len(arguments) < 2:
            raise self.mistake_in(node, f"{name} takes two numbers or more. Write {name}(a, b).")
        return _joined(name, arguments)

    def known(self, node: ast.Name, names: Collection[str], kind: str) -> str:
        if node.id in names:
            return node.id
        close = difflib.get_close_matches(node.id.lower(), list(names), 1)
        remedy = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(names)}."
        raise self.mistake_in(node, f"There is no {kind} '{node.id}'. {remedy}")

    def operator(self, node: ast.expr, operator: ast.AST) -> str:
        if type(operator) not in self.operators:
            raise self.unsupported(node)
        return self.operators[type(operator)][0]

    def unsupported(self, node: ast.expr) -> FormulaError:
        signs = " ".join(sign for sign, _ in self.operators.values() if sign != "negative")
        reason = f"This cannot be used. Use numbers, names, {signs} and {', '.join(FUNCTIONS)}."
        return self.mistake_in(node, reason)
