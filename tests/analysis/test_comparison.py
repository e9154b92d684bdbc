import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmstudio.analysis.comparison import candidates, current_entry, run_entries
from svmstudio.analysis.grid import make_grid
from svmstudio.analysis.leaderboard import BAYES, Leaderboard, differs
from svmstudio.analysis.runners import Threads
from svmstudio.analysis.validation import cross_validate
from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.folds import make_folds
from svmstudio.learners import LEARNERS, train
from svmstudio.theory.distribution import TWO_GAUSSIANS
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import Entry, Record
from svmstudio.workspace.project import load_project, save_project
from tests.analysis.examples import blobs, dataset, moons, splits

QUICK = ("lda", "tree", "majority")


def compared(document, entries=None, folds=3):
    entries = entries or candidates(document, QUICK)
    for entry in run_entries(document, entries, Monitor(), Threads(1), folds):
        document = edits.put_entry(document, entry)
    return document


def board(document):
    return Leaderboard.of(document, Monitor())


def simplest_best(results):
    """Of equals the lower C wins, and then the lower γ, which is the order of the cells."""
    return int(np.argmax(results["mean_test_score"].round(9)))


@pytest.mark.parametrize("count", [2, 4])
def test_a_tuned_score_is_that_of_scikit_learns_nested_search(count):
    data, grid = moons(96, noise=0.35), {"C": (0.3, 3.0, 30.0), "gamma": (0.1, 1.0, 10.0)}
    settings = Settings(scale="standard", tol=1e-8)
    entry = Entry(name="RBF", settings=settings, is_tuned=True, grid=grid)
    (found,) = compared(Document.of_data(data), [entry], count).entries

    def peer(rows, assignment):
        pipeline = make_pipeline(StandardScaler(), SVC(tol=1e-8))
        axes = {f"svc__{name}": values for name, values in grid.items()}
        search = GridSearchCV(pipeline, axes, cv=PredefinedSplit(assignment), refit=simplest_best)
        return search.fit(data.X[rows], data.y[rows])

    folds, expected = make_folds(data, count), []
    for fold in range(count):
        rows, held_out = folds.training_rows(fold), folds.validation_rows(fold)
        inner = folds.assignment[rows] if count > 2 else make_folds(data.take(rows), 4).assignment
        expected.append(peer(rows, inner).score(data.X[held_out], data.y[held_out]))
    assert found.record.by_fold["accuracy"] == pytest.approx(expected)
    final = peer(slice(None), folds.assignment).best_params_
    assert {f"svc__{name}": found.settings[name] for name in grid} == final


def test_on_pure_noise_no_learner_looks_better_than_chance():
    """Each row comes twice, which any learner with a memory would profit from."""
    rng = np.random.default_rng(0)
    data = dataset(rng.normal(size=(60, 5)), np.arange(60) % 2).take(np.arange(120) % 60)
    result = board(compared(document := Document.of_data(data), candidates(document)))
    assert {s.entry.settings["learner"] for s in result.standings} >= {
        "svm",
        "knn",
        "forest",
        "mlp",
    }
    scores = np.array([standing.score(result.metric)[0] for standing in result.standings])
    assert scores.max() < 0.5 + 2.5 * 0.5 / np.sqrt(60)
    assert result.preferred.entry.name == "Majority class"
    assert "No model is measurably better" in result.notes[0]


def test_class_weights_leave_the_baseline_with_the_largest_class():
    document = Document.of_data(blobs([95, 10], apart=1), Settings(class_weight="balanced"))
    (entry,) = compared(document, candidates(document, ["majority"]), folds=5).entries
    assert entry.record.by_fold["accuracy"] == pytest.approx([19 / 21] * 5)


def test_an_entry_is_loaded_without_a_threshold_that_was_set_since(tmp_path):
    document = compared(Document.of_data(blobs([40, 8])))
    document = edits.change_settings(document, positive="B", threshold=0.1)
    save_project(document, tmp_path / "a.svmstudio")
    document = load_project(tmp_path / "a.svmstudio")
    for entry in (*document.entries, *candidates(document, ["majority"])):
        assert train(document.data, edits.use_entry(document, entry).settings).threshold is None


def test_a_regressions_baseline_predicts_the_mean_of_the_other_folds():
    points = np.random.default_rng(0).normal(size=(45, 2))
    document = Document.of_points(points, [0] * 45, Settings(learner="svr"))
    result = board(compared(document, candidates(document)[:2]))
    y, folds = points[:, 1], splits(make_folds(document.training_data, 3))
    expected = [np.sqrt(np.mean((y[held] - y[rest].mean()) ** 2)) for rest, held in folds]
    assert result.preferred.entry.name == "Mean"
    assert result.preferred.record.by_fold["rmse"] == pytest.approx(expected)
    assert "No model is measurably better than always predicting the mean." in result.notes


