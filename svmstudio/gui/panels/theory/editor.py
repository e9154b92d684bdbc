"""Chooses a known distribution and changes it, by typing or by dragging on the canvas."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QMenu,
    QPushButton,
    QToolButton,
    QWidget,
)

from svmstudio.base.limits import MAX_ROWS
from svmstudio.gui.canvas.gestures import Handle
from svmstudio.gui.drawing.legend import class_icon
from svmstudio.gui.widgets.buttons import icon, push_button
from svmstudio.gui.widgets.layouts import row_of, stack
from svmstudio.gui.widgets.numbers import NumberEdit
from svmstudio.gui.widgets.text import PlainLabel
from svmstudio.gui.window import MainWindow
from svmstudio.theory.distribution import (
    LARGEST_VALUE,
    MOST_NOISE,
    PRESETS,
    SMALLEST_SPREAD,
    Component,
    Distribution,
)
from svmstudio.theory.pictures import Grip, grips
from svmstudio.workspace.edits import (
    DEFAULT_COUNT,
    draw_sample,
    shown_distribution,
    use_distribution,
)

_HANDLES = "distribution"
_INVITATION = (
    "With points from a distribution that you know, the true risk and the Bayes boundary can be "
    "computed. They replace the points on the canvas; Undo brings those back."
)
_GUIDANCE = "Drag the handles on the canvas, or type. Each change draws the points again."


@dataclass(frozen=True)
class Selection:
    """A distribution with its sample's size, and the component that is being edited."""

    distribution: Distribution
    count: int
    mixture: int
    position: int

    @property
    def component(self) -> Component:
        return self.distribution.mixtures[self.mixture].components[self.position]

    def with_distribution(self, **changes: Any) -> "Selection":
        return replace(self, distribution=replace(self.distribution, **changes))

    def with_component(self, **changes: Any) -> "Selection":
        component = replace(self.component, **changes)
        changed = self.distribution.with_component(self.mixture, self.position, component)
        return replace(self, distribution=changed)


@dataclass(frozen=True)
class Field:
    name: str
    tip: str
    read: Callable[[Selection], float]
    write: Callable[[Selection, float], Selection]
    low: float = -LARGEST_VALUE
    high: float = LARGEST_VALUE
    whole: bool = False

    def accepts(self, value: float) -> bool:
        return self.low <= value <= self.high and (not self.whole or value.is_integer())

    @property
    def expected(self) -> str:
        return f"a {'whole ' * self.whole}number from {self.low:,g} to {self.high:,g}"


SAMPLE_FIELDS = (
    Field(
        "Points",
        "How many points to draw",
        lambda s: s.count,
        lambda s, count: replace(s, count=int(count)),
        1,
        MAX_ROWS,
        whole=True,
    ),
    Field(
        "Seed",
        "The same seed always draws the same points",
        lambda s: s.distribution.seed,
        lambda s, seed: s.with_distribution(seed=int(seed)),
        0,
        999_999,
        whole=True,
    ),
    Field(
        "Label noise",
        "The chance that a point is given another class's label",
        lambda s: s.distribution.noise,
        lambda s, noise: s.with_distribution(noise=noise),
        0,
        MOST_NOISE,
    ),
)


COMPONENT_FIELDS = (
    Field(
        "Class prior",
        "The share of all points that come from this class",
        lambda s: float(s.distribution.priors[s.mixture]),
        lambda s, prior: replace(s, distribution=s.distribution.with_prior(s.mixture, prior)),
        0.001,
        0.999,
    ),
    Field(
        "Weight",
        "This Gaussian's weight beside the others of its class",
        lambda s: s.component.weight,
        lambda s, weight: s.with_component(weight=weight),
        SMALLEST_SPREAD,
    ),
    Field(
        "Mean x1",
        "The centre's first coordinate",
        lambda s: s.component.mean[0],
        lambda s, x: s.with_component(mean=(x, s.component.mean[1])),
    ),
    Field(
        "Mean x2",
        "The centre's second coordinate",
        lambda s: s.component.mean[1],
        lambda s, y: s.with_component(mean=(s.component.mean[0], y)),
    ),
    Field(
        "σ along",
        "The standard deviation along the Gaussian's own axis",
        lambda s: s.component.spread[0],
        lambda s, along: s.with_component(spread=(along, s.component.spread[1])),
        SMALLEST_SPREAD,
    ),
    Field(
        "σ across",
        "The standard deviation across the Gaussian's own axis",
        lambda s: s.component.spread[1],
        lambda s, across: s.with_component(spread=(s.component.spread[0], across)),
        SMALLEST_SPREAD,
    ),
    Field(
        "Angle",
        "The direction of the Gaussian's own axis, in degrees anticlockwise",
        lambda s: s.component.angle,
        lambda s, angle: s.with_component(angle=angle),
        -360,
        360,
    ),
)


