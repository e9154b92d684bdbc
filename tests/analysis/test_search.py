from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmstudio.analysis.grid import Grid, make_grid
from svmstudio.analysis.runners import Threads
from svmstudio.analysis.scoring import METRICS
from svmstudio.analysis.search import Plan, Search, search, search_steps
from svmstudio.base.errors import Cancelled, InputError, NoSolutionError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.folds import make_folds
from svmstudio.data.tables import load_dataset
from svmstudio.learners import train
from svmstudio.learners.svm import Svm
from svmstudio.svm.kernels import KERNELS
from tests.analysis.examples import blobs, dataset, moons, splits

AXES = {"C": [0.3, 3, 30], "gamma": [0.1, 1, 10]}


def problem(data, settings=None, axes=AXES, folds=4):
    settings = settings or Settings(scale="standard")
    return Plan(data, make_grid(data, settings, axes), make_folds(data, folds))


def finished(scores, parameter="gamma"):
    grid = Grid(
        Settings(kernel="rbf" if parameter == "gamma" else "poly"),
        {"C": (1, 10, 100), parameter: (1, 2, 3)},
    )
    fold_scores = np.broadcast_to(np.array(scores)[..., None, None], (3, 3, 2, len(METRICS)))
    return Search(
        grid=grid,
        metric=METRICS["f1"],
        fold_scores=fold_scores,
        errors=np.zeros((3, 3, 2), int),
        class_sizes=np.array([4, 4]),
        folds=make_folds(blobs([4, 4]), 2),
        rows_done=np.ones(3, bool),
    )


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [("accuracy", "accuracy"), ("balanced", "balanced_accuracy"), ("f1", "f1_macro")],
)
def test_scores_match_grid_search_cv(metric, scoring):
    task = problem(blobs([70, 30, 20]), Settings(scale="standard", tol=1e-8))
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), SVC(tol=1e-8)),
        {f"svc__{name}": values for name, values in AXES.items()},
        cv=splits(task.folds),
        scoring=scoring,
    ).fit(task.data.X, task.data.y)
    result = search(task, metric)
    assert result.scores.T.ravel() == pytest.approx(peer.cv_results_["mean_test_score"])
    assert result.spreads.T.ravel() == pytest.approx(peer.cv_results_["std_test_score"])


@pytest.mark.parametrize(("loss", "fitted"), [("hinge", 2), ("squared_hinge", 4)])
def test_a_path_ends_once_c_no_longer_binds(loss, fitted, monkeypatch):
    data, costs = blobs([20, 20], apart=8.0), [0.001, 100, 1e3, 1e4]
    task = problem(data, Settings(kernel="linear", loss=loss), {"C": costs}, folds=2)
    fit, calls = Svm.fit, []
    monkeypatch.setattr(Svm, "fit", lambda *args: calls.append(1) or fit(*args))
    found = search(task)
    assert len(calls) == 2 * fitted
    for column, cost in enumerate(costs):
        alone = search(problem(data, task.grid.base, {"C": [cost]}, folds=2))
        np.testing.assert_array_equal(found.fold_scores[0, column], alone.fold_scores[0, 0])


def test_the_number_of_threads_changes_nothing():
    task = problem(moons(300), axes={})
    alone, together = (search(task, runner=Threads(jobs)) for jobs in (1, 5))
    assert np.array_equal(alone.fold_scores, together.fold_scores, equal_nan=True)


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_finds_a_good_cell_on_its_default_grid(kernel):
    data = blobs([20, 20], apart=6)
    if kernel == "cosine":  # It sees only directions, and one blob surrounds the origin.
        data.X[:, 0] -= 3
    result = search(problem(data, Settings(kernel=kernel), {}, folds=2))
    assert result.scores[result.best] > 0.95


def test_the_map_fills_in_row_by_row_and_reports_progress():
    reports = []
    monitor = Monitor(lambda fraction, _: reports.append(fraction))
    steps = list(search_steps(problem(moons()), runner=Threads(1), monitor=monitor))
    assert [int(np.isfinite(step.scores).sum()) for step in steps] == [0, 3, 6, 9]
    assert [step.complete for step in steps] == [False, False, False, True]
    assert reports == sorted(reports)
    assert reports[-1] == 1


def test_cancelling_stops_the_search():
    reports = []
    monitor = Monitor(lambda fraction, _: (reports.append(fraction), monitor.cancel()))
    with pytest.raises(Cancelled):
        search(problem(moons()), runner=Threads(1), monitor=monitor)
    assert len(reports) == 1


def test_ties_go_to_the_simpler_model():
    tied = [[0.5, 0.5, 0.9], [0.5, 0.3 * 3, 0.5], [0.5, 0.9, 0.9]]
    assert finished(tied).best == (1, 1)
    assert finished(tied, "degree").best == (0, 2)


