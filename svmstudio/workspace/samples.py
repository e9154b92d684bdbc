"""What the window shows when it is opened with no file."""

from svmstudio.base.resources import resource_path
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project

FIRST_HINT = "Drag a circled point and watch the boundary follow. Click or right-click to add more."


def first_sample() -> Document:
    return load_project(resource_path("samples", "moons.svmstudio"))
