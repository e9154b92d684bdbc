"""Says in words what the canvas leaves out of a model with more than two features."""

from svmstudio.base.wording import shown
from svmstudio.workspace.document import Document

_VALUES_IN_SENTENCE = 2
_VALUES_IN_DETAILS = 30
_CAUTION = "The points lie off the slice, so a correct one can seem to be on the wrong side."


def slice_sentence(document: Document) -> str:
    features = document.data.features
    if document.projection.columns:
        typical = " or commonest values" * any(feature.categories for feature in features)
        values = ", ".join(held_values(document, _VALUES_IN_SENTENCE))
        place = f"with the others held at their means{typical}: {values}"
    else:
        place = "along these components, through the mean point."
    return f"The model uses all {len(features)} features. The boundary is a slice {place}"


def slice_details(document: Document) -> str:
    if not document.projection.columns:
        return _CAUTION
    return "\n".join([_CAUTION, "Held at:", *held_values(document, _VALUES_IN_DETAILS)])


def held_values(document: Document, most: int) -> list[str]:
    """Such as "pH = 3.311" for each column that is not on an axis, then "…" if there are more."""
    projection, held, column = document.projection, [], 0
    for feature in document.data.features:
        for category in feature.categories or (None,):
            value = projection.centre[column]
            if column not in projection.columns and (category is None or value):
                text = f"{value:.4g}" if category is None else shown(category)
                held.append(f"{shown(feature.name)} = {text}")
            column += 1
        if len(held) > most:
            return [*held[:most], "…"]
    return held
