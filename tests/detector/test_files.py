import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.detector.annotations import read_annotated
from svmstudio.detector.model import load_detector, save_detector
from svmstudio.detector.scanning import detect
from tests.detector.figures import SMALL, scene, trained

VERSION_1 = Path(__file__).with_name("version_1.json")


def test_a_saved_detector_finds_the_same(tmp_path):
    save_detector(trained().detector, tmp_path / "d.json")
    before, after = (
        detect(each, scene(100).read(), -1)
        for each in (trained().detector, load_detector(tmp_path / "d.json"))
    )
    assert len(before) >= 2
    np.testing.assert_equal(vars(after), vars(before))


def test_a_version_1_file_keeps_its_meaning():
    """Its one weight is on upright edges in the middle cell, and it halves each box's width."""
    pixels = np.zeros((24, 24, 3), np.uint8)
    pixels[:, 12:] = 255
    best = detect(load_detector(VERSION_1), pixels, 0.45)
    # 16 pixels of magnitude 1 give the middle cell 15, which is then normalised.
    assert best.scores[0] == pytest.approx(15 / (15 + 0.004 * 64) - 0.5, abs=1e-5)
    assert best.boxes[0, [0, 2]] == pytest.approx([6, 12], abs=0.6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer version"),
        ({"format": "svmstudio-model"}, "it is a model file"),
        ({"weights": [1.0]}, "number of weights"),
        ({"cell": 0}, "damaged"),
        ({"object": [0, 5]}, "does not fit"),
        ({"magnification": 1e6}, "magnification"),
        ({"tightening": [[1.0]]}, "wrong shape"),
        ({"bias": 1e300}, "too large"),
    ],
)
def test_a_bad_detector_file_is_explained(tmp_path, change, message):
    (tmp_path / "d.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_detector(tmp_path / "d.json")


@pytest.fixture
def read(tmp_path):
    (folder := tmp_path / "scenes").mkdir()
    for name in ("café.png", "007.jpg"):
        Image.new("RGB", (100, 80)).save(folder / name)

    def read(text, encoding="utf-8"):
        (tmp_path / "boxes.csv").write_bytes(text.encode(encoding))
        notes = []
        return read_annotated(folder, tmp_path / "boxes.csv", SMALL, notes.append, Monitor()), notes

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("image,x,y,w,h,difficult\ncafé.png,1.5,2,30,40,1\n007.jpg,,,,,\n", "utf-8"),
        ("Image;X;Y;W;H;Difficult\r\nCAFÉ.PNG;1,5;2;30;40;TRUE\r\n\r\n007;;;;;\r\n", "cp1252"),
        ("h\tw\ty\tx\timage\tdifficult\n40\t30\t2\t1.5\tcafé\tyes\n\t\t\t\t007\t\n", "utf-16"),
        (
            "filename,x,y,width,height,difficult\nC:\\me\\scenes\\café.png,1.5,2,30,40,1\n"
            "scenes/007.jpg,,,,,\n",
            "utf-8-sig",
        ),
    ],
)
def test_boxes_as_people_write_them(read, text, encoding):
    (empty, marked), _ = read(text, encoding)
    assert (empty.name, len(empty.boxes)) == ("007.jpg", 0)
    assert (marked.boxes.tolist(), marked.difficult.tolist()) == ([[1.5, 2, 30, 40]], [True])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("007.jpg,1,two,30,40,0", "y cannot be 'two'"),
        ("007.jpg,1,2,-30,40,0", "w cannot be '-30'"),
        ("007.jpg,0.5,0.5,0.2,0.4,0", "in pixels"),
        ("007.jpg,1,2,30,,0", "h is empty"),
        ("007.jpg,1,2,30", ""),
        ("007.jpg,1,2,30,inf,0", "h cannot be 'inf'"),
        (",1,2,30,40,0", "image is empty"),
        ("007.jpg,1,2,30,40,maybe", "Give 0 or 1"),
        ("007.jpg,500,2,30,40,0", "outside 007.jpg"),
    ],
)
def test_a_bad_row_is_reported_by_line(read, row, message):
    good = "007.jpg,1,2,30,40,0\n"
    with pytest.raises(InputError, match=f"line 4.*{message}"):
        read(f"image,x,y,w,h,difficult\n{good}\n{row}\n{good}")


def test_a_repeated_row_is_one_object(read):
    (found,), _ = read("image,x,y,w,h\n" + "007.jpg,1,2,30,40\n" * 2)
    assert len(found.boxes) == 1


def test_corners_are_not_taken_for_sizes(read):
    with pytest.raises(InputError, match="no column 'x'"):
        read("image,xmin,ymin,xmax,ymax\n007.jpg,1,2,30,40\n")


def test_missing_and_unlisted_images_are_named_and_left_out(read):
    found, notes = read("image,x,y,w,h\n007.jpg,1,2,30,40\ngone.png,1,2,30,40\n")
    assert [each.name for each in found] == ["007.jpg"]
    assert "line 3: there is no 'gone.png'" in notes[0]
    assert "café.png" in notes[1]
