import base64
import io
import shlex
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from PIL import Image

from svmstudio.analysis.report import report_page
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Feature
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import append_test_rows
from svmstudio.workspace.scene import scene_chart
from tests.analysis.examples import blobs, dataset
from tests.workspace.scenes import scene_of


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts += [text] if text.strip() else []

    def after(self, text, count):
        start = self.texts.index(text) + 1
        return self.texts[start : start + count]


@pytest.fixture
def report(tmp_path):
    def write(data, source="data.csv", test=None):
        document = Document.of_data(data, Settings(kernel="linear", C=10), source=source)
        scene = scene_of(document if test is None else append_test_rows(document, test))
        path, command = tmp_path / "report.html", ["svmstudio", "fit", source]
        page = report_page(
            scene.document, scene.predictor, command, scene_chart(scene), None, Monitor()
        )
        path.write_text(page, encoding="utf-8")
        return Page(path)

    return write


def test_the_page_holds_its_own_figures_and_the_right_scores(report):
    # Of the four test points, one of class A lies on B's side.
    test = dataset([[20, 0], [0, 0], [0, 1], [19, 0]], [0, 1, 1, 1], classes="BA")
    page = report(blobs([10, 10], apart=20), test=test)
    assert page.after("Cross-validated", 3) == ["100.0% ± 0.0", "100.0%", "20"]
    assert page.after("Cross-validated", 7)[3:] == ["Test", "75.0%", "83.3%", "4"]
    assert page.after("True \\ predicted", 8) == ["A", "B", "A", "2", "1", "B", "0", "1"]
    assert page.after("Kernel", 3) == ["Linear: K(x, z) = x·z", "C", "10"]
    assert len(page.links) == 5
    for link in page.links:
        content = base64.b64decode(link.removeprefix("data:image/png;base64,"), validate=True)
        assert Image.open(io.BytesIO(content)).width >= 600


def test_users_names_stay_text(report):
    classes, source = ("<=50K", "<b>R&D</b>"), "</title><i>$5 o'clock.csv"
    features = (Feature("a<b"), Feature("<u>&amp;"))
    data = replace(blobs([10, 10]), classes=classes, features=features, label_name="<s>")
    page = report(data, source)
    assert not page.tags & {"b", "i", "u", "s"}
    assert {*classes, source, "<s>", "a<b, <u>&amp;"} <= set(page.texts)
    assert shlex.split(page.after("Reproduce", 1)[0]) == ["svmstudio", "fit", source]


def test_a_class_too_small_to_validate_is_explained_and_leaves_no_nan(report):
    page = report(blobs([4, 1]))
    assert page.after("Cross-validated", 2) == ["–", "–"]
    assert any("class B (1 point)" in text for text in page.texts)
    assert not any("nan" in text.lower() for text in page.texts)
