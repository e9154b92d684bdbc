"""Documents to start from: the first one that the window shows, and generated ones."""

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.files import resource_path
from svmstudio.base.limits import check_shape
from svmstudio.base.parameters import Settings
from svmstudio.data.generators import GENERATORS, MOST_NOISE
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project

FIRST_HINT = "Drag a circled point and watch the boundary follow. Click or right-click to add more."


def first_sample() -> Document:
    return load_project(resource_path("samples", "moons.svmstudio"))


def generate(
    name: str,
    size: int = 200,
    noise: float | None = None,
    seed: int = 0,
    settings: Settings | None = None,
) -> Document:
    """`noise` is the standard deviation of the Gaussian jitter added to every point."""
    generator = GENERATORS[name]
    noise = generator.noise if noise is None else noise
    if size < 2 or seed < 0 or not 0 <= noise <= MOST_NOISE:
        raise InputError(
            f"Cannot generate {size} points with noise {noise:g} and seed {seed}. Use 2 or more "
            f"points, noise from 0 to {MOST_NOISE:g}, and a seed of 0 or more."
        )
    check_shape(generator.title, size, 2)
    random = np.random.default_rng(seed)
    points, labels = generator.lay_out(size, random)
    return Document.of_points(points + random.normal(0, noise, (size, 2)), labels, settings)
