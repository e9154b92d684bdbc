"""The settings that most visits leave alone: scaling, loss, several classes and class weights."""

import math
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from svmstudio.gui.controls.form import SettingsForm, form_row
from svmstudio.gui.widgets import NumberEdit, PlainLabel, plain_tooltip
from svmstudio.gui.widgets.choice import Choice
from svmstudio.gui.widgets.layouts import stack
from svmstudio.gui.workbench import Workbench

SCALING_TITLES = {"none": "None", "standard": "Standardise", "minmax": "To [−1, 1]"}

# For each field of the settings: its caption, its tooltip, and the titles of its values.
_CHOICES = {
    "scale": (
        "Scaling",
        "Put the features on one scale before fitting; the model keeps the scaling",
        SCALING_TITLES,
    ),
    "loss": (
        "Loss",
        "Whether slack costs C·ξ or C·ξ²",
        {"hinge": "Hinge", "squared_hinge": "Squared hinge"},
    ),
    "multiclass": (
        "Multiclass",
        "With three or more classes: one machine for each pair, or for each class",
        {"ovo": "One-vs-one", "ovr": "One-vs-rest"},
    ),
    "class_weight": (
        "Class weights",
        "Multiplies C for each class; balanced weights favour the small classes",
        {"equal": "Equal", "balanced": "Balanced", "custom": "By class"},
    ),
}


class TrainingControls(SettingsForm):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.choices: dict[str, Choice] = {}
        self.weights: dict[str, NumberEdit] = {}
        self._weight_rows = QWidget()
        self._weight_layout = stack(self._weight_rows, spacing=0)
        for field, (caption, tip, titles) in _CHOICES.items():
            choice = self.choices[field] = Choice(caption, titles)
            choice.setMinimumContentsLength(10)
            choice.setSizeAdjustPolicy(
                Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            choice.activated.connect(lambda _, field=field: self._choose(field))
            rows = [form_row(caption, QWidget(), choice, tip=tip)]
            self.add_part(field, *rows, *[self._weight_rows] * (field == "class_weight"))
        self.refresh()

    def refresh(self) -> None:
        settings = self.settings
        for field in ("scale", "loss", "multiclass"):
            self.choices[field].show_value(getattr(settings, field))
        self.choices["loss"].setEnabled(not settings.hard_margin)
        weights = settings.class_weight
        custom = isinstance(weights, tuple)
        self.choices["class_weight"].show_value("custom" if custom else str(weights or "equal"))
        self._list_weights(self.workbench.document.data.classes if custom else ())
        if isinstance(weights, tuple):
            for name, field_edit in self.weights.items():
                field_edit.set_value(dict(weights).get(name, 1.0))

    def _choose(self, field: str) -> None:
        value = self.choices[field].currentData()
        if value == "custom":
            if isinstance(self.settings.class_weight, tuple):
                return
            value = tuple((name, 1.0) for name in self.workbench.document.data.classes)
        self.change(_CHOICES[field][0].title(), **{field: None if value == "equal" else value})

    def _weigh(self, name: str, weight: float) -> None:
        weights = {other: edit.value for other, edit in self.weights.items()} | {name: weight}
        self.change("Class Weights", class_weight=tuple(weights.items()))

    def _list_weights(self, classes: tuple[str, ...]) -> None:
        if classes == tuple(self.weights):
            return
        while (item := self._weight_layout.takeAt(0)) and (row := item.widget()):
            row.hide()
            row.deleteLater()
        self.weights = {}
        previous: QWidget = self.choices["class_weight"]
        for name in classes:
            edit = self.weights[name] = NumberEdit(
                f"The weight of {name}",
                accepts=lambda value: 0 <= value < math.inf,
                expected="0 or a positive number",
            )
            edit.changed.connect(partial(self._weigh, name))
            caption = PlainLabel(name, muted=True)
            caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._weight_layout.addWidget(form_row(" ", caption, edit, tip=plain_tooltip(name)))
            self.setTabOrder(previous, edit)
            previous = edit
