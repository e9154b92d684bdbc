"""A kernel's formula as Python or C. It is written from the parsed term, never from typed text."""

from collections.abc import Mapping

from svmstudio.base.formulas import Operation, Term, names_in
from svmstudio.svm.exports.literals import number
from svmstudio.svm.kernels import Kernel

# Each sum over the features, by its term for the values a of x and b of z.
_SUMS = {
    "dot": "a * b",
    "sqdist": "(a - b) * (a - b)",
    "l1": "{abs}(a - b)",
    "xx": "a * a",
    "zz": "b * b",
}
_C = {"^": "pow", "abs": "fabs", "min": "fmin", "max": "fmax"}
_PYTHON = {name: f"math.{name}" for name in ("sqrt", "tanh", "cos")}
_PYTHON |= {"/": "_divide", "^": "_power", "exp": "_exp", "log": "_log"}
# Python raises where the model goes on with an infinity, as in exp(-1 / 0) = 0.
_PYTHON_HELPERS = {
    "_divide": """\
def _divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)""",
    "_power": """\
def _power(a, b):
    try:
        return math.inf if a == 0 and b < 0 else math.pow(a, b)
    except OverflowError:
        return math.inf""",
    "_exp": """\
def _exp(a):
    return math.inf if a > 709.78 else math.exp(a)""",
    "_log": """\
def _log(a):
    return -math.inf if a == 0 else math.log(a)""",
}


def python_kernel(kernel: Kernel) -> str:
    """The function `_kernel(x, z)`, and any that it calls."""
    lines = [f"{name} = {number(value)}" for name, value in _parameters(kernel).items()]
    lines += [f"{name} = sum({term} for a, b in zip(x, z))" for name, term in _sums(kernel, "abs")]
    if "norms" in names_in(kernel.term):
        lines.append("norms = math.sqrt(xx) * math.sqrt(zz)")
    lines.append(f"return {_expression(kernel.term, _PYTHON)}")
    helpers = [source for name, source in _PYTHON_HELPERS.items() if f"{name}(" in lines[-1]]
    return "\n\n\n".join([*helpers, "\n    ".join(["def _kernel(x, z):", *lines])])


def c_kernel(kernel: Kernel, count: str) -> str:
    """The body of a function of `x` and `z`, which have `count` values each."""
    lines = [f"const double {name} = {number(v)};" for name, v in _parameters(kernel).items()]
    sums = _sums(kernel, "fabs")
    lines += [f"double {name} = 0;" for name, _ in sums]
    lines += [f"for (long i = 0; i < {count}; i++) {{", "    const double a = x[i], b = z[i];"]
    lines += [*(f"    {name} += {term};" for name, term in sums), "}"]
    if "norms" in names_in(kernel.term):
        lines.append("const double norms = sqrt(xx) * sqrt(zz);")
    lines.append(f"return {_expression(kernel.term, _C)};")
    return "\n".join(f"    {line}" for line in lines)


def _parameters(kernel: Kernel) -> dict[str, float]:
    return {name: value for name, value in kernel.values.items() if name in names_in(kernel.term)}


def _sums(kernel: Kernel, absolute: str) -> list[tuple[str, str]]:
    used = names_in(kernel.term)
    used |= {"xx", "zz"} if "norms" in used else set()
    return [(name, term.format(abs=absolute)) for name, term in _SUMS.items() if name in used]


def _expression(term: Term, functions: Mapping[str, str], is_operand: bool = False) -> str:
    if not isinstance(term, Operation):
        return term if isinstance(term, str) else repr(term)
    operator = functions.get(term.operator, term.operator)
    if operator not in ("+", "-", "*", "/", "negative"):
        return f"{operator}({', '.join(_expression(each, functions) for each in term.operands)})"
    operands = [_expression(each, functions, True) for each in term.operands]
    text = f"-{operands[0]}" if operator == "negative" else f" {operator} ".join(operands)
    return f"({text})" if is_operand else text
