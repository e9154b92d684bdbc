"""A flat slice through feature space, on which a model is drawn."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Plane:
    """The point (x, y) of a picture stands for the row origin + x·across + y·up."""

    origin: Floats
    across: Floats
    up: Floats

    @classmethod
    def of_two_features(cls) -> "Plane":
        return cls(np.zeros(2), np.array([1.0, 0.0]), np.array([0.0, 1.0]))

    def rows(self, points: Floats) -> Floats:
        return self.origin + points[:, :1] * self.across + points[:, 1:] * self.up

    def grid_rows(self, xs: Floats, ys: Floats) -> Floats:
        """The rows at every (x, y), with x running fastest."""
        return self.rows(np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))]))
