"""The one state that the canvas, the controls, the panels and the lessons share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Concatenate, ParamSpec

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Signal

from svmstudio.base.arrays import Floats, Ints
from svmstudio.gui.jobs import delay_timer, end_document_jobs
from svmstudio.gui.scene_worker import SceneWorker
from svmstudio.gui.slow_edits import SlowEdits
from svmstudio.plot.contours import Viewport
from svmstudio.plot.marks import Area, Heatmap, Mark, Markers, Picture
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History
from svmstudio.workspace.layers import point_marks
from svmstudio.workspace.scene import LAYERS, Scene
from svmstudio.workspace.views import same_axes, view_of
from svmstudio.workspace.views.view import Placement, projected
from svmstudio.workspace.work import Work

Arguments = ParamSpec("Arguments")

_READING_MS = 100
_POINTS_WITHIN_A_FRAME = 10_000


@dataclass(frozen=True, kw_only=True)
class Display:
    """Which parts of the picture are shown."""

    regions: bool = True
    boundary: bool = True
    margins: bool = True
    support: bool = True
    misclassified: bool = True
    legend: bool = True
    points: bool = True
    model: bool = True  # False hides all of the SVM, whatever the others say
    point_scale: float = 1.0  # below 1 where a lesson leaves the canvas little room

    @property
    def hidden(self) -> frozenset[str]:
        """The scene's layers that are left out."""
        return frozenset(name for name in LAYERS if not (self.model and getattr(self, name, True)))


