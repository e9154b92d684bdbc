"""Makes docs/pictures from the real window: `.venv/bin/python scripts/make_pictures.py [SCENE...]`.

Each scene gets a new window with no saved settings, and needs no display. It finds menus, buttons
and tabs by the words on them, so a walk whose words are no longer true stops the script.
"""

import argparse
import json
import os
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image, ImageDraw, ImageOps, ImageQt
from PySide6.QtCore import QEvent, QPoint, QProcess, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTabBar,
    QWidget,
)
from scipy.spatial import KDTree
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine

from svmstudio.gui.jobs import DELAY, LatestJob
from svmstudio.gui.launch.application import open_window, start_qt
from svmstudio.gui.window import MainWindow
from svmstudio.svm.warmup import warm_up
from svmstudio.workspace.samples import first_sample

PICTURES = Path(__file__).resolve().parent.parent / "docs" / "pictures"
SIZE = 1180, 680
SCREEN = {"name": "laptop", "x": 0, "y": 0, "width": 1366, "height": 768}
PATIENCE_SECONDS = 300
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NEW_MESSAGES = """\
Are we still on for dinner tomorrow?
You have won a cash prize, reply now to claim it
Sorry, I missed the bus. See you at six
Free entry for today only, text WIN
"""
POINTER = np.array([(0, 0), (0, 19), (5, 15), (8, 22), (11, 20), (8, 14), (14, 14)])


class User:
    """Works one window, and waits after each step until it has nothing left to do."""

    def __init__(self, home):
        os.environ.update({f"XDG_{name}_HOME": str(home) for name in ("CONFIG", "DATA", "STATE")})
        settings = QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat)
        self.home, self.window = home, MainWindow(first_sample(), settings)
        self.workbench, self.canvas = self.window.workbench, self.window.canvas
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*SIZE)
        open_window(self.window, None, None)
        self.menu("View ▸ Theme ▸ Light")

    def wait(self):
        deadline, quiet_turns = time.monotonic() + PATIENCE_SECONDS, 0
        while quiet_turns < 3:
            time.sleep(0.02)  # Unlike Qt's own waits, this lets the workers have the GIL.
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            is_busy = (
                not self.workbench.settled
                or any(each.processId() for each in self.window.findChildren(QProcess))
                or any(job.busy for job in self.window.findChildren(LatestJob))
                or any(timer.isActive() for timer in self.window.findChildren(QTimer, DELAY))
            )
            quiet_turns = 0 if is_busy else quiet_turns + 1
            if self.window.errors or time.monotonic() > deadline:
                raise RuntimeError(self.window.errors or "The window never came to rest.")

    @property
    def front(self):
        """The open dialog, or else the window."""
        return next(filter(QDialog.isVisible, self.window.findChildren(QDialog)), self.window)

    def find(self, kind, matches, words):
        for widget in self.front.findChildren(kind):
            if widget.isVisible() and widget.isEnabled() and matches(widget):
                return widget
        raise LookupError(f"The window shows no {kind.__name__} with “{words}”.")

    def menu(self, path):
        for action, place, applies in self.window.menus.commands():
            if applies and f"{place} ▸ {action.iconText()}" == path:
                action.trigger()
                return self.wait()
        raise LookupError(f"The menus do not offer {path}.")

    def button(self, text):
        return self.find(QAbstractButton, lambda each: each.text().replace("&", "") == text, text)

    def press(self, *texts):
        for text in texts:
            self.button(text).click()
            self.wait()

    def tab(self, text):
        def titles(bar):
            return [bar.isTabVisible(index) and bar.tabText(index) for index in range(bar.count())]

        bar = self.find(QTabBar, lambda each: text in titles(each), text)
        bar.setCurrentIndex(titles(bar).index(text))
        self.wait()

    def choose(self, text):
        """From whichever drop-down list has it."""
        box = self.find(QComboBox, lambda each: each.findText(text) >= 0, text)
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        self.wait()

    def type(self, name, text, *, enter=True):
        """Into the field that a screen reader calls `name`."""
        field = self.find(QWidget, lambda each: is_field(each, name), name)
        field.selectAll()
        QTest.keyClicks(field, text)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
        self.wait()

    def click(self, button, *places):
        """On the canvas, at these coordinates of the data."""
        for place in places:
            QTest.mouseClick(self.canvas.viewport(), button, pos=self.canvas.to_pixel(*place))
        self.wait()

    def generate(self, shape):
        self.menu("Data ▸ Generate Points")
        self.choose(shape)
        self.press("OK")

    def give_file(self, path, name, text):
        """Answer the file dialog of that menu entry with a new file."""
        file = self.home / name
        file.write_text(text, encoding="utf-8")
        with mock.patch.object(QFileDialog, "getOpenFileName", return_value=(str(file), "")):
            self.menu(path)

    def grab(self):
        self.wait()
        picture = ImageQt.fromqpixmap(self.front.grab()).convert("RGB")
        return ImageOps.expand(picture, 1, "#8c8c96")  # A white window needs an edge on a page.

    def shoot(self, name):
        self.window.status.clearMessage()
        QApplication.sendEvent(self.canvas, QEvent(QEvent.Type.Leave))
        picture = self.grab()
        with_palette(picture, palette_of(picture)).save(PICTURES / f"{name}.png", optimize=True)

    def leave(self):
        self.window.close_guards.clear()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def is_field(widget, name):
    is_typed_in = isinstance(widget, QLineEdit | QPlainTextEdit | QSpinBox)
    return is_typed_in and widget.accessibleName() == name


