import runpy

from numpy.testing import assert_allclose

from svmstudio.base.parameters import in_force
from svmstudio.gui.models import files
from svmstudio.learners import LEARNERS
from svmstudio.workspace import edits
from tests.gui.driving import choose, control, drag, settle, wait_until


def test_each_learner_shows_its_own_controls_and_follows_a_drag_and_an_undo(window):
    bench = window.workbench
    window.resize(1000, 480)  # A forest takes a while over each pixel.
    inspector = window.show_panel("Inspector")
    for learner in reversed(LEARNERS.values()):
        choose(control(window, "learner").widget, learner.title)
        before = settle(window)
        own = {
            p.name
            for p in in_force(learner.parameters, before.document.settings)
            if p.section is not None and p.name != "multiclass"  # The sample has two classes.
        }
        assert own <= window.extensions["settings"].fields.keys()
        is_svm = learner.has_model_file
        assert window.controls.sections["kernel"].isVisible() == is_svm
        assert window.action("Save Model").isEnabled() == is_svm
        assert inspector.tabs.isTabVisible(2) == is_svm
        assert window.status.figures["support"].isVisible() == is_svm

        start = bench.document.points[0]
        drag(window, start, start + 0.5, steps=2)
        moved = settle(window)
        assert moved.predictor is not before.predictor
        assert moved.predictor.settings["learner"] == learner.name
        bench.undo()
        after, before = settle(window).result, before.result
        if after.values is None:
            assert after.predictions.tolist() == before.predictions.tolist()
        else:
            assert_allclose(after.values, before.values, atol=0.01)


def test_the_script_of_unsaved_work_gets_a_project_that_replaces_no_other(
    window, tmp_path, monkeypatch, capsys
):
    script, other = tmp_path / "mine.py", tmp_path / "mine.svmstudio"
    other.write_text("someone else's")
    monkeypatch.setattr(files, "ask_save_path", lambda *_: script)
    window.workbench.apply(edits.change_settings(window.workbench.document, learner="knn"), "k-NN")
    accuracy = settle(window).result.accuracy
    window.action("Export Script").trigger()
    wait_until(script.exists)
    runpy.run_path(str(script))
    assert capsys.readouterr().out == f"Training accuracy {accuracy:.3%}\n"
    assert other.read_text() == "someone else's"
