"""C, from a very soft margin to the hard margin at the slider's end."""

import math

from PySide6.QtWidgets import QCheckBox

from svmstudio.gui.controls.form import SettingsForm, form_row
from svmstudio.gui.widgets import LogSlider
from svmstudio.gui.workbench import Workbench


class PenaltyControls(SettingsForm):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.C = LogSlider("C", 1e-3, 1e5, end_stop=True)
        self.hard = QCheckBox("Hard margin (C = ∞)")
        self.hard.setToolTip("Allow no point inside the margin")
        self._soft_C = 1.0
        tip = (
            "The price of a point inside the margin: a small C gives a wide margin, "
            "a large C few mistakes"
        )
        self.add_part("C", form_row("C", self.C, tip=tip), form_row(self.hard))

        self.C.changed.connect(lambda value: self.change("C", self.C.gesture, C=value))
        self.hard.clicked.connect(lambda on: self.change("C", C=math.inf if on else self._soft_C))
        self.refresh()

    def refresh(self) -> None:
        self.C.set_value(self.settings.C)
        self.hard.setChecked(self.settings.hard_margin)
        if not self.settings.hard_margin:
            self._soft_C = self.settings.C
