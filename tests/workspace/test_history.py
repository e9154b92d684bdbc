import numpy as np

from svmstudio.svm.settings import COST
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import MAX_STEPS, History


def add(history, count=1, gesture=None):
    history.apply(edits.add_points(history.document, np.ones((count, 2)), 0), "Add", gesture)


def undo_all(history):
    steps = 0
    while history.undo_label is not None:
        history.undo()
        steps += 1
    return steps


def test_one_undo_removes_a_whole_stroke():
    history = History(Document.of_points())
    for stroke in ("first", "second"):
        for _ in range(100):
            add(history, 50, stroke)
    history.undo()
    assert (len(history.document), history.redo_label) == (5000, "Add")
    history.redo()
    assert len(history.document) == 10_000
    assert undo_all(history) == 2


def test_a_gesture_does_not_continue_across_an_undo_or_a_save():
    history = History(Document.of_points())
    add(history, gesture="slider")
    history.mark_saved(history.document)
    add(history, gesture="slider")
    history.undo()
    assert (len(history.document), history.modified) == (1, False)
    add(history, 5, gesture="slider")
    assert history.redo_label is None
    assert undo_all(history) == 2
    assert history.modified


def test_undo_covers_settings():
    history = History(Document.of_points())
    history.apply(edits.change_settings(history.document, C=5), "Change C")
    assert history.undo_label == "Change C"
    history.undo()
    assert history.document.settings[COST] == 1


def test_the_oldest_steps_are_forgotten():
    history = History(Document.of_points())
    for _ in range(MAX_STEPS + 20):
        add(history)
    assert undo_all(history) == MAX_STEPS
    assert len(history.document) == 20


def test_memory_is_bounded_but_one_step_always_remains():
    for max_bytes, fewest, most in [(2_000_000, 3, 12), (1, 1, 1)]:
        history = History(Document.of_points(), max_bytes=max_bytes)
        add(history, 10_000)
        for _ in range(40):
            history.apply(edits.move_points(history.document, [0], (1, 1)), "Move")
        assert fewest <= undo_all(history) <= most
