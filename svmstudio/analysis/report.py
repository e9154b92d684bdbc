"""One self-contained HTML page about a model: data, settings, figures, metrics and command."""

import base64
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import islice

import numpy as np

from svmstudio import __version__
from svmstudio.analysis import charts
from svmstudio.analysis.assessment import (
    Assessment,
    TextTable,
    accuracy_table,
    assess,
    class_table,
    confusion_table,
    probability_table,
)
from svmstudio.analysis.charts import search_chart
from svmstudio.analysis.explanation import displays
from svmstudio.analysis.explanation.features import (
    candidate_features,
    feature_effect,
    has_features_to_rank,
    permutation_importance,
)
from svmstudio.analysis.explanation.reasons import explain_row, list_errors
from svmstudio.analysis.explanation.words import TELLING_METHOD, listed_terms, telling_terms
from svmstudio.analysis.leaderboard import KEY, Leaderboard
from svmstudio.analysis.reliability import by_true_posterior, reliability_chart
from svmstudio.analysis.scoring import task_metrics
from svmstudio.analysis.search import Search
from svmstudio.analysis.thresholds import Alarms, positive_class, weights_caveat
from svmstudio.base.errors import StudioError
from svmstudio.base.files import resource_path
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Choice, in_force
from svmstudio.base.wording import counted, shell_word
from svmstudio.data.dataset import Target, feature_spans
from svmstudio.data.folds import DEFAULT_FOLDS
from svmstudio.data.sparse import count_in_rows
from svmstudio.learners import LEARNER, PARAMETERS, same_settings, summary
from svmstudio.learners.predictor import Predictor
from svmstudio.plot.export import chart_bytes
from svmstudio.plot.marks import Chart
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import from_predictor
from svmstudio.workspace.rows import pixel_grid

_WIDE, _HALF = (7.0, 5.0), (4.0, 3.6)  # inches
_DPI = 200
# The page needs no script and no network, so it forbids both.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

_MOST_FEATURES_NAMED = 40
_MOST_ERRORS, _FEATURES_OF_AN_ERROR = 20, 2  # More would not fit across the page.


def report_page(
    document: Document,
    predictor: Predictor,
    command: Sequence[str],
    figure: Chart | None,
    search: Search | None,
    monitor: Monitor,
    before_command: str = "",
) -> str:
    """Cross-validates on the search's folds, or else on the default ones."""
    folds = (search.folds.count, search.folds.seed) if search else (DEFAULT_FOLDS, 0)
    steps = assess(document, predictor, monitor.part(0.0, 0.4), *folds)
    assessment = deque(steps, maxlen=1).pop()
    leaderboard = Leaderboard.of(document, monitor.silent())
    reasons = list(_why_section(document, predictor, monitor.part(0.4, 0.8)))
    monitor.step(0.8, "Drawing the figures")
    title = ": ".join(
        filter(None, [f"{LEARNER.text(predictor.settings[LEARNER])} report", document.source])
    )
    body = [
        _element("h1", title),
        _element("p", summary(predictor.settings), "lead"),
        _table(accuracy_table(assessment)),
        *_notes(_caveats(assessment, search, leaderboard)),
        _image(figure, "The data and the model's boundary", _WIDE) if figure else "",
        _element("h2", "Data"),
        _facts(data_facts(document)),
        _table(class_sizes(document)) if document.posed_data.classes else "",
        _element("h2", "Settings"),
        _facts(model_facts(predictor)),
        *_metrics_section(assessment),
        *_probability_section(assessment),
        *_terms_section(predictor, monitor),
        *reasons,
        *_search_section(search),
        *_leaderboard_section(leaderboard),
        _element("h2", "Reproduce"),
        _element("p", before_command) if before_command else "",
        _element("pre", " ".join(map(shell_word, command))),
        _element("footer", f"Made by SVM Studio {__version__}"),
    ]
    monitor.check()
    style = resource_path("report.css").read_text(encoding="utf-8")
    page = (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{_element('title', title)}\n<style>\n{style}</style>\n</head>\n<body>\n"
        + "\n".join(filter(None, body))
        + "\n</body>\n</html>\n"
    )
    # A file's name may hold bytes that are not text.
    return page.encode(errors="backslashreplace").decode()


def _caveats(
    assessment: Assessment, search: Search | None, leaderboard: Leaderboard
) -> Iterator[str]:
    if assessment.validation is not None:
        folds = assessment.validation.folds
        yield (
            f"Cross-validation used {folds.count} stratified folds with seed {folds.seed}; "
            "± is the standard deviation over the folds."
        )
    if search is not None:
        yield "The same folds chose the settings, so their score is a little optimistic."
    for standing in leaderboard.standings:
        entry = standing.entry
        if entry.is_tuned and same_settings(entry.settings, assessment.document.settings):
            yield (
                "These points chose the settings, so that score is a little optimistic. "
                f"The leaderboard below has a fair one, under {entry.name}."
            )
    predictor = assessment.predictor
    if predictor.threshold is not None and assessment.validation is not None:
        yield "If these folds chose the threshold, their scores are a little optimistic."
    yield from filter(None, [predictor.caveat, weights_caveat(predictor), assessment.risks])
    yield from assessment.notes


