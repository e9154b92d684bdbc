import numpy as np
import pytest

from svmstudio.svm.settings import COST
from svmstudio.theory.distribution import THREE_CLASSES, TWO_GAUSSIANS, UNEQUAL_GAUSSIANS, WAVE
from svmstudio.theory.pictures import grips
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import draw_sample
from svmstudio.workspace.project import load_project, save_project


def grips_of(document):
    return grips(document.distribution, document.data.classes)


def sampled(distribution, count=50):
    return draw_sample(Document.of_points(), distribution, count)


def test_a_project_keeps_the_distribution_and_can_draw_its_points_again(tmp_path):
    document = sampled(WAVE.with_prior(0, 0.3))
    save_project(document, tmp_path / "known.svmstudio")
    loaded = load_project(tmp_path / "known.svmstudio")
    assert loaded.distribution == document.distribution
    assert (draw_sample(loaded, loaded.distribution).data.X == document.data.X).all()


def test_drawing_again_keeps_the_settings_the_view_and_the_test_rows():
    document = edits.mark_test(edits.change_settings(sampled(WAVE), C=7.0), [3, 4])
    again = draw_sample(document, TWO_GAUSSIANS)
    assert (len(again), again.settings[COST]) == (50, 7.0)
    assert again.projection is document.projection
    assert np.flatnonzero(again.is_test).tolist() == [3, 4]


def test_every_grip_goes_where_it_is_dragged():
    document = sampled(UNEQUAL_GAUSSIANS)
    for index, grip in enumerate(grips_of(document)):
        moved = list(grips_of(draw_sample(document, grip.move((0.3, 2.0)))))[index]
        assert moved.at == pytest.approx((0.3, 2.0))


def test_an_axis_dragged_onto_the_mean_keeps_some_length():
    mean, axis, *_ = grips_of(sampled(TWO_GAUSSIANS))
    assert axis.move(mean.at).mixtures[0].components[0].spread == (0.05, 1.0)


def test_the_other_classes_share_what_a_prior_leaves():
    assert THREE_CLASSES.with_prior(1, 0.6).with_prior(0, 0.5).priors == pytest.approx(
        [0.5, 0.375, 0.125]
    )


def test_components_and_classes_come_and_go():
    grown = TWO_GAUSSIANS.with_another_component(0).with_another_class()
    assert [(m.name, len(m.components)) for m in grown.mixtures] == [("A", 2), ("B", 1), ("C", 1)]
    assert len({component.mean for _, component, _ in grown.components}) == 4
    assert grown.without_component(2, 0).without_component(0, 1) == TWO_GAUSSIANS
    assert TWO_GAUSSIANS.without_component(0, 0) is None
