"""Help ▸ Find a Command: every command with its key, narrowed as the user types."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPalette, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
)

from svmstudio.gui.shell.menus import Command, keys_of
from svmstudio.gui.widgets.basic import PlainLabel, icon, named
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED, stack
from svmstudio.gui.window import MainWindow

_SIZE_IN_LINES = (38, 28)
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_IDLE = "It does not apply now."


def install(window: MainWindow) -> None:
    window.add_action(
        "Help",
        "&Find a Command…",
        lambda: CommandFinder(window).open(),
        tip="Search every command, panel and tool",
        icon="mdi6.magnify",
        shortcut="Ctrl+F",
    )


def matching(commands: list[Command], query: str) -> list[Command]:
    """Those that hold every word. The usable come first, and among them those named so."""
    words = query.casefold().split()

    def holds(command: Command) -> bool:
        parts = _name(command), command.place, command.action.toolTip(), keys_of(command.action)
        return all(word in " ".join(parts).casefold() for word in words)

    def rank(command: Command) -> tuple[bool, int, bool]:
        name = _name(command).casefold()
        starts = name.startswith(" ".join(words))
        return not command.applies, sum(word not in name for word in words), not starts

    return sorted(filter(holds, commands), key=rank)


class CommandFinder(QDialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Find a Command")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._commands = list(window.menus.commands())
        self.found: list[Command] = []
        self.query = named(QLineEdit(placeholderText="What do you want to do?"), "Search")
        self.query.addAction(icon("mdi6.magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.list = named(QTreeWidget(columnCount=3), "Commands")
        self.list.setRootIsDecorated(False)
        self.list.setObjectName("commandList")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHeaderHidden(True)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.about = PlainLabel(wrap=True, muted=True)
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        line = self.fontMetrics().lineSpacing()
        self.about.setFixedHeight(2 * line)
        stack(self, self.query, self.list, self.about, stretch=self.list, margins=None)
        self.resize(*(line * lines for lines in _SIZE_IN_LINES))
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 4 * line)))

        self.query.installEventFilter(self)
        self.query.textChanged.connect(self._search)
        self.query.returnPressed.connect(self._run)
        self.list.itemClicked.connect(self._run)
        self.list.currentItemChanged.connect(self._describe)
        self._search("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrows move through the list while the typing goes on."""
        if isinstance(event, QKeyEvent) and event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _search(self, query: str) -> None:
        self.list.clear()
        self.found = matching(self._commands, query)
        blank = QPixmap(16, 16)
        blank.fill(QColor(Qt.GlobalColor.transparent))
        muted = self.palette().color(QPalette.ColorRole.PlaceholderText)
        faint = self.palette().color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text)
        for command in self.found:
            action = command.action
            item = QTreeWidgetItem(self.list, [_name(command), command.place, keys_of(action)])
            item.setIcon(0, QIcon(blank) if action.icon().isNull() else action.icon())
            item.setTextAlignment(2, RIGHT_ALIGNED)
            item.setForeground(1, muted)
            for column in range(0 if command.applies else 3):
                item.setForeground(column, faint)
        if (first := self.list.topLevelItem(0)) is not None:
            self.list.setCurrentItem(first)
        self._describe()

    def _chosen(self) -> Command | None:
        row = self.list.currentIndex().row()
        return self.found[row] if 0 <= row < len(self.found) else None

    def _describe(self) -> None:
        if (command := self._chosen()) is None:
            self.about.setText("No command has all these words. Try fewer.")
        else:
            tip = command.action.toolTip().removesuffix(f" ({keys_of(command.action)})")
            self.about.setText(tip if command.applies else f"{tip.rstrip('.')}. {_IDLE}")

    def _run(self) -> None:
        if (command := self._chosen()) and command.applies:
            self.accept()
            command.action.trigger()


def _name(command: Command) -> str:
    """Its text, without the mnemonic. A doubled & is the user's own."""
    return "&".join(part.replace("&", "") for part in command.action.text().split("&&"))
