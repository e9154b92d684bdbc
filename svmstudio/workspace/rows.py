"""A row as people know it: its name, what the model says of it, and its image."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from svmstudio.base.arrays import Floats
from svmstudio.base.wording import shown, significant
from svmstudio.data.dataset import Dataset, feature_spans
from svmstudio.data.sparse import dense
from svmstudio.data.strings import Kind
from svmstudio.data.tables.writing import decoded_columns
from svmstudio.data.tasks import NOVELTY_CLASSES, Task
from svmstudio.learners.predictor import UNSCORED
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result

_MOST_VALUES_LISTED = 8
_LONGEST_TEXT = 300
_SIDES = range(5, 257)  # of a square image, in pixels
_PIXEL_NAME = re.compile(r"(pixel|px|pix)[\W_]*\d+([\W_]\d+)?|\d+x\d+|r\d+c\d+", re.IGNORECASE)
_NAMELESS = re.compile(r"column \d+")
_SAMPLED_ROWS = 500


def row_name(data: Dataset, row: int) -> str:
    """Its identifier, or else its number."""
    identifier = "" if data.ids is None else str(data.ids[row])
    kind = "id" if _NAMELESS.fullmatch(data.id_name) else shown(data.id_name)
    return f"{kind} {shown(identifier)}" if identifier else f"row {row + 1}"


def row_text(data: Dataset, row: int, longest: int = _LONGEST_TEXT) -> str:
    """Its first text, sequence or tree; empty where it has none."""
    for feature, span in feature_spans(data.features) if data.has_strings else ():
        if feature.kind:
            return _quoted(feature.kind, data.X[row, span.start], longest)
    return ""


def _quoted(kind: Kind, text: str, longest: int = _LONGEST_TEXT) -> str:
    """A sequence comes in blocks of ten, between which a line can break."""
    if kind == Kind.SEQUENCE:
        text = " ".join(text[at : at + 10] for at in range(0, min(len(text), longest), 10))
    return shown(text, longest)


def row_title(document: Document, row: int) -> str:
    """Such as "Row 12, patient 8510426, line 14"."""
    data = document.data
    parts = [f"{'Test row' if document.is_test[row] else 'Row'} {row + 1}"]
    if data.ids is not None and data.ids[row]:
        parts.append(row_name(data, row))
    if data.lines is not None and data.lines[row]:
        parts.append(f"line {data.lines[row]}")
    return ", ".join(parts)


def row_verdict(document: Document, result: Result | None, row: int) -> str:
    return f"{row_title(document, row)}: {_classes(document, result, row)}"


def describe_row(document: Document, result: Result | None, row: int) -> Iterator[str]:
    """The lines of a tooltip."""
    yield row_title(document, row)
    yield _classes(document, result, row)
    if pixel_grid(document.data) is None:
        yield from row_values(document.data, row, _MOST_VALUES_LISTED)


def row_values(data: Dataset, row: int, most: int) -> Iterator[str]:
    """Such as "pH = 3.51" for the first features, and then how many more there are."""
    columns = decoded_columns(data.take(np.array([row])))
    for feature, (value,) in zip(data.features[:most], columns, strict=False):
        if feature.kind:
            yield _quoted(feature.kind, str(value))
        else:
            yield f"{shown(feature.name)} = {value_text(value)}"
    if len(data.features) > most:
        yield f"and {len(data.features) - most:,} more"


def value_text(value: float | str) -> str:
    if isinstance(value, str):
        return shown(value) or "missing"
    return "missing" if math.isnan(value) else significant(value)


def truth_and_prediction(document: Document, values: Floats, row: int) -> list[float | str]:
    """Of a regression or a one-class model, whose `values` are f."""
    f = float(values[row])
    if document.task == Task.REGRESSION:
        return [float(document.posed_data.y[row]), f]
    verdict = "" if math.isnan(f) else NOVELTY_CLASSES[f > 0]
    return [document.data.classes[document.data.y[row]], verdict]


def _classes(document: Document, result: Result | None, row: int) -> str:
    classes, label = document.data.classes, document.data.y[row]
    if result is not None and result.values is not None:
        truth, prediction = map(value_text, truth_and_prediction(document, result.values, row))
        if document.task == Task.REGRESSION:
            return f"{truth}, predicted as {prediction}"
        return f"{truth}, {prediction} with f(x) = {value_text(result.values[row])}"
    if result is None or result.predictions is None:
        return shown(classes[label])
    prediction = result.predictions[row]
    if prediction == UNSCORED:
        return f"{shown(classes[label])}, cannot be scored"
    outcome = "correctly" if prediction == label else f"as {shown(classes[prediction])}"
    return f"{shown(classes[label])}, predicted {outcome}"


@lru_cache(maxsize=1)
def pixel_grid(data: Dataset) -> tuple[int, float, float] | None:
    """Where the columns are a square of pixels: its side, and the palest and darkest values."""
    if data.has_strings:
        return None
    side = math.isqrt(count := len(data.features))
    if side not in _SIDES or side**2 != count or count != data.X.shape[1] or not len(data):
        return None
    sample = np.nan_to_num(dense(data.X[:: 1 + len(data) // _SAMPLED_ROWS]))
    is_named = all(_PIXEL_NAME.fullmatch(feature.name) for feature in data.features)
    if is_named or _looks_like_images(sample, side):
        return side, float(sample.min()), float(sample.max())
    return None


def _looks_like_images(sample: Floats, side: int) -> bool:
    """A pixel is like the one below it, and much less like one that is half a line further on."""
    centred = sample - sample.mean(axis=0)
    centred /= np.abs(centred).max() or 1.0
    below, aside = ((centred[:, lag:] * centred[:, :-lag]).sum() for lag in (side, side // 2))
    return bool(below - max(aside, 0.0) > 0.3 * (centred**2).sum())


def row_image(data: Dataset, row: int) -> NDArray[np.uint8] | None:
    """RGBA with the top line first, and large values dark, as ink is."""
    if (grid := pixel_grid(data)) is None:
        return None
    side, low, high = grid
    shares = (np.nan_to_num(dense(data.X[[row]])[0], nan=low) - low) / (high - low or 1.0)
    grey = np.rint(255 * (1 - shares.clip(0, 1))).astype(np.uint8).reshape(side, side)
    return np.dstack([grey, grey, grey, np.full_like(grey, 255)])
