"""A student's work on a lesson, which a project holds beside the points on the canvas.

It has states and answers but no verdicts: whoever opens it checks them again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from svmstudio.workspace.document import Document

MAX_STEPS = 12
LONGEST_NAME = 80  # of a student or a lesson, and of an answer


@dataclass(frozen=True, eq=False)
class Snapshot:
    document: Document
    values: Mapping[str, Any]  # of the experiment's controls, by name


@dataclass(frozen=True, eq=False)
class Attempt:
    state: Snapshot | None = None  # in which a condition held, or a question was answered
    answer: str = ""  # as it was typed or chosen


@dataclass(frozen=True, eq=False, kw_only=True)
class Homework:
    lesson: str  # its name, or its file's
    title: str
    # A lesson that is not built in travels with the work: its text, and the projects it names.
    source: str = ""
    projects: Mapping[str, Document] = field(default_factory=dict)
    student: str = ""
    step: int = 0  # counted from 0; its points are the project's own
    values: Mapping[str, Any] = field(default_factory=dict)  # of that step
    left: Mapping[int, Snapshot] = field(default_factory=dict)  # the other steps, once visited
    attempts: Mapping[int, Attempt] = field(default_factory=dict)

    @property
    def is_begun(self) -> bool:
        """Looking through a lesson leaves nothing that is worth saving."""
        return bool(self.student or self.attempts)
