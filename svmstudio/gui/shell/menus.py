"""The menus and the toolbar, which every part of the application adds its actions to."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from svmstudio.gui.widgets.basic import icon as named_icon

Shortcut = str | QKeySequence | QKeySequence.StandardKey

LAST_GROUP = "last"
UNLISTED = "unlisted"  # the group of those that have a key or a button, and need no menu entry
# The groups of each menu, in order. Any other comes after them.
_MENUS = {
    "&File": ("open", "save", "export"),
    "&Edit": ("history", "selection", "tools"),
    "&Data": ("import", "points", "test", "reshaping"),
    "&Model": ("solver", "evaluation", "inspector", "model files", "loaded model"),
    "&View": ("panels", "zoom", "views", "layers", "look"),
    "&Lessons": ("open", "step"),
    "&Help": (),
}
_TOOLBAR_PLACES = ("File", "Edit", "Tools", "Data", "Model", "View")


class Command(NamedTuple):
    action: QAction
    place: str  # such as "Data ▸ Samples"; empty if it is in no menu
    applies: bool


class _Groups:
    """Keeps each group's actions together, in the order in which the groups were first named."""

    def __init__(self, holder: QMenu | QToolBar, order: Sequence[str] = ()) -> None:
        self._holder = holder
        self._ends: dict[str, QAction] = {}
        for group in order:
            self.end_of(group)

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
    """A menu leaves out what is disabled. Edit does not, since people look there for the keys."""

    def __init__(
        self, window: QMainWindow, attempt: Callable[[Callable[[], object]], None]
    ) -> None:
        self._window, self._attempt = window, attempt
        self._groups: dict[QMenu, _Groups] = {}
        self._menus = {title[1:]: self._top_menu(title) for title in _MENUS}
        self._submenus: dict[QAction, QMenu] = {}
        self._actions: dict[str, QAction] = {}
        self._unlisted: list[QAction] = []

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
        action.setToolTip(f"{tip} ({keys_of(action)})" if shortcut is not None else tip)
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
        _leave_out_disabled(submenu)
        self._submenus[submenu.menuAction()] = submenu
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

    def commands(self) -> Iterator[Command]:
        """Every one, whether or not a menu shows it now."""
        for name, menu in self._menus.items():
            yield from self._commands_in(menu, name, True)
        for action in self._unlisted:
            yield Command(action, "", action.isEnabled())

    def _commands_in(self, menu: QMenu, place: str, applies: bool) -> Iterator[Command]:
        for action in menu.actions():
            enabled = applies and action.isEnabled()
            if submenu := self._submenus.get(action):
                submenu.aboutToShow.emit()  # Some are filled only then.
                submenu.aboutToHide.emit()
                yield from self._commands_in(submenu, f"{place} ▸ {action.iconText()}", enabled)
            elif not (action.isSeparator() or _is_placeholder(action, menu)):
                yield Command(action, place, enabled)

    def _top_menu(self, title: str) -> QMenu:
        menu = QMenu(title, self._window, toolTipsVisible=True)
        self._window.menuBar().addMenu(menu)
        self._groups[menu] = _Groups(menu, _MENUS[title])
        if title != "&Edit":
            _leave_out_disabled(menu)
        return menu

    def _place(self, action: QAction, menu: str | QMenu, group: str) -> None:
        # Left to guess from the text, macOS moves "Set…" or "Options" to the application's menu.
        action.setMenuRole(QAction.MenuRole.NoRole)
        if not isinstance(menu, str):
            menu.addAction(action)  # Its owner may clear and refill a submenu.
        elif group == UNLISTED:
            self._unlisted.append(action)
            self._window.addAction(action)
        else:
            self._groups[self._menus[menu]].add(action, group)


def keys_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _is_placeholder(action: QAction, menu: QMenu) -> bool:
    """Such as "No Recent Files", which a menu that fills itself makes for itself."""
    return action.parent() is menu and not action.isEnabled()


def _leave_out_disabled(menu: QMenu) -> None:
    """Only while it is open, because Qt does not let an invisible action be enabled."""
    left_out: list[QAction] = []

    def leave_out() -> None:
        for action in menu.actions():
            if action.isVisible() and not (action.isEnabled() or _is_placeholder(action, menu)):
                action.setVisible(False)
                left_out.append(action)

    def put_back() -> None:
        while left_out:
            left_out.pop().setVisible(True)

    menu.aboutToShow.connect(leave_out)
    menu.aboutToHide.connect(put_back)