def test_choosing_among_many_settings_gains_nothing_on_noise():
    nested, flattered = [], []
    for seed in range(12):
        data = dataset(np.random.default_rng(seed).normal(size=(36, 3)), np.arange(36) % 2)
        grid = {"C": (1.0, 10.0, 100.0), "gamma": (0.1, 1.0, 10.0)}
        entry = Entry(name="RBF", settings=Settings(), is_tuned=True, grid=grid)
        (found,) = compared(Document.of_data(data), [entry]).entries
        nested += found.record.by_fold["accuracy"]
        flattered.append(cross_validate(data, found.settings, make_folds(data, 3)).accuracy)
    assert np.mean(nested) < 0.54 < np.mean(flattered)


def test_the_paired_test_is_nadeau_and_bengios():
    noise = np.array([-2, -1, 0, 1, 2]) / 100
    least = stats.t.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * 2.5e-4)
    base = np.array([0.5, 0.9, 0.7, 0.6, 0.8])
    assert differs(base + noise + 1.01 * least, base)
    assert not differs(base + noise + 0.99 * least, base)
    assert stats.ttest_rel(base + noise + 0.99 * least, base).pvalue < 0.05
    assert not differs(base, base)


def test_the_simplest_of_those_that_tie_with_the_best_is_preferred():
    document = Document.of_data(blobs([5, 5]))

    def entry(learner, scores, fingerprint=document.fingerprint):
        losses = [1 - score for score in scores]
        record = Record(fingerprint=fingerprint, by_fold={"accuracy": scores, "log_loss": losses})
        return Entry(name=learner, settings=Settings(learner=learner), record=record)

    entries = (
        entry("majority", [0.5, 0.5, 0.5]),
        entry("tree", [1.0, 1.0, 1.0], "other data"),
        entry("logistic", [0.92, 0.86, 0.89]),
        entry("forest", [0.9, 0.91, 0.9]),
    )
    for metric in ("accuracy", "log-loss"):
        table = board(replace(document, entries=entries, metric=metric)).table()
        names = [row[0] for row in table.rows]
        assert names == ["≈ forest", "★ logistic", "majority", "(stale) tree"]

    erratic = (entry("lda", [0.9, 0.4, 0.8]),)
    ranked = board(replace(document, entries=entries[2:] + erratic))
    assert [row[0] for row in ranked.table().rows] == ["≈ forest", "★ logistic", "≈ lda"]
    assert ranked.notes == ("Simpler, but tied only by scores that swing widely: lda.",)


def test_one_class_models_are_tuned_to_find_the_outliers():
    X = np.random.default_rng(0).normal(size=(60, 2))
    X[:4] = [(4, 0), (0, 4), (-4, 0), (0, -4)]
    document = Document.of_data(dataset(X, (np.arange(60) < 4) * 1), Settings(learner="one-class"))
    entries = {entry.settings["kernel"]: entry for entry in candidates(document)}
    assert "linear" not in entries
    (entry,) = compared(document, [entries["rbf"]]).entries
    assert entry.record.tuned_for == "balanced"
    assert np.mean(entry.record.by_fold["balanced_accuracy"]) > 0.9


def test_one_learners_failure_costs_only_its_row(monkeypatch):
    monkeypatch.setattr(LEARNERS["tree"], "build", lambda *_: 1 / 0)
    hard = Entry(name="Hard", settings=Settings(kernel="linear", C=np.inf))
    document = Document.of_data(moons(40))
    result = board(compared(document, [hard, *candidates(document, QUICK)]))
    failures = {s.entry.name: s.record.failure for s in result.standings if s.record.failure}
    assert failures.keys() == {"Hard", "Decision tree"}
    assert "ZeroDivisionError" in failures["Decision tree"]
    assert [row[1] == "failed" for row in result.table().rows] == [False, False, True, True]


def test_entries_come_as_they_finish_and_cancelling_ends_the_rest():
    document, monitor = Document.of_data(moons(40)), Monitor()
    steps = run_entries(document, candidates(document), monitor, Threads(1))
    assert next(steps).name == "Majority class"
    monitor.cancel()
    with pytest.raises(Cancelled):
        list(steps)


