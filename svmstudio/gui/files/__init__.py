"""The File menu: opening, saving, recovering and exporting."""

from svmstudio.gui.files.exports import Exports
from svmstudio.gui.files.opening import Opener
from svmstudio.gui.files.recovery import Recovery
from svmstudio.gui.projects import Projects
from svmstudio.gui.window import MainWindow


def install(window: MainWindow) -> None:
    projects = window.extensions["projects"] = Projects(window)
    window.extensions["opener"] = Opener(window, projects)
    Recovery(window, projects)
    projects.add_actions()
    Exports(window)
