"""Puts a model from a file on the canvas, over data that it can score."""

from dataclasses import replace

import numpy as np

from svmstudio.base.arrays import Ints
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Target, layout_of
from svmstudio.data.projection import default_projection
from svmstudio.data.sparse import dense, stored_values
from svmstudio.data.tables import match_rows, table_of
from svmstudio.data.tasks import Task, posed
from svmstudio.data.vocabulary import TextScaling
from svmstudio.learners.probabilities import model_decision
from svmstudio.svm.kernels.precomputed import Precomputed
from svmstudio.svm.libsvm import is_from_libsvm, spanning
from svmstudio.svm.model import Model
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document

# Starts the `source` of a document whose points came out of the model itself.
SUPPORT_VECTORS = "support vectors of "


def over_document(document: Document, model: Model) -> Document | None:
    """The model over the document's points, or None if they are about something else."""
    data = document.data
    if model.task != Task.CLASSIFICATION:
        rows = posed(data, model.task)
        model = spanning(model, rows.columns) if is_from_libsvm(model) else model
        fits = (
            len(model.features) == len(rows.columns)
            if is_from_libsvm(model)
            else model.features == rows.features
        )
        can_pose = model.task == Task.ONE_CLASS or rows.target == Target.NUMBERS
        return _with_model(document, model) if fits and can_pose and len(data) else None
    present = {name for name, count in zip(data.classes, data.class_counts, strict=True) if count}
    if present.isdisjoint(model.classes):
        return None
    if is_from_libsvm(model):
        model = spanning(model, data.columns)
        if len(model.features) == len(data.columns):
            return _with_model(document, model)
    if model.features == data.features:
        return _with_model(document, model)
    if not {f.name for f in model.features} <= {f.name for f in data.features}:
        return None
    X = match_rows(table_of(document.source, data), model, impute=True).X
    data = replace(data, X=X, features=model.features)
    return _with_model(replace(document, data=data, projection=default_projection(data)), model)


def over_rows(data: Dataset, model: Model, source: str) -> Document:
    """The model over rows that were read for it."""
    return _with_model(Document.of_data(data, source=source), model)


def over_support_vectors(model: Model, file_name: str) -> Document:
    """With no data, a model still holds some of its training rows."""
    labels = support_classes(model)
    # A regression's vectors are of no use without their targets.
    known = (labels >= 0) & (model.task != Task.REGRESSION)
    known &= model.kernel.name != Precomputed.name  # Its vectors only point at columns.
    X = model.scaling.undo(model.support_vectors[known])
    if isinstance(model.scaling, TextScaling):  # No text can be had back from its terms.
        X, known = np.empty((0, len(layout_of(model.features))), object), np.zeros_like(known)
    is_category = np.array([bool(f.categories) for f in model.features for _ in f.columns])
    if is_category.any() and known.any():
        X = dense(X)
        X[:, is_category] = X[:, is_category].round()
    data = Dataset(X, labels[known], model.classes, model.features, model.label_name)
    if model.task != Task.CLASSIFICATION:
        target = Target.NUMBERS if model.task == Task.REGRESSION else Target.NOTHING
        data = replace(data, classes=(), target=target)
    return over_rows(data, model, SUPPORT_VECTORS + file_name if len(data) else file_name)


def support_classes(model: Model) -> Ints:
    """Each support vector's class, from the sign of αy. −1 if it was only ever among "the rest"."""
    labels = np.full(len(model.support_vectors), -1, dtype=np.intp)
    for machine in model.machines:
        labels[machine.support[machine.coefficients > 0]] = machine.positive
        if machine.negative is not None:
            labels[machine.support[machine.coefficients < 0]] = machine.negative
    return labels


def _with_model(document: Document, model: Model) -> Document:
    document = edits.use_model(document, model)
    settings = (model.settings or _likely_settings(model)) | model_decision(model)
    if np.isnan(stored_values(document.data.X)).any():
        settings = settings | {"impute": True}
    return replace(document, settings=settings)


def _likely_settings(model: Model) -> Settings:
    """What a refit starts from. LIBSVM's file omits C, but a bounded α equals it."""
    kernel = model.kernel
    alphas = np.abs(np.concatenate([machine.coefficients for machine in model.machines]))
    return Settings(
        learner=model.variant.name,
        kernel=kernel.name,
        C=float(alphas.max(initial=0.0)) or 1.0,
        scale="minmax" if model.scaling.rescales else "none",
        **kernel.values,
    )