def test_test_rows_are_scored_and_choose_nothing():
    document = edits.mark_test(Document.of_data(moons(80)), np.arange(20))
    flipped = edits.relabel_points(document, np.arange(20), 0)
    for one, other in zip(compared(document).entries, compared(flipped).entries, strict=True):
        assert (one.settings, one.record.by_fold) == (other.settings, other.record.by_fold)
        predicted = train(document.training_data, one.settings).classify(document.test_data.X)
        assert one.record.test["accuracy"] == np.mean(predicted == document.test_data.y)


def test_svms_get_probabilities_where_log_loss_ranks():
    document = replace(Document.of_data(blobs([20, 20], apart=4)), metric="log-loss")
    (linear,) = compared(document, candidates(document, ["svm"])[:1]).entries
    assert linear.record.tuned_for == "log-loss"
    assert np.mean(linear.record.by_fold["log_loss"]) < np.log(2) / 2


def test_a_table_of_four_points_is_compared():
    document = Document.of_data(blobs([2, 2], apart=20))
    result = board(compared(document, candidates(document, ["svm"]), folds=5))
    assert not any(standing.record.failure for standing in result.standings)


def test_no_entry_beats_the_bayes_classifier():
    document = edits.draw_sample(Document.of_points(), TWO_GAUSSIANS, 60)
    result = board(compared(document))
    assert result.bayes.true_risk == pytest.approx(0.15866, abs=1e-4)
    assert min(standing.record.true_risk for standing in result.standings) > 0.15866
    assert result.table().rows[-1][:3] == (BAYES, "–", "15.9%")


@pytest.fixture(scope="module")
def recorded():
    """With a tuned entry, a weighted one and a loaded model, on three features and classes."""
    data = blobs([12, 12, 12])
    data = dataset(np.column_stack([data.X, data.X[::-1, 1]]), data.y)
    data.X[0, 0] = -0.0
    weighted = Document.of_data(data, Settings(class_weight=(("A", 2.0),)))
    document = compared(weighted, [current_entry(weighted), *candidates(weighted, ["lda"])])
    loaded = edits.use_model(document, train(data, Settings()).model)
    document = edits.refit(compared(loaded, [current_entry(loaded)]))
    document = edits.change_entries(document, ["LDA"], note="=best?", has_ghost=True)
    return replace(document, metric="f1")


def test_entries_come_back_from_a_project_whole_and_fresh(recorded, tmp_path):
    save_project(recorded, tmp_path / "work.svmstudio")
    again = load_project(tmp_path / "work.svmstudio")
    assert board(again).csv() == board(recorded).csv()
    assert [entry.record for entry in again.entries] == [e.record for e in recorded.entries]
    assert [entry.has_ghost for entry in again.entries] == [False, True, False]
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(board(again).csv()))}
    assert (rows["LDA"]["note"], rows["LDA"]["stale"]) == ("'=best?", "False")
    assert rows["Loaded model"]["cv_accuracy"] == ""
    assert edits.use_entry(again, again.entries[2]).model is not None


@pytest.mark.parametrize(
    "edit",
    [
        lambda document: edits.move_points(document, [0], (1e-9, 0)),
        lambda document: edits.mark_test(document, [0]),
        lambda document: edits.rename_class(document, 0, "Z"),
        lambda document: edits.remove_class(document, 0),
        edits.keep_shown_features,
        lambda document: edits.draw_sample(document, TWO_GAUSSIANS, 30),
    ],
)
def test_entries_survive_an_edit_as_stale_and_can_run_again(recorded, edit, tmp_path):
    save_project(edit(recorded), tmp_path / "work.svmstudio")
    edited = load_project(tmp_path / "work.svmstudio")
    assert [standing.is_stale for standing in board(edited).standings] == [True] * 3
    again = compared(edited, edited.entries)
    assert not any(standing.is_stale for standing in board(again).standings)
    assert all(entry.record.by_fold for entry in again.entries[:2])
    assert again.entries[1].note == "=best?"
    still_fits = (edited.data.classes, edited.data.columns) == (("A", "B", "C"), ("x1", "x2", "x3"))
    assert bool(again.entries[2].record.failure) != still_fits


def test_settings_make_nothing_stale_and_a_model_is_entered_once(recorded):
    changed = edits.change_settings(recorded, C=5.0)
    assert not any(standing.is_stale for standing in board(changed).standings)
    assert current_entry(edits.use_entry(changed, recorded.entries[1])) is recorded.entries[1]
    assert current_entry(changed, make_grid(changed.data, changed.settings)).is_tuned
    with pytest.raises(InputError, match="a name of its own"):
        edits.change_entries(recorded, ["LDA"], name="Loaded model")
