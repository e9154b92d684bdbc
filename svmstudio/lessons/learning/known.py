"""What the lessons on a known distribution share: its sample, its controls and its handles."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Link, Slider
from svmstudio.data.dataset import Dataset
from svmstudio.lessons.experiment import Button, Change, Grips, Point
from svmstudio.lessons.inputs import MAX_POINTS, plane_data
from svmstudio.plot.marks import Handle
from svmstudio.theory.distribution import Component, Distribution
from svmstudio.theory.pictures import Grip, grips
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings, draw_sample, shown_distribution


def starting_sample(distribution: Distribution, count: int, **settings: Any) -> Document:
    return draw_sample(change_settings(Document.of_points(), **settings), distribution, count)


def known_distribution(document: Document) -> Distribution:
    distribution = document.distribution
    if distribution is None or len(distribution.classes) != 2:
        raise InputError("This lesson needs its distribution of two classes. Restart the step.")
    return distribution


def canvas_sample(document: Document) -> Dataset:
    """The training points as they now are, labelled in the distribution's order of classes."""
    classes = known_distribution(document).classes
    data = plane_data(document)
    labels = np.array([classes.index(name) if name in classes else -1 for name in data.classes])
    if labels[data.y].min() < 0:
        raise InputError(
            f"The distribution has only the classes {' and '.join(classes)}. "
            "Delete or relabel the other points."
        )
    return replace(data, y=labels[data.y], classes=classes)


def distribution_link(
    read: Callable[[Distribution], Any],
    write: Callable[[Distribution, Any], Distribution],
    lost: Any,
) -> Link:
    """Ties a control to the distribution. It shows `lost` once the canvas has none."""
    return Link(
        lambda document: read(document.distribution) if document.distribution else lost,
        lambda document, value: draw_sample(document, write(known_distribution(document), value)),
    )


def _component_handles(document: Document, axes: bool = False) -> list[Handle]:
    def move(grip: Grip, to: Point) -> Change:
        return Change(
            document=draw_sample(document, grip.move(to)), label="Change the Distribution"
        )

    return [
        Handle(grip.at, partial(move, grip), grip.purpose, grip.ink)
        for grip in grips(shown_distribution(document), document.data.classes)
        if axes or grip.axis is None
    ]


def _with_components(known: Distribution, parts: list[tuple[Component, ...]]) -> Distribution:
    if len(parts) != len(known.mixtures):
        raise InputError("This lesson needs its distribution of two classes. Restart the step.")
    pairs = zip(known.mixtures, parts, strict=True)
    return replace(known, mixtures=tuple(replace(each, components=own) for each, own in pairs))


GAUSSIANS = Grips(
    "gaussians",
    "Gaussians",
    tooltip="Handles that move them",
    handles=_component_handles,
    link=distribution_link(
        lambda known: [m.components for m in known.mixtures], _with_components, []
    ),
)
STRETCHED_GAUSSIANS = replace(
    GAUSSIANS,
    tooltip="Handles that move, stretch and turn them",
    handles=partial(_component_handles, axes=True),
)
SAMPLE_SIZE = Slider(
    "n",
    "Points n",
    tooltip="Draw this many points from the distribution",
    low=10,
    high=MAX_POINTS,
    log=True,
    whole=True,
    link=Link(
        lambda document: max(1, len(document)),
        lambda document, count: draw_sample(document, known_distribution(document), count),
    ),
)
NEW_SAMPLE = Button(
    "resample",
    "New sample",
    tooltip="Draw other points, with the next seed",
    link=distribution_link(
        lambda known: known.seed, lambda known, seed: replace(known, seed=seed), 0
    ),
)
DELTA = Slider(
    "delta",
    "δ",
    tooltip="The chance that the bound is allowed to fail",
    default=0.05,
    low=0.001,
    high=0.5,
    log=True,
)
