"""The command lines that repeat what was done in the window, from a saved project."""

from svmstudio.evaluation.folds import DEFAULT_FOLDS
from svmstudio.evaluation.search import Search
from svmstudio.workspace.document import Document


def reproducing_command(project: str, document: Document, search: Search | None) -> list[str]:
    """The project holds the points, the test set and the settings, so few flags are needed."""
    project = f"./{project}" if project.startswith("-") else project
    if document.model is not None:
        return ["svmstudio", project]
    if search is None:
        return ["svmstudio", "fit", project, "--report", "report.html"]
    grid = search.grid
    words = ["svmstudio", "tune", project]
    for name, values in (("C", grid.costs), (grid.parameter, grid.values)):
        if name is not None:
            words += ["--grid", f"{name}={','.join(f'{value:g}' for value in values)}"]
    if search.folds.count != DEFAULT_FOLDS:
        words += ["--folds", str(search.folds.count)]
    if search.metric != "accuracy":
        words += ["--metric", search.metric]
    return [*words, "--report", "report.html"]
