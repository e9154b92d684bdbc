"""What the mouse does between a press and its release. Each gesture is one undo step.

Positions are in data coordinates.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.gui.canvas.view import PlaneView
from svmstudio.gui.workbench import Workbench
from svmstudio.plot.marks import Area, Handle, Lines, Mark
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document

_POINTS_IN_A_PUFF = 4


@dataclass(eq=False)
class Gesture:
    workbench: Workbench
    view: PlaneView
    start: Floats
    # A hand trembles: until the mouse has gone this many pixels, the gesture is still a click.
    slack = 4.0
    dragged = False

    def __post_init__(self) -> None:
        self._document = self.workbench.document
        self.press()

    def press(self) -> None: ...

    def move(self, at: Floats) -> None:
        distance = self.view.pixel_distances(at[np.newaxis], self.start)[0]
        self.dragged = self.dragged or bool(distance >= self.slack)
        if self.dragged:
            self.drag(at)

    def drag(self, at: Floats) -> None: ...

    def tick(self) -> None:
        """Called many times a second while the button is down."""

    def release(self) -> None: ...

    def marks(self) -> tuple[Mark, ...]:
        return ()

    def edit(self, change: Callable[[Document], Document], label: str) -> None:
        # After an undo or a key in mid-gesture, the rows in hand may be other points.
        if self.workbench.document is self._document:
            self._document = change(self._document)
            self.workbench.apply(self._document, label, gesture=self)


class Pan(Gesture):
    """Drags the plane. If the mouse never moves, `on_click` is called instead."""

    on_click: Callable[[Floats], None] | None = None

    def drag(self, at: Floats) -> None:
        self.view.pan(self.start - at)

    def release(self) -> None:
        if not self.dragged and self.on_click is not None:
            self.on_click(self.start)


@dataclass(eq=False)
class MovePoints(Gesture):
    """Drags a point, and with it the rest of the selection that it belongs to."""

    row: int
    slack = 2.0

    def press(self) -> None:
        if self.row not in self.workbench.selection:
            self.workbench.select([self.row])
        self._rows = self.workbench.selection
        self._origins = self.workbench.document.points[self._rows]
        self.workbench.carry(True)

    def drag(self, at: Floats) -> None:
        targets = self._origins + (at - self.start)
        label = "Move Point" if len(self._rows) == 1 else "Move Points"
        self.edit(lambda document: edits.place_points(document, self._rows, targets), label)

    def release(self) -> None:
        self.workbench.carry(False)
        if not self.dragged:
            self.workbench.select([self.row])


@dataclass(eq=False)
class MoveHandle(Gesture):
    handle: Handle
    slack = 1.0

    def drag(self, at: Floats) -> None:
        self.handle.move(tuple((self.handle.at + (at - self.start)).tolist()))


@dataclass(eq=False)
class SelectBox(Gesture):
    kept: Ints

    def press(self) -> None:
        self._end = self.start
        self.workbench.select(self.kept)

    def drag(self, at: Floats) -> None:
        self._end = at
        points = self.workbench.points
        inside = (points >= np.minimum(self.start, at)) & (points <= np.maximum(self.start, at))
        self.workbench.select(np.append(self.kept, np.flatnonzero(inside.all(axis=1))))

    def marks(self) -> tuple[Mark, ...]:
        (x0, y0), (x1, y1) = self.start, self._end
        outline = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)])
        return Area(outline, "accent", opacity=0.1), Lines(outline, "accent", width=1.0)


@dataclass(eq=False)
class Spray(Gesture):
    radius: float  # pixels
    label: int
    test: bool
    slack = 0.0

    def press(self) -> None:
        self._random = np.random.default_rng(len(self._document))
        self._at = self.start
        self.tick()

    def drag(self, at: Floats) -> None:
        # A quick sweep must leave no gaps between the timer's puffs.
        gone = self.view.pixel_distances(at[np.newaxis], self._last_puff)[0]
        self._at = at
        if gone > self.radius / 2:
            self.tick()

    def tick(self) -> None:
        self._last_puff = self._at
        angles = self._random.uniform(0, 2 * np.pi, _POINTS_IN_A_PUFF)
        radii = self.radius * np.sqrt(self._random.random(_POINTS_IN_A_PUFF))
        offsets = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
        points = self._at + offsets * self.view.pixel_size
        self.edit(
            lambda document: edits.add_points(document, points, self.label, test=self.test),
            "Spray Points",
        )


@dataclass(eq=False)
class Erase(Gesture):
    radius: float  # pixels
    slack = 0.0

    def press(self) -> None:
        self._at = self.start
        self.drag(self.start)

    def drag(self, at: Floats) -> None:
        """Erases along the whole way from the last position, however fast the mouse is."""
        offsets = (self.workbench.document.points - self._at) / self.view.pixel_size
        way = (at - self._at) / self.view.pixel_size
        along = np.clip(offsets @ way / (way @ way or 1.0), 0, 1)
        under = np.hypot(*(offsets - np.outer(along, way)).T) <= self.radius
        self._at = at
        self.edit(lambda document: edits.remove_points(document, under), "Erase Points")
