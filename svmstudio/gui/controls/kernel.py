"""The choice of kernel, its formula and its parameters."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from svmstudio.gui.controls.form import SettingsForm, form_row
from svmstudio.gui.widgets import LogSlider, NumberEdit, PlainLabel
from svmstudio.gui.widgets.choice import Choice
from svmstudio.gui.workbench import Workbench
from svmstudio.svm.kernels import KERNELS
from svmstudio.svm.settings import MAX_DEGREE, gamma_from_sigma, sigma_from_gamma

# γ's slider reaches this factor either side of its middle.
_GAMMA_REACH = 1e3


class KernelControls(SettingsForm):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.kernel = Choice("Kernel", {name: kernel.title for name, kernel in KERNELS.items()})
        self.formula = PlainLabel(muted=True)
        self.formula.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.gamma = LogSlider("γ", 1 / _GAMMA_REACH, _GAMMA_REACH)
        self._gamma_middle = 1.0
        self.gamma.set_value(self._gamma_middle)
        self.automatic = QCheckBox("γ from the data")
        self.automatic.setToolTip("γ = 1 / (number of features × variance of the data)")
        self.sigma = NumberEdit(
            "σ", 1.0, accepts=lambda value: 1e-150 < value < 1e150, expected="a positive number"
        )
        self.degree = QSpinBox(maximum=MAX_DEGREE)
        self.degree.setKeyboardTracking(False)
        self.degree.setAccessibleName("Degree")
        self.degree.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.coef0 = NumberEdit("r")

        gamma_tip = "The kernel's scale: a larger γ lets the boundary bend more sharply"
        self._sigma_row = form_row(
            "σ", self.sigma, tip="The width of the bell: γ = 1 / (2σ²)", padding=0
        )
        self._rows = {
            "gamma": [
                form_row("γ", self.gamma, tip=gamma_tip),
                form_row(self.automatic, QWidget(), self._sigma_row),
            ],
            "degree": [form_row("Degree d", QWidget(), self.degree, tip="The polynomial's degree")],
            "coef0": [form_row("Constant r", QWidget(), self.coef0, tip="Also known as coef0")],
        }
        kernel_row = form_row(self.kernel, tip="How the similarity of two points is measured")
        self.add_part("kernel", kernel_row, form_row(self.formula))
        for name, rows in self._rows.items():
            self.add_part(name, *rows)

        self.kernel.activated.connect(
            lambda: self.change("Kernel", kernel=self.kernel.currentData())
        )
        self.gamma.changed.connect(lambda value: self.change("γ", self.gamma.gesture, gamma=value))
        self.sigma.changed.connect(lambda value: self.change("σ", gamma=gamma_from_sigma(value)))
        self.automatic.clicked.connect(
            lambda on: self.change("γ", gamma="scale" if on else self.gamma.value)
        )
        self.degree.valueChanged.connect(lambda value: self.change("Degree", degree=value))
        self.coef0.changed.connect(lambda value: self.change("r", coef0=value))
        workbench.figures_changed.connect(self._show_gamma)
        self.refresh()

    def refresh(self) -> None:
        settings = self.settings
        kernel = KERNELS[settings.kernel]
        self.kernel.show_value(settings.kernel)
        self.formula.setText(f"K(x, z) = {kernel.formula}")
        for name, rows in self._rows.items():
            for row in rows:
                row.setHidden(name not in kernel.parameters)
        self._sigma_row.setHidden(not kernel.uses_distance)
        self.automatic.setChecked(isinstance(settings.gamma, str))
        with QSignalBlocker(self.degree):
            self.degree.setValue(settings.degree)
        self.coef0.set_value(settings.coef0)
        self._show_gamma()

    def _show_gamma(self) -> None:
        gamma, scene = self.settings.gamma, self.workbench.scene
        if isinstance(gamma, str):
            # A rule gives a number only in a fit.
            if scene is None or scene.model is None:
                self.gamma.edit.show_nothing()
                self.sigma.show_nothing()
                return
            gamma = scene.model.kernel.gamma
        if (
            gamma > 0
            and not 0.99 / _GAMMA_REACH <= gamma / self._gamma_middle <= 1.01 * _GAMMA_REACH
        ):
            self._gamma_middle = min(max(gamma, 1e-290), 1e290)
            self.gamma.set_range(
                self._gamma_middle / _GAMMA_REACH, self._gamma_middle * _GAMMA_REACH
            )
        self.gamma.set_value(gamma)
        self.sigma.set_value(sigma_from_gamma(gamma))
