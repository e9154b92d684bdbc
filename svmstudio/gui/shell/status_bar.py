"""The figures of the current fit, the value of f under the cursor, and a long solve's progress."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStatusBar, QWidget

from svmstudio.base.arrays import Floats
from svmstudio.base.wording import counted, covering, with_minus
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.shell.validated import ValidatedAccuracy
from svmstudio.gui.widgets.basic import PlainLabel
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED
from svmstudio.gui.widgets.numbers import format_position
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.workbench import Workbench
from svmstudio.svm.fit import nu_bounds
from svmstudio.workspace.result import Outcome, Result
from svmstudio.workspace.rows import row_verdict
from svmstudio.workspace.scene import Scene, task_figures
from svmstudio.workspace.views import view_of

Position = tuple[float, float]

_FIGURES = {
    "accuracy": "The share of the training points that are classified correctly",
    "validated": "The accuracy on points that were held out of training, over 5 folds. "
    "The balanced accuracy counts every class alike, however rare",
    "test": "The share of the test points that are classified correctly",
    "rmse": "The root of the mean squared error of the training points",
    "test rmse": "The root of the mean squared error of the test points",
    "outliers": "The points outside the outline, where f(x) ≤ 0",
    "nu": "ν lies between the share of the points that break the margin, the outline or the tube, "
    "and the share that are support vectors",
    "support": "The number of points with α > 0",
    "margin": "2/‖w‖ in the kernel's feature space; with several classes, the narrowest",
    "time": "How long the last solve took",
}


class _LabelHolder(QWidget):
    """In a layout, the label would have the whole window laid out again with each new text."""

    def __init__(self) -> None:
        super().__init__()
        self.label = PlainLabel()
        self.label.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.label.resize(event.size())


class StatusBar(QStatusBar):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workbench = workbench
        self.shows_time = True  # not while it would be that of uncompiled code
        self._position: Position | None = None
        self._row: int | None = None  # of a table, under the cursor
        holder = _LabelHolder()
        self.readout = holder.label
        self.addWidget(holder, 1)
        self.progress = JobProgress(workbench.worker.job, "Stop", workbench.worker.stop, "Solving…")
        self.progress.setMinimumWidth(330)
        self.progress.label.setAlignment(RIGHT_ALIGNED)
        self.addPermanentWidget(self.progress)
        self.progress.hide()
        self.figures = {name: PlainLabel() for name in _FIGURES}
        for name, label in self.figures.items():
            label.setToolTip(_FIGURES[name])
            self.addPermanentWidget(label)
            label.hide()

        # A model with many support vectors or classes is too slow to score on the GUI thread.
        self._probe = LatestJob(self, patience_ms=0)
        self._probe.result.connect(self.readout.setText)
        self._validated = ValidatedAccuracy(self, workbench)
        self._validated.changed.connect(self._show_figures)
        workbench.figures_changed.connect(self._show_figures)
        workbench.display_changed.connect(self._show_figures)
        workbench.scene_settled.connect(self._refresh_readout)
        workbench.display_changed.connect(self._refresh_readout)

    def show_position(
        self, position: Position | None, row_at: Callable[[Floats], int | None]
    ) -> None:
        is_table = self._workbench.document.projection.is_slice
        self._position = position
        self._row = row_at(np.array(position)) if position and is_table else None
        self._refresh_readout()

    def sizeHint(self) -> QSize:
        """Always as high as the Stop button, which must not resize the canvas when it appears."""
        return QSize(0, self.progress.sizeHint().height() + 6)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _refresh_readout(self) -> None:
        workbench, position = self._workbench, self._position
        scene = workbench.scene
        if position and scene and workbench.settled and workbench.display.model:
            row = self._row
            self._probe.submit(lambda _: _describe_position(position, row, scene))
        else:
            self._probe.cancel()
            self.readout.setText(
                format_position(*position) if position and workbench.is_editable else ""
            )

    def _show_figures(self) -> None:
        scene = self._workbench.scene
        shown = scene is not None and self._workbench.display.model
        texts = _describe_result(scene.result) if scene and shown else {}
        if not self.shows_time:
            texts.pop("time", None)
        if scene and "accuracy" in texts and scene.document.is_table:
            whose = "Training" if scene.document.model is None else "Loaded model's"
            texts["accuracy"] = f"{whose} {texts['accuracy'].lower()}"
            if self._validated.text:
                texts["validated"] = self._validated.text
        if scene and scene.result.outcome == Outcome.SOLVING:
            texts.pop("margin", None)  # It means little yet, and the Stop button needs the room.
        elif scene and scene.draft and not self.progress.isVisible():
            # A drag keeps the job busy throughout, yet no single solve is long.
            self.progress.set_busy(self._workbench.worker.job.busy)
        for name, label in self.figures.items():
            label.setText(texts.get(name, ""))
            label.setVisible(name in texts)


def _describe_result(result: Result) -> dict[str, str]:
    texts = task_figures(result)
    if result.fit is not None and (shares := nu_bounds(result.fit)):
        texts["nu"] = f"Errors {shares.errors:.0%} ≤ ν ≤ {shares.support:.0%} support"
    if result.accuracy is not None:
        texts["accuracy"] = f"Accuracy {result.accuracy:.1%}"
    if result.test_accuracy is not None:
        texts["test"] = f"Test accuracy {result.test_accuracy:.1%}"
    for name, (scored, total) in (("accuracy", result.coverage), ("test", result.test_coverage)):
        # The training points are all on the canvas, so their number is news only if some are not.
        if name in texts and (scored != total or name == "test"):
            texts[name] += f" ({covering(scored, total)})"
    if (count := result.support_count) is not None:
        texts["support"] = counted(count, "support vector")
    if result.margin_width is not None:
        texts["margin"] = f"Margin width {result.margin_width:.3g}"
    if (seconds := result.seconds) is not None:
        texts["time"] = (
            f"Solve {seconds:.1f} s" if seconds >= 1 else f"Solve {seconds * 1e3:.1f} ms"
        )
    return texts


def _describe_position(position: Position, row: int | None, scene: Scene) -> str:
    """A table's row lies off the picture, so the whole model speaks for it."""
    if row is not None and row < len(scene.document):
        return row_verdict(scene.document, scene.result, row)
    found, is_editable = scene.probe(*position), view_of(scene.document).is_editable
    parts = [format_position(*position)] if is_editable else []
    if found is not None:
        parts += [] if found.f is None else [f"f(x) = {with_minus(f'{found.f:+.3f}')}"]
        parts += [f"Region of {found.prediction}" if scene.placement.title else found.prediction]
        parts += [] if found.probability is None else [f"P = {found.probability:.2f}"]
    return "    ".join(parts)
