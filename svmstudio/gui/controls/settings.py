"""The column's own sections: the classes, then a control for each parameter that is in force."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from svmstudio.base.parameters import MORE_SETTINGS, Parameter, Settings, declared, in_force
from svmstudio.gui.controls.classes import ClassControls
from svmstudio.gui.controls.fields import Field, WeightsField, make_field
from svmstudio.gui.widgets.layouts import stack
from svmstudio.gui.window import MainWindow
from svmstudio.learners import PARAMETERS
from svmstudio.workspace import edits


def install(window: MainWindow) -> None:
    window.controls.add_section("classes", "Classes", ClassControls(window))
    window.extensions["settings"] = SettingsControls(window)


class SettingsControls(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._workbench = window, window.workbench
        self._all: dict[Parameter, Field] = {}
        self.fields: dict[str, Field] = {}  # those in force, by name
        self._shown: tuple[Settings, tuple[str, ...]] | None = None
        sections: dict[str, list[Parameter]] = {}
        for parameter, title in declared(PARAMETERS).items():
            if title is not None:
                sections.setdefault(title, []).append(parameter)
        for title in sorted(sections, key=lambda title: title == MORE_SETTINGS):
            self._add_section(title, sections[title])
        self._workbench.document_changed.connect(self._follow_document)
        self._workbench.figures_changed.connect(self._follow_fit)
        self._follow_document()

    def _add_section(self, title: str, parameters: list[Parameter]) -> None:
        content, names = QWidget(), [parameter.name for parameter in parameters]
        layout = stack(content, spacing=0)
        layout.setContentsMargins(4, 0, 0, 0)
        parts: dict[QWidget, str] = {}
        # Namesakes stand together, so that a control keeps its place from one kernel to the next.
        for parameter in sorted(parameters, key=lambda each: names.index(each.name)):
            field = self._all[parameter] = make_field(parameter)
            field.changed.connect(partial(self._change, parameter))
            field.released.connect(self._workbench.end_gesture)
            field.noted.connect(self._window.show_note)
            layout.addWidget(field)
            parts[field] = parameter.name
        is_more = title == MORE_SETTINGS
        name = "training" if is_more else names[0]
        self._window.controls.add_section(name, title, content, parts, expanded=not is_more)

    def _change(self, parameter: Parameter, value: Any, gesture: object) -> None:
        changed = edits.change_settings(self._workbench.document, **{parameter.name: value})
        self._workbench.apply(changed, f"Change {parameter.label}", gesture)

    def _follow_document(self) -> None:
        """Most edits only move a point."""
        settings, classes = self._workbench.document.settings, self._workbench.document.data.classes
        if (settings, classes) == self._shown:
            return
        self._shown = settings, classes
        fields = {p.name: self._all[p] for p in in_force(PARAMETERS, settings) if p in self._all}
        if fields != self.fields:
            self.fields = fields
            self._window.controls.set_absent({*self._all.values()} - {*fields.values()})
        for field in fields.values():
            if isinstance(field, WeightsField):
                field.classes = classes
            field.show_value(settings[field.parameter])
            blockers = field.parameter.disabled_if.items()
            field.setDisabled(any(settings.get(name) == value for name, value in blockers))
        self._follow_fit()

    def _follow_fit(self) -> None:
        scene = self._workbench.scene
        used = scene.predictor.settings if scene and scene.predictor else Settings()
        for name, field in self.fields.items():
            field.show_used(used.get(name))
