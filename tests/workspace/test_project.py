import json
import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import effective
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.learners import PARAMETERS
from svmstudio.svm.settings import COST, KERNEL
from svmstudio.svm.training import train
from svmstudio.theory.distribution import Component, Distribution, Mixture
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project, save_project
from svmstudio.workspace.samples import generate
from tests.workspace.scenes import scene_of, table_document

# Written by the first release. It must open for ever, so it is never rewritten.
VERSION_1 = Path(__file__).parent / "files" / "version-1.svmstudio"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.svmstudio"


def reopened(document, path):
    save_project(document, path)
    return load_project(path)


def test_a_file_of_version_1_still_opens():
    document = load_project(VERSION_1)
    assert document.data.classes == ("<=50K", "é")
    assert np.array_equal(document.data.X, [[0, 0], [2, 0], [np.nan, 0.1]], equal_nan=True)
    assert document.points[1].tolist() == [0, 2]
    assert document.is_test.tolist() == [False, False, True]
    assert document.data.weights.tolist() == [1, 2, 0.5]
    assert (document.settings[KERNEL], document.settings[COST]) == ("linear", math.inf)
    assert document.settings[CLASS_WEIGHT] == (("é", 3.0),)
    assert document.distribution.mixtures[1].components[0].mean == (2, 0)
    assert document.model.scores(np.array([[4.0, 9.0]])) == pytest.approx(3)


def test_a_table_comes_back_to_the_last_bit(path):
    document = edits.mark_test(table_document(scale="minmax", impute=True, gamma=1 / 3), [4, 7])
    X = document.data.X.copy()
    X[0, 2:] = np.nan, 5e-324, -1.7976931348623157e30
    document = replace(document, data=replace(document.data, X=X, weights=np.linspace(0, 1, 60)))
    document = edits.show_columns(document, 3, 2)
    back = reopened(document, path)
    for name in ("X", "y", "weights"):
        assert getattr(back.data, name).tobytes() == getattr(document.data, name).tobytes()
    for name in ("classes", "features", "label_name"):
        assert getattr(back.data, name) == getattr(document.data, name)
    assert back.settings == effective(PARAMETERS, document.settings) | document.settings
    assert back.source == "birds.csv"
    assert np.array_equal(back.is_test, document.is_test)
    assert np.array_equal(back.points, document.points)
    assert json.loads(path.read_bytes())["rows"][0][2] is None


def test_components_and_a_loaded_model_come_back(path):
    document = edits.show_components(table_document(scale="standard"))
    document = edits.use_model(document, train(document.data, document.settings).model)
    back = reopened(document, path)
    assert np.array_equal(back.points, document.points)
    assert back.model.scores(back.data.X) == pytest.approx(document.model.scores(back.data.X))


def test_a_distribution_comes_back_even_if_it_holds_numpy_numbers(path):
    known = Distribution(tuple(Mixture(name, (Component(tuple(np.ones(2))),)) for name in "AB"))
    document = edits.use_distribution(Document.of_points(), known)
    assert reopened(document, path).distribution == known


@pytest.mark.parametrize("size", [0, 1, 25_000, 60_001])
def test_any_number_of_rows_comes_back(path, size):
    document = edits.remove_points(generate("moons", size + 2), [0, 1])
    assert np.array_equal(reopened(document, path).data.X, document.data.X)


def test_a_failed_or_cancelled_save_leaves_the_old_file_whole(path, monkeypatch):
    save_project(generate("xor", 8), path)
    before, stopped = path.read_bytes(), Monitor()
    stopped.cancel()
    with pytest.raises(Cancelled):
        save_project(generate("xor", 50), path, stopped)

    def no_space(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(InputError, match=r"no space left.*unchanged"):
        save_project(generate("xor", 50), path)
    monkeypatch.setattr("svmstudio.base.limits.MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="could not be opened again"):
        save_project(generate("xor", 50), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 99}, "newer version"),
        ({"format": "svmstudio-model"}, "it is a model file"),
        ({"labels": [0, 1, 2]}, "`labels` names a class"),
        ({"labels": [0, -1, 0]}, r"labels\[1\]"),
        ({"rows": [[0, 0], [1, 1]]}, "`rows`"),
        ({"rows": [[0], [1, 1, 1], [2, 2]]}, "`rows`"),
        ({"rows": [[0, "1"], [1, 1], [2, 2]]}, "`rows`"),
        ({"test_rows": [3]}, "`test_rows`"),
        ({"weights": [1]}, "`weights`"),
        ({"axes": [0, 2]}, "`axes`"),
        ({"classes": ["a", "a"]}, "`classes`"),
        ({"classes": ["a", "b"]}, "`model`"),
        ({"classes": list(map(str, range(101)))}, "limit of 100"),
    ],
)
def test_damage_is_named(path, changes, cause):
    path.write_text(json.dumps(json.loads(VERSION_1.read_bytes()) | changes))
    with pytest.raises(InputError, match=f"work.svmstudio.*{cause}"):
        load_project(path)


@given(st.data())
def test_a_corrupted_file_is_refused_cleanly_or_can_be_drawn(tmp_path_factory, data):
    content = VERSION_1.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    filler = data.draw(st.sampled_from([b"", b"9", b"-", b"e300", b"null", b"[]", b"\xff", b","]))
    path = tmp_path_factory.getbasetemp() / "corrupted.svmstudio"
    path.write_bytes(content[:start] + filler + content[start + data.draw(st.integers(0, 3)) :])
    try:
        said = scene_of(load_project(path), draft=True).result.outcome.name
    except InputError as error:
        said = str(error)
    assert said == "LOADED" or said.startswith(("corrupted.svmstudio is", "SOLVED"))
