"""Files that the release at commit 7008554 saved must give its results in every later version.

Never remake the files or their results to get a test to pass: users hold files like them.
"""

import pickle

import pytest

from svmstudio import SVC
from tests.released import results
from tests.released.results import RELEASE, read_json

# Scoring with stored coefficients leaves only rounding.
STORED = 1e-9
# Every problem here has under 64 rows, which are solved to 1e-10 whatever their `tol`. The rest
# allows for their conditioning.
REFITTED = 1e-6

PROJECTS = read_json(RELEASE / "projects/results.json")
MODELS = read_json(RELEASE / "models/results.json")
PICKLES = read_json(RELEASE / "pickles/results.json")


def assert_same(found, released, tolerance, where="results"):
    """Later versions may add keys, so only the released ones are compared."""
    if isinstance(released, dict):
        assert released.keys() <= found.keys(), where
        for key, value in released.items():
            assert_same(found[key], value, tolerance, f"{where}.{key}")
    elif isinstance(released, list):
        assert len(found) == len(released), where
        for index, value in enumerate(released):
            assert_same(found[index], value, tolerance, f"{where}[{index}]")
    elif isinstance(released, float):
        assert found == pytest.approx(released, rel=tolerance, abs=tolerance), where
    else:
        assert found == released, where


def open_and_save(path, copy):
    """The document's state, and the copy's fields in the terms of format 1.

    This is the only use of a private module, and all that a new format should have to change.
    """
    from svmstudio.workspace.project import load_project, save_project

    save_project(load_project(path), copy)
    document = load_project(copy)
    weights = document.data.weights
    state = {
        "weights": None if weights is None else weights.tolist(),
        "test_rows": document.is_test.nonzero()[0].tolist(),
        "axes": list(document.projection.columns),
        "first_points": document.points[:4].tolist(),
        "has_distribution": document.distribution is not None,
        "has_model": document.model is not None,
    }
    fields = read_json(copy)
    if fields["model"]:  # Format 1 also wrote the parameters that a kernel does not read.
        unread = {"gamma": 1.0, "degree": 3, "coef0": 0.0}
        fields["model"]["kernel"] = unread | fields["model"]["kernel"]
    return state, fields


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_fits_as_it_did(name, tmp_path):
    case = PROJECTS[name]
    found = results.of_project(RELEASE / "projects" / name, case["rows"], tmp_path)
    assert_same(found, case["results"], REFITTED)


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_loses_nothing_when_saved_again(name, tmp_path):
    case, path, copy = PROJECTS[name], RELEASE / "projects" / name, tmp_path / name
    state, fields = open_and_save(path, copy)
    assert_same(state, case["state"], STORED, "state")
    released = read_json(path)
    assert released.pop("version") == 1
    assert_same(fields, released, 0, "fields")
    assert_same(results.of_project(copy, case["rows"], tmp_path), case["results"], REFITTED)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_scores_as_it_did(name, tmp_path):
    case = MODELS[name]
    found = results.of_model(RELEASE / "models" / name, case["rows"], tmp_path)
    assert_same(found, case["results"], STORED)


def test_a_detector_finds_what_it_did():
    folder = RELEASE / "detector"
    found = results.of_detector(folder / "detector.json", folder / "scene.png")
    released = read_json(folder / "results.json")
    # Windows are scored in single precision, so the last printed digit may differ.
    assert found["scores"] == pytest.approx(released["scores"], abs=2e-4)
    assert found["boxes"] == [pytest.approx(box, abs=1) for box in released["boxes"]]


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_holds_what_it_did_and_pickles_again(name):
    case, svc = PICKLES[name], results.unpickled(RELEASE / "pickles" / name)
    assert type(svc) is SVC
    for each in (svc, pickle.loads(pickle.dumps(svc))):
        assert_same(results.of_estimator(each, case["rows"]), case["results"], STORED)


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_refits_as_it_did(name):
    """Iterations are not compared, as an old pickle may lose its warm start."""
    case, svc = PICKLES[name], results.unpickled(RELEASE / "pickles" / name)
    training = read_json(RELEASE / "pickles/training.json")[case["refit_on"]]
    found = results.of_refit(svc, training["X"], training["y"], case["rows"])
    assert_same(found, case["refit"], REFITTED)
