import numpy as np
from PIL import Image

from svmstudio.detector.hog import block_grid
from svmstudio.detector.layout import Layout
from svmstudio.detector.stored import load_detector
from svmstudio.lessons.vision.glyphs import cell_means, glyph_image
from svmstudio.plot.marks import Heatmap
from tests.detector import figures
from tests.gui.driving import click, settle
from tests.gui.files.answering import choose_file
from tests.gui.labs.driving import classroom, open_lesson, press, readouts, set_control


def window_score(lab):
    return float(readouts(lab)["Window's f(x)"].replace("−", "-"))


def test_a_glyph_runs_along_its_edge():
    layout = Layout(24, 24)
    pixels = np.where(np.subtract(*np.indices((24, 24))) > 0, 255, 0).astype(np.uint8)
    cells = cell_means(block_grid(np.dstack([pixels] * 3), layout).ravel(), layout)
    middle = glyph_image(cells, cells.max())[21:42, 21:42]
    assert middle.trace() > 4 * np.fliplr(middle).trace()


def test_the_face_is_found_and_the_mouse_moves_the_window(window):
    lab = open_lesson(window, "detector")
    assert int(readouts(lab)["Detections"]) > 1
    assert not lab.task_met
    best = window_score(lab)
    press(lab, "next")
    assert window_score(lab) < best
    set_control(lab, "threshold", 1.3)
    assert lab.task_met

    set_control(lab, "map", True)
    (heat,) = (mark for mark in lab.view.overlays if isinstance(mark, Heatmap))
    row, column = np.unravel_index(heat.values.argmax(), heat.values.shape)
    click(window, -2.7, 0.5)
    settle(window)
    assert window_score(lab) < 0
    ranges, counts = np.array([heat.x_range, heat.y_range]), heat.values.shape[::-1]
    click(window, *ranges[:, 0] + np.ptp(ranges, axis=1) * (np.add((column, row), 0.5) / counts))
    settle(window)
    assert window_score(lab) == best
    assert len(window.workbench.document) == 0
    set_control(lab, "size", 2)
    assert window_score(lab) < best

    classroom(window).leave()
    points = len(settle(window).document)
    click(window, 0.1, 0.2)
    assert len(window.workbench.document) == points + 1


def test_training_on_the_users_own_images(window, tmp_path, monkeypatch):
    boxes = figures.write_scenes(tmp_path / "scenes", range(6))
    (tmp_path / "scenes" / "scene5.png").write_text("no image")
    lab = open_lesson(window, "detector")
    panel = classroom(window).panel.page.own_panel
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
    assert lab.values["trained"] is None

    panel.train.click()
    dialog.start.click()
    settle(window)
    assert "scene5.png is not an image" in dialog.messages.toPlainText()
    dialog.reject()
    assert (readouts(lab)["Features"], readouts(lab)["Detections"]) == ("756", "2")

    choose_file(monkeypatch, tmp_path / "d.json")
    classroom(window).leave()
    lab = open_lesson(window, "detector")  # The user's detector outlasts leaving.
    classroom(window).panel.page.own_panel.save.click()
    settle(window)
    assert load_detector(tmp_path / "d.json").bias == lab.values["trained"].detector.bias

    Image.new("RGB", (20, 20)).save(tmp_path / "tiny.png")
    window.open_path(tmp_path / "tiny.png")
    settle(window)
    assert "smaller than the 32×64 window" in lab.view.note
    assert not window.errors