def _terms_section(predictor: Predictor, monitor: Monitor) -> Iterator[str]:
    if telling := telling_terms(predictor, monitor):
        yield _element("h2", "Most telling terms")
        yield _facts((name, listed_terms(terms)) for name, terms in telling.items())
        yield from _notes([TELLING_METHOD])


def _search_section(search: Search | None) -> Iterator[str]:
    if search is None:
        return
    best = search.grid.describe(search.require_best())
    yield _element("h2", "Search")
    yield _element("p", f"The best of {search.scores.size} settings, starred below: {best}.")
    yield from _notes(note for note in search.notes if note not in search.folds.notes)
    yield _image(search_chart(search), "The cross-validated score of each setting", _WIDE)


def _leaderboard_section(board: Leaderboard) -> Iterator[str]:
    if not board.standings:
        return
    yield _element("h2", f"Leaderboard, by {board.metric.title}")
    yield _table(board.table())
    yield from _notes([KEY, *board.notes])
    yield _image(board.chart(), "Each model's cross-validated score", _WIDE)
    yield _facts(
        (standing.entry.name, " ".join([*standing.details(board.metric), standing.entry.note]))
        for standing in board.standings
    )


def _metrics_section(assessment: Assessment) -> Iterator[str]:
    if assessment.fairest is None:
        return
    card = assessment.cards[assessment.fairest]
    if card.predictions.target == Target.NUMBERS:
        images = (_image(c, c.title, _HALF) for c in charts.regression_charts(card.predictions))
        yield _element("h2", f"{assessment.fairest} predictions")
        yield f'<div class="pair">{"".join(images)}</div>'
    if card.predictions.target != Target.CLASSES:
        return
    yield _element("h2", f"{assessment.fairest} scores by class")
    yield _table(class_table(card.by_class))
    yield _element("h3", "Confusion matrix")
    yield _table(confusion_table(card.by_class))
    if card.curves:
        roc = _image(charts.roc_chart(card.curves), "ROC curves", _HALF)
        recall = _image(charts.precision_recall_chart(card.curves), "Precision and recall", _HALF)
        yield f'<div class="pair">{roc}{recall}</div>'


def _probability_section(assessment: Assessment) -> Iterator[str]:
    name, document = assessment.fairest, assessment.document
    if name is None or (found := assessment.cards[name].predictions).probabilities is None:
        return
    positive = positive_class(assessment.predictor.settings, found)
    yield _element("h2", "Probabilities")
    if (threshold := assessment.predictor.threshold) is not None:
        rule = f"{found.classes[positive]} is predicted where P ≥ {threshold.probability:g}."
        yield _element("p", f"{rule} {name} {Alarms.of(found, positive).words}.")
    yield _table(probability_table(assessment, name))
    yield from _notes([f"Lower is better. The baselines are on the {name.lower()} rows."])
    chart = reliability_chart(found, positive, by_true_posterior(document, found))
    diagram = _image(replace(chart, title=f"{name} reliability"), "Reliability diagram", _HALF)
    yield f'<div class="pair">{diagram}</div>'
    if assessment.posterior_maps is not None:
        maps = (_image(c, c.title, _HALF) for c in assessment.posterior_maps.charts(positive))
        yield f'<div class="pair">{"".join(maps)}</div>'


def _why_section(document: Document, predictor: Predictor, monitor: Monitor) -> Iterator[str]:
    if not document.is_table:
        return
    data, features = document.posed_data, candidate_features(document.posed_data)
    if has_features_to_rank(document):
        yield _element("h2", "Which features matter")
        try:
            importance = permutation_importance(document, predictor, monitor)
        except StudioError as error:
            yield from _notes([str(error)])
        else:
            features = importance.features
            first = next((k for k in features.tolist() if not data.features[k].kind), 0)
            chart = displays.effect_chart(
                feature_effect(data, predictor, first, None, monitor.silent()), data.classes
            )
            bars = _image(displays.importance_chart(importance), "Feature importance", _HALF)
            curve = _image(chart, "The first one's effect", _HALF)
            yield f'<div class="pair">{bars}{curve}</div>'
    errors = list_errors(document, from_predictor(document, predictor), predictor)
    yield _element("h2", "Outliers" if data.target == Target.NOTHING else "Errors")
    yield _element("p", displays.errors_caption(errors))
    if not len(errors.rows):
        return
    yield _table(displays.errors_table(errors, _MOST_ERRORS, features[:_FEATURES_OF_AN_ERROR]))
    if pixel_grid(document.data) is not None:
        gallery = displays.gallery_chart(errors, errors.rows[:_MOST_ERRORS], "")
        yield _image(gallery, "The misclassified images", _WIDE)
    reasons = explain_row(document, predictor, int(errors.rows[0]), monitor.silent())
    yield _element("h3", "Why the worst one")
    yield _element("p", displays.verdict(reasons))
    if reasons.pulls is not None:
        yield _table(displays.pulls_table(document, reasons.pulls))
        yield from _notes([displays.pulls_caption(reasons.pulls)])
    if reasons.changes:
        yield _table(displays.changes_table(reasons))
        yield from _notes([displays.changes_caption(reasons)])


