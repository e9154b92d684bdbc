"""Features that hold a text, a sequence or a parse tree.

Their values stay in the rows as they were written: `Dataset.X` is then an array of objects, with a
`str` in each such column. What a model makes of them is learnt from its own training rows.
"""

import re
import unicodedata
import zlib
from enum import StrEnum
from typing import Any

import numpy as np

from svmstudio.base.arrays import Bools
from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_TEXT_LENGTH
from svmstudio.data.trees import parse_tree

# What exports call the column that holds the message itself, beside its subject or its sender.
MESSAGE_NAME = re.compile(r"(?i)text|message|msg|body|content|description|e?mail|sms|tweet|review")


class Kind(StrEnum):
    TEXT = "text"
    SEQUENCE = "sequence"
    TREE = "tree"


def cleaned(kind: Kind, string: str) -> str:
    """In the form that models take. Raises `InputError` for one that they cannot."""
    if len(string) > MAX_TEXT_LENGTH:
        raise InputError(
            f"The {kind} has {len(string):,} characters, past the limit of {MAX_TEXT_LENGTH:,}. "
            "Shorten it, or leave it out."
        )
    if kind == Kind.SEQUENCE:
        return "".join(string.split()).upper()
    if kind == Kind.TREE and string:
        parse_tree(string)
    return unicodedata.normalize("NFC", string)  # An accent can be written in two ways.


def has_strings(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.dtype == object


def string_columns(X: Any) -> Bools:
    """Of rows that have strings."""
    return np.array([isinstance(value, str) for value in X[0]] if len(X) else [True] * X.shape[1])


def without_strings(X: Any) -> Any:
    """With 0 in place of each string, for what looks only at numbers. Other rows as they are."""
    if not has_strings(X):
        return X
    numbers, is_number = np.zeros(X.shape), ~string_columns(X)
    numbers[:, is_number] = X[:, is_number]
    return numbers


def fingerprints(X: Any) -> Any:
    """With a number in place of each string, which is almost never that of another."""
    numbers = without_strings(X)
    for column in np.flatnonzero(string_columns(X)) if has_strings(X) else ():
        encoded = (string.encode(errors="replace") for string in X[:, column])
        numbers[:, column] = [zlib.crc32(s) / 2**32 + zlib.adler32(s) / 2**52 for s in encoded]
    return numbers
