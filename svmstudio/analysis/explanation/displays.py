"""Explanations as charts and tables, the same in the window, the command and the report."""

from collections.abc import Iterator

import numpy as np

from svmstudio.analysis.assessment import TextTable
from svmstudio.analysis.explanation.features import Effect, Importance
from svmstudio.analysis.explanation.reasons import Counterfactual, Errors, Pulls, Reasons
from svmstudio.analysis.inspection.columns import PointColumn, feature_columns, identity_columns
from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.wording import counted, shown, significant, with_minus
from svmstudio.data.dataset import Target, feature_spans
from svmstudio.data.tasks import Task, target_column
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
from svmstudio.workspace.rows import row_image, row_name, row_text, row_title, value_text

MOST_PULLS = 5  # each way
MOST_CHANGES = 6
_MOST_BARS = 12
_GALLERY_WIDTH = 10
_LONGEST_QUOTE = 100


def importance_chart(importance: Importance) -> Chart:
    """Feature i of the ranking lies at y = i."""
    factor = importance.loss.factor
    means, spreads = (factor * v[:_MOST_BARS] for v in (importance.means, importance.spreads))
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
        Axis(_loss_heading(importance)),
        _named_axis(importance.names[:_MOST_BARS]),
        "Feature importance" + more * (len(importance.names) > len(means)),
        subtitle=importance.method,
    )


def importance_table(importance: Importance, most: int | None = None) -> TextTable:
    losses = zip(importance.names[:most], importance.means, importance.spreads, strict=False)
    factor = importance.loss.factor

    def text(mean: float, spread: float) -> str:
        if factor == 1:
            return f"{significant(mean, 3)} ± {significant(spread, 2)}"
        return with_minus(f"{factor * mean:z.1f} ± {factor * spread:.1f}")

    rows = tuple((name, text(mean, spread)) for name, mean, spread in losses)
    return TextTable(("Feature", _loss_heading(importance)), rows)


def _loss_heading(importance: Importance) -> str:
    words, unit = importance.loss.words, importance.loss.unit
    return words[0].upper() + words[1:] + f" ({unit})" * bool(unit)


def effect_chart(effect: Effect, classes: tuple[str, ...], own_name: str = "") -> Chart:
    """In the colours of `classes`. A single score is one curve, in a band of 80% of the rows."""
    xs, last = effect.values, len(effect.classes) - 1
    is_single = last <= 1
    leads = effect.leads[:, np.isfinite(effect.leads).all(axis=(0, 2))]
    categories = effect.feature.categories
    boundary = Lines(np.array([[xs[0], effect.cut], [xs[-1], effect.cut]]), "muted", 1.0, "dotted")
    marks: list[Mark] = [boundary] if last == 1 else []
    for index in ([last] if is_single else range(last + 1)) if leads.size else ():
        name = effect.classes[index]
        ink: Ink = "accent" if is_single else classes.index(name)
        if is_single and not categories:
            low, high = np.percentile(leads[..., last], [10, 90], axis=1)
            band = np.column_stack([np.append(xs, xs[::-1]), np.append(low, high[::-1])])
            marks.append(Area(band, ink, 0.15, legend="80% of the rows"))
        points = np.column_stack([xs, leads[..., index].mean(axis=1)])
        legend = "Mean" if is_single else name
        marks.append(
            Markers(points, ink, legend=legend)
            if categories
            else Lines(points, ink, 2.0, legend=legend)
        )
    if effect.own is not None and is_single:
        own = np.column_stack([xs, effect.own[:, last]])
        marks.append(Lines(own, "text", 1.4, "dashed", legend=own_name))
    ticks = tuple(zip(xs.tolist(), categories, strict=True)) if categories else None
    name = shown(effect.classes[last])
    up = {0: f"Predicted {name}", 1: f"f(x), for {name}"}.get(last, "Mean score of each class")
    span = (-0.5, len(xs) - 0.5) if categories else None
    return Chart(
        tuple(marks),
        Axis(effect.feature.name, span, ticks=ticks),
        Axis(up),
        f"The {'score' if last else 'prediction'} along {shown(effect.feature.name)}",
    )


