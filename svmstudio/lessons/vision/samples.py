"""A face detector and a photograph to try it on, from the images that scikit-image ships."""

import numpy as np
from PIL import Image

from svmstudio.base.errors import import_extra
from svmstudio.base.monitor import Monitor
from svmstudio.detector.images import from_grey
from svmstudio.detector.layout import Layout
from svmstudio.detector.scenes import Scene
from svmstudio.detector.training import Recipe, Trained, train_on_crops

ASTRONAUT_FACE = (178.0, 72.0, 94.0, 100.0)

_RECIPE = Recipe(Layout(24, 24, cell=3), C=0.03, rounds=2)
_FACES = 100  # The crops after these show no face.


def astronaut() -> Scene:
    return Scene.of_pixels("astronaut", import_extra("skimage.data", "images").astronaut())


def train_on_faces(monitor: Monitor) -> Trained:
    data = import_extra("skimage.data", "images")
    faces = [Scene.of_pixels("face", from_grey(crop)) for crop in data.lfw_subset()[:_FACES]]
    # None of these shows a human face or needs a download. Half their size is enough.
    images = data.coffee(), data.rocket(), data.coins(), data.chelsea(), data.stereo_motorcycle()[0]
    halved = (Image.fromarray(image).convert("RGB").reduce(2) for image in images)
    backgrounds = [Scene.of_pixels("background", np.asarray(image)) for image in halved]
    return train_on_crops(faces, backgrounds, _RECIPE, monitor, margin=0.0)
