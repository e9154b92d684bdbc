"""What the lessons on a known distribution share: its sample, its controls and its handles."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Link, Slider
from svmstudio.data.dataset import Dataset
from svmstudio.lessons.inputs import MAX_POINTS, plane_data
from svmstudio.lessons.lesson import Button, Change, Point, State, Values
from svmstudio.plot.contours import Mesh
from svmstudio.plot.marks import Handle, Mark
from svmstudio.theory.distribution import Distribution
from svmstudio.theory.pictures import Grip, bayes_boundary, ellipses, grips
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import change_settings, draw_sample, shown_distribution


def starting_sample(distribution: Distribution, count: int, **settings: Any) -> Document:
    return draw_sample(change_settings(Document.of_points(), **settings), distribution, count)


def known_distribution(document: Document) -> Distribution:
    distribution = document.distribution
    if distribution is None or len(distribution.classes) != 2:
        raise InputError("This lesson needs its distribution of two classes. Undo, or restart it.")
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


def backdrop(document: Document) -> tuple[Mark, ...]:
    """The distribution's ellipses and its Bayes boundary."""
    distribution = known_distribution(document)
    boundary = bayes_boundary(distribution, Mesh.around(distribution.extent()))
    return (*ellipses(distribution, document.data.classes), boundary)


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


def setting_slider(name: str, label: str, tooltip: str, shown_if: Values) -> Slider:
    """One of the SVM's settings, for a lesson that shows the SVM only some of the time."""
    link = Link(
        lambda document: _as_number(document.settings.get(name, 1.0)),
        lambda document, value: change_settings(document, **{name: value}),
    )
    return Slider(
        name, label, tooltip=tooltip, low=0.001, high=1000, log=True, link=link, shown_if=shown_if
    )


def _as_number(setting: float | str) -> float:
    return 1.0 if isinstance(setting, str) else setting


def component_handles(document: Document, values: Values, *, axes: bool = False) -> list[Handle]:
    def move(grip: Grip, to: Point) -> Change:
        return Change(
            document=draw_sample(document, grip.move(to)), label="Change the distribution"
        )

    return [
        Handle(
            f"gaussian {grip.mixture} {grip.component} {grip.axis}",
            grip.at,
            partial(move, grip),
            grip.purpose,
            grip.ink,
        )
        for grip in grips(shown_distribution(document), document.data.classes)
        if axes or grip.axis is None
    ]


def _draw_again(state: State) -> Change:
    distribution = known_distribution(state.document)
    reseeded = replace(distribution, seed=distribution.seed + 1)
    return Change(document=draw_sample(state.document, reseeded), label="New sample")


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
    "resample", "New sample", tooltip="Draw other points, with the next seed", action=_draw_again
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
