import csv
import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from svmstudio.analysis.inspection.columns import csv_table, sorted_rows, table_columns
from svmstudio.analysis.inspection.facts import comparison, model_facts
from svmstudio.analysis.inspection.readings import PointState, take_readings
from svmstudio.base.errors import Cancelled
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.data.tables import csv_text
from svmstudio.learners.svm import SvmPredictor
from svmstudio.svm.kernels import KERNELS
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import from_predictor
from svmstudio.workspace.samples import generate
from tests.analysis.inspection.solving import PAIR, XOR, read, read_points


def facts(readings):
    return {fact.name: fact.value for fact in model_facts(readings)}


def three_classes():
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 3
    points = rng.normal(size=(60, 2)) + np.array([[0, 0], [2, 0], [0, 2]])[labels]
    # The model sorts its classes, so its order is not the document's.
    return Document.of_points(points, labels, classes=["pear", "apple", "fig"])


@pytest.mark.parametrize(
    ("settings", "w", "alpha", "state", "objective"),
    [
        ({"C": 10}, 1, 1 / 2, PointState.FREE, 1 / 2),
        ({"C": 0.1}, 0.2, 0.1, PointState.BOUNDED, 0.18),
        ({"C": 1, "loss": "squared_hinge"}, 2 / 3, 1 / 3, PointState.FREE, 1 / 3),
    ],
)
def test_two_points_worked_by_hand(settings, w, alpha, state, objective):
    readings = read_points(*PAIR, **settings)
    assert readings.alpha == pytest.approx([alpha, alpha])
    assert readings.scores == pytest.approx([-w, w])
    assert readings.functional_margins == pytest.approx([w, w])
    assert readings.geometric_margins == pytest.approx([1, 1])
    assert readings.slack == pytest.approx([1 - w, 1 - w])
    assert readings.states.tolist() == [state, state]
    shown = facts(readings)
    assert (shown["w"], shown["b"]) == (f"({w:g}, 0)", f"−{w:g}")
    assert shown["Margin width"] == f"{2 / w:g}"
    assert shown["Primal objective"] == shown["Dual objective"] == f"{objective:g}"


def test_xor_has_an_eighth_on_every_point():
    readings = read_points(*XOR, kernel="poly", degree=2, gamma=1, coef0=1, C=math.inf)
    assert readings.alpha == pytest.approx([1 / 8] * 4)


def test_a_point_on_the_margin_need_not_be_a_support_vector():
    # Only rows 0 and 1 can carry weight: any on row 2 would tilt w.
    readings = read_points([[0, 0], [2, 0], [2, 1], [5, 0]], [0, 1, 1, 1], C=10)
    assert readings.states.tolist() == [
        PointState.FREE,
        PointState.FREE,
        PointState.ON_MARGIN,
        PointState.BEYOND,
    ]
    assert facts(readings)["On the margin, α = 0"] == "1 point"


def test_w_is_in_the_datas_units_when_features_are_scaled():
    shown = facts(read_points([[1000, 0], [3000, 0]], [0, 1], C=10, scale="standard"))
    assert (shown["w"], shown["b"], shown["w, scaled"]) == ("(0.001, 0)", "−2", "(1, 0)")


def test_a_long_w_is_listed_by_feature_with_the_most_influential_first():
    X = np.array([[0.0, 0, 0, 0], [1, 0, 2, 0]])  # w = 2(1, 0, 2, 0)/5
    data = Dataset(X, np.array([0, 1]), ("A", "B"), tuple(map(Feature, "abcd")))
    shown = facts(read(Document.of_data(data), kernel="linear", C=10))
    weights = [item for item in shown.items() if item[0].startswith("w")]
    assert weights == [("w₃ c", "0.8"), ("w₁ a", "0.4"), ("w₂ b", "0"), ("w₄ d", "0")]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_a_converged_fit_has_no_violation(kernel, loss):
    weights = (("A", 3.0),)
    document = generate("moons", 150, 0.3, 0)
    readings = read(document, kernel=kernel, loss=loss, class_weight=weights, gamma=0.1, coef0=0)
    assert facts(readings)["Solver"].startswith("converged")
    assert PointState.VIOLATED not in readings.states


def test_a_wrong_alpha_is_a_violation():
    good = read_points([[0, 0], [2, 0], [5, 0]], [0, 1, 1], C=10)
    fit = good.result.fit
    spoilt = replace(fit, machines=(replace(fit.machines[0], alpha=np.array([0.5, 0.4, 0.1])),))
    readings = take_readings(
        good.document, from_predictor(good.document, SvmPredictor.of(spoilt.model, spoilt))
    )
    assert readings.states.tolist() == [PointState.FREE, PointState.FREE, PointState.VIOLATED]
    assert facts(readings)["KKT violations"] == "1"


