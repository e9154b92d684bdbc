import csv
import math
import threading
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import ndimage

from svmstudio.data.tables import load_dataset
from svmstudio.gui.drawing import figure_export
from svmstudio.gui.jobs import OverlayJob
from svmstudio.plot.marks import Label
from svmstudio.plot.palette import LIGHT
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from tests.gui.driving import drag, load, settle
from tests.gui.files.answering import choose_file, preview_in, question, save_figure


@pytest.fixture
def export(window, tmp_path, monkeypatch):
    def run(action, name, kind=""):
        choose_file(monkeypatch, tmp_path / name, kind)
        window.action(action).trigger()
        if action == "Export Plot":
            save_figure(window, monkeypatch, tmp_path / name, kind)
        settle(window)
        assert window.errors == []
        return tmp_path / name

    return run


def svg_text(path):
    return "".join(ElementTree.parse(path).getroot().itertext())


def pixels_of(path, ink):
    image = np.asarray(Image.open(path).convert("RGB"), dtype=int)
    return np.abs(image - LIGHT.rgb(ink)).max(axis=2) < 12


def test_drag_undo_and_export_at_once_gives_the_points_now_on_screen(window, export):
    load(window, [(0, 0), (2, 0), (2, 1)], [0, 1, 1], kernel="linear", C=10)
    before = np.asarray(Image.open(export("Export Plot", "before.png")))
    drag(window, (2, 0), (1, 0.6))
    assert not np.array_equal(np.asarray(Image.open(export("Export Plot", "moved.png"))), before)
    drag(window, (2, 1), (1.5, 0.2))
    window.workbench.undo()
    window.workbench.undo()
    after = np.asarray(Image.open(export("Export Plot", "after.png")))
    assert np.abs(after.astype(int) - before).max() <= 8


def test_the_chosen_kind_decides_the_format(window, export):
    path = export("Export Plot", "figure", "PDF document (*.pdf)")
    assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_the_figure_has_what_the_canvas_shows(window, export):
    window.workbench.set_overlay("note", [Label((0, 0), "remark")])
    window.workbench.set_display(margins=False)
    text = svg_text(export("Export Plot", "figure.svg"))
    assert ("remark" in text, "Boundary" in text, "Margin" in text) == (True, True, False)
    window.workbench.set_display(legend=False)
    assert "Boundary" not in svg_text(export("Export Plot", "bare.svg"))


def test_the_figure_waits_for_an_overlay_that_is_on_its_way(window, tmp_path, monkeypatch):
    settle(window)
    window.workbench.set_overlay("note", [Label((0, 0), "stale")])
    go_on, job = threading.Event(), OverlayJob(window)
    job.result.connect(lambda marks: window.workbench.set_overlay("note", marks))
    job.submit(lambda _: go_on.wait() and [Label((0, 0), "fresh")])
    window.action("Export Plot").trigger()
    go_on.set()
    save_figure(window, monkeypatch, tmp_path / "figure.svg")
    text = svg_text(tmp_path / "figure.svg")
    assert ("fresh" in text, "stale" in text) == (True, False)


def test_tiny_islands_reach_the_figure(window, export, monkeypatch):
    monkeypatch.setattr(figure_export, "FILE_DPI", 300)
    load(window, [(0, 0), (10, 10), (20, 0), (10, 0)], [0, 0, 0, 1], gamma=1000, C=math.inf)
    window.workbench.set_display(support=False, legend=False)
    path = export("Export Plot", "islands.png")
    patches, count = ndimage.label(ndimage.binary_dilation(pixels_of(path, 1), iterations=4))
    assert count == 1
    (marker,) = ndimage.find_objects(patches)
    assert pixels_of(path, "text")[marker].sum() > 20


def test_the_preview_follows_its_fields_and_the_file_follows_the_preview(
    window, tmp_path, monkeypatch
):
    window.action("Export Plot").trigger()
    preview = preview_in(window)
    settle(window)
    before = preview.sheet.image
    QTest.keyClicks(preview.title, r"$5 or $\nonsense")
    settle(window)
    assert not before.isNull()
    assert preview.sheet.image != before
    preview.y_label.setText("Größe <µm>")
    preview.unit.show_value("cm")
    preview.sides[0].setValue(8.89)
    preview.text_size.setValue(7)
    save_figure(window, monkeypatch, tmp_path / "a.svg")
    drawing = ElementTree.parse(tmp_path / "a.svg").getroot()
    styles = {text.text: text.get("style") for text in drawing.iterfind(".//{*}text")}
    assert float(drawing.get("width").removesuffix("pt")) == pytest.approx(3.5 * 72)
    assert all("7px" in styles[text] for text in (r"$5 or $\nonsense", "Größe <µm>"))

    window.action("Export Plot").trigger()
    preview = preview_in(window)
    assert (preview.sides[0].value(), preview.text_size.value()) == (8.89, 7)
    assert preview.title.text() == ""


def test_a_failed_save_keeps_what_was_typed(window, tmp_path, monkeypatch):
    window.action("Export Plot").trigger()
    preview_in(window).title.setText("Mine")
    choose_file(monkeypatch, tmp_path / "no folder" / "a.png")
    QTest.keyClick(preview_in(window).title, Qt.Key.Key_Return)
    settle(window)
    assert "Cannot write" in question(window).text()
    question(window).close()
    save_figure(window, monkeypatch, tmp_path / "a.svg")
    assert "Mine" in svg_text(tmp_path / "a.svg")


@pytest.mark.parametrize("action", ["Export Points", "Export Plot"])
def test_csv_tells_excel_that_it_is_utf_8(window, export, action):
    document = Document.of_points([(0, 0), (2, 0)], [0, 1])
    window.workbench.open(replace(document, data=replace(document.data, classes=("é", "γ"))))
    path = export(action, "saved.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert "γ".encode() in path.read_bytes()
    if action == "Export Points":
        data = load_dataset(path).dataset
        assert (data.features[0].name, data.classes) == ("x1", ("é", "γ"))


def test_the_plot_can_be_copied(window):
    QApplication.clipboard().clear()
    window.action("Copy Plot").trigger()
    settle(window)
    assert QApplication.clipboard().image().width() > 600
    QApplication.clipboard().clear()


def test_points_are_exported_whole_or_split(window, export):
    def rows(action):
        with export(action, "points.csv").open(encoding="utf-8-sig", newline="") as stream:
            return [(float(r["x1"]), float(r["x2"]), r["class"]) for r in csv.DictReader(stream)]

    points = [(0.1, 1 / 3, "A"), (2, 0, "B"), (5, 5, "B")]
    load(window, [point[:2] for point in points], [0, 1, 1])
    assert not window.action("Export Test Points").isVisible()
    window.workbench.apply(edits.mark_test(window.workbench.document, [2]), "Hold out")
    assert rows("Export Points") == points
    assert rows("Export Training Points") == points[:2]
    assert rows("Export Test Points") == points[2:]


def test_no_points_are_not_exported(window):
    window.action("New").trigger()
    window.action("Export Points").trigger()
    assert "no points" in window.errors[0]
