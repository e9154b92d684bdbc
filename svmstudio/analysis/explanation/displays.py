"""Explanations as charts and tables, the same in the window, the command and the report."""

from collections.abc import Iterator

import numpy as np

from svmstudio.analysis.assessment import TextTable
from svmstudio.analysis.explanation.features import Effect, Importance
from svmstudio.analysis.explanation.reasons import Errors, Pulls, Reasons
from svmstudio.analysis.inspection.columns import Column, feature_columns, identity_columns
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.wording import counted, shown, significant, with_minus
from svmstudio.data.dataset import Dataset
from svmstudio.plot.marks import (
    Area,
    Axis,
    Chart,
    Ink,
    Label,
    Lines,
    Mark,
    Markers,
    Picture,
    segments,
)
from svmstudio.workspace.document import Document
from svmstudio.workspace.rows import row_image, row_name, row_title, value_text

MOST_PULLS = 5  # each way
MOST_CHANGES = 6
_MOST_BARS = 12
_GALLERY_WIDTH = 10


def importance_chart(importance: Importance) -> Chart:
    """Feature i of the ranking lies at y = i."""
    means, spreads = (100 * v[:_MOST_BARS] for v in (importance.means, importance.spreads))
    places = np.arange(float(len(means)))
    ends = (np.column_stack([means + sign * spreads, places]) for sign in (-1, 1))
    marks = (
        _bars(places, means, "accent"),
        Lines(segments(*ends), "text", 1.2),
        Markers(np.column_stack([means, places]), "text", size=5.0),
    )
    more = f": the first {len(means)} of {len(importance.names)}"
    return Chart(
        marks,
        Axis("Accuracy lost when shuffled (points)"),
        _named_axis(importance.names[:_MOST_BARS]),
        "Feature importance" + more * (len(importance.names) > len(means)),
        subtitle=importance.method,
    )


def importance_table(importance: Importance, most: int | None = None) -> TextTable:
    losses = zip(importance.names[:most], importance.means, importance.spreads, strict=False)
    rows = tuple((name, with_minus(f"{100 * m:z.1f} ± {100 * s:.1f}")) for name, m, s in losses)
    return TextTable(("Feature", "Points of accuracy lost"), rows)


def effect_chart(effect: Effect, classes: tuple[str, ...], own_name: str = "") -> Chart:
    """In the colours of `classes`. Two share one curve, in a band that holds 80% of the rows."""
    xs, is_pair = effect.values, len(effect.classes) == 2
    leads = effect.leads[:, np.isfinite(effect.leads).all(axis=(0, 2))]
    categories = effect.feature.categories
    boundary = Lines(np.array([[xs[0], 0.0], [xs[-1], 0.0]]), "muted", 1.0, "dotted")
    marks: list[Mark] = [boundary] if is_pair else []
    for index in ([1] if is_pair else range(len(effect.classes))) if leads.size else ():
        name = effect.classes[index]
        ink: Ink = "accent" if is_pair else classes.index(name)
        if is_pair and not categories:
            low, high = np.percentile(leads[..., 1], [10, 90], axis=1)
            band = np.column_stack([np.append(xs, xs[::-1]), np.append(low, high[::-1])])
            marks.append(Area(band, ink, 0.15, legend="80% of the rows"))
        points = np.column_stack([xs, leads[..., index].mean(axis=1)])
        legend = "Mean" if is_pair else name
        marks.append(
            Markers(points, ink, legend=legend)
            if categories
            else Lines(points, ink, 2.0, legend=legend)
        )
    if effect.own is not None and is_pair:
        marks.append(
            Lines(np.column_stack([xs, effect.own[:, 1]]), "text", 1.4, "dashed", legend=own_name)
        )
    ticks = tuple(zip(xs.tolist(), categories, strict=True)) if categories else None
    up = f"f(x), for {shown(effect.classes[1])}" if is_pair else "Mean score of each class"
    span = (-0.5, len(xs) - 0.5) if categories else None
    return Chart(
        tuple(marks),
        Axis(effect.feature.name, span, ticks=ticks),
        Axis(up),
        f"The score along {shown(effect.feature.name)}",
    )


