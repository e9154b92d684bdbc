"""The bar that chooses what the canvas shows of a table with more than two features."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QListView,
    QSizePolicy,
)

from svmstudio.base.wording import shown
from svmstudio.data.projection import Projection, default_projection
from svmstudio.data.scaling import SCALE
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.widgets.basic import PlainLabel, named, narrow, plain_tooltip, push_button
from svmstudio.gui.widgets.layouts import stack
from svmstudio.gui.window import MainWindow
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import FOLLOW_UP

_COMPONENTS_TIP = "Show the first two principal components, along which the points spread most"
_TRAIN_TIP = "Keep only the two coordinates shown, so that the picture is the whole model"

_VALUES_IN_SENTENCE = 2
_VALUES_IN_DETAILS = 30
_CAUTION = "The points lie off the slice, so a correct one can seem to be on the wrong side."


def install(window: MainWindow) -> None:
    window.extensions["slice bar"] = SliceBar(window)


class SliceBar(QFrame):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.setObjectName("sliceBar")
        self._window = window
        self._shown: Projection | None = None
        self._rescaling = LatestJob(self)
        self._rescaling.result.connect(self._show_rescaled)
        self._names = QStringListModel(self)
        self.across = self._axis_box("Feature across", "horizontal", "PC1")
        self.up = self._axis_box("Feature up", "vertical", "PC2")
        self.components = named(QCheckBox("Components"), "Principal components", _COMPONENTS_TIP)
        self.train = push_button("Train on these two", _TRAIN_TIP)
        self.sentence = PlainLabel(wrap=True, muted=True)
        self._lay_out()

        add = partial(window.add_action, "Data", group="slice")
        self._menu_entries = (
            add("Choose A&xes", self.across.showPopup, tip="Choose the features on the axes"),
            add(
                "&Principal Components", self._show_components, tip=_COMPONENTS_TIP, checkable=True
            ),
            add("Train on These T&wo", self._keep_shown, tip=_TRAIN_TIP),
        )
        self.across.activated.connect(partial(self._choose_axis, 0))
        self.up.activated.connect(partial(self._choose_axis, 1))
        self.components.clicked.connect(self._show_components)
        self.train.clicked.connect(self._menu_entries[2].trigger)
        window.add_bar(self)
        window.workbench.document_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        document = self._window.workbench.document
        if document.projection is not self._shown:
            self._show_projection(document)
        if document.projection.scale in (None, document.settings[SCALE]):
            self._rescaling.cancel()
        else:
            self._rescaling.submit(lambda _: (document, edits.show_components(document)))

    def _show_rescaled(self, result: tuple[Document, Document]) -> None:
        """The components follow a change of scaling, as part of its undo step."""
        workbench, (before, after) = self._window.workbench, result
        if workbench.document is before:
            workbench.apply(after, "Change Scaling", FOLLOW_UP)
            workbench.end_gesture()

    def _show_projection(self, document: Document) -> None:
        projection = self._shown = document.projection
        self.setVisible(projection.is_slice)
        for entry in self._menu_entries:
            entry.setEnabled(projection.is_slice)
        for toggle in (self.components, self._menu_entries[1]):
            toggle.setChecked(not projection.columns)
        if not projection.is_slice:
            return
        self._names.setStringList(document.data.columns)
        for box, column in zip((self.across, self.up), projection.columns or (-1, -1), strict=True):
            box.setCurrentIndex(column)
        self.sentence.setText(_slice_sentence(document))
        self.sentence.setToolTip(plain_tooltip(_slice_details(document)))

    def _choose_axis(self, axis: int, column: int) -> None:
        columns = list(self._window.workbench.document.projection.columns or (0, 1))
        if column == columns[1 - axis]:  # Choosing the other axis's feature swaps the two.
            columns.reverse()
        columns[axis] = column
        self._project(lambda document: edits.show_columns(document, *columns))

    def _show_components(self, wanted: bool) -> None:
        self._project(edits.show_components if wanted else _on_default_axes)

    def _project(self, change: Callable[[Document], Document]) -> None:
        workbench = self._window.workbench
        before = workbench.document

        def show(changed: Document) -> None:
            # Points may have been edited in the meantime, and those edits must stay.
            if workbench.document.data.features is before.data.features:
                projected = replace(workbench.document, projection=changed.projection)
                workbench.apply(projected, "Change Axes")

        task = self._window.run_task("Projecting the points", lambda _: change(before), show)
        task.rejected.connect(lambda: self._show_projection(workbench.document))

    def _keep_shown(self) -> None:
        self._window.workbench.edit("Train on These Two", edits.keep_shown_features)
        self._window.show_note("The model now has these two features only. Undo brings back all.")

    def _axis_box(self, name: str, direction: str, component: str) -> QComboBox:
        box = narrow(QComboBox(maxVisibleItems=20, placeholderText=component), 6)
        named(box, name, f"The feature on the {direction} axis")
        box.setMaximumWidth(240)
        box.setView(QListView(uniformItemSizes=True))
        box.setModel(self._names)
        return box

    def _lay_out(self) -> None:
        row = QHBoxLayout()
        for text, box in (("Across", self.across), ("Up", self.up)):
            row.addWidget(QLabel(text))
            row.addWidget(box, 10)
        row.addWidget(self.components)
        row.addStretch(1)
        row.addWidget(self.train)
        stack(self, row, self.sentence, margins=(10, 6, 8, 4), spacing=4)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)


def _on_default_axes(document: Document) -> Document:
    return replace(document, projection=default_projection(document.data))


def _slice_sentence(document: Document) -> str:
    features = document.data.features
    if document.projection.columns:
        typical = " or commonest values" * any(feature.categories for feature in features)
        values = ", ".join(_held_values(document, _VALUES_IN_SENTENCE))
        place = f"with the others held at their means{typical}: {values}"
    else:
        place = "along these components, through the mean point."
    return f"The model uses all {len(features)} features. The boundary is a slice {place}"


def _slice_details(document: Document) -> str:
    if not document.projection.columns:
        return _CAUTION
    return "\n".join([_CAUTION, "Held at:", *_held_values(document, _VALUES_IN_DETAILS)])


def _held_values(document: Document, most: int) -> list[str]:
    """Such as "pH = 3.311" for each column that is not on an axis, then "…" if there are more."""
    projection, held, column = document.projection, [], 0
    for feature in document.data.features:
        for category in feature.categories or (None,):
            value = projection.centre[column]
            if column not in projection.columns and (category is None or value):
                text = f"{value:.4g}" if category is None else shown(category)
                held.append(f"{shown(feature.name)} = {text}")
            column += 1
        if len(held) > most:
            return [*held[:most], "…"]
    return held
