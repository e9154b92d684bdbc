"""The tools. This table feeds the Edit menu, the toolbar and the hint line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tool:
    title: str
    icon: str
    key: str
    tip: str
    hint: str
    has_brush: bool = False
    adds_points: bool = False


POINT = Tool(
    "&Point Tool",
    "mdi6.cursor-default-click-outline",
    "P",
    "Add and drag single points",
    "Click to add a point, right-click to add one of the next class. "
    "Drag a point to move it, drag empty space to pan, scroll to zoom.",
    adds_points=True,
)
SPRAY = Tool(
    "Spra&y Brush",
    "mdi6.spray",
    "B",
    "Spray many points",
    "Hold the left button to spray the current class, the right button for the next. "
    "[ and ] change the brush's size.",
    adds_points=True,
    has_brush=True,
)
ERASER = Tool(
    "&Eraser",
    "mdi6.eraser",
    "E",
    "Erase points",
    "Drag over points to erase them. [ and ] change the eraser's size.",
    has_brush=True,
)
SELECT = Tool(
    "&Box Selection",
    "mdi6.selection-drag",
    "S",
    "Select points to move, relabel or delete",
    "Drag a box round some points; Shift adds more. Then drag them, press Delete, "
    "or press L to give them the current class.",
)
TOOLS = (POINT, SPRAY, ERASER, SELECT)