class DistributionEditor(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window = window
        self._workbench = window.workbench
        self._places: list[tuple[int, int]] = []  # of each entry in the list of components
        self._chosen = (0, 0)
        self._guide = PlainLabel(wrap=True, muted=True)
        self.presets = self._presets_button()
        self.forget = push_button(
            "Forget it", "Keep the points, and let go of their distribution", self._forget
        )
        self.edits: dict[Field, NumberEdit] = {}
        sample = self._form(SAMPLE_FIELDS)
        self.components = QComboBox()
        self.components.setAccessibleName("Gaussian")
        self.components.setToolTip("The Gaussian to edit")
        self.components.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.components.activated.connect(self._choose)
        self.add = self._tool("Add a Gaussian to this class", "mdi6.plus", self._add)
        self.add_class = self._tool("Add a class", "mdi6.shape-plus", self._add_class)
        self.remove = self._tool("Remove this Gaussian", "mdi6.minus", self._remove)

        self._details = QWidget()
        details = stack(self._details)
        details.addLayout(sample)
        details.addWidget(row_of(self.components, self.add, self.remove, self.add_class, stretch=0))
        details.addLayout(self._form(COMPONENT_FIELDS))
        layout = stack(self)
        layout.addWidget(self._guide)
        layout.addWidget(row_of(self.presets, self.forget, stretch=0))
        layout.addWidget(self._details)
        self._workbench.document_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._window.canvas.set_handles(_HANDLES, ())

    def _presets_button(self) -> QPushButton:
        button = QPushButton("Draw points from")
        button.setToolTip("Replace the points by a sample from a ready-made distribution")
        menu = QMenu(button)
        for title, distribution in PRESETS.items():
            menu.addAction(title, partial(self._start_from, distribution))
        button.setMenu(menu)
        return button

    def _tool(self, name: str, symbol: str, step: Callable[[], None]) -> QToolButton:
        button = QToolButton()
        button.setIcon(icon(symbol))
        button.setAccessibleName(name)
        button.setToolTip(name)
        button.clicked.connect(lambda: self._window.attempt(step))
        return button

    def _form(self, fields: tuple[Field, ...]) -> QGridLayout:
        form = QGridLayout()
        for index, field in enumerate(fields):
            edit = NumberEdit(field.name, accepts=field.accepts, expected=field.expected)
            edit.setToolTip(field.tip)
            edit.changed.connect(partial(self._typed, field))
            self.edits[field] = edit
            row, column = divmod(2 * index, 4)
            form.addWidget(PlainLabel(field.name), row, column)
            form.addWidget(edit, row, column + 1)
        return form

    @property
    def _selection(self) -> Selection:
        document = self._workbench.document
        assert document.distribution is not None  # Without one the fields are hidden.
        return Selection(document.distribution, len(document), *self._chosen)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document = self._workbench.document
        distribution = shown_distribution(document)
        self._guide.setText(_GUIDANCE if distribution else _INVITATION)
        self._details.setVisible(distribution is not None)
        self.forget.setVisible(distribution is not None)
        handles = [
            Handle(g.at, partial(self._dragged, g), g.ink)
            for g in grips(shown_distribution(document), document.data.classes)
        ]
        self._window.canvas.set_handles(_HANDLES, handles)
        if distribution is not None:
            self._list_components(distribution)
            self.remove.setEnabled(distribution.without_component(*self._chosen) is not None)
            for field, edit in self.edits.items():
                edit.set_value(round(field.read(self._selection), 6))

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

    def _draw(self, distribution: Distribution, count: int = 0, gesture: object = None) -> None:
        drawn = draw_sample(self._workbench.document, distribution, count)
        self._workbench.apply(drawn, "Draw from the distribution", gesture)

    def _start_from(self, distribution: Distribution) -> None:
        self._draw(distribution, 0 if self._workbench.document.distribution else DEFAULT_COUNT)
        self._window.canvas.fit_view()

    def _forget(self) -> None:
        forgotten = use_distribution(self._workbench.document, None)
        self._workbench.apply(forgotten, "Forget the distribution")

    def _typed(self, field: Field, value: float) -> None:
        if self._workbench.document.distribution is not None:
            changed = field.write(self._selection, value)
            self._draw(changed.distribution, changed.count)

    def _dragged(self, grip: Grip, x: float, y: float, finished: bool) -> None:
        self._chosen = (grip.mixture, grip.component)
        self._window.attempt(lambda: self._draw(grip.move((x, y)), gesture=self))
        if finished:
            self._workbench.end_gesture()

    def _add(self) -> None:
        distribution, mixture = self._selection.distribution, self._chosen[0]
        self._chosen = (mixture, len(distribution.mixtures[mixture].components))
        self._draw(distribution.with_another_component(mixture))

    def _add_class(self) -> None:
        distribution = self._selection.distribution
        self._chosen = (len(distribution.mixtures), 0)
        self._draw(distribution.with_another_class())

    def _remove(self) -> None:
        if smaller := self._selection.distribution.without_component(*self._chosen):
            self._draw(smaller)
