"""One of the small canvases: the window's points under another model."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from svmstudio.analysis.side_by_side import caption, pane_document
from svmstudio.base.arrays import Ints
from svmstudio.data.tasks import Task
from svmstudio.gui.canvas.canvas import Canvas
from svmstudio.gui.widgets.basic import PlainLabel, icon_button, named, plain_caption
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.workbench import Workbench
from svmstudio.plot.marks import Mark, Markers, Range
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import Entry
from svmstudio.workspace.history import History
from svmstudio.workspace.layers import marker_size, point_marks
from svmstudio.workspace.scene import Scene

_SHRINK = 0.7  # of the markers
_MOST_DIAMONDS = 60  # More would hide the picture, so the other points fade instead.
_FAINT = 0.12


class Mirror(Workbench):
    """Follows the leader's document with an entry's settings, and hands its edits to the leader.

    It has a worker of its own, so a quick model never waits for a slow one.
    """

    def __init__(self, leader: Workbench, entry: Entry, parent: QObject) -> None:
        super().__init__(pane_document(leader.document, entry), parent)
        self._leader, self._entry = leader, entry
        self._edited: Document | None = None
        self._disputed: Ints = np.empty(0, np.intp)
        for signal in (
            leader.selection_changed,
            leader.current_class_changed,
            leader.display_changed,
        ):
            signal.connect(self._follow_state)
        self._follow_state()

    def follow(self) -> None:
        """Raises `InputError` where a loaded model no longer fits the leader's data."""
        before = self.document
        # A gesture goes on only while the document is the very one that it made.
        self.history = History(self._edited or pane_document(self._leader.document, self._entry))
        self._announce(before, draft=self._leader.is_drafting)

    def apply(
        self, document: Document, label: str, gesture: object = None, *, draft: bool = True
    ) -> None:
        if document is not self.document:
            shared = replace(self._leader.document, data=document.data, is_test=document.is_test)
            self._edited = document
            try:
                self._leader.apply(shared, label, gesture, draft=draft)
            finally:
                self._edited = None

    def end_gesture(self) -> None:
        self._leader.end_gesture()
        self.worker.finish()

    def select(self, rows: ArrayLike) -> None:
        self._leader.select(rows)

    def dispute(self, rows: Ints) -> None:
        """Mark the rows on which two models disagree."""
        if not np.array_equal(rows, self._disputed):
            self._disputed = rows
            self.overlays_changed.emit()

    @property
    def overlay_marks(self) -> tuple[Mark, ...]:
        points = self.points[self._disputed[self._disputed < len(self.document)]]
        size = 2.3 * marker_size(self.document)
        marks = Markers(points, "accent", "diamond", size, hollow=True, legend="The two disagree")
        return (marks,) if 0 < len(points) <= _MOST_DIAMONDS else ()

    def marks(self, scene: Scene | None, points: Iterable[Mark] | None = None) -> tuple[Mark, ...]:
        marks = super().marks(scene, points)
        if len(self._disputed) > _MOST_DIAMONDS and self.display.points:
            marks = self._disputed_in_front(marks)
        return tuple(
            replace(mark, size=_SHRINK * mark.size) if isinstance(mark, Markers) else mark
            for mark in marks
        )

    def _disputed_in_front(self, marks: Iterable[Mark]) -> tuple[Mark, ...]:
        is_disputed = np.isin(np.arange(len(self.document)), self._disputed)
        places = np.where(is_disputed[:, np.newaxis], self.points, np.nan)
        faded = (
            replace(mark, opacity=_FAINT, legend="") if isinstance(mark, Markers) else mark
            for mark in marks
        )
        key = Markers(places[:0], "muted", opacity=2 * _FAINT, legend="Faint: the two agree")
        return (*faded, *point_marks(self.document, places), key)

    def _follow_state(self) -> None:
        leader = self._leader
        super().select(leader.selection)
        self.set_current_class(leader.current_class)
        self.set_display(**vars(leader.display))


class LinkedCanvas(Canvas):
    moved = Signal(object, object, bool)  # as `set_view` takes them

    def __init__(self, mirror: Mirror) -> None:
        super().__init__(mirror)
        self.setMinimumSize(120, 100)
        for side in ("left", "bottom"):
            self.hideAxis(side)  # The picture needs their room.
        self.plotItem.layout.setContentsMargins(6, 2, 6, 4)
        self.legend.setParent(self)
        self.legend.hide()  # The panes share one.

    def set_view(self, x_range: Range, y_range: Range, *, moving: bool = False) -> None:
        """Reaches every linked canvas, this one included, through `moved`."""
        self.moved.emit(x_range, y_range, moving)

    def follow_view(self, x_range: Range, y_range: Range, moving: bool) -> None:
        super().set_view(x_range, y_range, moving=moving)

    def _show_legend(self) -> None:
        pass


class Pane(QWidget):
    def __init__(self, leader: Workbench, entry: Entry) -> None:
        super().__init__()
        self.entry, self.mirror = entry, Mirror(leader, entry, self)
        self.canvas = LinkedCanvas(self.mirror)
        self.canvas.setAccessibleName(f"Canvas of {entry.name}")
        self.box = QCheckBox(plain_caption(entry.name))
        # Only classifiers can disagree.
        title = self.box if leader.document.task == Task.CLASSIFICATION else PlainLabel(entry.name)
        named(self.box, entry.name, "Tick two models to see the points on which they disagree")
        self.use = icon_button("mdi6.import", "Load", "Make this the current model")
        self.caption = PlainLabel("Training…", wrap=True, muted=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        for text in (title, self.caption):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.caption.setContentsMargins(8, 0, 4, 0)
        heading = line_up(None, title, self.use, stretch=title, margins=(8, 0, 4, 0))
        stack(self, heading, self.caption, self.canvas, stretch=self.canvas, spacing=0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.mirror.figures_changed.connect(self._show_caption)

    def _show_caption(self) -> None:
        self.caption.setText(caption(self.mirror.scene) if self.mirror.scene else "Training…")
