"""The bar that chooses how a table with more than two features is drawn, and says how truly."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QRect, QStringListModel, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLabel, QListView, QSizePolicy

from svmstudio.analysis.explanation.features import on_important_features
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import shown
from svmstudio.data.scaling import SCALE
from svmstudio.gui.controls.what_if import WhatIf
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.shell.menus import UNLISTED
from svmstudio.gui.widgets.basic import (
    PlainLabel,
    action_check_box,
    named,
    narrow,
    plain_tooltip,
    push_button,
)
from svmstudio.gui.widgets.layouts import line_up, row_of, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import FOLLOW_UP
from svmstudio.workspace.views import COMPONENTS, VIEWS, view_name
from svmstudio.workspace.views.margin import shown_pair

_COMPONENTS_TIP = "A slice along the first two principal components, where the points spread most"
_TRAIN_TIP = "Keep only the two coordinates shown, so that the plot is the whole model"
_LAY_OUT_TIP = "Arrange the points by the scores of the present model"

_MOST_LINES = 5
_VALUES_IN_SENTENCE = 2
_VALUES_IN_DETAILS = 30
_CAUTION = "The points lie off the slice, so a correct one can seem to be on the wrong side."


def install(window: MainWindow) -> None:
    window.extensions["view bar"] = ViewBar(window)


class ViewBar(QFrame):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._workbench = window, window.workbench
        self._shown: tuple[object, ...] = ()
        self._sliced: object = None  # the features among which axes have been chosen
        self._agreement = ""
        self._rescaling = LatestJob(self)
        self._rescaling.result.connect(self._show_rescaled)
        self._columns, self._classes = QStringListModel(self), QStringListModel(self)
        self.view = named(QComboBox(), "View", "How to draw a model of many features")
        self.view.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.across = _list_of(
            self._columns, "Feature across", "The feature on the horizontal axis"
        )
        self.up = _list_of(self._columns, "Feature up", "The feature on the vertical axis")
        self.first = _list_of(self._classes, "First class", "One class of the pair")
        self.second = _list_of(self._classes, "Second class", "The other class of the pair")
        self.sentence = PlainLabel(wrap=True, muted=True)
        self._add_actions()
        self.what_if = WhatIf(window)
        self.train = push_button("Train on these", _TRAIN_TIP, self._train.trigger)
        self.again = push_button("Lay out again", _LAY_OUT_TIP, self._again.trigger)
        self._arrange()

        self.view.activated.connect(lambda _: self._choose_view(self.view.currentData()))
        self.across.activated.connect(partial(self._choose_axis, 0))
        self.up.activated.connect(partial(self._choose_axis, 1))
        self.first.activated.connect(partial(self._choose_class, 0))
        self.second.activated.connect(partial(self._choose_class, 1))
        self.what_if.changed.connect(self._show_sentence)
        window.stage_changed.connect(self._show_sentence)
        window.add_bar(self)
        self._workbench.document_changed.connect(self._follow)
        self._workbench.figures_changed.connect(self._show_sentence)
        self._follow()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_sentence()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit_sentence()

    def _add_actions(self) -> None:
        window = self._window
        self._menu = window.add_submenu("View", "Dra&w As", group="views")
        choices = {name: (view.title, view.tip) for name, view in VIEWS.items()}
        self._choices = choices | {COMPONENTS: ("Principal components", _COMPONENTS_TIP)}
        self._actions = {
            name: window.add_action(
                self._menu,
                title.title(),
                lambda _, name=name: self._choose_view(name),
                tip=tip,
                checkable=True,
            )
            for name, (title, tip) in self._choices.items()
        }
        add = partial(window.add_action, "View", group=UNLISTED)
        self._again = add("Lay Out A&gain", self._lay_out_again, tip=_LAY_OUT_TIP)
        self._axes = add("Choose A&xes", self.across.showPopup, tip="Choose the slice's features")
        self._train = window.add_action(
            "Data", "Train on These T&wo", self._keep_shown, tip=_TRAIN_TIP, group="reshaping"
        )

    def _follow(self) -> None:
        document = self._workbench.document
        if not document.projection.is_slice and self._shown == (False,):
            return
        self._show_controls()
        is_components = view_name(document) == COMPONENTS
        if not is_components or document.projection.scale in (None, document.settings[SCALE]):
            self._rescaling.cancel()
        else:
            self._rescaling.submit(lambda _: (document, edits.show_components(document)))

    def _show_rescaled(self, result: tuple[Document, Document]) -> None:
        """The components follow a change of scaling, as part of its undo step."""
        before, after = result
        if self._workbench.document is before:
            self._workbench.apply(after, "Change Scaling", FOLLOW_UP)
            self._workbench.end_gesture()

    def _show_controls(self) -> None:
        document = self._workbench.document
        data, projection, name = document.data, document.projection, view_name(document)
        classes = tuple(c for c, n in zip(data.classes, data.class_counts, strict=True) if n)
        offered = [key for key in self._choices if VIEWS.get(key, VIEWS["slice"]).applies(document)]
        is_table = projection.is_slice
        state = (projection, name, classes, document.pair, offered) if is_table else (False,)
        if state == self._shown:
            return
        self._shown = state
        self.setVisible(is_table)
        self._menu.setEnabled(is_table)
        for key, action in self._actions.items():
            action.setChecked(key == name)
            action.setEnabled(is_table and key in offered)
        is_slice = is_table and self._workbench.is_editable
        self._train.setEnabled(is_slice)
        self._axes.setEnabled(is_table and name == "slice")
        self._again.setEnabled(name == "map")
        if not is_table:
            return
        self.view.clear()
        for key in offered:
            title, tip = self._choices[key]
            self.view.addItem(title, key)
            self.view.setItemData(self.view.count() - 1, tip, Qt.ItemDataRole.ToolTipRole)
        self.view.setCurrentIndex(self.view.findData(name))
        self._axes_row.setVisible(name == "slice")
        self._slice_row.setVisible(is_slice)
        self._map_row.setVisible(name == "map")
        self._pair_row.setVisible(has_pairs := name == "margin" and len(classes) > 2)
        if name == "slice":
            self._sliced = data.features
            self._columns.setStringList(data.columns)
            for box, column in zip((self.across, self.up), projection.columns, strict=False):
                box.setCurrentIndex(column)
        if has_pairs:
            self._classes.setStringList(classes)
            pair = shown_pair(document, classes)
            for box, chosen in zip((self.first, self.second), pair, strict=True):
                box.setCurrentIndex(classes.index(chosen))
        self._agreement = ""
        self._show_sentence()

    def _show_sentence(self) -> None:
        document, scene = self._workbench.document, self._workbench.scene
        if not document.projection.is_slice:
            return
        if self._window.stage is not None:
            self._agreement = ""  # It is that of the hidden canvas.
        elif scene is None or not scene.draft or scene.agreement_words:
            self._agreement = scene.agreement_words if scene else ""
        details = remark = scene.placement.caution if scene else ""
        if self._workbench.is_editable:
            remark, details = _slice_sentence(document), _slice_details(document)
        self.sentence.setText(self.what_if.answer or f"{self._agreement} {remark}".strip())
        self.sentence.setToolTip(plain_tooltip(details) if details else "")
        self._fit_sentence(least=self.sentence.height())

    def _choose_view(self, name: str) -> None:
        document, scene = self._workbench.document, self._workbench.scene
        self._shown = ()  # The choice may come to nothing, and the controls must then go back.
        has_axes = bool(document.projection.columns) and self._sliced is document.data.features
        if name == COMPONENTS:
            self._project(lambda before, _: edits.show_components(before))
        elif name != "slice" or has_axes:
            self._workbench.edit("Change View", edits.show_view, name)
        elif scene and (predictor := scene.predictor):
            self._project(lambda before, monitor: on_important_features(before, predictor, monitor))
        else:
            self._workbench.edit("Change View", edits.show_slice)
        self._show_controls()

    def _choose_axis(self, axis: int, column: int) -> None:
        columns = list(self._workbench.document.projection.columns)
        if column == columns[1 - axis]:  # Choosing the other axis's feature swaps the two.
            columns.reverse()
        columns[axis] = column
        self._project(lambda before, _: edits.show_columns(before, *columns))

    def _choose_class(self, side: int, index: int) -> None:
        classes = tuple(self._classes.stringList())
        old = shown_pair(self._workbench.document, classes)
        self._shown = ()
        if classes[index] != old[1 - side]:
            self._workbench.edit("Change View", edits.show_pair, classes[index], old[1 - side])
        self._show_controls()

    def _project(self, change: Callable[[Document, Monitor], Document]) -> None:
        workbench = self._workbench
        before = workbench.document

        def show(changed: Document) -> None:
            # Points may have been edited in the meantime, and those edits must stay.
            if workbench.document.data.features is before.data.features:
                projection = self.what_if.kept_in(changed)
                projected = replace(workbench.document, projection=projection, view=changed.view)
                workbench.apply(projected, "Change View")

        def go_back() -> None:
            self._shown = ()
            self._show_controls()

        task = self._window.run_task("Projecting the points", partial(change, before), show)
        task.rejected.connect(go_back)

    def _lay_out_again(self) -> None:
        self._workbench.when_settled(self._workbench.worker.lay_out)

    def _keep_shown(self) -> None:
        self._workbench.edit("Train on These Two", edits.keep_shown_features)
        self._window.show_note("The model now has these two features only. Undo brings back all.")

    def _arrange(self) -> None:
        progress = JobProgress(self._workbench.worker.layout_job, doing="Laying out the map…")
        self._axes_row = row_of(self.across, QLabel("by"), self.up)
        self._pair_row = row_of(self.first, QLabel("against"), self.second)
        self._map_row = row_of(self.again, progress, None, stretch=progress)
        self._slice_row = row_of(action_check_box("What if", self.what_if.action), self.train)
        row = line_up(None, self.view)
        for part in (self._axes_row, self._pair_row, self._map_row):
            row.addWidget(part, 10)
        row.addStretch(1)
        row.addWidget(self._slice_row)
        stack(self, row, self.sentence, margins=(10, 4, 8, 2), spacing=3)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._fit_sentence()

    def _fit_sentence(self, least: int = 0) -> None:
        """Its words change with every frame, and must not resize the canvas in a drag."""
        if self._window.canvas.pointer.pressed:
            return
        label, metrics = self.sentence, self.fontMetrics()
        room = label.rect() if self.isVisible() else QRect(0, 0, 1 << 16, 0)
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, label.text()).height()
        line = metrics.lineSpacing()
        label.setFixedHeight(min(max(2 * line, needed, least), _MOST_LINES * line))


def _list_of(names: QStringListModel, name: str, tip: str) -> QComboBox:
    box = named(narrow(QComboBox(maxVisibleItems=20), 5), name, tip)
    box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    box.setView(QListView(uniformItemSizes=True))
    box.setModel(names)
    return box


def _slice_sentence(document: Document) -> str:
    features, projection = document.data.features, document.projection
    if projection.through is not None:
        place = f"through {projection.through_name}. Drag its ghost to ask what if."
    elif projection.columns:
        typical = " or commonest values" * any(feature.categories for feature in features)
        values = ", ".join(_held_values(document, _VALUES_IN_SENTENCE))
        place = f"with the others at their means{typical}: {values}"
    else:
        place = "through the mean point."
    return f"This is a slice of all {len(features):,} features, {place}"


def _slice_details(document: Document) -> str:
    if not document.projection.columns:
        return _CAUTION
    return "\n".join([_CAUTION, "Held at:", *_held_values(document, _VALUES_IN_DETAILS)])


def _held_values(document: Document, most: int) -> list[str]:
    """Such as "pH = 3.311" for each column that is not on an axis, then "…" if there are more."""
    projection, held, column = document.projection, [], 0
    for feature in document.data.features:
        for category in feature.categories or (None,):
            value = projection.plane.origin[column]
            if column not in projection.columns and (category is None or value):
                text = f"{value:.4g}" if category is None else shown(category)
                held.append(f"{shown(feature.name)} = {text}")
            column += 1
        if len(held) > most:
            return [*held[:most], "…"]
    return held
