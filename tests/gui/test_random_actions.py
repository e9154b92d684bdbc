"""A seeded user who does anything, in any order, and seldom waits for the solver.

A seed always gives the same edits. Only how far each solve has come differs between runs.

For a long run: SVMSTUDIO_STEPS=5000 SVMSTUDIO_SEED=3 scripts/test -s --timeout 0 -k random_actions
"""

import gc
import os
import random
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QMessageBox
from scipy import sparse
from shiboken6 import isValid

from svmstudio.base.parameters import Settings
from svmstudio.data import samples
from svmstudio.data.dataset import Dataset, Target, numbered_features
from svmstudio.data.generators import GENERATORS
from svmstudio.data.tables import Selection, read_text, to_dataset
from svmstudio.data.tasks import Task
from svmstudio.gui.jobs import LatestJob
from svmstudio.learners import LEARNERS
from svmstudio.lessons.courses import built_in_lessons
from svmstudio.svm.report import Status
from svmstudio.svm.settings import KERNEL
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import save_project
from svmstudio.workspace.samples import generate
from svmstudio.workspace.views import COMPONENTS, VIEWS, view_name
from tests.gui.driving import (
    LEFT,
    PLAIN,
    RIGHT,
    SHIFT,
    choose,
    click,
    control,
    drag,
    press,
    settle,
    type_into,
    wait_until,
)

STEPS = int(os.environ.get("SVMSTUDIO_STEPS", "125"))
SEED = int(os.environ.get("SVMSTUDIO_SEED", "0"))
STEPS_BETWEEN_CHECKS = 25
LONG_RUN = 1500

COMMANDS = (
    *["Undo"] * 6,
    *["Redo"] * 2,
    *["Point Tool"] * 3,
    *("Spray Brush", "Eraser", "Box Selection", "Add as Test Points", "Select All", "Select None"),
    *("Delete Points", "Relabel as Current Class", "Swap Training and Test", "Clear Points"),
    *("Add Class", "Remove Class", "Fit to View", "Zoom In", "Zoom Out", "Margins"),
    *("Stop Solving", "Continue Solving", "Leave Lesson", "Leave Lesson", "Generate Points"),
)
KEYS = (
    Qt.Key.Key_1,
    Qt.Key.Key_2,
    Qt.Key.Key_3,
    Qt.Key.Key_Up,
    Qt.Key.Key_Space,
    Qt.Key.Key_Return,
)


