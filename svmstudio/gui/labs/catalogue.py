"""The list of lessons, shown while none is open."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from svmstudio.gui.icons import icon
from svmstudio.lessons import COURSES, LESSONS
from svmstudio.lessons.entry import Entry

_NAME = Qt.ItemDataRole.UserRole


def numbered_title(entry: Entry) -> str:
    return f"{list(LESSONS).index(entry.name) + 1}. {entry.title}"


class Catalogue(QListWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setSpacing(3)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Lessons")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.items_by_name: dict[str, QListWidgetItem] = {}
        bold = QFont()
        bold.setBold(True)
        for course, entries in COURSES.items():
            heading = QListWidgetItem(course, self)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFont(bold)
            for entry in entries:
                item = self.items_by_name[entry.name] = QListWidgetItem(numbered_title(entry), self)
                item.setData(_NAME, entry.name)
                item.setToolTip(f"svmstudio --lesson {entry.name}")
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def tick(self, done: Collection[str]) -> None:
        for name, item in self.items_by_name.items():
            item.setIcon(icon("mdi6.check-circle" if name in done else "mdi6.circle-outline"))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, "done" if name in done else "")

    def _choose(self, item: QListWidgetItem) -> None:
        if name := item.data(_NAME):
            self.chosen.emit(name)
