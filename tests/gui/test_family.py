"""Every panel beside a regression or a one-class model, in the plane and for a table."""

from dataclasses import replace

import numpy as np
import pytest

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import numbered_features
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.views import view_name
from tests.analysis.examples import moons
from tests.gui.driving import settle, wait_until


@pytest.mark.parametrize(
    ("learner", "columns", "view", "heading"),
    [
        ("svr", 2, "slice", "RMSE"),
        ("nu-svr", 4, "predicted", "RMSE"),
        ("one-class", 2, "slice", "Outliers"),
        ("one-class", 4, "ranking", "Outliers"),
    ],
)
def test_every_panel_follows_the_task_and_back(window, learner, columns, view, heading):
    bench, data = window.workbench, moons()
    X = np.column_stack([data.X, data.X**2])[:, :columns]
    data = replace(data, X=X, features=numbered_features(columns))
    bench.open(Document.of_data(data, Settings(gamma=1.0), is_test=np.arange(len(X)) % 5 == 0))
    accuracy = settle(window).result.accuracy
    for name in ("Inspector", "Explain", "Known Distribution", "Compare", "Tune", "Evaluate"):
        panel = window.show_panel(name)
        bench.edit("Learner", edits.change_settings, learner=learner)
        assert view_name(settle(window).document) == view
        bench.select([1])
        settle(window)
        if name == "Evaluate":
            wait_until(lambda shown=panel: shown.assessment and not shown.stale)
            assert panel.summary.table.header[1] == heading
            assert "–" not in sum(panel.summary.table.rows, ())
        bench.undo()
        assert settle(window).result.accuracy == accuracy

    bench.redo()
    readings = window.show_panel("Inspector").show_points()
    settle(window)
    window.action("List Worst Points").trigger()
    wait_until(lambda: readings.table.points.readings.document is bench.document)
    table = readings.table.points
    assert (np.diff(table.readings.functional_margins[table.order]) >= 0).all()
