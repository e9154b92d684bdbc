"""What a report says about the data and the model."""

from collections.abc import Iterator

import numpy as np

from svmstudio.formats.tables.encoding import feature_spans
from svmstudio.svm.model import Model
from svmstudio.svm.settings import Settings
from svmstudio.workspace.assessment.tables import TextTable
from svmstudio.workspace.document import Document

_MOST_FEATURES_NAMED = 40


def data_facts(document: Document) -> Iterator[tuple[str, str]]:
    data = document.data
    if document.source:
        yield "Source", document.source
    yield "Points", f"{len(document.training_rows):,} training, {document.is_test.sum():,} test"
    yield "Label", data.label_name
    names = [feature.name for feature in data.features[:_MOST_FEATURES_NAMED]]
    others = len(data.features) - len(names)
    rest = f" and {others:,} more" if others else ""
    yield f"Features ({len(data.features):,})", ", ".join(names) + rest
    # A missing category leaves all of its feature's columns empty, and counts once.
    first_columns = [span.start for _, span in feature_spans(data.features)]
    if missing := np.count_nonzero(np.isnan(data.X)[:, first_columns]):
        yield "Missing values", f"{missing:,}"
    if data.weights is not None:
        yield "Row weights", "used in training; in the scores every point counts once"


def class_sizes(document: Document) -> TextTable:
    training, test = document.training_data.class_counts, document.test_data.class_counts
    rows = tuple(
        (name, f"{training[label]:,}", f"{test[label]:,}")
        for label, name in enumerate(document.data.classes)
        if training[label] or test[label]
    )
    return TextTable(("Class", "Training", "Test"), rows)


def model_facts(model: Model) -> Iterator[tuple[str, str]]:
    kernel, settings = model.kernel, model.settings
    yield "Kernel", f"{kernel.title}: {kernel.formula}"
    for name in kernel.parameters:
        yield name, f"{getattr(kernel, name):g}"
    if settings is not None:
        yield "C", "∞ (hard margin)" if settings.hard_margin else f"{settings.C:g}"
        yield "Loss", settings.loss.replace("_", " ")
        yield "Class weights", _class_weights(settings)
        yield "Scaling", settings.scale
        if settings.impute:
            yield "Missing values", "filled with the mean of the training points"
    if len(model.classes) > 2:
        yield "Many classes", "one-vs-rest" if model.one_vs_rest else "one-vs-one"
    yield "Support vectors", f"{len(model.support_vectors):,}"
    if (report := model.report) is not None:
        yield "Solver", f"{report.status}, duality gap {report.duality_gap:.3g}"


def _class_weights(settings: Settings) -> str:
    if isinstance(settings.class_weight, tuple):
        return ", ".join(f"{name}: {weight:g}" for name, weight in settings.class_weight)
    return settings.class_weight or "equal"
