"""A lesson's line in the table: all that is known of it before it is opened."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from svmstudio.base.files import resource_path

if TYPE_CHECKING:
    from svmstudio.lessons.lesson import Lesson


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    module: str  # defines LESSON

    def load(self) -> "Lesson":
        lesson: Lesson = importlib.import_module(self.module).LESSON
        return lesson

    def text(self) -> str:
        """Markdown paragraphs, with formulas between dollar signs."""
        return resource_path("lessons", f"{self.name}.md").read_text(encoding="utf-8")
