"""Typed formulas, and documents of text, sequences and trees, in the window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtTest import QTest

from svmstudio.data import samples
from svmstudio.learners import train
from svmstudio.workspace import edits, loaded_model
from svmstudio.workspace.document import Document
from svmstudio.workspace.rows import describe_row
from svmstudio.workspace.typed_edits import add_typed_rows, set_value
from tests.gui.driving import choose, control, load, settle


def test_the_boundary_follows_a_formula_and_outlasts_a_mistake(window):
    load(window, [(0, 0), (1, 1), (0, 1), (1, 0)], [0, 0, 1, 1], C=100)
    choose(control(window, "kernel").widget, "Formula")
    field, fields = control(window, "formula"), lambda: window.extensions["settings"].fields
    field.widget.selectAll()
    QTest.keyClicks(field.widget, "(dot+coef0)^2")
    assert settle(window).result.accuracy == 1
    assert "coef0" in fields()
    assert "gamma" not in fields()
    assert field.remark.text() == "Mercer's condition holds on any points."

    QTest.keyClicks(field.widget, " - sqdst")
    assert settle(window).predictor.settings["formula"] == "(dot+coef0)^2"
    assert [mark.cursor.selectedText() for mark in field.widget.extraSelections()] == ["sqdst"]
    assert "Did you mean sqdist?" in field.mistake.text()

    window.workbench.undo()
    assert field.widget.toPlainText() == field.parameter.default
    assert not field.widget.extraSelections()


@pytest.mark.parametrize(
    ("sample", "kernel", "typed", "verdict"),
    [
        (samples.messages, "Linear", "🎉 Claim your <b>free</b> prize", "spam"),
        (samples.motifs, "Spectrum", "ctataatgcgca", "motif"),
        (samples.attachments, "Parse tree", "(VP (V saw) (NP (D a) (N it)) (PP x))", "verb"),
    ],
)
def test_strings_can_be_looked_into_and_edited(window, sample, kernel, typed, verdict):
    workbench = window.workbench
    workbench.open(Document.of_data(data := sample(), source="sample"))
    scene, kernels = settle(window), control(window, "kernel").widget
    assert kernels.currentText() == kernel
    assert kernels.findText("Precomputed") < 0
    assert scene.placement.agreement(scene.result) == 1
    tooltip = "".join(describe_row(scene.document, scene.result, 0))
    assert data.X[0, 0].replace(" ", "")[:30] in tooltip.replace(" ", "")

    panel = window.show_panel("Explain")
    panel.text.box.setPlainText(typed)
    workbench.select([1, 5])
    settle(window)
    assert f">{verdict}<" in panel.text.verdict.text()
    assert "What they share" in panel.text.shared.text()
    if kernel == "Linear":
        marked = [mark.cursor.selectedText() for mark in panel.text.box.extraSelections()]
        assert marked == ["Claim", "your", "b", "free", "b", "prize"]
        assert "your" in panel.text.telling.text()

    edited = set_value(add_typed_rows(workbench.document, typed, 1), 0, 0, data.X[2, 0])
    held_out = replace(edited, is_test=np.arange(len(edited)) % 7 == 3)
    model = train(data, edited.settings).model
    loaded = loaded_model.over_support_vectors(model, "model.json")
    hard = edits.change_settings(edits.relabel_points(edited, [0], 1 - data.y[0]), C=np.inf)
    for document in (held_out, edits.use_model(held_out, model), loaded, hard):
        workbench.apply(document, "Edit")
        workbench.select([0])
        for name, pages in (("Explain", (1, 2, 4)), ("Inspector", range(4))):
            for index in pages:
                (panel := window.show_panel(name)).tabs.setCurrentIndex(index)
                scene = settle(window)
        assert document is hard or scene.predictor is not None
        assert document is not held_out or panel.gram.gram.eigenvalues.min() >= 0
    assert list(scene.result.witness) == [0, 2]


def test_the_prompt_is_repainted_when_sequences_replace_messages(window):
    painted = []

    class Spy(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                painted.append(box.placeholderText())
            return False

    window.workbench.open(Document.of_data(samples.messages(), source="sample"))
    panel = window.show_panel("Explain")
    box, spy = panel.text.box, Spy()
    box.clear()
    settle(window)
    box.viewport().installEventFilter(spy)
    window.workbench.open(Document.of_data(samples.motifs(), source="sample"))
    settle(window)
    QTest.qWait(50)
    assert any("sequence" in prompt for prompt in painted)
