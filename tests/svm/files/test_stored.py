import json
import math
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings, checked, effective, in_force, stored
from svmstudio.data.dataset import Feature
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.loading import is_model_file, read_model
from svmstudio.svm.settings import SVM_PARAMETERS, is_hard_margin
from svmstudio.svm.stored import MODEL_FORMAT, StoredModel, save_model
from tests.svm.files.examples import AWKWARD_NAMES, cloud_model, clouds, fitted

VERSION_1 = Path(__file__).with_name("version_1.json")


def saved_and_read(model, folder):
    save_model(model, folder / "model.json")
    return read_model(folder / "model.json")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovo"), (4, "ovo"), (4, "ovr")])
def test_a_saved_model_scores_identically(kernel, classes, multiclass, tmp_path):
    model, (X, _) = cloud_model(kernel, classes, multiclass), clouds(classes, 40, seed=2)
    restored = saved_and_read(model, tmp_path)
    np.testing.assert_array_equal(restored.scores(X), model.scores(X))
    assert (restored.settings, restored.report) == (model.settings, model.report)


def test_names_survive(tmp_path):
    features = (Feature(AWKWARD_NAMES[0], AWKWARD_NAMES),)
    model = replace(fitted(np.eye(7), range(7), AWKWARD_NAMES, features), label_name="a<b")
    restored = saved_and_read(model, tmp_path)
    assert restored.classes == AWKWARD_NAMES
    assert (restored.features, restored.label_name) == (features, "a<b")


def test_every_setting_survives():
    settings = Settings(
        kernel="poly",
        C=math.inf,
        gamma=np.float64(0.1),
        degree=2,
        coef0=-1,
        loss="squared_hinge",
        multiclass="ovr",
        class_weight=(("balanced", 2.5),),
        scale="minmax",
        impute=True,
        tol=1e-6,
    )
    assert all(settings[each] != each.default for each in in_force(SVM_PARAMETERS, settings))
    content = msgspec.json.encode(stored(SVM_PARAMETERS, settings))
    assert (
        checked(SVM_PARAMETERS, Settings(**msgspec.json.decode(content)))
        == effective(SVM_PARAMETERS, settings) | settings
    )


def test_version_1_still_loads():
    """The hard margin between A(0, 0) and B(2, 0), standardised: f = x − 1."""
    model = read_model(VERSION_1)
    rows = np.array([[0, 0], [4, 0], [np.nan, 0]])
    np.testing.assert_allclose(model.scores(rows)[:, 0], [-1, 3, 0], atol=1e-12)
    assert model.classes == ("A", "B")
    assert is_hard_margin(model.settings)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99, "machines": "new layout"}, "newer version.*Update"),
        ({"version": 0}, "damaged.*version"),
        ({"format": "svmstudio-project"}, "not an SVM Studio model: it is a project"),
        ({"format": "other"}, "another program"),
        ({"classes": ["A", "A"]}, "different classes"),
        ({"classes": ["A", "B", "C"]}, "machines do not match"),
        ({"machines": []}, "machines do not match"),
        ({"support_vectors": [[1, 0]]}, "does not hold"),
        ({"support_vectors": [[1, 0], [1]]}, "one number for each column"),
        ({"support_vectors": [[1, 0], [1, None]]}, r"\$\.support_vectors\[1\]\[1\]"),
        ({"scaling": {"offset": [0, 0], "spread": [1, 0]}}, "spread"),
        ({"scaling": {"offset": [0], "spread": [1]}}, "scaling"),
        ({"kernel": {"name": "cubic", "gamma": 1, "degree": 3, "coef0": 0}}, "'cubic' is unknown"),
        ({"tie_order": [0, 0]}, "tie_order"),
        ({"features": []}, "no features"),
    ],
)
def test_a_bad_file_names_its_fault(change, cause, tmp_path):
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(InputError, match=f"bad.json.*{cause}"):
        read_model(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"x,y,class\n1,2,A\n", "not a model"),
        (b"\x80\x04\x95 a pickle", "not a model"),
        (VERSION_1.read_bytes()[:200], "damaged.*truncated"),
        (b'{"a":' + b"[" * 100_000, "damaged"),
    ],
    ids=["empty", "table", "binary", "cut", "nested"],
)
def test_what_is_no_model_is_refused(content, cause, tmp_path):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_model(tmp_path / "file")


def test_models_are_recognised_by_content(tmp_path):
    (tmp_path / "marked").write_bytes(b"\xef\xbb\xbf" + VERSION_1.read_bytes())
    (tmp_path / "project").write_text('{"format": "svmstudio-project", "a": "svmstudio-model"}')
    assert read_model(tmp_path / "marked").classes == ("A", "B")
    names = ("marked", "project", "absent")
    assert [is_model_file(tmp_path / name) for name in names] == [True, False, False]


@given(
    st.integers(0, len(VERSION_1.read_bytes())),
    st.integers(0, 3),
    st.sampled_from([b"", b"-", b"7", b"9" * 30, b"1e999", b"null", b"[]", b",0", b'"', b"\xff"]),
)
def test_a_mutated_file_gives_a_usable_model_or_a_clean_error(at, removed, inserted):
    content = VERSION_1.read_bytes()
    content = content[:at] + inserted + content[at + removed :]
    try:
        model = MODEL_FORMAT.decode(content, "mutated", StoredModel.restore)
    except InputError:
        return
    assert model.classify(np.ones((1, 2)))[0] in (0, 1)