def kinds_of_data():
    """A small document of each kind, by name."""
    X = np.random.default_rng(0).normal(size=(36, 12))
    y = np.argsort(np.argsort(X[:, 0] + X[:, 1])) // 12

    def numbers(X, y, classes):
        return Dataset(X, y, tuple(classes), numbered_features(X.shape[1]))

    mixed = "id,size,colour,weight,class\n" + "".join(
        f"r{row},{a:.2f},{'rgb'[row % 3]},{'' if row % 9 == 0 else round(b, 2)},c{y[row]}\n"
        for row, (a, b) in enumerate(X[:, :2])
    )
    tables = {
        "two classes": numbers(X[:, :4], y // 2, "ab"),
        "three classes": numbers(X[:, :4], y, "abc"),
        "categories and gaps": to_dataset(read_text("t", mixed), Selection(impute=True)).dataset,
        "sparse": numbers(sparse.csr_array(X * (X > 0.5)), y // 2, "ab"),
        "a number to predict": replace(numbers(X[:, :4], X[:, 0] ** 2, ""), target=Target.NUMBERS),
        "no label": replace(numbers(X[:, :4], 0 * y, ""), target=Target.NOTHING),
        "text": samples.messages().take(np.arange(0, 60, 2)),
        "sequences": samples.motifs().take(np.arange(0, 120, 5)),
        "trees": samples.attachments().take(np.arange(0, 100, 5)),
    }
    gram = numbers(np.exp(X @ X.T / 12), y // 2, "ab")
    return {
        "points": generate("moons", 40),
        "Gram matrix": Document.of_data(gram, Settings(kernel="precomputed"), source="gram"),
        **{name: Document.of_data(data, source=name) for name, data in tables.items()},
    }


KINDS = kinds_of_data()


class RandomUser:
    def __init__(self, window, folder):
        self.window, self.folder = window, folder
        self.random = random.Random(SEED)
        # Hints come when their jobs end, and would resize the canvas. The spray goes by a clock.
        window.canvas.setFixedSize(480, 400)
        for clock in window.canvas.pointer.findChildren(QTimer):
            clock.setInterval(10**9)

    def act(self):
        weights = {
            self.click: 6,
            self.drag: 6,
            self.command: 8,
            self.key: 3,
            self.choose_setting: 3,
            self.type_setting: 2,
            self.open_file: 1,
            self.open_kind: 1,
            self.choose_learner: 1,
            self.choose_view: 1,
            self.open_lesson: 0.5,
            self.switch_panel: 1,
            self.cancel_work: 0.5,
        }
        self.random.choices(list(weights), list(weights.values()))[0]()
        self.answer_dialogs()

    def place(self):
        """On a point or anywhere in view."""
        if not self.window.workbench.is_editable:
            settle(self.window)  # There the points lie where the model puts them.
        points, view = self.window.workbench.points, self.window.canvas.shown
        points = points[np.isfinite(points).all(axis=1)]
        if len(points) and self.random.random() < 0.4:
            return points[self.random.randrange(len(points))]
        return self.random.uniform(*view.x_range), self.random.uniform(*view.y_range)

    def click(self):
        click(self.window, *self.place(), self.random.choice([LEFT, RIGHT]))

    def drag(self):
        modifier = self.random.choice([PLAIN, PLAIN, PLAIN, SHIFT])
        drag(self.window, self.place(), self.place(), LEFT, modifier, steps=3)

    def command(self):
        self.window.action(self.random.choice(COMMANDS)).trigger()

    def key(self):
        press(self.window, self.random.choice(KEYS))

    def choose_setting(self):
        fields = self.window.extensions["settings"].fields
        names = [name for name, field in fields.items() if isinstance(field.widget, QComboBox)]
        names += ["kernel", "kernel"] * ("kernel" in names)
        self.pick(fields[self.random.choice(names)].widget)

    def pick(self, combo):
        if combo.count():
            choose(combo, combo.itemText(self.random.randrange(combo.count())))

    def choose_learner(self):
        combo = control(self.window, "learner").widget
        self.pick(combo) if self.random.random() < 0.6 else choose(combo, LEARNERS["svm"].title)

    def choose_view(self):
        settle(self.window)  # A slice opens on the features that the model leans on.
        if (bar := self.window.extensions["view bar"]).isVisible():
            self.pick(bar.view)

    def open_kind(self):
        path = self.folder / "kind.svmstudio"
        save_project(self.random.choice(list(KINDS.values())), path)
        self.window.open_path(path)

    def type_setting(self):
        values = {"C": ["0,01", "1", "30", "1e3", "inf", "none"], "gamma": ["0.05", "1", "20"]}
        name = self.random.choice(["C", "C", "gamma"])
        if name in self.window.extensions["settings"].fields:
            type_into(control(self.window, name).widget.edit, self.random.choice(values[name]))

    def open_file(self):
        document = generate(self.random.choice(list(GENERATORS)), 60, seed=self.random.randrange(9))
        path = self.folder / self.random.choice(["a.svmstudio", "b.csv", "damaged.svmstudio"])
        if path.suffix == ".csv":
            rows = zip(*document.points.T, document.data.y, strict=True)
            path.write_text(
                "u,v,w,class\n" + "".join(f"{x},{y},{x * y},c{c}\n" for x, y, c in rows)
            )
        elif path.stem == "damaged":
            path.write_text("{")
        else:
            save_project(document, path)
        self.window.open_path(path)

    def open_lesson(self):
        self.window.lesson_opener(self.random.choice(list(built_in_lessons())))

    def switch_panel(self):
        name = self.random.choice([None, *self.window.panels.names])
        self.window.show_panel(name) if name else self.window.hide_panel()

    def cancel_work(self):
        for job in self.window.findChildren(LatestJob):
            if job is not self.window.workbench.worker.job:
                job.cancel()

    def wait_for_edits(self):
        """For every job whose end changes the document or a dialog, and so the next action."""
        window = self.window
        owners = [window.workbench.slow_edits, *window.findChildren(QDialog)]
        jobs = [job for owner in owners for job in owner.findChildren(LatestJob)]
        jobs += window.extensions["lessons"].findChildren(LatestJob)
        was_busy = any(job.busy for job in jobs)
        wait_until(lambda: not any(isValid(job) and job.busy for job in jobs))
        if was_busy:
            self.wait_for_edits()

    def answer_dialogs(self):
        """Never "Save", whose file dialog would wait for a person."""
        self.wait_for_edits()
        while dialogs := list(filter(QDialog.isVisible, self.window.findChildren(QDialog))):
            dialog = dialogs[-1]
            if isinstance(dialog, QMessageBox):
                buttons = dialog.buttons()
                drop = [b for b in buttons if dialog.buttonRole(b) == QMessageBox.DestructiveRole]
                drop[0].click() if drop else dialog.close()
            else:
                dialog.accept() if self.random.random() < 0.7 else dialog.reject()
            self.wait_for_edits()
        self.window.activateWindow()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def matches_a_cold_fit(window):
    """False where there is nothing to compare: no fit, or no single optimum to agree on."""
    scene = settle(window)
    assert scene.document is window.workbench.document
    assert scene.viewport == window.canvas.shown
    assert set(scene.marks_under_points(window.workbench.display.hidden)) <= set(
        window.canvas.drawn
    )
    if scene.fit is None or scene.document.settings[KERNEL] == "sigmoid":
        return False
    cold = SceneBuilder().solve(scene.document).fit
    if scene.fit.report.status != Status.CONVERGED or cold.report.status != Status.CONVERGED:
        return False
    warm_report, cold_report = scene.fit.report, cold.report
    gaps = warm_report.duality_gap + cold_report.duality_gap
    rounding = 1e-9 * abs(cold_report.dual_objective)
    assert abs(warm_report.dual_objective - cold_report.dual_objective) <= gaps + rounding
    rows = scene.document.training_data.X
    assert scene.model.scores(rows) == pytest.approx(cold.model.scores(rows), abs=0.05, rel=0.05)
    return True


def memory_in_use():
    """Python's blocks, and Qt's widgets, each with the undo steps and panels then alive."""
    gc.collect()
    return sys.getallocatedblocks(), len(QApplication.allWidgets())


def test_a_seed_replays_however_fast_the_solver_is(make_window, tmp_path):
    def trail(is_patient):
        user = RandomUser(window := make_window(), tmp_path)
        for _ in range(STEPS // 3):
            if is_patient:
                settle(window)
            user.act()
            document = window.workbench.document
            yield repr(document.data.X), document.data.y.tolist(), dict(document.settings)

    assert list(trail(is_patient=False)) == list(trail(is_patient=True))


def test_random_actions_with_every_learner_view_and_kind_of_data(window, tmp_path):
    """Chance would miss some in a short run, so each is visited, and the user acts there."""
    user, bench, bar = RandomUser(window, tmp_path), window.workbench, window.extensions["view bar"]
    pairs = [(kind, learner) for kind in KINDS for learner in LEARNERS]
    if STEPS < LONG_RUN:
        suited = {Task.REGRESSION: "a number to predict", Task.ONE_CLASS: "no label"}
        pairs = pairs[SEED % 9 :: 9]
        pairs += [(suited.get(each.task, "three classes"), n) for n, each in LEARNERS.items()]
    fitted, drawn = set(), set()
    for kind, learner in pairs:
        bench.open(edits.change_settings(KINDS[kind], learner=learner))
        user.switch_panel()
        scene = settle(window)
        assert scene.predictor is not None or scene.result.message, (kind, learner)
        if scene.predictor is not None:
            fitted.add(learner)
            views = [bar.view.itemData(index) for index in range(bar.view.count())]
            for view in views if bar.isVisible() else ():
                if view not in drawn or STEPS >= LONG_RUN:
                    choose(bar.view, bar.view.itemText(views.index(view)))
                    drawn.add(view_name(settle(window).document))
        for act in user.random.sample([user.click, user.drag, user.command, user.key], 2):
            act()
            user.answer_dialogs()
        matches_a_cold_fit(window)
    assert fitted == set(LEARNERS)
    assert drawn == {*VIEWS, COMPONENTS}


def test_random_actions(window, tmp_path):
    user, compared, memory = RandomUser(window, tmp_path), 0, []
    for step in range(1, STEPS + 1):
        user.act()
        if step % STEPS_BETWEEN_CHECKS == 0:
            compared += matches_a_cold_fit(window)
            if STEPS >= LONG_RUN:
                memory.append(memory_in_use())
    user.answer_dialogs()
    window.workbench.apply(KINDS["points"], "Start again")
    last = edits.change_settings(window.workbench.document, kernel="rbf", C=5.0)
    last = edits.add_points(last, [user.place(), user.place()], [0, 1])
    window.workbench.apply(edits.mark_test(last, [-1, -2], False), "Finish")
    assert matches_a_cold_fit(window)
    if memory:
        _, middle, end = (np.median(part, axis=0) for part in np.array_split(memory, 3))
        print(f"{compared} comparisons; blocks and widgets: {middle}, then {end}")
        assert (end < 1.15 * middle).all()

    # Quitting in the middle of a solve.
    hard = edits.change_settings(generate("checkerboard", 5000, 0.5), C=1e5, gamma=50.0)
    window.workbench.apply(hard, "Generate")
    window.close_guards.clear()
    assert window.workbench.worker.job.busy
    assert window.close()
    assert not window.workbench.worker.job.busy
