from svmstudio.analysis.inspection.readings import take_readings
from svmstudio.workspace import edits
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document

PAIR = [[0, 0], [2, 0]], [0, 1]
XOR = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [0, 0, 1, 1]


def read(document, choice=None, **settings):
    document = edits.change_settings(document, **settings)
    return take_readings(document, SceneBuilder(threads=1).solve(document), choice)


def read_points(points, labels, **settings):
    return read(Document.of_points(points, labels), **{"kernel": "linear", **settings})
