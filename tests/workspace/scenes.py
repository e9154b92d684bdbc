"""Short ways to make documents and scenes, and to read what a scene draws."""

from dataclasses import replace

import numpy as np

from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.workspace.builder import SceneBuilder
from svmstudio.workspace.document import Document


def document_of(*classes, **settings):
    """One list of points for each class; the kernel is linear unless stated."""
    points = [point for members in classes for point in members]
    labels = [label for label, members in enumerate(classes) for _ in members]
    return Document.of_points(points, labels, Settings(**{"kernel": "linear"} | settings))


def table_document(**settings):
    """Three numeric features of very different ranges, and a categorical one."""
    random = np.random.default_rng(0)
    y = np.arange(60) % 3
    numbers = (random.normal(size=(60, 3)) + y[:, np.newaxis] * [2, 1, -2]) * [1, 100, 0.1]
    island = np.eye(2)[(np.arange(60) % 4 > 0).astype(int)]
    features = (Feature("island", ("north", "south")), *map(Feature, ["bill", "mass", "wing"]))
    data = Dataset(np.hstack([island, numbers]), y, ("<=50K", "R&D", "_é"), features, "kind")
    return replace(Document.of_data(data, Settings(**settings), source="birds.csv"), view="slice")


def scene_of(document, viewport=None, **options):
    return SceneBuilder().build(document, viewport or document.viewport(), **options)


def drawn(scene, layer, **wanted):
    """All the positions in a layer's marks that have the wanted attributes."""
    marks = [
        mark
        for mark in scene.layers.get(layer, ())
        if all(getattr(mark, name) == value for name, value in wanted.items())
    ]
    points = np.vstack([np.empty((0, 2)), *(mark.points for mark in marks)])
    return points[~np.isnan(points[:, 0])]


def curves(mark):
    pieces = np.split(mark.points, np.flatnonzero(np.isnan(mark.points[:, 0])))
    return [piece[~np.isnan(piece[:, 0])] for piece in pieces]


def shade_at(scene, x, y):
    """The RGBA of the shaded regions at a position."""
    (picture,) = scene.layers["regions"]
    rows, columns, _ = picture.pixels.shape
    row = int(np.interp(y, picture.y_range, (0, rows)))
    return picture.pixels[row, int(np.interp(x, picture.x_range, (0, columns)))]


def pixel_size(scene):
    return np.ptp(scene.viewport.x_range) / scene.viewport.width


def distance(points, to):
    return np.linalg.norm(points - to, axis=1).min()