@pytest.mark.parametrize("metric", ["accuracy", "balanced"])
def test_equal_numbers_of_errors_tie_whichever_folds_they_fall_in(metric):
    # One error in a fold of 4 rows lowers the mean more than one in a fold of 5.
    means = [[(3 / 4 + 1) / 2, (1 + 4 / 5) / 2, 0.5], [0.5] * 3, [0.5] * 3]
    errors = np.full((3, 3, 2), 2)
    errors[0, :2] = 1, 0
    assert replace(finished(means), metric=METRICS[metric], errors=errors).best == (0, 0)


def test_log_loss_is_scikit_learns_and_the_lowest_wins():
    task = problem(blobs([40, 30, 20]), Settings(learner="logistic"), {"C": [0.001, 0.01, 1]})
    peer = GridSearchCV(
        LogisticRegression(), {"C": [0.001, 0.01, 1]}, cv=splits(task.folds), scoring="neg_log_loss"
    ).fit(task.data.X, task.data.y)
    result = search(task, "log-loss")
    assert -result.scores[0] == pytest.approx(peer.cv_results_["mean_test_score"])
    assert result.best == (0, peer.best_index_) == (0, 2)
    with pytest.raises(InputError, match="needs probabilities"):
        search(
            problem(moons(30), Settings(learner="perceptron"), {"mistakes": [3]}), "log-loss"
        ).require_best()


@pytest.mark.parametrize(
    ("sizes", "scoring"), [([50, 30], "roc_auc"), ([40, 30, 20], "roc_auc_ovr")]
)
def test_roc_area_is_scikit_learns_with_tied_scores(sizes, scoring):
    task = problem(blobs(sizes), Settings(learner="knn"), {"neighbours": [1, 5]})
    peer = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [1, 5]}, cv=splits(task.folds), scoring=scoring
    ).fit(task.data.X, task.data.y)
    assert search(task, "roc").scores[0] == pytest.approx(peer.cv_results_["mean_test_score"])


def test_red_wines_copies_no_longer_favour_a_model_that_memorises(data_dir):
    wine = load_dataset(data_dir / "winequality-red.csv").dataset
    result = search(problem(wine, axes={"C": [3], "gamma": [0.1, 1]}, folds=5))
    assert result.scores[1, 0] < 0.58 < result.scores[0, 0]


def test_a_gamma_from_the_data_is_a_cell_if_its_number_is():
    data, settings = moons(), Settings(scale="standard", C=3.0)
    grid = make_grid(data, settings, {"C": [1, 3], "gamma": [0.1, 0.5]})
    assert grid.cell_of(settings) is None
    assert grid.cell_of(settings, train(data, settings).settings) == (1, 1)


def test_a_best_cell_on_the_edge_is_pointed_out():
    assert finished(np.diag([0.5, 0.9, 0.5])).notes == ()
    (note,) = finished(np.diag([0.5, 0.5, 0.9])).notes
    assert "edge of the grid, at the largest C and the largest γ" in note
    no_lower_degree = [[0.5, 0.9, 0.5], [0.5] * 3, [0.5] * 3]
    assert finished(no_lower_degree, "degree").notes == ()


def test_settings_without_a_solution_are_counted_and_never_chosen():
    result = search(problem(moons(), Settings(kernel="linear"), {"C": [1, np.inf]}))
    assert result.unsolved.tolist() == [[False, True]]
    assert result.best == (0, 0)
    assert "1 of 2 settings have no score" in result.notes[0]
    with pytest.raises(NoSolutionError, match="no optimum"):
        search(problem(moons(), Settings(kernel="linear"), {"C": [np.inf]})).require_best()


def test_the_default_gammas_follow_the_units_of_the_data():
    data = moons()
    in_metres = make_grid(data, Settings()).values["gamma"]
    in_millimetres = make_grid(replace(data, X=1000 * data.X + [5e6, 0]), Settings()).values[
        "gamma"
    ]
    assert np.array(in_millimetres) * 1e6 == pytest.approx(in_metres)
    assert make_grid(dataset(np.ones((4, 2)), [0, 0, 1, 1]), Settings()).shape == (10, 10)


def test_a_grid_can_be_centred_on_its_corner():
    grid = make_grid(moons(), Settings())
    moved = grid.centred_on((0, 9))
    assert moved.shape == grid.shape
    assert moved.cell_of(grid.settings_at((0, 9))) == (5, 5)


@pytest.mark.parametrize("axes", [{"C": [0]}, {"C": [np.nan]}, {"gamma": [-1]}, {"degree": [2]}])
def test_impossible_values_are_refused_before_any_fit(axes):
    with pytest.raises(InputError, match="cannot be"):
        make_grid(moons(), Settings(), axes)
