"""What the controls of the settings have in common."""

from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QWidget

from svmstudio.gui.widgets import PlainLabel
from svmstudio.gui.widgets.layouts import stack
from svmstudio.gui.workbench import Workbench
from svmstudio.svm.settings import Settings
from svmstudio.workspace import edits


class SettingsForm(QWidget):
    """Edits the document's settings, and shows them again whenever they change."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self.parts: dict[str, QWidget] = {}
        self._layout = stack(self, spacing=0)
        self._layout.setContentsMargins(4, 0, 0, 0)
        self._shown: tuple[Settings, tuple[str, ...]] | None = None
        workbench.document_changed.connect(self._follow_document)

    @property
    def settings(self) -> Settings:
        return self.workbench.document.settings

    def refresh(self) -> None:
        raise NotImplementedError

    def _follow_document(self) -> None:
        """Most edits only move a point."""
        shown = self.settings, self.workbench.document.data.classes
        if shown != self._shown:
            self._shown = shown
            self.refresh()

    def change(self, what: str, gesture: object = None, **changes: Any) -> None:
        changed = edits.change_settings(self.workbench.document, **changes)
        self.workbench.apply(changed, f"Change {what}", gesture)

    def add_part(self, name: str, *rows: QWidget) -> None:
        """A lesson shows or hides the part; its rows stay free to hide themselves."""
        part = self.parts[name] = QWidget()
        layout = stack(part, spacing=0)
        for row in rows:
            layout.addWidget(row)
        self._layout.addWidget(part)


def form_row(*cells: QWidget | str, tip: str = "", padding: int = 3) -> QWidget:
    """A line of widgets and captions. The second cell takes the spare width."""
    row = QWidget(toolTip=tip)
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, padding, 0, padding)
    for index, cell in enumerate(cells):
        layout.addWidget(PlainLabel(cell) if isinstance(cell, str) else cell, int(index == 1))
    return row
