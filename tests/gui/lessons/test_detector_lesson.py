import numpy as np
from PIL import Image

from svmstudio.detector.model import load_detector
from svmstudio.plot.marks import Heatmap
from tests.detector import figures
from tests.gui.driving import click, settle
from tests.gui.files.answering import answer, choose_file, question
from tests.gui.lessons.driving import controller, go_to, open_lesson, readouts, set_control


def window_score(active):
    return float(readouts(active)["Window's f(x)"].replace("−", "-"))


def test_the_face_is_found_and_the_mouse_moves_the_window(window):
    active = open_lesson(window, "detector")
    assert readouts(active) == {"Faces found": "1", "False alarms": "0"}
    active = go_to(window, 3)
    best = window_score(active)
    set_control(active, "map", True)
    (heat,) = (mark for mark in active.output.overlays if isinstance(mark, Heatmap))
    row, column = np.unravel_index(heat.values.argmax(), heat.values.shape)
    click(window, -2.7, 0.5)
    settle(window)
    assert window_score(active) < 0
    ranges, counts = np.array([heat.x_range, heat.y_range]), heat.values.shape[::-1]
    click(window, *ranges[:, 0] + np.ptp(ranges, axis=1) * (np.add((column, row), 0.5) / counts))
    settle(window)
    assert window_score(active) == best
    assert len(window.workbench.document) == 0
    set_control(active, "size", 2)
    assert window_score(active) < best

    controller(window).leave()
    points = len(settle(window).document)
    click(window, 0.1, 0.2)
    assert len(window.workbench.document) == points + 1


def test_training_on_the_users_own_images(window, tmp_path, monkeypatch):
    boxes = figures.write_scenes(tmp_path / "scenes", range(6))
    (tmp_path / "scenes" / "scene5.png").write_text("no image")
    active = open_lesson(window, "detector")
    panel = controller(window).own_panel
    panel.train.click()
    dialog = panel.dialog
    dialog.start.click()
    settle(window)
    assert "Choose both the positives and the negatives" in dialog.messages.toPlainText()

    dialog.kind.setCurrentIndex(1)
    for field, path in zip(dialog.paths[2:], (tmp_path / "scenes", boxes), strict=True):
        field.edit.setText(str(path))
    for box, side in zip(dialog.sides, (32, 64), strict=True):
        box.setValue(side)
    dialog.start.click()
    dialog.reject()
    settle(window)
    assert active.values["trained"] is None

    panel.train.click()
    dialog.start.click()
    settle(window)
    assert "scene5.png is not an image" in dialog.messages.toPlainText()
    dialog.reject()
    assert (active.output.numbers["features"], active.output.numbers["detections"]) == (756, 2)
    dialog.style_list.setCurrentIndex(1)
    dialog.start.click()
    settle(window)
    dialog.reject()
    assert active.output.numbers["features"] == 4 * 8 * 8

    choose_file(monkeypatch, tmp_path / "d.json")
    controller(window).leave()
    assert window.isWindowModified()
    assert not window.close()
    assert "Save the detector?" in question(window).text()
    answer(window, "Cancel")
    active = open_lesson(window, "detector")  # The user's detector outlasts leaving.
    controller(window).own_panel.save.click()
    settle(window)
    assert load_detector(tmp_path / "d.json").bias == active.values["trained"].detector.bias
    assert not window.isWindowModified()

    Image.new("RGB", (20, 20)).save(tmp_path / "tiny.png")
    window.open_path(tmp_path / "tiny.png")
    settle(window)
    assert "smaller than the 32×64 window" in active.output.note
    assert not window.errors
