"""The lessons, in teaching order. Listing them imports nothing heavy."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from svmstudio.base.errors import InputError
from svmstudio.base.files import resource_path

if TYPE_CHECKING:
    from svmstudio.lessons.lesson import Lesson


@dataclass(frozen=True)
class LessonEntry:
    """All that is known of a lesson before it is opened."""

    name: str
    title: str
    module: str  # defines LESSON; a leading dot stands for this package

    def load(self) -> "Lesson":
        lesson: Lesson = importlib.import_module(self.module, __name__).LESSON
        return lesson

    def text(self) -> str:
        """Markdown paragraphs, with formulas between dollar signs."""
        return resource_path("lessons", f"{self.name}.md").read_text(encoding="utf-8")


COURSES: dict[str, tuple[LessonEntry, ...]] = {
    "Support vector machines": (
        LessonEntry("perceptron", "The perceptron", ".machines.perceptron"),
        LessonEntry("margin", "The maximum margin", ".machines.margin"),
        LessonEntry("support-vectors", "Support vectors", ".machines.support_vectors"),
        LessonEntry("duality", "Duality and SMO", ".machines.duality"),
        LessonEntry("soft-margin", "Outliers and the soft margin", ".machines.soft_margin"),
        LessonEntry("feature-maps", "Feature maps", ".machines.feature_maps"),
        LessonEntry("kernels", "Kernels", ".machines.kernels"),
        LessonEntry("multiclass", "More than two classes", ".machines.multiclass"),
    ),
    "Learning theory": (
        LessonEntry("bayes", "Risk and the Bayes classifier", ".learning.bayes"),
        LessonEntry("nearest-neighbours", "Nearest neighbours", ".learning.nearest_neighbours"),
        LessonEntry("overfitting", "Overfitting", ".learning.overfitting"),
        LessonEntry("shattering", "Shattering and the VC dimension", ".learning.shattering"),
        LessonEntry("vc-bound", "The VC bound", ".learning.vc_bound"),
        LessonEntry("structural-risk", "Structural risk minimisation", ".learning.structural_risk"),
    ),
    "An application": (
        LessonEntry("detector", "Detecting objects in a photograph", ".vision.detector"),
    ),
}
LESSONS = {entry.name: entry for course in COURSES.values() for entry in course}


def find_lesson(name: str) -> LessonEntry:
    if name not in LESSONS:
        raise InputError(f"There is no lesson called {name!r}. Use one of: {', '.join(LESSONS)}.")
    return LESSONS[name]