def test_a_test_point_has_a_score_and_no_alpha():
    document = edits.mark_test(Document.of_points([[0.5, 7], [0, 0], [2, 0]], [1, 0, 1]), [0])
    readings = read(document, kernel="linear", C=10)
    np.testing.assert_allclose(readings.alpha, [np.nan, 0.5, 0.5])
    assert readings.functional_margins == pytest.approx([-0.5, 1, 1])
    assert readings.states[0] == PointState.TEST
    assert facts(readings)["Σξ"] == "0"


def test_each_machine_matches_scikit_learn_and_together_they_give_each_points_worst():
    document = three_classes()
    names = np.array(document.data.classes)[document.data.y]
    peer = SVC(gamma=0.5, tol=1e-8, decision_function_shape="ovo").fit(document.points, names)
    expected = peer.decision_function(document.points)
    margins = []
    for index, left_out in enumerate(["pear", "fig", "apple"]):
        readings = read(document, index, gamma=0.5, tol=1e-8)
        wanted = np.where(names == left_out, np.nan, expected[:, index])
        np.testing.assert_allclose(readings.scores, wanted, atol=1e-5)
        margins.append(readings.functional_margins)
    worst = read(document, gamma=0.5, tol=1e-8)
    np.testing.assert_allclose(worst.functional_margins, np.nanmin(margins, axis=0), atol=1e-6)
    np.testing.assert_array_equal(worst.machines, np.nanargmin(margins, axis=0))


@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
def test_a_loaded_model_gives_the_numbers_of_its_fit(scheme):
    fitted = read(three_classes(), 1, multiclass=scheme, scale="standard")
    rounded = replace(fitted.model, support_vectors=fitted.model.support_vectors.round(7))
    loaded = read(edits.use_model(fitted.document, rounded), 1)
    assert loaded.result.fit is None
    np.testing.assert_array_equal(loaded.alpha, fitted.alpha)
    np.testing.assert_allclose(loaded.geometric_margins, fitted.geometric_margins, atol=1e-4)
    np.testing.assert_array_equal(loaded.states == PointState.SUPPORT, fitted.alpha > 0)


def test_alpha_is_unknown_on_data_that_a_loaded_model_was_not_trained_on():
    model = read_points(*PAIR, C=10).model
    readings = read(edits.use_model(Document.of_points([[3, 1], [1.5, 0]], [1, 0]), model))
    assert np.isnan(readings.alpha).all()
    assert readings.states.tolist() == [PointState.BEYOND, PointState.INSIDE]


def test_a_refit_is_compared_on_the_current_labels():
    document = Document.of_points([[0, 0], [2, 0], [1.5, 0], [3, 0]], [0, 1, 1, 1])
    loaded = read(edits.use_model(document, read_points(*PAIR, C=10).model))
    refitted = read(edits.refit(edits.relabel_points(loaded.document, [2], 0)), C=100)
    values = [fact.value for fact in comparison(loaded, refitted)]
    assert values == ["75.00% → 100.00%", "2 → 2", "1"]
    assert comparison(loaded, read(edits.move_points(refitted.document, [0], (1, 0)))) == []


def test_reading_can_be_cancelled():
    fitted, monitor = read(three_classes()), Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        take_readings(fitted.document, fitted.result, None, monitor)


@pytest.mark.parametrize(("descending", "rows"), [(False, "2 3 4 1"), (True, "3 4 2 1")])
def test_the_csv_is_sorted_with_blanks_last_and_keeps_every_digit(descending, rows):
    points = [[9, 9], [1 / 3 + 5, 0], [0, 0], [2, 0]]
    document = edits.mark_test(Document.of_points(points, [1, 1, 0, 1], classes=["=A", "B"]), [0])
    readings = read(document, kernel="linear", C=10)
    columns = table_columns(document, readings)
    order = sorted_rows(columns, ([column.name for column in columns].index("alpha"), descending))
    lines = csv_text(*csv_table(columns, order, Monitor())).splitlines()
    table = {line["row"]: line for line in csv.DictReader(lines)}
    assert list(table) == rows.split()
    assert float(table["2"]["x1"]) == 1 / 3 + 5
    assert (table["3"]["class"], table["3"]["state"], table["1"]["alpha"]) == ("'=A", "free", "")
