"""The preview's drop-down lists."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from svmstudio.base.wording import shown
from svmstudio.data.scaling import SCALE
from svmstudio.data.tables import ReadOptions, Selection
from svmstudio.data.tables.datasets import declared_for
from svmstudio.data.tables.table import DECIMAL_MARKS, ROLE_NAMES, SEPARATORS, WAYS
from svmstudio.data.tasks import Task
from svmstudio.gui.importing.draft import Draft
from svmstudio.gui.widgets.basic import named, narrow
from svmstudio.gui.widgets.layouts import line_up

Items = Iterable[tuple[str, Any]]

_AUTOMATIC = ("Automatic", None)
_ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16 LE": "utf-16-le",
    "UTF-16 BE": "utf-16-be",
    "Western (1252)": "cp1252",
    "Central European (1250)": "cp1250",
    "Cyrillic (1251)": "cp1251",
    "Mac Roman": "mac_roman",
    "Chinese (GB 18030)": "gb18030",
    "Chinese (Big5)": "big5",
    "Japanese (Shift JIS)": "cp932",
    "Korean (949)": "cp949",
}
_SCALINGS = {SCALE.text(name): name for name in SCALE.options}
_ROLES = {"label": "Label", "weights": "Weights", "id": "Identifier", "groups": "Groups"}
# These lists are shown only where the file raises the question.
_DOUBTS = {"label_case": "Letter case", "na": "NA", "numerals": "Numerals"}
_TASKS = [("Classes", None), ("A number", "regression"), ("One class", "one-class")]
_COLUMNS_AT_EACH_END = 250


class Choices(QWidget):
    """How the file is read, and what is taken from it. `boxes` holds each list by its title."""

    reading_changed = Signal()
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QComboBox] = {}
        self._forms: dict[str, QFormLayout] = {}
        self._scale_was_chosen = False
        self._columns = line_up(self, spacing=20)

        self._new_column()
        self._add("Sheet", "The sheet of the workbook to read", [])
        self._add("Separator", "What stands between a row's values", _named(SEPARATORS))
        headers = [_AUTOMATIC, ("Yes", True), ("No", False)]
        self._add("Header", "Whether a row names the columns", headers)
        turned = [("In rows", False), ("In columns", True)]
        self._add("Samples", "Transposes a table that has a row for each feature", turned)
        self._new_column()
        self._add("Decimal mark", "Whether a half is 0.5 or 0,5", _named(DECIMAL_MARKS))
        self._add(
            "Encoding", "Change this if letters look wrong", [_AUTOMATIC, *_ENCODINGS.items()]
        )
        for box in self.boxes.values():
            box.activated.connect(self.reading_changed)
        for option, tip in (
            ("label_case", "Whether words such as Yes and yes are merged or kept apart"),
            ("na", "Whether NA in a column of words is a name or a missing value"),
            ("numerals", "Whether classes such as 1.1 and 1.10 are merged or kept apart"),
        ):
            box = self._add(_DOUBTS[option], tip, _named({way: way for way in WAYS[option]}))
            box.activated.connect(self.selection_changed)

        self._new_column()
        task = self._add("Learn", "A classifier, a regression, or a search for outliers", _TASKS)
        label = self._add("Label", "The column that holds the classes or the numbers", [])
        weights = self._add("Weights", "A column that multiplies C for each row", [])
        ids = self._add("Identifier", "A column that names each row", [])
        self._new_column()
        ways = [_AUTOMATIC, ("Skip the row", False), ("Fill with the mean", True)]
        missing = self._add("Missing values", "What becomes of a row with a missing value", ways)
        scale = self._add(
            "Scaling", "Learnt from the rows and kept in the model", _SCALINGS.items()
        )
        groups = self._add("Groups", "Rows that share a value stay together in every split", [])
        for box in (task, label, weights, ids, groups, missing):
            box.activated.connect(self.selection_changed)
        scale.activated.connect(self._keep_scale)

    @property
    def scale(self) -> str:
        return str(self.boxes["Scaling"].currentData())

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(
            separator=self.boxes["Separator"].currentData(),
            header=self.boxes["Header"].currentData(),
            decimal=self.boxes["Decimal mark"].currentData(),
            encoding=self.boxes["Encoding"].currentData(),
            sheet=self.boxes["Sheet"].currentData(),
            transpose=self.boxes["Samples"].currentData(),
        )

    def applied_to(self, selection: Selection) -> Selection:
        roles = {role: self.boxes[title].currentData() for role, title in _ROLES.items()}
        task = Task(self.boxes["Learn"].currentData() or Task.CLASSIFICATION)
        if task != (selection.task or Task.CLASSIFICATION):  # Each task has its own likely label.
            roles["label"], selection = None, replace(selection, task=task)
        features = selection.features
        return replace(
            selection,
            **roles,
            features=features and tuple(name for name in features if name not in roles.values()),
            impute=self.boxes["Missing values"].currentData(),
            **{option: self.boxes[title].currentData() for option, title in _DOUBTS.items()},
        )

    def show_draft(self, draft: Draft) -> None:
        table, options, selection = draft.table, draft.options, draft.selection
        self._select("Separator", options.separator)
        self._select("Header", options.header)
        self._select("Decimal mark", options.decimal)
        self._select("Encoding", options.encoding)
        self._select("Missing values", selection.impute)
        self._select("Learn", selection.task and selection.task.value)
        self._select("Samples", options.transpose)
        way = "fill" if draft.impute else "skip"
        self._say_found("Missing values", way if selection.impute is None else None)
        for option, title in _DOUBTS.items():
            self._select(title, getattr(selection, option))
            self._show(title, draft.asks_about(option))
        if table is not None:
            self._fill("Sheet", [(shown(sheet), sheet) for sheet in table.sheets])
            found = {mark: name for name, mark in SEPARATORS.items()}.get(table.separator or "")
            self._say_found("Separator", found if options.separator is None else None)
            header = "yes" if table.has_header else "no"
            self._say_found("Header", header if options.header is None else None)
        is_workbook = self.boxes["Sheet"].count() > 0
        is_delimited = not is_workbook and (table is None or table.separator is not None)
        self._show("Sheet", is_workbook)
        self._show("Separator", not is_workbook)
        self.boxes["Separator"].setEnabled(is_delimited)
        self.boxes["Encoding"].setEnabled(not is_workbook)
        for title in ("Header", "Decimal mark"):
            self.boxes[title].setEnabled(is_workbook or is_delimited)
        self._list_columns(draft)
        if not self._scale_was_chosen:
            self._select("Scaling", "standard" if draft.advice else "none")

    def _list_columns(self, draft: Draft) -> None:
        profiles = list(draft.profiles)
        label = draft.label
        if len(profiles) > 2 * _COLUMNS_AT_EACH_END:  # A longer list would stall the window.
            middle = slice(_COLUMNS_AT_EACH_END, -_COLUMNS_AT_EACH_END)
            profiles[middle] = [p for p in profiles[middle] if p.name == label or not p.numeric]
        ask = [("Choose…", None)] if label is None else []
        self._fill("Label", [*ask, *((shown(p.name), p.name) for p in profiles)])
        self._select("Label", label)
        data = draft.document.data if draft.document else None
        for role in ROLE_NAMES:
            usual = declared.name if (declared := declared_for(role, profiles)) else "None"
            if role == "id" and data and data.ids is not None and draft.selection.id is None:
                usual = f"Auto: {data.id_name}"
            fitting = [p.name for p in profiles if p.numeric or role != "weights"]
            others = [(shown(name), name) for name in fitting if name != label]
            self._fill(_ROLES[role], [(shown(usual), None), *others])
            self._select(_ROLES[role], getattr(draft.selection, role))

    def _new_column(self) -> None:
        self._form = QFormLayout()
        self._form.setVerticalSpacing(8)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._columns.addLayout(self._form, 1)

    def _add(self, title: str, tip: str, items: Items) -> QComboBox:
        box = self.boxes[title] = named(narrow(QComboBox(), 13), title, tip)
        self._forms[title] = self._form
        self._form.addRow(title, box)
        self._fill(title, items)
        return box

    def _fill(self, title: str, items: Items) -> None:
        self.boxes[title].clear()
        for text, value in items:
            self.boxes[title].addItem(text, value)

    def _select(self, title: str, value: object) -> None:
        box = self.boxes[title]
        box.setCurrentIndex(0 if value is None else max(box.findData(value), 0))

    def _show(self, title: str, visible: bool) -> None:
        self._forms[title].setRowVisible(self.boxes[title], visible)

    def _say_found(self, title: str, found: str | None) -> None:
        self.boxes[title].setItemText(0, f"Auto: {found}" if found else "Automatic")

    def _keep_scale(self) -> None:
        self._scale_was_chosen = True


def _named(values: dict[str, str]) -> Items:
    return [_AUTOMATIC, *((name.capitalize(), value) for name, value in values.items())]
