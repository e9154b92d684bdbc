from dataclasses import replace

import numpy as np
import pytest

from svmstudio.analysis.ghosts import EntryGhosts, bayes_marks
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.plot.contours import Viewport
from svmstudio.theory.distribution import THREE_CLASSES, TWO_GAUSSIANS
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import draw_sample
from svmstudio.workspace.entries import Entry

VIEW = Viewport((-4.0, 4.0), (-3.0, 3.0))


def lines(marks):
    return {mark.legend: mark.points[~np.isnan(mark.points[:, 0])] for mark in marks}


def bayes_boundary(distribution):
    document = draw_sample(Document.of_points(), distribution, 20)
    return lines(bayes_marks(document, VIEW, False))["Bayes boundary"]


def test_the_bayes_boundary_moves_with_the_prior_as_the_closed_form_says():
    line = bayes_boundary(TWO_GAUSSIANS.with_prior(0, 0.8))
    assert line[:, 0] == pytest.approx(np.log(4) / 2)
    assert (line[:, 1].min(), line[:, 1].max()) == VIEW.y_range


def test_borders_of_three_classes_lie_where_the_two_best_posteriors_are_equal():
    posteriors = THREE_CLASSES.posteriors(bayes_boundary(THREE_CLASSES))
    assert set(posteriors.argmin(axis=1)) == {0, 1, 2}
    assert np.diff(np.sort(posteriors)[:, 1:]).max() < 0.01


def test_one_nn_bisects_two_points_and_an_entry_without_a_ghost_is_not_drawn():
    entries = (
        Entry(name="1-NN", settings=Settings(learner="knn", neighbours=1), has_ghost=True),
        Entry(name="SVM", settings=Settings()),
    )
    document = replace(Document.of_points([(-1, 0), (2, 0)], [0, 1]), entries=entries)
    ((name, line),) = lines(EntryGhosts().marks(document, VIEW, False, Monitor())).items()
    assert name == "1-NN"
    assert line[:, 0] == pytest.approx(0.5, abs=0.03)
