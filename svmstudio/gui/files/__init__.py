"""The File menu: opening, saving, recovering and exporting."""

from collections.abc import Callable

from svmstudio.gui.files.exports import Exports
from svmstudio.gui.files.opening import Opener
from svmstudio.gui.files.projects import Projects
from svmstudio.gui.files.recovery import Recovery
from svmstudio.gui.window import MainWindow
from svmstudio.workspace.document import Document
from svmstudio.workspace.history import History


def install(window: MainWindow) -> None:
    projects = Projects(window)
    window.extensions["projects"] = projects
    window.extensions["opener"] = Opener(window, projects)
    window.extensions["recovery"] = Recovery(window, projects)
    projects.add_actions()
    window.extensions["exports"] = Exports(window)


def open_document(
    window: MainWindow, document: Document, then: Callable[[], object] | None = None
) -> None:
    """Start an unsaved project from `document`, after asking about any unsaved work.

    `then` is called once it is on the canvas, and not at all if the user cancels.
    """
    projects = window.extensions["projects"]
    assert isinstance(projects, Projects)
    projects.replace(History(document), then)
