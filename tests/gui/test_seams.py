"""A learner or a kernel that is only registered is at home in all of the product."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from svmstudio import load_model
from svmstudio.cli import main
from svmstudio.learners import LEARNERS
from svmstudio.svm.kernels import KERNELS
from svmstudio.workspace.project import load_project, save_project
from svmstudio.workspace.samples import generate
from tests.gui.driving import choose, control, settle, type_into
from tests.learners.toys import Cauchy, NearestCentroid


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setitem(LEARNERS, NearestCentroid.name, NearestCentroid)
    monkeypatch.setitem(KERNELS, Cauchy.name, Cauchy)


@pytest.mark.parametrize(
    ("choice", "toy", "name", "words", "tried"),
    [
        ("learner", NearestCentroid, "power", "Nearest centroid, power = 3", [1, 2, 4]),
        ("kernel", Cauchy, "reach", "SVM, Cauchy, C = 10, reach = 3", [0.3, 1, 3]),
    ],
)
def test_a_toy_has_its_control_field_flag_summary_and_search(
    make_window, tmp_path, capsys, choice, toy, name, words, tried
):
    window, project = make_window(), tmp_path / "toy.svmstudio"
    choose(control(window, choice).widget, toy.title)
    assert control(window, name).isVisible()
    type_into(control(window, name).widget.edit, "3")
    scene = settle(window)
    assert scene.predictor.settings[name] == 3
    assert len(scene.layers["boundary"][0].points)

    save_project(scene.document, project)
    stored = json.loads(project.read_text(encoding="utf-8"))["settings"]
    assert (stored[choice], stored[name]) == (toy.name, 3)
    assert load_project(project).settings[name] == 3

    assert main(["fit", str(project)]) == 0
    assert words in capsys.readouterr().out
    assert main(["fit", str(project), f"--{name}", "4"]) == 0
    assert f"{name} = 4" in capsys.readouterr().out

    assert main(["tune", str(project), "--json", "--folds", "2"]) == 0
    assert json.loads(capsys.readouterr().out)["best"][name] in tried


def test_a_toy_kernels_model_is_saved_and_is_the_peers(tmp_path):
    document, project, model = generate("moons", 60), tmp_path / "a.svmstudio", tmp_path / "a.json"
    save_project(document, project)
    assert main(["fit", str(project), "--kernel", "cauchy", "--reach", "2", "-o", str(model)]) == 0
    X, y = document.data.X, document.data.y
    gram = 1 / (1 + cdist(X, X, "sqeuclidean") / 4)
    expected = SVC(kernel="precomputed", tol=1e-9).fit(gram, y).decision_function(gram)
    np.testing.assert_allclose(load_model(model).decision_function(X), expected, atol=1e-5)
