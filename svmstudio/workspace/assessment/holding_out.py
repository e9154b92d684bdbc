"""Edits that give a document its test set."""

from dataclasses import replace

import numpy as np

from svmstudio.base.limits import check_class_count
from svmstudio.evaluation.folds import hold_out
from svmstudio.svm.dataset import Dataset
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import add_rows


def split_off_test_rows(document: Document, fraction: float, seed: int) -> Document:
    """Replace the test set by a stratified sample of all the rows."""
    return replace(document, is_test=hold_out(document.data, fraction, seed))


def append_test_rows(document: Document, test: Dataset) -> Document:
    """Add rows that have the document's columns. Classes are matched by name."""
    classes = document.data.classes
    classes += tuple(name for name in test.classes if name not in classes)
    check_class_count("The data with its test rows", len(classes))
    labels = np.array([classes.index(name) for name in test.classes], np.intp)[test.y]
    widened = replace(document, data=replace(document.data, classes=classes))
    return add_rows(widened, test.X, labels, test=True)
