"""The menus and the toolbar, which every part of the application adds its actions to."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from svmstudio.gui.widgets.basic import icon as named_icon

Shortcut = str | QKeySequence | QKeySequence.StandardKey

_MENUS = ("&File", "&Edit", "&Data", "&Model", "&View", "&Lessons", "&Help")
_TOOLBAR_PLACES = ("File", "Edit", "Tools", "Data", "Model", "View")
LAST_GROUP = "last"


class _Groups:
    """Keeps each group's actions together, in the order in which the groups were first named."""

    def __init__(self, holder: QMenu | QToolBar) -> None:
        self._holder = holder
        self._ends: dict[str, QAction] = {}

    def add(self, action: QAction, group: str) -> None:
        self._holder.insertAction(self.end_of(group), action)

    def end_of(self, group: str) -> QAction:
        if group not in self._ends:
            last = self._ends.get(LAST_GROUP)
            end = self._ends[group] = QAction(self._holder)
            end.setSeparator(True)
            if last is None:
                self._holder.addAction(end)
            else:
                self._holder.insertAction(self._start_of(last), end)
        return self._ends[group]

    def _start_of(self, end: QAction) -> QAction:
        actions = self._holder.actions()
        index = actions.index(end)
        while index and not actions[index - 1].isSeparator():
            index -= 1
        return actions[index]


class Menus:
    def __init__(
        self, window: QMainWindow, attempt: Callable[[Callable[[], object]], None]
    ) -> None:
        self._window, self._attempt = window, attempt
        self._menus = {title[1:]: self._top_menu(title) for title in _MENUS}
        self._groups: dict[QMenu, _Groups] = {}
        self._actions: dict[str, QAction] = {}

        self.toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(20, 20))
        self.toolbar.setObjectName("toolbar")
        self.toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        window.addToolBar(self.toolbar)
        self._toolbar_groups = _Groups(self.toolbar)
        for name in _TOOLBAR_PLACES:
            self._toolbar_groups.end_of(name).setVisible(False)
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(spacer)

    def add_action(
        self,
        menu: str | QMenu,
        text: str,
        slot: Callable[..., object],
        *,
        tip: str,
        icon: str | None = None,
        shortcut: Shortcut | None = None,
        group: str = "",
        checkable: bool = False,
        toolbar: bool = False,
    ) -> QAction:
        """`slot` takes no argument, or the new state if the action is checkable."""
        action = QAction(text, self._window, checkable=checkable)
        if icon is not None:
            action.setIcon(named_icon(icon))
            action.setIconVisibleInMenu(not checkable)
        if isinstance(shortcut, QKeySequence.StandardKey):
            action.setShortcuts(shortcut)
        elif shortcut is not None:
            action.setShortcut(QKeySequence(shortcut))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{tip} ({keys})" if keys else tip)
        action.triggered.connect(
            lambda checked=False: self._attempt(partial(slot, checked) if checkable else slot)
        )
        self._place(action, menu, group)
        if toolbar:
            self.add_to_toolbar(action, menu if isinstance(menu, str) else "File")
        self._actions[text.replace("&", "").rstrip("….")] = action
        return action

    def add_submenu(self, menu: str | QMenu, text: str, group: str = "") -> QMenu:
        submenu = QMenu(text, self._window, toolTipsVisible=True)
        self._place(submenu.menuAction(), menu, group)
        return submenu

    def add_to_toolbar(
        self, action: QAction, place: str, *, with_text: bool = False
    ) -> QToolButton:
        """Buttons of one place stand together. An unknown place is the far end."""
        if place in _TOOLBAR_PLACES:
            self._toolbar_groups.add(action, place)
            self._toolbar_groups.end_of(place).setVisible(place != "View")
        else:
            self.toolbar.addAction(action)
        button = self.toolbar.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setAccessibleName(action.iconText())
        if with_text:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

    def action(self, text: str) -> QAction:
        """The action with this text, less its & and its ellipsis."""
        return self._actions[text]

    def _top_menu(self, title: str) -> QMenu:
        menu = QMenu(title, self._window, toolTipsVisible=True)
        self._window.menuBar().addMenu(menu)
        return menu

    def _place(self, action: QAction, menu: str | QMenu, group: str) -> None:
        holder = self._menus[menu] if isinstance(menu, str) else menu
        if isinstance(menu, str) or group:
            self._groups.setdefault(holder, _Groups(holder)).add(action, group)
        else:
            holder.addAction(action)  # Its owner may clear and refill a submenu.
