"""Typed formulas, the Laplacian and cosine kernels, and a given Gram matrix."""

import random
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity, laplacian_kernel, rbf_kernel
from sklearn.svm import SVC

from svmstudio.base.errors import InputError, NoSolutionError
from svmstudio.base.formulas import evaluate
from svmstudio.base.parameters import Settings, in_force
from svmstudio.data.sparse import SparsePoints
from svmstudio.learners import PARAMETERS, train
from svmstudio.plot.export import typeset
from svmstudio.svm.expansion import expand
from svmstudio.svm.kernels.formula import FORMULA, Cosine, Formula, Laplacian
from svmstudio.svm.loading import read_model
from svmstudio.svm.stored import save_model
from svmstudio.workspace import loaded_model
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from tests.svm.judging import dataset

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(600, 4)) * (RANDOM.random((600, 4)) < 0.7)
Y = (X[:, 0] * X[:, 1] + X[:, 2] > 0).astype(int) + (X[:, 3] > 1)
DATA = dataset(X[:150], Y[:150])
FORMULAS = [
    *FORMULA.examples.values(),
    "7",
    "2 - (3*(dot + 1) - 1)/4 - -l1",
    "3/dot + l1/dot + dot/0",
    "log(dot) + log(l1*1e-310)",
    "sqdist^0.3 + l1^-1.5 + dot^-2 + dot^7 + l1^0 + l1^127.5*1e-99 + l1^200*1e-200",
    "2^dot * l1^dot * (-2)^l1",
    "exp(300*dot)",
    "min(log(dot), 1) + max(0, sqrt(dot), l1)",
    "tanh(dot) * cos(l1) * abs(dot) * 1e-3",
]


@pytest.mark.parametrize("text", FORMULAS)
def test_the_interpreter_agrees_with_numpy(text):
    kernel, a = Formula(formula=text, gamma=0.7, coef0=2), X[:9]
    measures = {
        "dot": a @ X.T,
        "sqdist": cdist(a, X, "sqeuclidean"),
        "l1": cdist(a, X, "cityblock"),
    }
    expected = evaluate(kernel.term, measures | kernel.values) * np.ones((9, len(X)))
    assert_allclose(kernel.matrix(a, X), expected, rtol=1e-10, atol=1e-13)
    assert_allclose(kernel.diagonal(a), expected.diagonal(), rtol=1e-10, atol=1e-13)
    assert typeset(kernel.latex).rings


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("exp(-gamma*sqdist)", r"\exp(-\gamma \, \Vert x - z \Vert^2)"),
        ("1/(2*gamma) - (1 - dot^2)", r"1 / (2 \, \gamma) - (1 - {(x \cdot z)}^{2})"),
        ("(-coef0)^degree*2e-9", r"{(-r)}^{d} \times 2 \times 10^{-9}"),
    ],
)
def test_a_formula_is_typeset_with_the_brackets_that_it_needs(text, latex):
    assert Formula(formula=text, gamma=1).latex == latex


@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        (Laplacian(gamma=0.4), lambda a, b: laplacian_kernel(a, b, gamma=0.4)),
        (Cosine(), cosine_similarity),
        (Formula(formula="exp(-sqdist/2) + dot"), lambda a, b: rbf_kernel(a, b, 0.5) + a @ b.T),
    ],
)
def test_a_fit_agrees_with_scikit_learn_and_survives_its_file(kernel, peer, tmp_path):
    assert_allclose(kernel.matrix(SparsePoints.of(X[:50]), X), peer(X[:50], X), atol=1e-12)
    model = train(DATA, Settings(kernel=kernel.name, tol=1e-8, **kernel.values)).model
    theirs = SVC(kernel=peer, tol=1e-8, decision_function_shape="ovo").fit(DATA.X, DATA.y)
    save_model(model, tmp_path / "model.json")
    for each in (model, read_model(tmp_path / "model.json")):
        assert_allclose(each.scores(X), theirs.decision_function(X), atol=1e-4)


def test_only_the_parameters_that_a_formula_names_are_in_force():
    names = {p.name for p in in_force(PARAMETERS, Settings(kernel="formula", formula="dot^degree"))}
    assert "degree" in names
    assert names.isdisjoint({"gamma", "coef0"})


