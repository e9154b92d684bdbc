"""svm-scale's range file, which holds the scaling that LIBSVM's model file cannot."""

from dataclasses import replace

import numpy as np

from svmstudio.base.errors import InputError, StudioError
from svmstudio.formats.models.libsvm_layout import IGNORED, first_index, widened
from svmstudio.formats.models.literals import number
from svmstudio.formats.versioned import require
from svmstudio.svm.model import Model
from svmstudio.svm.scaling import Scaling


def range_text(model: Model) -> str:
    """Any scaling is the map that takes offset ± spread to ±1."""
    pairs = zip(model.scaling.offset, model.scaling.spread, strict=True)
    lines = (
        f"{index} {number(offset - spread)} {number(offset + spread)}\n"
        for index, (offset, spread) in enumerate(pairs, start=first_index(model))
        if spread != IGNORED
    )
    return "x\n-1 1\n" + "".join(lines)


def with_range(model: Model, content: bytes, name: str) -> Model:
    """The model from LIBSVM, taking unscaled rows."""
    try:
        return _with_range(model, content.decode("utf-8-sig").split())
    except StudioError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{name}, beside the model, is not a range file of svm-scale: {error}. "
            "Write it again, or move it away and scale the rows yourself."
        ) from error


def _with_range(model: Model, words: list[str]) -> Model:
    require(words[:1] == ["x"], "it does not start with x")
    require(len(words) % 3 == 0, "a line is incomplete")
    lower, upper = map(float, words[1:3])
    indices = np.array([int(word) for word in words[3::3]], dtype=np.intp)
    low, high = (np.array([float(word) for word in words[start::3]]) for start in (4, 5))
    require(lower < upper and (low <= high).all(), "a range ends before it starts")
    require((indices >= 0).all(), "an index is negative")

    model = widened(model, int(indices.min(initial=1)), int(indices.max(initial=1)))
    offset, spread = np.zeros(len(model.features)), np.full(len(model.features), IGNORED)
    varies = low < high
    columns = indices[varies] - first_index(model)
    with np.errstate(all="ignore"):
        spread[columns] = (high - low)[varies] / (upper - lower)
        offset[columns] = low[varies] - lower * spread[columns]
    require(np.isfinite(offset).all() and (spread > 0).all(), "a range is not finite")
    return replace(model, scaling=Scaling(offset, spread))
