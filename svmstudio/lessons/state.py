"""What a lesson computes from, and the changes that it may ask for."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from svmstudio.base.monitor import Monitor
from svmstudio.plot.contours import Viewport
from svmstudio.workspace.document import Document
from svmstudio.workspace.scene import Scene

Values = Mapping[str, Any]  # by the controls' keys
Point = tuple[float, float]
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class State:
    scene: Scene  # the current points with their SVM
    values: Values
    cursor: Point | None = None
    monitor: Monitor = field(default_factory=Monitor)
    memory: dict[str, Any] = field(default_factory=dict)  # lasts until the lesson starts again

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    @property
    def document(self) -> Document:
        return self.scene.document

    @property
    def viewport(self) -> Viewport:
        return self.scene.viewport

    def remember(self, name: str, inputs: Hashable, compute: Callable[[], Result]) -> Result:
        """The last result under this name if the inputs are equal, and otherwise a new one."""
        kept = self.memory.get(name)
        if kept is None or kept[0] != inputs:
            kept = inputs, compute()
            # A cancelled fit returns what it has, which must not be kept.
            self.monitor.check()
            self.memory[name] = kept
        result: Result = kept[1]
        return result


@dataclass(frozen=True, eq=False)
class Change:
    """New values for some keys, a new document, or both."""

    values: Values = field(default_factory=dict)
    document: Document | None = None
    label: str = "Edit"  # of the document's undo step