def palette_of(picture, size=255):
    """By k-means. Weighing a colour by the root of its count keeps small marks true."""
    counts, colours = map(np.array, zip(*picture.getcolors(2**24), strict=True))
    means = KMeans(min(size, len(colours)), n_init=1, max_iter=10, random_state=0)
    members = means.fit_predict(colours, sample_weight=np.sqrt(counts))
    palette = means.cluster_centers_.round()
    for flat in sorted(np.flatnonzero(counts > counts.sum() / 500), key=counts.__getitem__):
        palette[members[flat]] = colours[flat]  # Backgrounds keep their exact colour.
    return palette.astype(np.uint8)


def with_palette(picture, palette):
    """Pillow's own mapping drops each channel's last two bits, which tints a white ground."""
    pixels = np.asarray(picture.convert("RGBX")).view(np.uint32)[..., 0]
    colours, places = np.unique(pixels, return_inverse=True)
    nearest = KDTree(palette).query(colours.view(np.uint8).reshape(-1, 4)[:, :3])[1]
    mapped = Image.fromarray(nearest.astype(np.uint8)[places])
    mapped.putpalette(palette.tobytes())
    return mapped


class Film:
    def __init__(self, user):
        self.user, self.frames, self.milliseconds = user, [], []

    def shoot(self, widget, at, milliseconds=85):
        """One frame, with the pointer, which a grab leaves out."""
        frame = self.user.grab()
        corners = POINTER + widget.mapTo(self.user.window, at).toTuple()
        ImageDraw.Draw(frame).polygon(corners.ravel().tolist(), fill="black", outline="white")
        self.frames.append(frame)
        self.milliseconds.append(milliseconds)

    def drag(self, widget, path):
        self.shoot(widget, path[0], 700)
        QTest.mousePress(widget, LEFT, pos=path[0])
        for at in path[1:]:
            QTest.mouseMove(widget, at)
            self.shoot(widget, at)
        QTest.mouseRelease(widget, LEFT, pos=path[-1])

    def save(self, name):
        # One palette for all frames keeps the still parts still, and the file small.
        palette = palette_of(self.frames[0], 128)
        first, *rest = (with_palette(frame, palette) for frame in self.frames)
        path = PICTURES / f"{name}.gif"
        first.save(path, save_all=True, append_images=rest, duration=self.milliseconds, loop=0)


SCENES = {}


def scene(play):
    SCENES[play.__name__] = play
    return play


