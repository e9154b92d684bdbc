"""A slice through the selected row, and a ghost of that row to drag about in it."""

import numpy as np
from PySide6.QtCore import Signal

from svmstudio.base.wording import shown, significant, with_minus
from svmstudio.data.projection import Projection, through_row
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.plot.marks import Arrow, Handle
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import Scene

Position = tuple[float, float]

_NAME = "what if"


class WhatIf(Extension):
    """The ghost is no part of the document, so dragging it edits nothing."""

    changed = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.answer = ""
        self._projection: Projection | None = None
        self._ghost: Position | None = None
        self._job = LatestJob(self, patience_ms=0)
        self._job.result.connect(self._show_answer)
        self.action = window.add_action(
            "View",
            "Slice Through the Selected Row",
            self._switch,
            tip="Slice through the selected row, and drag its ghost to see what it would become",
            group="views",
            checkable=True,
        )
        self._workbench.document_changed.connect(self._follow_document)
        self._workbench.selection_changed.connect(self._follow_selection)
        self._workbench.scene_settled.connect(self._ask)
        self._follow_document()

    def kept_in(self, changed: Document) -> Projection:
        """Its projection, through the same row as the present one."""
        old = self._workbench.document.projection
        if old.through is None or changed.projection is old:
            return changed.projection
        return through_row(changed.projection, old.through, old.through_name)

    def _switch(self, wanted: bool) -> None:
        workbench = self._workbench
        if not wanted:
            workbench.edit("Change View", edits.slice_through_centre)
        elif len(workbench.selection) == 1:
            workbench.edit("Change View", edits.slice_through, int(workbench.selection[0]))
        else:
            self.action.setChecked(False)
            self._window.show_note("Select one row first, to ask what it would become.")

    def _follow_selection(self) -> None:
        workbench = self._workbench
        if self._projection is not None and len(workbench.selection) == 1:
            moved = edits.slice_through(workbench.document, int(workbench.selection[0]))
            workbench.apply(moved, "Change View", gesture=_NAME, draft=False)

    def _follow_document(self) -> None:
        projection = self._workbench.document.projection
        self.action.setEnabled(projection.is_slice and not projection.has_strings)
        is_on = projection.through is not None and self._workbench.is_editable
        if (wanted := projection if is_on else None) is not self._projection:
            self._projection = wanted
            self.action.setChecked(is_on)
            self._move(None)

    def _move(self, to: Position | None) -> None:
        self._ghost, handles, arrows = to, [], []
        if (projection := self._projection) is not None and projection.through is not None:
            x, y = projection.points(projection.through[np.newaxis])[0].tolist()
            tip = f"The ghost of {projection.through_name}. Dragging it changes no data."
            handles = [Handle(to or (x, y), self._move, tip)]
            arrows = [Arrow((x, y), to, "accent", 1.4, legend="What if")] if to else []
        self._window.canvas.pointer.set_handles(_NAME, handles)
        self._workbench.set_overlay(_NAME, arrows)
        self._ask()

    def _ask(self) -> None:
        scene, ghost = self._workbench.scene, self._ghost
        if scene is not None and ghost is not None:
            self._job.submit(lambda _: _answer(scene, ghost))
        elif self.answer or self._job.busy:
            self._job.cancel()
            self._show_answer("")

    def _show_answer(self, text: str) -> None:
        self.answer = text
        self.changed.emit()


def _answer(scene: Scene, ghost: Position) -> str:
    projection, found = scene.document.projection, scene.probe(*ghost)
    if found is None:
        return ""
    names = projection.labels if projection.columns else ("PC1", "PC2")
    values = " and ".join(
        f"{shown(n)} = {significant(v)}" for n, v in zip(names, ghost, strict=True)
    )
    f = "" if found.f is None else f", with f(x) = {with_minus(f'{found.f:+.3f}')}"
    return f"With {values}, {projection.through_name} would be {shown(found.prediction)}{f}."