def _element(tag: str, text: str, style: str = "") -> str:
    """All text enters the page here, and so is escaped."""
    attribute = f' class="{style}"' if style else ""
    return f"<{tag}{attribute}>{escape(text, quote=False)}</{tag}>"


def _notes(notes: Iterable[str]) -> Iterator[str]:
    return (_element("p", note, "note") for note in notes)


def _facts(pairs: Iterable[tuple[str, str]]) -> str:
    items = (_element("dt", name) + _element("dd", value) for name, value in pairs)
    return "<dl>\n" + "\n".join(items) + "\n</dl>"


def _table(table: TextTable) -> str:
    header = "".join(_element("th", text) for text in table.header)
    rows = (
        _element("th", name) + "".join(_element("td", text) for text in cells)
        for name, *cells in table.rows
    )
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="table"><table>\n<thead><tr>{header}</tr></thead>\n'
        f"<tbody>\n{body}\n</tbody>\n</table></div>"
    )


def _image(chart: Chart, description: str, size: tuple[float, float]) -> str:
    """PNG, whose size does not grow with the number of points."""
    content = base64.b64encode(chart_bytes(chart, "png", size=size, dpi=_DPI)).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{content}">'


def data_facts(document: Document) -> Iterator[tuple[str, str]]:
    data = document.posed_data
    if document.source:
        yield "Source", document.source
    yield "Points", f"{len(document.training_rows):,} training, {document.is_test.sum():,} test"
    if skipped := data.skipped + document.skipped_tests:
        yield "Skipped", f"{counted(skipped, 'row')} with missing values"
    yield "Label", data.label_name
    if (groups := document.training_data.group_codes) is not None:
        yield "Groups", f"{len(np.unique(groups)):,} of {data.group_name}, each kept in one fold"
    names = [feature.name for feature in data.features[:_MOST_FEATURES_NAMED]]
    others = len(data.features) - len(names)
    rest = f" and {others:,} more" if others else ""
    yield f"Features ({len(data.features):,})", ", ".join(names) + rest
    # A missing category leaves all of its feature's columns empty, and counts once.
    first_columns = [span.start for _, span in feature_spans(data.features)]
    if missing := count_in_rows(data.X[:, first_columns], np.isnan).sum():
        yield "Missing values", f"{missing:,}"
    if data.weights is not None:
        yield "Row weights", "used in training; in the scores every point counts once"


def class_sizes(document: Document) -> TextTable:
    training, test = document.training_data.class_counts, document.test_data.class_counts
    rows = tuple(
        (name, f"{training[label]:,}", f"{test[label]:,}")
        for label, name in enumerate(document.posed_data.classes)
        if training[label] or test[label]
    )
    return TextTable(("Class", "Training", "Test"), rows)


def model_facts(predictor: Predictor) -> Iterator[tuple[str, str]]:
    settings = predictor.settings
    for parameter in in_force(PARAMETERS, settings):
        if parameter.name in settings:
            option = (
                parameter.option(settings[parameter]) if isinstance(parameter, Choice) else None
            )
            caption = f": {option.caption}" if option and option.caption else ""
            yield parameter.label, parameter.text(settings[parameter]) + caption
    yield from islice(predictor.facts(), _MOST_FEATURES_NAMED)


def reproducing_command(project: str, document: Document, search: Search | None) -> list[str]:
    """The project holds the points, the test set and the settings, so few flags are needed."""
    project = f"./{project}" if project.startswith("-") else project
    if document.model is not None:
        return ["svmstudio", project]
    if search is None:
        return ["svmstudio", "fit", project, "--report", "report.html"]
    grid = search.grid
    words = ["svmstudio", "tune", project]
    for name, values in grid.values.items():
        words += ["--grid", f"{name}={','.join(f'{value:g}' for value in values)}"]
    if search.folds.count != DEFAULT_FOLDS:
        words += ["--folds", str(search.folds.count)]
    if search.metric != task_metrics(document.task)[0]:
        words += ["--metric", search.metric.name]
    return [*words, "--report", "report.html"]