class Workbench(QObject):
    document_changed = Signal()  # while points are carried, no faster than numbers can be read
    points_carried = Signal()  # every step of that
    history_replaced = Signal()  # just before the `document_changed` that goes with it
    work_changed = Signal()  # any work has been edited, saved, declared or given up
    scene_changed = Signal()  # every frame
    figures_changed = Signal()  # the same, but in a drag no faster than numbers can be read
    scene_settled = Signal()  # the scene is the final one of the current document
    selection_changed = Signal()
    current_class_changed = Signal()
    overlays_changed = Signal()
    display_changed = Signal()
    inspected_changed = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(document)
        self.scene: Scene | None = None  # the newest, which may lag behind the document
        self.viewport = document.viewport()
        self.selection: Ints = np.empty(0, dtype=np.intp)
        self.current_class = 0
        self.display = Display()
        self._overlays: dict[str, tuple[Mark, ...]] = {}
        self._set_aside: History | None = None
        self._stand_in: Scene | None = None
        self._declared: list[Work[Any]] = []
        self.document_changed.connect(self.work_changed)
        self.slow_edits = SlowEdits(self, lambda: self.document)
        self.is_drafting = False  # the last edit is part of a drag
        self._announcing = False
        self._carrying = self._is_untold = False
        self._telling = delay_timer(self, _READING_MS, self._catch_up)
        self._reading = delay_timer(self, _READING_MS, self.figures_changed.emit)
        self.scene_changed.connect(self._pace_figures)
        self.worker = SceneWorker(self, document, self.viewport)
        self.worker.built.connect(self._show_scene)

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def is_editable(self) -> bool:
        """Whether places on the canvas stand for rows."""
        return view_of(self.document).is_editable

    @property
    def placement(self) -> Placement:
        """Where the canvas has the rows. In an editable view they never wait for a scene."""
        if self.is_editable:
            return projected(self.document)
        if self.scene is None:
            return Placement(points=np.empty((0, 2)), labels=("", ""), has_units=False)
        return self.scene.placement

    @property
    def points(self) -> Floats:
        """The position of each of the document's rows; NaN for one that is not shown."""
        points = self.document.points if self.is_editable else self.placement.points
        count = len(self.document)
        return points if len(points) == count else np.full((count, 2), np.nan)

    def apply(
        self, document: Document, label: str, gesture: object = None, *, draft: bool = True
    ) -> None:
        """Make an edit. Edits in a row with one `gesture` are one undo step, drawn as a `draft`."""
        before = self.document
        self.history.apply(document, label, gesture)
        if document is not before:
            self._announce(before, draft=draft and gesture is not None)

    def edit(
        self,
        label: str,
        change: Callable[Concatenate[Document, Arguments], Document],
        /,
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> None:
        """Apply one of the functions in `edits` to the document, as an undo step of its own."""
        self.apply(change(self.document, *arguments, **options), label)

    def make_points(
        self, count: int, make: Callable[[Document], Document], apply: Callable[[Document], object]
    ) -> None:
        """`make` a document of `count` new points and `apply` it, without holding up a frame."""
        if count <= _POINTS_WITHIN_A_FRAME and not self.slow_edits.job.busy:
            apply(make(self.document))
        else:
            self.slow_edits.submit(make, apply)

    def carry(self, carrying: bool) -> None:
        """Whether the mouse holds points. Controls and panels need not follow its every step."""
        self._carrying = carrying
        self._catch_up()
        self._telling.stop()

    def end_gesture(self) -> None:
        self.slow_edits.when_done(self.history.end_gesture)
        self.slow_edits.when_done(self.worker.finish)

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def open(self, document: Document) -> None:
        """Start afresh from `document`, with nothing to undo."""
        self._set_aside, self._declared = None, []
        self.replace_history(History(document))

    def mark_unsaved(self) -> None:
        self.history.mark_saved(None)
        self.document_changed.emit()

    @property
    def unsaved_work(self) -> list[Work[Any]]:
        """All that the title marks, that quitting asks about and that the autosave copies."""
        works = dict.fromkeys([self.own_history, self.history, *self._declared])
        return [work for work in works if work.unsaved]

    def declare(self, work: Work[Any]) -> None:
        """Count work that is not on the canvas as unsaved, if it is. Call again after a change."""
        self._declared = [w for w in self._declared if w.unsaved and w is not work] + [work]
        self.work_changed.emit()

    def replace_history(self, history: History) -> None:
        self.slow_edits.cancel()
        end_document_jobs(self.parent() or self)
        old, self.history = self.history, history
        if old.is_lesson and old.unsaved and old not in self._declared:
            self._declared.append(old)
        self.scene = None
        self.select(())
        self.set_current_class(0)
        self._announce(old.document, draft=False, replaced=True)

    @property
    def borrowed(self) -> bool:
        return self._set_aside is not None

    @property
    def own_history(self) -> History:
        """The user's own work, even while a lesson has borrowed the canvas."""
        return self.history if self._set_aside is None else self._set_aside

    def borrow(self, work: Document | History) -> None:
        """Set the user's work aside, undo steps included, and show other work."""
        self._set_aside = self.own_history
        history = work if isinstance(work, History) else History(work)
        history.is_lesson = True
        self.replace_history(history)

    def give_back(self) -> None:
        own, self._set_aside = self._set_aside, None
        if own is not None:
            self.replace_history(own)

    @property
    def settled(self) -> bool:
        return self.scene is not None and self.worker.is_final(self.scene)

    def when_settled(self, callback: Callable[[Scene], object]) -> None:
        """Call back with the finished, full-resolution scene of the document as it is now."""
        if self.scene is not None and self.settled:
            callback(self.scene)
        else:
            self.worker.when_final(callback)

    def set_viewport(self, viewport: Viewport, *, draft: bool = False) -> None:
        self.viewport = viewport
        if not self._announcing:
            self.worker.request(self.document, viewport, draft=draft)

    def select(self, rows: ArrayLike) -> None:
        chosen = np.unique(np.asarray(rows, dtype=np.intp))
        chosen = chosen[chosen < len(self.document)]
        if not np.array_equal(chosen, self.selection):
            self.selection = chosen
            self.selection_changed.emit()

    def set_current_class(self, label: int) -> None:
        label = min(label, len(self.document.data.classes) - 1)
        if label != self.current_class:
            self.current_class = label
            self.current_class_changed.emit()

    def set_overlay(self, name: str, marks: Iterable[Mark]) -> None:
        """Draw marks on the canvas and in exported figures. No marks remove the overlay."""
        if marks := tuple(marks):
            self._overlays[name] = marks
        elif self._overlays.pop(name, None) is None:
            return
        self.overlays_changed.emit()

    @property
    def overlay_marks(self) -> tuple[Mark, ...]:
        """They lie in the projection's plane, so no other view shows them."""
        if not (self._overlays and self.is_editable):
            return ()
        return tuple(mark for marks in self._overlays.values() for mark in marks)

    @property
    def inspected(self) -> Scene | None:
        """The scene, unless a lesson shows a step on the way to it."""
        return self._stand_in or self.scene

    def set_inspected(self, scene: Scene | None) -> None:
        if scene is not self._stand_in:
            self._stand_in = scene
            self.inspected_changed.emit()

    def set_display(self, **changes: Any) -> None:
        display = replace(self.display, **changes)
        if display != self.display:
            self.display = display
            self.display_changed.emit()

    def marks(self, scene: Scene | None, points: Iterable[Mark] | None = None) -> tuple[Mark, ...]:
        """All that is drawn, in order. The points are the scene's own unless others are given."""
        if points is None:
            points = point_marks(scene.document, scene.placement.points) if scene else ()
        if (scale := self.display.point_scale) != 1:
            points = [
                replace(m, size=scale * m.size) if isinstance(m, Markers) else m for m in points
            ]
        hidden, overlays = self.display.hidden, self.overlay_marks
        return (
            *(scene.marks_under_points(hidden) if scene else ()),
            *(mark for mark in overlays if isinstance(mark, Area | Heatmap | Picture)),
            *(points if self.display.points else ()),
            *(scene.marks_over_points(hidden) if scene else ()),
            *(mark for mark in overlays if not isinstance(mark, Area | Heatmap | Picture)),
        )

    def _travel(self, step: Callable[[], None]) -> None:
        before, homework = self.document, self.history.homework
        step()
        if self.document is not before or self.history.homework is not homework:
            self._announce(before, draft=False)

    def _announce(self, before: Document, *, draft: bool, replaced: bool = False) -> None:
        self.is_drafting = draft
        is_step = draft and self._carrying and self.document.data.y is before.data.y
        self._is_untold = is_step and self._telling.isActive()
        if self._is_untold:
            self.worker.request(self.document, self.viewport, draft=True)
            self.points_carried.emit()
            return
        if self._carrying:
            self._telling.start()
        if len(self.document) != len(before):
            self.select(())  # The rows' numbers may have shifted.
        self.set_current_class(self.current_class)
        if not same_axes(self.document, before):
            self.scene = None  # It was drawn on other axes.
        # Listeners may move the view; one request then serves both changes.
        self._announcing = True
        self.worker.expect(self.document, self.viewport)
        try:
            if replaced:
                self.history_replaced.emit()
            self.document_changed.emit()
        finally:
            self._announcing = False
            self.worker.request(self.document, self.viewport, draft=draft)
        if self.scene is None:
            self.scene_changed.emit()

    def _catch_up(self) -> None:
        if self._is_untold:
            self._is_untold = False
            self._telling.start()
            self.document_changed.emit()

    def _pace_figures(self) -> None:
        if self.scene is None or not self.scene.draft:
            self._reading.stop()
            self.figures_changed.emit()
        elif not self._reading.isActive():
            self._reading.start()

    def _show_scene(self, scene: Scene) -> None:
        if not same_axes(scene.document, self.document):
            return
        if not scene.draft:
            self._catch_up()  # Later, it would cancel the work that this scene sets going.
        self.scene = scene
        self.scene_changed.emit()
        if self.settled:
            self.scene_settled.emit()
