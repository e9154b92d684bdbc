from dataclasses import replace

import numpy as np

from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings
from tests.gui.driving import settle, wait_until


def test_a_rare_class_that_is_never_found_shows_in_the_balanced_accuracy(window):
    X = np.random.default_rng(0).normal(size=(100, 2))
    table = replace(Document.of_points(X, [0] * 95 + [1] * 5), source="rare.csv")
    window.workbench.open(change_settings(table, kernel="linear", C=0.01))
    settle(window)
    label = window.status.figures["validated"]
    wait_until(label.text)
    assert label.text() == "Cross-validated 95.0%, balanced 50.0%"
