"""Everything a user chooses about a fit, checked once."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from svmstudio.base.errors import InputError
from svmstudio.data.scaling import SCALINGS
from svmstudio.svm.kernels import KERNELS

LOSSES = ("hinge", "squared_hinge")
MULTICLASS_SCHEMES = ("ovo", "ovr")
GAMMA_RULES = ("scale", "auto")
MAX_DEGREE = 100

# By class name; a class that is not listed weighs 1.
ClassWeights = tuple[tuple[str, float], ...]


@dataclass(frozen=True, kw_only=True)
class Settings:
    kernel: str = "rbf"
    C: float = 1.0  # infinity is the hard margin
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    loss: str = "hinge"
    multiclass: str = "ovo"
    class_weight: ClassWeights | Literal["balanced"] | None = None
    scale: str = "none"
    impute: bool = False
    tol: float = 1e-3

    def __post_init__(self) -> None:
        _require_choice("kernel", self.kernel, KERNELS)
        _require_choice("loss", self.loss, LOSSES)
        _require_choice("multiclass", self.multiclass, MULTICLASS_SCHEMES)
        _require_choice("scale", self.scale, SCALINGS)
        _require("C", self.C, self.C > 0, "a positive number, or inf for a hard margin")
        _require("coef0", self.coef0, math.isfinite(self.coef0), "a finite number")
        _require("tol", self.tol, 0 < self.tol < math.inf, "a positive number")
        is_degree = self.degree in range(MAX_DEGREE + 1)
        _require("degree", self.degree, is_degree, f"a whole number from 0 to {MAX_DEGREE}")
        gamma = self.gamma
        is_gamma = gamma in GAMMA_RULES if isinstance(gamma, str) else 0 <= gamma < math.inf
        _require("gamma", gamma, is_gamma, "a number of 0 or more, 'scale' or 'auto'")
        if isinstance(self.class_weight, tuple):
            for name, weight in self.class_weight:
                _require(f"The weight of {name}", weight, 0 <= weight < math.inf, "0 or more")
        elif self.class_weight is not None:
            _require_choice("class_weight", self.class_weight, ("balanced",))

    @property
    def hard_margin(self) -> bool:
        return math.isinf(self.C)


def gamma_from_sigma(sigma: float) -> float:
    _require("sigma", sigma, 1e-150 < sigma < 1e150, "a positive number")
    return 1 / (2 * sigma**2)


def sigma_from_gamma(gamma: float) -> float:
    return math.sqrt(1 / (2 * gamma)) if gamma > 0 else math.inf


def _require(name: str, value: object, holds: bool, expected: str) -> None:
    if not holds:
        raise InputError(f"{name} cannot be {value!r}. Use {expected}.")


def _require_choice(name: str, value: str, choices: Collection[str]) -> None:
    holds = isinstance(value, str) and value in choices
    _require(name, value, holds, f"one of: {', '.join(choices)}")
