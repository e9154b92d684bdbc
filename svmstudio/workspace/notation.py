"""Numbers as the window shows them, and as users type them."""

import math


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
