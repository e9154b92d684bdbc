"""Edits that are typed: one value of a point, or a whole new point."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.errors import InputError
from svmstudio.base.wording import typed_number
from svmstudio.data.dataset import Feature, class_letters
from svmstudio.data.sparse import dense, with_rows
from svmstudio.data.strings import cleaned
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document


def set_value(document: Document, row: int, feature: int, text: str) -> Document:
    data = document.data
    values = _encoded(data.features[feature], text.strip())
    start = sum(len(earlier.columns) for earlier in data.features[:feature])
    edited, place = dense(data.X[[row]]), np.s_[0, start : start + len(values)]
    if np.array_equal(edited[place], values):
        return document
    edited[place] = values
    return replace(document, data=replace(data, X=with_rows(data.X, [row], edited)))


def add_typed_rows(document: Document, text: str, default_label: int) -> Document:
    """One point for each line: a value for every feature, then, if wanted, its class."""
    features = document.data.features
    rows: list[NDArray[Any]] = []
    labels: list[int] = []
    gap = "tab" if document.data.has_strings else "space"
    for line in filter(str.strip, text.splitlines()):
        fields = line.split("\t") if document.data.has_strings else _fields(line, len(features))
        if len(fields) < len(features):
            raise InputError(
                f"A point needs {len(features)} values, but “{line.strip()}” has {len(fields)}. "
                f"Put a {gap} between the values, then add the class."
            )
        rows.append(np.concatenate(list(map(_encoded, features, fields))))
        label = default_label
        if len(fields) > len(features):
            document, label = _class_named(document, fields[-1], in_use=labels)
        labels.append(label)
    return edits.add_rows(document, np.array(rows), labels)


def _fields(line: str, values: int) -> list[str]:
    """Whatever follows the values is the class, which may hold spaces."""
    line = line.strip()
    if bracketed := re.fullmatch(r"\((.*?)\)[\s,;:]*(.*)", line):
        fields = _fields(bracketed[1], values)
        return [*fields, bracketed[2]] if bracketed[2] and len(fields) == values else fields
    for separator in (r"\s*[;\t]\s*", r"\s*,\s+|\s+,?\s*", r"\s*,\s*|\s+"):
        # A comma is a decimal comma, unless the line has too few fields without it.
        fields = re.split(separator, line, maxsplit=values)
        if len(fields) > values or (len(fields) == values and _is_number(fields[-1])):
            break
    return [field for field in fields if field]


def _is_number(text: str) -> bool:
    return math.isfinite(typed_number(text))


def _encoded(feature: Feature, text: str) -> NDArray[Any]:
    if feature.kind:
        if not text.strip():
            raise InputError(f"{feature.name} cannot be empty. Type a {feature.kind}.")
        return np.array([cleaned(feature.kind, text)], object)
    if not feature.categories:
        if not _is_number(text):
            raise InputError(f"{feature.name} cannot be “{text}”. Type a number, such as 1.5.")
        return np.array([typed_number(text)])
    if text not in feature.categories:
        choices = ", ".join(feature.categories[:12])
        raise InputError(f"{feature.name} cannot be “{text}”. Type one of: {choices}.")
    return np.array([text == category for category in feature.categories], np.float64)


def _class_named(document: Document, name: str, in_use: list[int]) -> tuple[Document, int]:
    """A new name takes over an unused class that still has its starting letter, or is added."""
    classes = document.data.classes
    for label, known in enumerate(classes):
        if known == name:
            return document, label
    for label, known in enumerate(classes):
        if known.casefold() == name.casefold() or typed_number(known) == typed_number(name):
            return document, label
    name = name.replace("−", "-") if _is_number(name) else name
    for label in np.flatnonzero(document.data.class_counts == 0).tolist():
        if classes[label] == class_letters(label) and label not in in_use:
            return edits.rename_class(document, label, name), label
    return edits.add_class(document, name), len(classes)
