"""Everything the user works on, as one immutable value."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, class_letters, numbered_features
from svmstudio.data.projection import Plane, Projection, default_projection
from svmstudio.data.tasks import Task, as_points, posed
from svmstudio.learners import starting_settings, task_of
from svmstudio.plot.contours import Viewport
from svmstudio.svm.model import Model
from svmstudio.theory.distribution import Distribution
from svmstudio.workspace.entries import Entry, data_digest


@dataclass(frozen=True, eq=False, kw_only=True)
class Document:
    """Make one with `of_data` or `of_points`, and change it with the verbs in `edits`."""

    data: Dataset  # training and test rows together, always with classes: see `data.tasks`
    is_test: Bools  # the rows that are held out of training
    projection: Projection
    settings: Settings = field(default_factory=Settings)  # the learner and its parameters
    distribution: Distribution | None = None  # what the points were drawn from, where known
    model: Model | None = None  # a loaded model, drawn in place of a fit until the next refit
    view: str = ""  # one of `VIEWS`; empty, or one that does not apply, leaves the choice open
    pair: tuple[str, str] | None = None  # of several classes, those that the margin view shows
    source: str = ""  # the name of the table that the rows came from
    skipped_tests: int = 0  # rows of the test file that could not be used
    entries: tuple[Entry, ...] = ()  # of the leaderboard, in the order in which they came
    metric: str = ""  # the name of the one that ranks them; by default the task's usual one

    @classmethod
    def of_data(
        cls,
        data: Dataset,
        settings: Settings | None = None,
        *,
        is_test: Bools | None = None,
        source: str = "",
    ) -> "Document":
        data = as_points(data)
        return cls(
            data=data,
            is_test=np.zeros(len(data), dtype=np.bool_) if is_test is None else is_test,
            projection=default_projection(data),
            settings=starting_settings(data) | (settings or {}),
            source=source,
        )

    @classmethod
    def of_points(
        cls,
        points: ArrayLike = (),
        labels: ArrayLike = (),
        settings: Settings | None = None,
        classes: Sequence[str] | None = None,
    ) -> "Document":
        """Points in the plane, with indices into `classes`. With no arguments, an empty canvas."""
        X = np.array(points, dtype=np.float64).reshape(-1, 2)
        y = np.array(labels, dtype=np.intp)
        if classes is None:
            classes = [class_letters(index) for index in range(y.max(initial=1) + 1)]
        data = Dataset(X, y, tuple(classes), numbered_features(2))
        return cls(
            data=data,
            is_test=np.zeros(len(data), dtype=np.bool_),
            # Learned from no rows, so that drawn points keep equal scales however they lie.
            projection=default_projection(data.take(y[:0])),
            settings=settings or Settings(),
        )

    def __len__(self) -> int:
        return len(self.data)

    def __bool__(self) -> bool:
        """A document with no points is still a document."""
        return True

    @property
    def is_table(self) -> bool:
        """As opposed to points that were drawn or generated."""
        return bool(self.source) or self.projection.is_slice

    @property
    def plane(self) -> Plane:
        return self.projection.plane

    @cached_property
    def points(self) -> Floats:
        """Where each row lies on the projection's plane."""
        return self.projection.points(self.data.X)

    @property
    def equal_scales(self) -> bool:
        """Not for a file's regression, whose target has units of its own."""
        return self.projection.equal_scales and not (self.is_table and self.task == Task.REGRESSION)

    def viewport(self, width: int = 800, height: int = 600) -> Viewport:
        """A view of all the points, of this size in pixels."""
        return Viewport.around(self.points, self.equal_scales, width, height)

    @property
    def task(self) -> Task:
        return task_of(self.settings)

    @cached_property
    def posed_data(self) -> Dataset:
        """All the rows, with the features and the `y` of the task."""
        return posed(self.data, self.task)

    def rows_offered(self, test: bool) -> int:
        """The test or the training rows, with those of their file that could not be used."""
        count = np.count_nonzero(self.is_test == test)
        return int(count and count + (self.skipped_tests if test else self.data.skipped))

    @cached_property
    def training_rows(self) -> Ints:
        """Row i of `training_data`, and so of a fit, is the document's row `training_rows[i]`."""
        return np.flatnonzero(~self.is_test)

    @cached_property
    def training_data(self) -> Dataset:
        return self.posed_data.take(self.training_rows) if self.is_test.any() else self.posed_data

    @cached_property
    def test_data(self) -> Dataset:
        return self.posed_data.take(self.is_test)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything, but for the settings, on which a model's scores depend."""
        known = msgspec.json.encode([self.task, self.distribution], enc_hook=np.generic.item)
        parts = data_digest(self.data), self.is_test.tobytes(), known
        return hashlib.sha256(b"".join(parts)).hexdigest()[:32]
