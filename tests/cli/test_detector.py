import numpy as np
import pytest
from PIL import Image

from svmstudio.detector.boxes import overlaps
from svmstudio.detector.model import load_detector, save_detector
from tests.cli.running import svmstudio
from tests.detector import figures


@pytest.fixture(autouse=True)
def few_windows():
    with figures.few_windows():
        yield


@pytest.fixture
def unseen(tmp_path):
    boxes = figures.write_scenes(tmp_path / "unseen", range(100, 106))
    return "--scenes", tmp_path / "unseen", "--boxes", boxes


@pytest.fixture
def detector(tmp_path):
    save_detector(figures.trained().detector, tmp_path / "ready.json")
    return tmp_path / "ready.json"


def test_training_on_scenes_with_the_default_window(capsys, tmp_path):
    boxes = figures.write_scenes(folder := tmp_path / "scenes", range(4))
    for path in folder.iterdir():
        with Image.open(path) as image:
            image.crop((0, 0, 160, 130)).save(path)
    scenes, output = ("--scenes", folder, "--boxes", boxes), tmp_path / "d.json"
    done = svmstudio(capsys, "detector train --rounds 1", *scenes, "-o", output)
    assert "64×128, 3,780 features" in done.out
    result = svmstudio(capsys, "detector evaluate --json", output, *scenes).json
    assert result["average_precision"] > 0.9
    assert result["recall"] > 0.8


@pytest.mark.parametrize(("layout", "features"), [("dalal-triggs", 1980), ("lecture", 576)])
def test_training_on_folders_skips_bad_images(capsys, tmp_path, unseen, layout, features):
    positives, negatives = figures.write_crops(tmp_path)
    (positives / "broken.png").write_text("no image")
    Image.new("RGB", (10, 10)).save(negatives / "tiny.png")
    folders, output = ("--positives", positives, "--negatives", negatives), tmp_path / "d.json"
    options = f"{figures.SMALL_OPTIONS} --layout {layout}"
    done = svmstudio(capsys, "detector train", options, *folders, "-o", output)
    assert "broken.png is not an image" in done.err
    assert "tiny.png is 10×10, smaller than the 24×48 window" in done.err
    assert len(load_detector(output).weights) == features
    result = svmstudio(capsys, "detector evaluate --json", output, *unseen).json
    assert result["average_precision"] > 0.8


def test_run_prints_tight_boxes_and_draws_them(capsys, tmp_path, detector, unseen):
    image, plots = unseen[1] / "scene100.png", tmp_path / "plots"
    (twin := tmp_path / image.name).write_bytes(image.read_bytes())
    done = svmstudio(
        capsys, "detector run", detector, image, tmp_path / "gone.png", twin, "--plot", plots
    )
    header, *rows = done.rows
    assert header == ["image", "x", "y", "w", "h", "score"]
    assert [row[0] for row in rows] == [str(image)] * 2 + [str(twin)] * 2
    boxes = np.array([row[1:5] for row in rows], dtype=float)
    assert overlaps(boxes, figures.scene(100).boxes).max(axis=0).min() > 0.7
    assert "gone.png" in done.err
    assert len(list(plots.glob("scene100*.png"))) == 2
    assert svmstudio(capsys, "detector run", detector, image, "--threshold 50").rows == [header]
    assert len(svmstudio(capsys, "detector run", detector, image, "--threshold -1").rows) > 3


def test_evaluate_reports_and_draws_the_curve(capsys, tmp_path, detector, unseen):
    result = svmstudio(capsys, "detector evaluate --json", detector, *unseen).json
    assert (result["n_scenes"], result["n_objects"]) == (6, 12)
    assert result["curve"]["recall"][-1] >= result["average_precision"] > 0.9
    done = svmstudio(capsys, "detector evaluate", detector, *unseen, "--plot", tmp_path / "c.svg")
    assert f"{result['average_precision']:.3f} at IoU 0.5" in done.out
    assert "<svg" in (tmp_path / "c.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train -o d.json", "either --scenes and --boxes"),
        ("train --scenes unseen --positives unseen -o d.json", "either --scenes and --boxes"),
        ("train --scenes nowhere --boxes unseen.csv -o d.json", "Cannot read the folder"),
        ("train --scenes unseen --boxes unseen.csv -o unseen.csv", "twice"),
        ("train --scenes unseen --boxes unseen.csv -o d.json", "No image that unseen.csv names"),
        ("train --scenes unseen --boxes unseen.csv -o d.json --window 30x50", "multiples"),
        ("train --scenes unseen --boxes unseen.csv -o d.json -C 0", "C cannot be"),
        ("train --positives unseen --negatives unseen -o d.json", "no usable image"),
        ("run ready.json unseen.csv", "No image could be used"),
        ("run unseen.csv unseen", "not an SVM Studio detector"),
        ("run ready.json unseen --plot unseen.csv", "Cannot make the folder"),
    ],
)
@pytest.mark.usefixtures("detector", "unseen")
def test_bad_input_is_explained(capsys, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    done = svmstudio(capsys, "detector", words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert not (tmp_path / "d.json").exists()