def effect_table(effect: Effect) -> TextTable:
    """At about ten of a number's values."""
    names = effect.feature.categories or [significant(value) for value in effect.values]
    step = 1 if effect.feature.categories else max(1, len(names) // 10)
    lines = zip(names, np.nanmean(effect.leads, axis=1), strict=True)
    rows = tuple((name, *map(_signed, means)) for name, means in lines)
    return TextTable((effect.feature.name, *effect.classes), rows[::step])


def verdict(reasons: Reasons) -> str:
    document, row = reasons.document, reasons.row
    truth = document.data.classes[document.data.y[row]]
    outcome = "correctly" if truth == reasons.prediction else f"as {shown(reasons.prediction)}"
    return f"{row_title(document, row)}: {shown(truth)}, predicted {outcome}."


def pulls_caption(pulls: Pulls) -> str:
    terms = "wⱼxⱼ of each feature" if pulls.rows is None else "αy·K of each support vector"
    down, up = map(shown, pulls.sides)
    return f"f(x) is b plus {terms}. Above 0 it says '{up}', and below '{down}'."


def _parts(document: Document, pulls: Pulls) -> Iterator[tuple[str, float, int | None]]:
    """The name and value of each line that adds up to f, with its term's index if it is one."""
    strongest = pulls.strongest(MOST_PULLS)
    for index in strongest.tolist():
        if pulls.rows is None:
            name = shown(document.data.features[index].name)
        elif (row := int(pulls.rows[index])) >= 0:
            name = row_name(document.data, row)
        else:
            name = f"support vector {index + 1}"
        yield name, float(pulls.terms[index]), index
    rest = np.delete(pulls.terms, strongest)
    for side, terms in zip(pulls.sides[::-1], (rest[rest > 0], rest[rest < 0]), strict=True):
        if len(terms):
            yield f"{len(terms):,} more for '{shown(side)}'", float(terms.sum()), None
    yield "b", pulls.intercept, None


def pulls_table(document: Document, pulls: Pulls) -> TextTable:
    """Its first lines are the terms of `pulls.strongest(MOST_PULLS)`."""
    rows = [
        (
            name,
            "" if index is None else shown(pulls.sides[term > 0]),
            "" if index is None or pulls.kernel is None else significant(pulls.kernel[index], 3),
            _signed(term),
        )
        for name, term, index in _parts(document, pulls)
    ]
    first = "Feature" if pulls.rows is None else "Support vector"
    header = first, "Pulls to", "" if pulls.kernel is None else "K", "Term"
    return TextTable(header, (*rows, ("f(x)", "", "", _signed(pulls.f))))


def pulls_chart(reasons: Reasons, pulls: Pulls) -> Chart:
    classes = reasons.document.data.classes
    names, values, _ = zip(*_parts(reasons.document, pulls), strict=True)
    terms, places = np.array(values), np.arange(float(len(values)))
    marks = []
    for side, chosen in zip(pulls.sides, (terms < 0, terms > 0), strict=True):
        ink: Ink = classes.index(side) if side in classes else "muted"
        marks.append(_bars(places[chosen], terms[chosen], ink, f"For {side}"))
    total = Markers(np.array([[pulls.f, len(names)]]), "text", "diamond")
    return Chart(
        (*marks, total),
        Axis("Term of f(x)"),
        _named_axis((*names, f"f(x) = {_signed(pulls.f)}")),
        verdict(reasons),
        subtitle=pulls_caption(pulls),
    )


def changes_table(reasons: Reasons) -> TextTable:
    features = reasons.document.data.features
    rows = tuple(
        (
            features[change.feature].name,
            value_text(change.value),
            value_text(change.other),
            f"→ {shown(change.prediction)}" if change.flips else _signed(change.lead),
        )
        for change in reasons.changes[:MOST_CHANGES]
    )
    return TextTable(("Feature", "Is", "If it were", "Then"), rows)


def changes_caption(reasons: Reasons) -> str:
    return (
        "One feature at a time goes through its range: the nearest value that changes the "
        f"prediction, or else the lowest score of {shown(reasons.prediction)}, "
        f"now {_signed(reasons.lead)}."
    )


def error_columns(errors: Errors, features: Ints) -> list[Column]:
    """With these of the features, in this order."""
    document = errors.document
    data, predictions = document.data, errors.predictions
    identity = {column.name: column for column in identity_columns(data)}
    lead = "The score of the true class, which is y·f(x) with two classes"
    sets = document.is_test.astype(np.intp)
    return [
        *filter(None, [identity.get("id")]),
        Column("class", "Class", "The true class", data.y.__getitem__, data.classes),
        Column("prediction", "Predicted", "The prediction", predictions.__getitem__, data.classes),
        Column("score", "Score", lead, errors.leads.__getitem__, is_score=True),
        *[Column("set", "Set", "", sets.__getitem__, ("training", "test"))] * bool(sets.any()),
        *filter(None, [identity.get("line")]),
        *map(list(feature_columns(document)).__getitem__, features.tolist()),
    ]


def errors_caption(errors: Errors) -> str:
    scored = counted(int(np.count_nonzero(errors.predictions >= 0)), "row")
    if not len(errors.rows):
        return f"The model gets all {scored} right."
    return f"{len(errors.rows):,} of {scored} are misclassified. The worst come first."


def errors_table(errors: Errors, most_rows: int, features: Ints) -> TextTable:
    columns = error_columns(errors, features)
    rows = tuple(
        (str(row + 1), *(shown(column.text(row)) for column in columns))
        for row in errors.rows[:most_rows].tolist()
    )
    return TextTable(("Row", *(shown(column.title) for column in columns)), rows)


def image_caption(data: Dataset, predictions: Ints, row: int) -> str:
    truth, prediction = data.y[row], predictions[row]
    is_wrong = prediction not in (truth, -1)
    return shown(data.classes[truth]) + f" → {shown(data.classes[prediction])}" * is_wrong


def gallery_chart(data: Dataset, predictions: Ints, rows: Ints, title: str) -> Chart:
    """For rows whose columns are pixels."""
    marks: list[Mark] = []
    for place, row in enumerate(rows.tolist()):
        line, x = divmod(place, _GALLERY_WIDTH)
        if (pixels := row_image(data, row)) is not None:
            y = -1.25 * line
            marks.append(Picture(pixels[::-1], (x + 0.06, x + 0.94), (y - 0.88, y), smooth=False))
            marks.append(Label((x + 0.5, y - 1.04), image_caption(data, predictions, row)))
    lines = max(1, -(-len(rows) // _GALLERY_WIDTH))
    across, up = Axis(range=(0.0, _GALLERY_WIDTH)), Axis(range=(-1.25 * lines, 0.05))
    return Chart(tuple(marks), across, up, title, equal_scales=True, show_axes=False)


def _signed(value: float) -> str:
    return with_minus(f"{value:+z.3f}" if abs(value) < 1e5 else f"{value:+.3e}")


def _bars(places: Floats, lengths: Floats, ink: Ink, legend: str = "") -> Area:
    xs = np.outer(lengths, [0, 1, 1, 0, np.nan])
    ys = places[:, np.newaxis] + [-0.35, -0.35, 0.35, 0.35, np.nan]
    return Area(np.column_stack([xs.ravel(), ys.ravel()]), ink, 0.6, legend=legend)


def _named_axis(names: tuple[str, ...]) -> Axis:
    ticks = tuple((float(place), name) for place, name in enumerate(names))
    return Axis("", (len(names) - 0.4, -0.6), ticks=ticks)
