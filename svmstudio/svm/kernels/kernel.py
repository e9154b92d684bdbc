"""What every kernel offers. Importing a kernel does not import numba."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from svmstudio.base.arrays import Floats


@dataclass(frozen=True)
class Kernel(ABC):
    """K(x, z) as a function of one number s: the dot product, or the squared distance."""

    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    name: ClassVar[str]
    title: ClassVar[str]
    formula: ClassVar[str]  # plain Unicode text
    latex: ClassVar[str]  # the same for matplotlib's mathtext, without the dollars
    source: ClassVar[str]  # K in terms of s and the parameters, valid in Python and in C
    parameters: ClassVar[tuple[str, ...]] = ()  # the fields above that this kernel reads
    uses_distance: ClassVar[bool] = False

    @abstractmethod
    def profile(self, s: Floats) -> Floats: ...

    def matrix(self, a: Floats, b: Floats) -> Floats:
        """K between every row of `a` and every row of `b`."""
        if self.uses_distance:
            return self.profile(((a[:, np.newaxis] - b) ** 2).sum(axis=2))
        return self.profile(a @ b.T)
