"""The column's own sections: the classes, then a control for each parameter that is in force."""

from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from svmstudio.base.parameters import (
    MORE_SETTINGS,
    FormulaText,
    Parameter,
    Settings,
    declared,
    in_force,
)
from svmstudio.data.tasks import Task, possible_tasks
from svmstudio.gui.controls.classes import ClassControls
from svmstudio.gui.controls.fields import ChoiceField, Field, FormulaField, WeightsField, make_field
from svmstudio.gui.shell.controls_column import ControlsColumn
from svmstudio.gui.widgets.layouts import row_of, stack
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.learners import LEARNER, LEARNERS, PARAMETERS
from svmstudio.svm.kernels import ALL_KERNELS
from svmstudio.svm.settings import KERNEL, MULTICLASS
from svmstudio.workspace import edits


def install(window: MainWindow) -> None:
    window.extensions["settings"] = SettingsControls(window)


class _Form(QWidget):
    """The fields of one section, in the order of their declaration whenever they are added."""

    def __init__(self, column: ControlsColumn, title: str, parameters: list[Parameter]) -> None:
        super().__init__()
        # A formula stands above its sliders, which come and go as it is typed.
        ordered = sorted(parameters[1:], key=lambda each: not isinstance(each, FormulaText))
        self._names = [parameter.name for parameter in (parameters[0], *ordered)]
        self._parts: dict[QWidget, str] = {}
        self._layout = stack(self, margins=(4, 0, 0, 0), spacing=0)
        is_more = title == MORE_SETTINGS
        name = "training" if is_more else self._names[0]
        self._section = column.add_section(name, title, self, self._parts, expanded=not is_more)

    def add(self, field: Field) -> None:
        self._parts[field] = field.parameter.name
        # Namesakes stand together, so that a control keeps its place from one kernel to the next.
        fields = sorted(self._parts, key=lambda each: self._names.index(self._parts[each]))
        self._layout.insertWidget(fields.index(field), field)
        # Qt has put the new field at the very end of the window's tab order.
        widgets = (widget for each in fields for widget in each.findChildren(QWidget))
        stops = filter(self._is_tab_stop, widgets)
        for before, after in pairwise([self._section.header, *stops]):
            self.setTabOrder(before, after)

    def _is_tab_stop(self, widget: QWidget) -> bool:
        takes_focus = widget.focusPolicy() != Qt.FocusPolicy.NoFocus and not widget.focusProxy()
        return takes_focus and widget.window() is self.window()  # An open list is a window.


class SettingsControls(Extension):
    """A field is made when its parameter first comes into force, which most never do."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._classes = ClassControls(window)
        parts: dict[QWidget, str] = {self._classes: "classes"}
        window.controls.add_section("classes", "Classes", row_of(self._classes), parts)
        self._made: dict[Parameter, Field] = {}
        self.fields: dict[str, Field] = {}  # those in force, by name
        self._shown: tuple[object, ...] | None = None
        self._forms: dict[Parameter, _Form] = {}
        titles = {p: title for p, title in declared(PARAMETERS).items() if title is not None}
        for title in sorted(dict.fromkeys(titles.values()), key=lambda each: each == MORE_SETTINGS):
            parameters = [parameter for parameter in titles if titles[parameter] == title]
            self._forms |= dict.fromkeys(parameters, _Form(window.controls, title, parameters))
        self._workbench.document_changed.connect(self._follow_document)
        self._workbench.figures_changed.connect(self._follow_fit)
        self._follow_document()

    def _field(self, parameter: Parameter) -> Field:
        if parameter not in self._made:
            field = self._made[parameter] = make_field(parameter)
            field.changed.connect(partial(self._change, parameter))
            field.released.connect(self._workbench.end_gesture)
            field.noted.connect(self._window.show_note)
            self._forms[parameter].add(field)
        return self._made[parameter]

    def _change(self, parameter: Parameter, value: Any, gesture: object) -> None:
        changed = edits.change_settings(self._workbench.document, **{parameter.name: value})
        self._workbench.apply(changed, f"Change {parameter.label}", gesture)

    def _follow_document(self) -> None:
        """Most edits only move a point."""
        settings, classes = self._workbench.document.settings, self._workbench.document.data.classes
        features = self._workbench.document.data.features
        if (settings, classes, features) == self._shown:
            return
        self._shown = settings, classes, features
        parameters = (p for p in in_force(PARAMETERS, settings) if p in self._forms)
        fields = {
            p.name: self._field(p) for p in parameters if len(classes) > 2 or p is not MULTICLASS
        }
        if fields != self.fields:
            self.fields = fields
            absent: set[QWidget] = {*self._made.values()}
            absent -= {*fields.values()}
            if self._workbench.document.task == Task.REGRESSION:
                absent.add(self._classes)
            self._window.controls.set_absent(absent)
        self._offer_learners()
        self._offer_kernels(settings[KERNEL])
        for field in fields.values():
            if isinstance(field, WeightsField):
                field.classes = classes
            field.show_value(settings[field.parameter])
            blockers = field.parameter.disabled_if.items()
            field.setDisabled(any(settings.get(name) == value for name, value in blockers))
        self._follow_fit()

    def _offer_kernels(self, chosen: str) -> None:
        if isinstance(field := self.fields.get(KERNEL.name), ChoiceField):
            data = self._workbench.document.training_data
            kinds = ALL_KERNELS.items()
            field.offer([name for name, k in kinds if name == chosen or not k.objection(data)])

    def _offer_learners(self) -> None:
        """Those of one task stand together."""
        if isinstance(field := self.fields.get(LEARNER.name), ChoiceField):
            document = self._workbench.document
            tasks = {document.task, *possible_tasks(document.data)}
            kinds = sorted(LEARNERS.values(), key=lambda kind: list(Task).index(kind.task))
            field.offer([kind.name for kind in kinds if kind.task in tasks])

    def _follow_fit(self) -> None:
        scene = self._workbench.scene
        used = scene.predictor.settings if scene and scene.predictor else Settings()
        for name, field in self.fields.items():
            field.show_used(used.get(name))
            if isinstance(field, FormulaField):
                model = scene.predictor.model if scene and scene.predictor else None
                field.remark.say(model.kernel.remark if model else "")
