import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from svmstudio.base.errors import InputError
from svmstudio.data.generators import GENERATORS
from svmstudio.workspace.samples import generate


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize("size", [2, 101])
def test_size_and_seed_decide_the_points(name, size):
    document = generate(name, size, seed=3)
    assert len(document) == size
    assert document.data.class_counts.all()
    assert np.array_equal(document.points, generate(name, size, seed=3).points)
    assert not np.array_equal(document.points, generate(name, size, seed=4).points)
    view = document.viewport()
    low, high = np.array([view.x_range, view.y_range]).T
    assert ((low < document.points) & (document.points < high)).all()


@pytest.mark.parametrize("name", GENERATORS)
def test_noise_is_the_standard_deviation_of_the_jitter(name):
    jitter = generate(name, 2000, 0.5).points - generate(name, 2000, 0).points
    assert jitter.std() == pytest.approx(0.5, rel=0.05)


@pytest.mark.parametrize("name", GENERATORS)
def test_each_shape_can_be_learned_and_only_clusters_by_a_line(name):
    known, new = (generate(name, 1000, 0, seed).data for seed in (0, 1))
    assert KNeighborsClassifier(1).fit(known.X, known.y).score(new.X, new.y) > 0.97
    by_a_line = SVC(kernel="linear", C=10).fit(known.X, known.y).score(new.X, new.y) > 0.99
    assert by_a_line == (name in {"blobs", "outlier", "imbalanced"})


def test_imbalanced_classes_are_nine_to_one():
    assert generate("imbalanced", 200).data.class_counts.tolist() == [180, 20]


@pytest.mark.parametrize(
    "options", [{"size": 1}, {"size": 10**12}, {"noise": -1}, {"noise": np.nan}, {"seed": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        generate("moons", **options)
