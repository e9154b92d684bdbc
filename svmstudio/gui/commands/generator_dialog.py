"""Chooses a generated set of points. The canvas itself is the preview."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QSpinBox

from svmstudio.base.limits import MAX_ROWS
from svmstudio.base.parameters import Settings
from svmstudio.data.generators import GENERATORS, MOST_NOISE
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.gui.widgets import PlainLabel
from svmstudio.gui.widgets.choice import DropDown
from svmstudio.gui.window import MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.samples import generate

_LABEL = "Generate Points"


class GeneratorDialog(QDialog):
    """Everything tried in one visit is one undo step, which Cancel takes back."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, modal=True)
        self._window = window
        self._visit = object()
        self._shown: Document | None = None
        self.setWindowTitle(_LABEL)
        self.setMinimumWidth(window.controls.sizeHint().width() - 4)
        self.shape = DropDown("Shape", {name: shape.title for name, shape in GENERATORS.items()})
        self._description = PlainLabel(wrap=True, muted=True)
        self._description.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.count = QSpinBox(minimum=2, maximum=MAX_ROWS, value=200, singleStep=50)
        self.noise = QDoubleSpinBox(maximum=MOST_NOISE, singleStep=0.05)
        self.seed = QSpinBox(maximum=2**31 - 1)
        form = QFormLayout(self)
        form.addRow("S&hape", self.shape)
        form.addRow(self._description)
        for caption, field, tip in (
            ("&Points", self.count, "How many points"),
            ("&Noise", self.noise, "The standard deviation of the jitter added to each point"),
            ("&Seed", self.seed, "The same seed gives the same points"),
        ):
            field.setKeyboardTracking(False)
            field.setToolTip(tip)
            field.setAccessibleName(caption[1:])
            form.addRow(caption, field)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        form.addRow(buttons)
        self._choose_shape()

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.rejected.connect(self._take_back)
        self.shape.currentIndexChanged.connect(self._choose_shape)
        for field in (self.count, self.noise, self.seed):
            field.valueChanged.connect(self._generate)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._visit = object()
            toolbar = self._window.menus.toolbar
            self.move(toolbar.mapToGlobal(QPoint(2, toolbar.height() + 24)))  # Off the canvas.
            self._generate()

    def _choose_shape(self) -> None:
        generator = GENERATORS[self.shape.currentData()]
        self._description.setText(generator.description)
        self.noise.setValue(generator.noise)
        self._generate()

    def _generate(self) -> None:
        if not self.isVisible():
            return
        workbench = self._window.workbench
        # Weights by class name belong to the classes that are being replaced.
        settings = workbench.document.settings
        if isinstance(settings[CLASS_WEIGHT], tuple):
            settings = settings | Settings(class_weight=None)
        choices = self.count.value(), self.noise.value(), self.seed.value()
        self._shown = generate(self.shape.currentData(), *choices, settings)
        workbench.apply(self._shown, _LABEL, self._visit)

    def _take_back(self) -> None:
        if self._window.workbench.document is self._shown:
            self._window.workbench.undo()
