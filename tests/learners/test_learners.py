import json
import runpy
import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from svmstudio.analysis.grid import make_grid
from svmstudio.analysis.inspection.readings import take_readings
from svmstudio.analysis.search import Plan, search
from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.cli import main
from svmstudio.data.folds import make_folds
from svmstudio.learners import LEARNERS, forest, summary, train
from svmstudio.learners.predictor import UNSCORED, score_rows
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project, save_project
from svmstudio.workspace.result import Outcome
from svmstudio.workspace.samples import generate
from tests.analysis.examples import blobs, dataset, moons
from tests.workspace.scenes import drawn, scene_of

OTHERS = [name for name, each in LEARNERS.items() if not each.has_model_file and name != "mean"]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Overlapping classes whose names sort differently as numbers, with weights and a gap."""
    folder = tmp_path_factory.mktemp("tables")
    for seed, name in enumerate(["it's.csv", "test.csv"]):
        data = blobs([30, 20, 10], apart=1.5, seed=seed)
        lines = [
            f"{100 * x:.3f},{'' if row == 7 else round(y, 3)},{row % 3},{(10, 2, 1)[label]}"
            for row, ((x, y), label) in enumerate(zip(data.X.tolist(), data.y, strict=True))
        ]
        (folder / name).write_text("\n".join(["a,b,w,class", *lines]))
    return folder / "it's.csv", folder / "test.csv"


@pytest.mark.parametrize(
    "flags",
    [
        *(f"--learner {name} --scale standard" for name in ("svm", *OTHERS)),
        "--learner forest --trees 5 --weights w --class-weight balanced --missing impute",
        "--kernel poly --scale minmax --class-weight 10=3 --missing impute --tol 1e-8",
        "--scale standard --loss squared_hinge --multiclass ovr --weights w",
    ],
)
def test_the_script_repeats_the_fit(flags, tables, tmp_path, capsys):
    script, (training, test) = tmp_path / "again.py", map(str, tables)
    words = [training, "--test", test, "--features", "a,b", "--script", str(script), "--json"]
    assert main(["fit", *words, *flags.split()]) == 0
    figures = json.loads(capsys.readouterr().out)
    runpy.run_path(str(script))
    assert capsys.readouterr().out.splitlines() == [
        f"Training accuracy {figures['train_accuracy']:.3%}",
        f"Test accuracy {figures['test_accuracy']:.3%}",
    ]
    assert (figures["n_support"] is None) == (figures["learner"] != "svm")


def test_the_mean_has_a_script_a_figure_and_a_report(tables, tmp_path, capsys):
    files = {"--script": "a.py", "--plot": "a.svg", "--report": "a.html"}
    words = [word for flag, name in files.items() for word in (flag, str(tmp_path / name))]
    flags = ["--learner", "mean", "--label", "a", "--features", "b", "--json"]
    assert main(["fit", str(tables[0]), *flags, *words]) == 0
    rows = np.genfromtxt(tables[0], delimiter=",", skip_header=1)
    spread = rows[~np.isnan(rows[:, 1]), 0].std()
    assert json.loads(capsys.readouterr().out)["train_rmse"] == pytest.approx(spread)
    runpy.run_path(str(tmp_path / "a.py"))
    assert float(capsys.readouterr().out.split()[-1]) == 0


def test_only_an_svm_is_saved_and_the_refusal_comes_before_any_file(tables, tmp_path, capsys):
    assert main(["fit", str(tables[0]), "--learner", "knn", "-o", str(tmp_path / "m.json")]) == 2
    assert "--script" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_learner_has_a_figure_and_a_report(tables, tmp_path):
    files = ["--plot", str(tmp_path / "a.svg"), "--report", str(tmp_path / "a.html")]
    assert main(["fit", str(tables[0]), "--learner", "tree", "--depth", "2", *files]) == 0
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "Decision tree, depth = 2" in page
    assert "Support vectors" not in page


@pytest.mark.parametrize("sizes", [[25, 25], [20, 15, 15]], ids=["two", "three"])
@pytest.mark.parametrize("name", [name for name in OTHERS if name != "majority"])
def test_the_boundary_parts_the_predictions_and_nothing_is_ringed(name, sizes):
    document = Document.of_data(blobs(sizes, apart=4), Settings(learner=name, trees=5))
    scene = scene_of(document, document.viewport(300, 200))
    assert scene.result.outcome == Outcome.SOLVED
    assert scene.result.accuracy > 0.6
    assert scene.layers["support"] == scene.layers["margins"] == ()
    line, reach = drawn(scene, "boundary"), 2.5 * np.ptp(scene.viewport.x_range) / 300
    steps = reach * np.mgrid[-1:1:9j, -1:1:9j].reshape(2, -1, 1).T  # A tree has thin regions.
    around = scene.predictor.classify((line[::9, None] + steps).reshape(-1, 2)).reshape(-1, 81)
    assert (np.ptp(around, axis=1) > 0).mean() > 0.98

    margins = take_readings(document, scene.result).functional_margins
    assert set(np.flatnonzero(margins < 0)) <= set(scene.result.misclassified)
    assert set(scene.result.misclassified) <= set(np.flatnonzero(margins <= 0))


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize("points", [[(0, 0), (1, 1)], [(1, 1), (1, 1)], [(0, 0), (1e100, 0)]])
def test_degenerate_points_give_a_picture_or_a_message(name, points):
    document = Document.of_points(points, [0, 1], Settings(learner=name, trees=3))
    result = scene_of(document, document.viewport(60, 40)).result
    assert result.message or result.outcome == Outcome.SOLVED


@pytest.mark.parametrize("name", OTHERS)
def test_every_learner_can_be_searched_and_saved(name, tmp_path):
    data, settings = blobs([12, 12], apart=9), Settings(learner=name, trees=3)
    data = replace(data, X=data.X @ [[1, 1], [-1, 1]])  # apart along both features
    found = search(Plan(data, make_grid(data, settings), make_folds(data, 2)))
    assert found.scores[found.best] == (0.5 if name == "majority" else 1)
    best = found.grid.settings_at(found.best)
    save_project(Document.of_data(data, best), tmp_path / "a.svmstudio")
    assert found.grid.cell_of(load_project(tmp_path / "a.svmstudio").settings) == found.best


def test_among_equal_scores_more_neighbours_are_simpler():
    data = blobs([40, 40], apart=20)
    grid = make_grid(data, Settings(learner="knn"), {"neighbours": [1, 3, 5]})
    assert search(Plan(data, grid, make_folds(data))).best == (0, 2)


def test_a_forest_grown_in_steps_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(forest, "_ROWS_PER_STEP", 300)
    data = moons()
    peer = RandomForestClassifier(10, max_depth=15, random_state=0).fit(data.X, data.y)
    ours = train(data, Settings(learner="forest", trees=10))
    assert np.array_equal(ours.probabilities(data.X), peer.predict_proba(data.X))


@pytest.mark.parametrize("name", ["forest", "mlp", "perceptron"])
def test_a_slow_learner_stops_when_it_is_cancelled_midway(name):
    monitor = Monitor(lambda *_: monitor.cancel())
    with pytest.raises(Cancelled):
        train(moons(), Settings(learner=name), monitor)
    document = Document.of_data(moons(), Settings(learner=name, trees=2, mistakes=5, neurons=1))
    builder = SceneBuilder()
    assert builder.solve(document, monitor).is_stopped
    assert builder.solve(document).predictor is not None


def test_the_perceptron_makes_the_mistakes_worked_by_hand():
    # R² = 4. The mistakes on (0, 0), (2, 0) and (0, 0) leave w = (2, 0), b = −4, and so on.
    data = dataset([(0, 0), (2, 0)], [0, 1])
    after_three = train(data, Settings(learner="perceptron", mistakes=3))
    assert after_three.scores(data.X).ravel().tolist() == [-4, 0]
    assert "not settled" in after_three.caveat
    assert train(data, Settings(learner="perceptron")).scores(data.X).ravel().tolist() == [-4, 4]


def test_weights_that_a_learner_cannot_take_are_pointed_out():
    data = replace(moons(), weights=1 + np.arange(120) % 2.0)
    assert "takes no weights" in train(data, Settings(learner="knn")).caveat
    assert train(data, Settings(learner="tree")).caveat == ""


@pytest.mark.parametrize("name", ["svm", "tree"])
def test_a_row_with_a_gap_or_an_overflow_is_left_unscored(name):
    predictor = train(blobs([9, 9], apart=9), Settings(learner=name, kernel="poly"))
    rows = np.array([[9, 0], [np.nan, 0], [1e200, 0], [0, 0]])
    assert score_rows(predictor, rows).predictions.tolist() == [1, UNSCORED, UNSCORED, 0]


def test_the_summary_names_what_was_used_and_only_the_minor_settings_that_were_changed():
    data = dataset([(0, 0), (4, 4)], [0, 1])
    assert summary(train(data, Settings(C=10)).settings) == "SVM, RBF, C = 10, γ = 0.125"
    knn = train(data, Settings(learner="knn", scale="standard", C=10))
    assert summary(knn.settings) == "k-NN, k = 2, scaling: standardise"


def test_a_learners_settings_wait_while_another_is_chosen():
    document = edits.change_settings(generate("moons"), kernel="poly", degree=2)
    away = edits.change_settings(document, learner="tree")
    back = edits.change_settings(away, learner="svm")
    assert SceneBuilder().solve(back).model.kernel.values["degree"] == 2


def test_scikit_learn_stays_quiet_while_another_thread_s_forest_has_emptied_the_filters():
    data = moons(40)
    with warnings.catch_warnings(record=True) as shown:
        grown = train(data, Settings(learner="forest", trees=2)).estimator
        warnings.resetwarnings()
        grown.predict(data.X)
        warnings.warn("another's", stacklevel=1)
    assert [str(each.message) for each in shown] == ["another's"]


def test_a_grid_takes_the_two_parameters_that_are_asked_for_or_left_free():
    data, settings = moons(20), Settings(kernel="formula", formula="(gamma*dot + coef0)^degree")
    assert list(make_grid(data, settings, {"coef0": [0, 1]}).values) == ["C", "coef0"]
    grid = make_grid(data, settings, {"C": [7], "gamma": [2]})
    assert list(grid.values) == ["degree", "coef0"]
    assert grid.settings_at((0, 0)).items() >= {("C", 7), ("gamma", 2)}
    with pytest.raises(InputError, match="crosses two"):
        make_grid(data, settings, dict.fromkeys(["C", "gamma", "degree"], (1, 2)))


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_a_model_file_keeps_the_first_release_s_kernel_keys(tables, tmp_path, kernel):
    path = tmp_path / "model.json"
    assert main(["fit", str(tables[0]), "--kernel", kernel, "--scale=standard", f"-o{path}"]) == 0
    assert json.loads(path.read_text())["kernel"].keys() == {"name", "gamma", "degree", "coef0"}
