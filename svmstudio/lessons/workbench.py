"""The plain workbench as an experiment: any points, any learner, and the numbers of its fit."""

from dataclasses import replace

import numpy as np

from svmstudio.analysis.validation import cross_validate
from svmstudio.lessons.experiment import (
    CANVAS,
    Experiment,
    Numbers,
    Output,
    Readout,
    State,
    percent,
    varied,
)
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import remove_points
from svmstudio.workspace.samples import first_sample

_LEFT_OUT = 0.1  # of a table's rows, for each student


def output(state: State) -> Output:
    document, result = state.document, state.scene.result
    found = {
        "accuracy": result.accuracy,
        "test_accuracy": result.test_accuracy,
        "support": result.support_count,
        "width": result.margin_width,
    }
    numbers: Numbers = {name: value for name, value in found.items() if value is not None}
    if result.accuracy is not None:
        numbers["wrong"] = int(np.count_nonzero(~document.is_test[result.misclassified]))
    if result.fit is not None:
        numbers["bounded"] = len(result.bounded_support)
        model = result.fit.model
        if len(model.machines) == 1 and (line := model.hyperplane(model.machines[0])):
            numbers |= {**dict(zip(("w1", "w2"), line[0].tolist(), strict=False)), "b": line[1]}
    if state.wants("cv_accuracy") and result.accuracy is not None:
        data, settings, monitor = document.training_data, document.settings, state.monitor
        validation = cross_validate(data, settings, monitor=monitor)
        numbers["cv_accuracy"] = validation.predictions.accuracy
    return Output(numbers=numbers)


def _vary(document: Document, seed: int) -> Document:
    """Measurements must stay what they are, so a table only loses some rows."""
    if not document.source and document.data.X.shape[1] == 2:
        return varied(document, seed)
    rows = np.random.default_rng(seed).permutation(len(document))
    return replace(remove_points(document, rows[: int(_LEFT_OUT * len(rows))]), distribution=None)


EXPERIMENT = Experiment(
    points={"moons": first_sample, "empty": Document.of_points},
    output=output,
    charts={CANVAS: "The points"},
    readouts={
        "accuracy": Readout("Training accuracy", percent),
        "test_accuracy": Readout("Test accuracy", percent),
        "cv_accuracy": Readout("Validation accuracy", percent),
        "wrong": Readout("Misclassified"),
        "support": Readout("Support vectors"),
        "bounded": Readout("α at C"),
        "width": Readout("Margin width"),
        "w1": Readout("w₁"),
        "w2": Readout("w₂"),
        "b": Readout("b"),
    },
    vary=_vary,
    slow={"cv_accuracy"},
)