@scene
def demo(user):
    user.window.resize(1120, 600)
    film, canvas, view = Film(user), user.canvas, user.canvas.viewport()
    user.menu("View ▸ Fit to View")
    film.shoot(view, view.rect().center(), 900)

    points, free = user.workbench.document.points, user.workbench.scene.result.free_support
    start = points[free[np.abs(points[free] - (-0.6, 1)).sum(axis=1).argmin()]]
    turns = np.linspace(0, 2 * np.pi, 15)
    loop = start + np.column_stack([0.5 * np.sin(turns), 0.45 * (np.cos(turns) - 1)])
    film.drag(view, [canvas.to_pixel(*at) for at in loop])

    for at, button in (((2.9, -0.9), LEFT), ((3.3, -0.4), LEFT), ((-3, 1.2), RIGHT)):
        user.click(button, at)
        film.shoot(view, canvas.to_pixel(*at), 700)

    QApplication.sendEvent(canvas, QEvent(QEvent.Type.Leave))
    slider = user.window.extensions["settings"].fields["C"].widget.slider
    share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
    grip = 8 + share * (slider.width() - 16)
    film.drag(slider, [QPoint(int(grip - 28 * x), slider.height() // 2) for x in np.sin(turns)])
    film.save("demo")


@scene
def points_walk(user):
    user.menu("File ▸ New")
    user.click(LEFT, (-3, 1.6), (-2.2, 0.4), (-1.6, 1.9), (-0.9, 0.8), (-2.7, -0.7), (-0.2, 2))
    user.click(RIGHT, (0.6, -0.9), (1.5, 0.3), (2.7, 0.9), (2.9, -0.8), (1.6, -1.9), (-0.1, -2))
    user.choose("Linear")
    user.press("Hard margin (C = ∞)")
    user.shoot("points-margin")
    user.click(LEFT, (1.8, -0.7))
    user.shoot("points-overlap")
    user.press("Hard margin (C = ∞)")
    user.choose("RBF")
    user.menu("Model ▸ Side by Side ▸ Sweep C")
    user.shoot("points-sweep")
    user.press("Close")
    user.type("C", "100")
    user.menu("File ▸ Export Plot")
    user.type("Title", "One stray point", enter=False)
    user.shoot("export")


@scene
def table_walk(user):
    user.menu("Data ▸ Samples ▸ Breast Cancer")
    user.menu("Data ▸ Test Set ▸ Hold Out a Share")
    user.press("OK", "Evaluate")
    user.shoot("table-evaluate")
    user.press("Choose", "Search", "Use the best")
    user.shoot("table-tune")
    user.press("Evaluate")
    user.tab("Threshold")
    user.press("Calibrate")
    user.type("Recall", "0.98")
    user.press("Set")
    user.shoot("table-threshold")
    user.press("Explain")
    user.shoot("table-explain")


@scene
def text_walk(user):
    user.menu("Data ▸ Samples ▸ Messages")
    user.type("Text to classify", "Call now to claim your free lunch", enter=False)
    user.shoot("text-explain")
    user.press("Evaluate")
    user.shoot("text-evaluate")
    user.give_file("Model ▸ Predict a File", "new.txt", NEW_MESSAGES)
    user.front.resize(620, 240)
    user.shoot("predictions")


@scene
def importing(user):
    """A table as a spreadsheet might export it: a title, semicolons, decimal commas and a gap."""
    wine = load_wine()
    rows = [["sample", *wine.feature_names[:5], "cultivar"]]
    for row, (values, label) in enumerate(zip(wine.data, wine.target, strict=True), 1):
        rows.append([f"W{row:03}", *(f"{x:g}".replace(".", ",") for x in values[:5]), "ABC"[label]])
    rows[3][2] = ""
    user.give_file("File ▸ Open", "wine.csv", "\n".join(["Wine analyses", *map(";".join, rows)]))
    user.shoot("import")


@scene
def window(user):
    user.menu("View ▸ Theme ▸ Dark")
    user.generate("Spirals")
    user.type("γ", "3")
    user.shoot("window")


@scene
def views(user):
    user.menu("View ▸ Theme ▸ Dark")
    user.menu("Data ▸ Samples ▸ Digits")
    user.shoot("map")
    user.menu("View ▸ Theme ▸ Light")
    user.press("Explain")
    user.tab("Images")
    user.shoot("explain")


@scene
def evaluation(user):
    user.generate("Imbalanced")
    user.press("Evaluate")
    user.tab("Curves")
    user.shoot("curves")


@scene
def probabilities(user):
    user.generate("Moons")
    user.press("Evaluate")
    user.tab("Threshold")
    user.press("Calibrate")
    user.tab("Reliability")
    user.shoot("reliability")


@scene
def sequences(user):
    user.menu("Data ▸ Samples ▸ DNA Motif")
    user.type("Length k", "6")
    strands = user.workbench.document.data.X[:, 0]
    user.workbench.select([row for row, each in enumerate(strands) if "TATAATGCGC" in each][:2])
    user.shoot("sequences")


@scene
def learners(user):
    user.generate("XOR")
    user.choose("Random forest")
    user.shoot("learners")


@scene
def comparing(user):
    user.generate("Moons")
    user.press("Choose")
    user.tab("Compare")
    user.press("Compare")
    user.press("Side by side")
    user.shoot("compare")


@scene
def kernels(user):
    user.generate("Rings")
    user.choose("Formula")
    user.choose("Rational quadratic")
    user.shoot("formula")


@scene
def family(user):
    random = np.random.default_rng(0)
    x = random.uniform(-4.5, 4.5, 70)
    y = 1.8 * np.sin(x) + 0.2 * x + random.normal(0, 0.3, len(x))
    user.menu("File ▸ New")
    user.click(LEFT, *zip(x, y, strict=True))
    user.choose("ε-SVR")
    user.type("C", "10")
    user.type("γ", "0.3")
    user.type("ε", "0.4")
    user.shoot("regression")


@scene
def inspector(user):
    user.menu("File ▸ New")
    user.choose("Linear")
    user.type("C", "100")
    user.press("Inspector")
    for point in ("1 0 -1", "0 1 -1", "0 -1 -1", "3 1 +1", "3 -1 +1", "6 1 +1"):
        user.type("New point", point)
    user.menu("View ▸ Overlays ▸ Vector w")
    user.menu("View ▸ Fit to View")
    user.shoot("inspector")


@scene
def distribution(user):
    user.menu("Data ▸ Known Distribution")
    presets = user.button("Draw points from").menu().actions()
    next(each for each in presets if each.text() == "Unequal Gaussians").trigger()
    user.shoot("distribution")


@scene
def lessons(user):
    user.menu("Lessons ▸ Open Lesson ▸ 7. Feature maps")
    user.menu("Lessons ▸ Next Step")
    user.press("Finish")
    user.shoot("lesson")


@scene
def own_lesson(user):
    page = (PICTURES.parent / "writing-lessons.md").read_text(encoding="utf-8")
    example = page.split("````")[1].removeprefix("markdown\n")
    user.give_file("Lessons ▸ Open Lesson File", "week3.md", example)
    user.shoot("own-lesson")


@scene
def detector(user):
    user.menu("View ▸ Theme ▸ Dark")
    user.menu("Lessons ▸ Open Lesson ▸ 19. Detecting objects in a photograph")
    user.menu("Lessons ▸ Next Step")
    user.shoot("detector")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    names = parser.parse_args().scenes or list(SCENES)
    if unknown := set(names) - set(SCENES):
        parser.error(f"there is no scene {min(unknown)}; choose from {', '.join(SCENES)}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # Dialogs fit themselves to the screen, and the default one is only 800 pixels wide.
        Path("screen.json").write_text(json.dumps({"screens": [SCREEN]}), encoding="utf-8")
        os.environ["QT_QPA_PLATFORM"] = "offscreen:configfile=screen.json"
        start_qt()
    warm_up()  # Or the first picture's solve time would be that of loading the solver.
    for name in names:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as home:
            user = User(Path(home))
            try:
                SCENES[name](user)
            finally:
                user.leave()


if __name__ == "__main__":
    main()