@pytest.mark.parametrize(("title", "text"), FORMULA.examples.items())
def test_mercers_condition_is_tested_on_the_points(title, text):
    predictor = train(DATA, Settings(kernel="formula", formula=text))
    assert predictor.is_finished
    if title.startswith("No Mercer"):
        assert "fails Mercer's condition" in predictor.caveat
        with pytest.raises(NoSolutionError, match="Mercer"):
            train(DATA, predictor.settings | {"loss": "squared_hinge", "C": 100})
    else:
        assert not predictor.caveat
        where = "these" if title.startswith("Matérn") else "any"
        assert dict(predictor.facts())["Kernel"] == f"Mercer's condition holds on {where} points."


def test_what_its_shape_proves_a_mercer_kernel_has_no_negative_eigenvalue():
    chance, proved = random.Random(0), 0
    shapes = ["({}+{})", "({}-{})", "({}*{})", "({}/{})", "exp({})", "(-{})", "sqrt({})"]
    shapes += ["({}^2)", "({}^0.7)", "({}^-1.5)", "({}^1.5)"]

    def formula(depth):
        if depth == 0 or chance.random() < 0.2:
            return chance.choice(["dot", "sqdist", "l1", "0.5", "2"])
        return chance.choice(shapes).format(formula(depth - 1), formula(depth - 1))

    for _ in range(1500):
        kernel = Formula(formula=formula(3))
        if kernel.satisfies_mercer and np.abs(K := kernel.matrix(X[:30], X[:30])).max() < 1e100:
            proved += 1
            assert np.linalg.eigvalsh(K)[0] >= -1e-11 * np.abs(K).max(), kernel.formula
    assert proved > 200


@pytest.mark.parametrize("gamma", [0.01, 1, 1e4])
@pytest.mark.parametrize(
    "text",
    [
        "1/(1 + gamma*sqdist)",
        "exp(-sqdist) + 1e-6*exp(-gamma*sqdist)",
        "exp(-gamma*sqrt(sqdist))",
        "max(0, 1 - gamma*sqdist)",
        "dot*(dot/9 - gamma)^3",
    ],
)
def test_shortcuts_in_the_plane_keep_a_formula_exact(text, gamma):
    kernel, points = Formula(formula=text, gamma=gamma), RANDOM.uniform(-1, 1, (8000, 2))
    centres, weights = points[:600], X[:, 0]
    K = kernel.matrix(points, centres)
    assert abs(expand(kernel, centres, weights, points) - K @ weights).max() < 1e-11 * abs(K).max()


def test_nan_gets_a_message_even_from_a_pair_outside_the_sample():
    with pytest.raises(InputError, match="NaN or infinity for rows 1 and"):
        train(DATA, Settings(kernel="formula", formula="log(dot + 0.1)"))
    far = X.copy()
    far[-1] = 50
    with pytest.raises(InputError, match="NaN or infinity for some"):
        train(dataset(far, Y), Settings(kernel="formula", formula="sqrt(1000 - sqdist)"))


GRAM = replace(dataset(rbf_kernel(DATA.X), DATA.y), own_columns=np.arange(150))


def test_a_fold_of_a_gram_matrix_has_its_own_rows_and_columns(tmp_path):
    fold, K = RANDOM.permutation(150)[:100], GRAM.X
    settings = Settings(kernel="precomputed", tol=1e-8, scale="standard")
    save_model(train(GRAM.take(fold), settings).model, tmp_path / "model.json")
    theirs = SVC(kernel="precomputed", tol=1e-8, decision_function_shape="ovo")
    expected = theirs.fit(K[np.ix_(fold, fold)], GRAM.y[fold]).decision_function(K[:, fold])
    assert_allclose(read_model(tmp_path / "model.json").scores(K), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (DATA, "not a Gram matrix"),
        (replace(GRAM, X=np.triu(GRAM.X)), "not symmetric"),
        (GRAM.extended(GRAM.X[:1], GRAM.y[:1]), "no column"),
    ],
)
def test_what_is_no_gram_matrix_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        train(data, Settings(kernel="precomputed"))


def test_a_gram_matrix_and_its_model_can_be_drawn():
    settings = Settings(kernel="precomputed")
    document = Document.of_data(GRAM, settings, is_test=np.arange(150) % 5 == 0)
    model = train(GRAM, settings).model
    new_rows = loaded_model.over_rows(replace(GRAM, own_columns=None), model, "test.csv")
    for each in (document, new_rows):
        scene = SceneBuilder().build(replace(each, view="margin"), each.viewport())
        assert scene.placement.agreement(scene.result) > 0.9
    assert not len(loaded_model.over_support_vectors(model, "model.json"))
