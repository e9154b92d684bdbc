"""The panel that draws the points from a known distribution, changed by typing or dragging."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QMenu, QPushButton, QToolButton, QWidget

from svmstudio.base.limits import MAX_ROWS
from svmstudio.base.parameters import Number
from svmstudio.gui.drawing.legend import class_icon
from svmstudio.gui.widgets.basic import (
    PlainLabel,
    action_check_box,
    icon,
    named,
    narrow,
    push_button,
)
from svmstudio.gui.widgets.layouts import ScrollingArea, row_of, stack
from svmstudio.gui.widgets.numbers import NumberEdit, number_edit
from svmstudio.gui.window import MainWindow
from svmstudio.plot.marks import Handle
from svmstudio.theory.distribution import (
    LARGEST_VALUE,
    MOST_NOISE,
    PRESETS,
    SMALLEST_SPREAD,
    Component,
    Distribution,
)
from svmstudio.theory.pictures import Grip, grips
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import (
    DEFAULT_COUNT,
    draw_sample,
    shown_distribution,
    use_distribution,
)

PANEL = "Known Distribution"
_HANDLES = "distribution"
_INVITATION = (
    "With points from a distribution that you know, the true risk and the Bayes boundary can be "
    "computed. They replace the points on the canvas; Undo brings those back."
)
_GUIDANCE = "Drag the handles on the canvas, or type. Each change draws the points again."

_whole = partial(Number, whole=True)
_place = partial(Number, low=-LARGEST_VALUE, high=LARGEST_VALUE)
_size = partial(Number, low=SMALLEST_SPREAD, high=LARGEST_VALUE)
_OF_SAMPLE = (
    _whole("count", "Points", low=1, high=MAX_ROWS, tooltip="How many points to draw"),
    _whole(
        "seed", "Seed", low=0, high=999_999, tooltip="The same seed always draws the same points"
    ),
    Number(
        "noise",
        "Label noise",
        low=0,
        high=MOST_NOISE,
        tooltip="The chance that a point is given another class's label",
    ),
)
_OF_COMPONENT = (
    Number(
        "prior",
        "Class prior",
        low=0.001,
        high=0.999,
        tooltip="The share of all points that come from this class",
    ),
    _size("weight", "Weight", tooltip="This Gaussian's weight beside the others of its class"),
    _place("x1", "Mean x1", tooltip="The centre's first coordinate"),
    _place("x2", "Mean x2", tooltip="The centre's second coordinate"),
    _size("along", "σ along", tooltip="The standard deviation along the Gaussian's own axis"),
    _size("across", "σ across", tooltip="The standard deviation across the Gaussian's own axis"),
    Number(
        "angle",
        "Angle",
        low=-360,
        high=360,
        tooltip="The direction of the Gaussian's own axis, in degrees anticlockwise",
    ),
)


class DistributionEditor(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window = window
        self._workbench = window.workbench
        self._places: list[tuple[int, int]] = []  # of each entry in the list of components
        self._chosen = (0, 0)
        self._drawing: tuple[Distribution, int] | None = None  # the last asked for, and its size
        self._guide = PlainLabel(wrap=True, muted=True)
        self.presets = self._presets_button()
        self.forget = push_button(
            "Forget it", "Keep the points, and let go of their distribution", self._forget
        )
        self.edits: dict[str, NumberEdit] = {}
        self.components = named(narrow(QComboBox(), 0), "Gaussian", "The Gaussian to edit")
        self.components.activated.connect(self._choose)
        self.add = self._tool("Add a Gaussian to this class", "mdi6.plus", self._add)
        self.add_class = self._tool("Add a class", "mdi6.shape-plus", self._add_class)
        self.remove = self._tool("Remove this Gaussian", "mdi6.minus", self._remove)

        tools = row_of(
            self.components, self.add, self.remove, self.add_class, stretch=self.components
        )
        self._details = QWidget()
        stack(self._details, self._form(_OF_SAMPLE), tools, self._form(_OF_COMPONENT))
        source = row_of(self.presets, self.forget, stretch=self.presets)
        stack(self, self._guide, source, self._details)
        self._workbench.document_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._window.canvas.pointer.set_handles(_HANDLES, ())

    def _presets_button(self) -> QPushButton:
        tip = "Replace the points by a sample from a ready-made distribution"
        button = push_button("Draw points from", tip)
        menu = QMenu(button)
        for title, distribution in PRESETS.items():
            menu.addAction(title, partial(self._start_from, distribution))
        button.setMenu(menu)
        return button

    def _tool(self, name: str, symbol: str, step: Callable[[], None]) -> QToolButton:
        button = named(QToolButton(), name, name)
        button.setIcon(icon(symbol))
        button.clicked.connect(lambda: self._window.attempt(step))
        return button

    def _form(self, numbers: tuple[Number, ...]) -> QGridLayout:
        form = QGridLayout()
        for index, number in enumerate(numbers):
            edit = self.edits[number.name] = number_edit(number)
            edit.setToolTip(number.tooltip)
            edit.changed.connect(partial(self._typed, number.name))
            row, column = divmod(2 * index, 4)
            form.addWidget(PlainLabel(number.label), row, column)
            form.addWidget(edit, row, column + 1)
        return form

    @property
    def _sample(self) -> tuple[Distribution | None, int]:
        """A change builds on the one before it, even while that is still being drawn."""
        if self._drawing is not None and self._workbench.slow_edits.job.busy:
            return self._drawing
        return self._workbench.document.distribution, len(self._workbench.document)

    @property
    def _distribution(self) -> Distribution:
        distribution = self._sample[0]
        assert distribution is not None  # Without one the fields are hidden.
        return distribution

    def _values(self) -> dict[str, float]:
        """What the fields stand for, unrounded."""
        distribution, (mixture, position) = self._distribution, self._chosen
        component = distribution.mixtures[mixture].components[position]
        return {
            "count": self._sample[1],
            "seed": distribution.seed,
            "noise": distribution.noise,
            "prior": float(distribution.priors[mixture]),
            "weight": component.weight,
            "angle": component.angle,
            **dict(zip(("x1", "x2"), component.mean, strict=True)),
            **dict(zip(("along", "across"), component.spread, strict=True)),
        }

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document = self._workbench.document
        distribution = shown_distribution(document)
        self._guide.setText(_GUIDANCE if distribution else _INVITATION)
        self._details.setVisible(distribution is not None)
        self.forget.setVisible(distribution is not None)
        found = grips(distribution, document.data.classes)
        handles = [Handle(g.at, partial(self._dragged, g), ink=g.ink) for g in found]
        self._window.canvas.pointer.set_handles(_HANDLES, handles)
        if distribution is not None:
            distribution = self._distribution
            self._list_components(distribution)
            self.remove.setEnabled(distribution.without_component(*self._chosen) is not None)
            for name, value in self._values().items():
                self.edits[name].set_value(round(value, 6))

    def _list_components(self, distribution: Distribution) -> None:
        classes = self._workbench.document.data.classes
        self.components.clear()
        self._places = []
        for index, mixture in enumerate(distribution.mixtures):
            swatch = class_icon(classes.index(mixture.name) if mixture.name in classes else index)
            for position in range(len(mixture.components)):
                self.components.addItem(swatch, f"{mixture.name}: Gaussian {position + 1}")
                self._places.append((index, position))
        self._chosen = max(place for place in self._places if place <= self._chosen)
        self.components.setCurrentIndex(self._places.index(self._chosen))

    def _choose(self, entry: int) -> None:
        self._chosen = self._places[entry]
        self._refresh()

    def _draw(
        self, distribution: Distribution, count: int = 0, gesture: object = None, fit: bool = False
    ) -> None:
        def show(drawn: Document) -> None:
            self._workbench.apply(drawn, "Draw from the Distribution", gesture)
            if fit:
                self._window.canvas.fit_view()

        count = count or self._sample[1]
        self._drawing = distribution, count
        self._workbench.make_points(count, lambda d: draw_sample(d, distribution, count), show)

    def _start_from(self, distribution: Distribution) -> None:
        self._draw(distribution, 0 if self._sample[0] else DEFAULT_COUNT, fit=True)

    def _forget(self) -> None:
        self._workbench.edit("Forget the Distribution", use_distribution, None)

    def _typed(self, name: str, value: float) -> None:
        if (distribution := self._sample[0]) is None:
            return
        values = self._values() | {name: value}
        if name == "prior":
            distribution = distribution.with_prior(self._chosen[0], value)
        elif name in ("count", "seed", "noise"):
            distribution = replace(distribution, seed=int(values["seed"]), noise=values["noise"])
        else:
            mean, spread = (values["x1"], values["x2"]), (values["along"], values["across"])
            component = Component(mean, spread, angle=values["angle"], weight=values["weight"])
            distribution = distribution.with_component(*self._chosen, component)
        self._draw(distribution, int(values["count"]))

    def _dragged(self, grip: Grip, to: tuple[float, float]) -> None:
        self._chosen = (grip.mixture, grip.component)
        self._window.attempt(lambda: self._draw(grip.move(to), gesture=self))

    def _add(self) -> None:
        distribution, mixture = self._distribution, self._chosen[0]
        self._chosen = (mixture, len(distribution.mixtures[mixture].components))
        self._draw(distribution.with_another_component(mixture))

    def _add_class(self) -> None:
        distribution = self._distribution
        self._chosen = (len(distribution.mixtures), 0)
        self._draw(distribution.with_another_class())

    def _remove(self) -> None:
        if smaller := self._distribution.without_component(*self._chosen):
            self._draw(smaller)


def install(window: MainWindow) -> None:
    window.add_panel(
        PANEL,
        lambda: DistributionPanel(window),
        icon="mdi6.chart-bell-curve",
        tip="Draw points from Gaussian mixtures, so that theory's true risk can be computed",
        shortcut="Ctrl+D",
        menu="Data",
        group="points",
    )


class DistributionPanel(ScrollingArea):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.editor = DistributionEditor(window)
        bayes = action_check_box("Draw the Bayes boundary", window.action("Bayes Boundary"))
        stack(content := QWidget(), self.editor, bayes, None, margins=None)
        self.setWidget(content)
