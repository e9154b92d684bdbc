"""Names and numbers as people compare, read and type them."""

import math
import re
import shlex
import sys
import unicodedata
from collections.abc import Callable, Sequence

_LONGEST_SHOWN = 40


def shell_word(text: str) -> str:
    """Quoted where needed, for a command that the user may paste. cmd.exe knows no single quote."""
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w+=:./\\-]+", text) else '"{}"'.format(text.replace('"', '""'))


def caseless(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def bare(text: str) -> str:
    """Letters and digits only, so that `Body Mass (g)` is `body_mass_g`."""
    return re.sub(r"[\W_]+", "", caseless(text)) or text


def find_name(name: str, names: Sequence[str]) -> int | None:
    return find_names([name], names)[0]


def find_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """The position in `names` of each wanted name. A closer spelling wins; none is used twice."""
    found: list[int | None] = [None] * len(wanted)
    spellings: tuple[Callable[[str], str], ...] = (str, caseless, bare)
    for spell in spellings:
        if None not in found:
            break
        taken = set(found)
        free: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            if position not in taken:
                free.setdefault(spell(name), []).append(position)
        for index, name in enumerate(wanted):
            if found[index] is None and len(free.get(spell(name), ())) == 1:
                found[index] = free.pop(spell(name))[0]
    return found


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def shown(value: object, longest: int = _LONGEST_SHOWN) -> str:
    """A value from a file, made short and free of control characters."""
    text = printable(str(value)[: longest + 1])
    return text if len(text) <= longest else f"{text[:longest]}…"


def listing(values: Sequence[object], most: int = 6, quote: str = "'") -> str:
    parts = [f"{quote}{shown(value)}{quote}" for value in values[:most]]
    if len(values) > most:
        parts.append(f"{len(values) - most:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def places(unit: str, numbers: Sequence[int]) -> str:
    return f"{unit}{'s' * (len(numbers) > 1)} {listing(numbers, quote='')}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def covering(scored: int, total: int, noun: str = "row") -> str:
    """What a score rests on, to stand beside it: "11 of 1,595 rows"."""
    return f"{scored:,} of " * (scored != total) + counted(total, noun)


def with_minus(text: str) -> str:
    """With the typographic minus sign, which is as wide as a plus."""
    return text.replace("-", "−")


def significant(value: float, digits: int = 4) -> str:
    """A large whole part is written out, where an exponent would be harder to read."""
    if not math.isfinite(value):
        return "∞" if value > 0 else "−∞" if value < 0 else "undefined"
    whole = 10**digits <= abs(value) + 0.5 < 1e8
    return with_minus(f"{value:.0f}" if whole else f"{value:z.{digits}g}")


def typed_number(text: str) -> float:
    """Takes a decimal comma, ∞, and a fraction such as 1/3. NaN where the text is no number."""
    plain = text.replace(",", ".").replace("−", "-").replace("∞", "inf")
    top, slash, bottom = plain.partition("/")
    try:
        return float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        return math.nan