def effect_table(effect: Effect) -> TextTable:
    """At about ten of a number's values."""
    names = effect.feature.categories or [significant(value) for value in effect.values]
    step = 1 if effect.feature.categories else max(1, len(names) // 10)
    lines = zip(names, np.nanmean(effect.leads, axis=1), strict=True)
    text = _signed if len(effect.classes) > 1 else significant
    rows = tuple((name, *map(text, means)) for name, means in lines)
    return TextTable((effect.feature.name, *effect.classes), rows[::step])


def verdict(reasons: Reasons) -> str:
    document, row = reasons.document, reasons.row
    data, title = document.posed_data, row_title(document, row)
    if data.target == Target.NOTHING:
        return f"{title}: predicted as {reasons.prediction}."
    truth = data.classes[data.y[row]] if data.classes else float(data.y[row])
    outcome = "correctly" if truth == reasons.prediction else f"as {value_text(reasons.prediction)}"
    words = f"{title}: {value_text(truth)}, predicted {outcome}."
    if reasons.probability is None:
        return words
    name, probability = reasons.probability
    rule = "" if reasons.threshold is None else f", and the threshold is {reasons.threshold:g}"
    return f"{words} P({shown(name)}) = {significant(probability, 3)}{rule}."


def pulls_caption(pulls: Pulls) -> str:
    terms = "wⱼxⱼ of each feature" if pulls.rows is None else "αy·K of each support vector"
    if pulls.is_amount:
        return f"The prediction f(x) is b plus {terms.replace('αy', '(α − α*)')}."
    down, up = map(shown, pulls.sides)
    cut = _signed(pulls.cut) if pulls.cut else "0"
    return f"f(x) is b plus {terms}. Above {cut} it says '{up}', and below '{down}'."


def _parts(document: Document, pulls: Pulls) -> Iterator[tuple[str, float, int | None]]:
    """The name and value of each line that adds up to f, with its term's index if it is one."""
    strongest = pulls.strongest(MOST_PULLS)
    for index in strongest.tolist():
        if pulls.rows is None:
            name = shown(document.posed_data.features[index].name)
        elif (row := int(pulls.rows[index])) >= 0:
            text = row_text(document.data, row, _LONGEST_QUOTE)
            name = row_name(document.data, row) + f": {text}" * bool(text)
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
        is_class = side in classes and reasons.document.task == Task.CLASSIFICATION
        other: Ink = "accent" if side == pulls.sides[1] else "muted"
        ink = classes.index(side) if is_class else other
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
    features = reasons.document.posed_data.features
    rows = tuple(
        (
            features[change.feature].name,
            value_text(change.value),
            value_text(change.other),
            _outcome(change),
        )
        for change in reasons.changes[:MOST_CHANGES]
    )
    return TextTable(("Feature", "Is", "If it were", "Then"), rows)


def _outcome(change: Counterfactual) -> str:
    if isinstance(change.prediction, float):
        return significant(change.prediction)
    return f"→ {shown(change.prediction)}" if change.flips else _signed(change.lead)


def changes_caption(reasons: Reasons) -> str:
    if isinstance(reasons.prediction, float):
        return (
            "One feature at a time goes through its range: the value that moves the prediction "
            f"furthest from {significant(reasons.prediction)}."
        )
    return (
        "One feature at a time goes through its range: the nearest value that changes the "
        f"prediction, or else the lowest score of {shown(reasons.prediction)}, "
        f"now {_signed(reasons.lead)}."
    )


def error_columns(errors: Errors, features: Ints) -> list[PointColumn]:
    """With these of the posed data's features, in this order."""
    document = errors.document
    identity = {column.name: column for column in identity_columns(document.data)}
    sets = document.is_test.astype(np.intp)
    every = list(feature_columns(document))
    if document.task == Task.REGRESSION and (target := target_column(document.data)) is not None:
        del every[[span.start for _, span in feature_spans(document.data.features)].index(target)]
    return [
        *filter(None, [identity.get("id")]),
        *_verdict_columns(errors),
        *[PointColumn("set", "Set", "", sets.__getitem__, ("training", "test"))] * bool(sets.any()),
        *map(every.__getitem__, features.tolist()),
        *filter(None, [identity.get("line")]),
    ]


def _verdict_columns(errors: Errors) -> list[PointColumn]:
    data, leads = errors.document.posed_data, errors.leads.__getitem__
    if data.target == Target.NOTHING:
        return [
            PointColumn("score", "Score", "f(x), which is below 0 outside", leads, is_score=True)
        ]
    if data.target == Target.NUMBERS and errors.values is not None:
        return [
            PointColumn("actual", "Actual", data.label_name, data.y.__getitem__),
            PointColumn("prediction", "Predicted", "f(x)", errors.values.__getitem__),
            PointColumn("residual", "Residual", "The actual value less the prediction", leads),
        ]
    lead = "The score of the true class, which is y·f(x) with two classes"
    predictions = errors.predictions.__getitem__
    return [
        PointColumn("class", "Class", "The true class", data.y.__getitem__, data.classes),
        PointColumn("prediction", "Predicted", "The prediction", predictions, data.classes),
        PointColumn("score", "Score", lead, leads, is_score=True),
    ]


def errors_caption(errors: Errors) -> str:
    document, target = errors.document, errors.document.posed_data.target
    # They are fewer than Evaluate's cross-validated errors, which would puzzle without the word.
    is_training = document.model is None and not document.is_test.any()
    row = "training row" if is_training else "row"
    scored = counted(int(np.count_nonzero(errors.predictions >= 0)), row)
    if target == Target.NUMBERS:
        return f"The errors of {counted(len(errors.rows), row)}. The largest come first."
    if target == Target.NOTHING:
        return f"{len(errors.rows):,} of {scored} are outliers. The most unusual come first."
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


def image_caption(errors: Errors, row: int) -> str:
    data, prediction = errors.document.data, errors.predictions[row]
    if errors.values is not None:
        return significant(errors.values[row], 3)
    truth = data.y[row]
    is_wrong = prediction not in (truth, -1)
    return shown(data.classes[truth]) + f" → {shown(data.classes[prediction])}" * is_wrong


def gallery_chart(errors: Errors, rows: Ints, title: str) -> Chart:
    """For rows whose columns are pixels."""
    marks: list[Mark] = []
    for place, row in enumerate(rows.tolist()):
        line, x = divmod(place, _GALLERY_WIDTH)
        if (pixels := row_image(errors.document.data, row)) is not None:
            y = -1.25 * line
            marks.append(Picture(pixels[::-1], (x + 0.06, x + 0.94), (y - 0.88, y), smooth=False))
            marks.append(Label((x + 0.5, y - 1.04), image_caption(errors, row)))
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
