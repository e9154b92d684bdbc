"""Settings and features as model and project files hold them."""

import math
from collections.abc import Iterable
from typing import Literal, Self

import msgspec

from svmstudio.formats.versioned import require
from svmstudio.svm.dataset import Feature
from svmstudio.svm.settings import Settings


class StoredSettings(msgspec.Struct, kw_only=True):
    kernel: str
    C: float | Literal["inf"]  # JSON has no infinite number
    gamma: float | str
    degree: int
    coef0: float
    loss: str
    multiclass: str
    class_weight: dict[str, float] | Literal["balanced"] | None
    scale: str
    impute: bool
    tol: float

    @classmethod
    def of(cls, settings: Settings) -> Self:
        gamma, weights = settings.gamma, settings.class_weight
        return cls(
            kernel=settings.kernel,
            C="inf" if settings.hard_margin else float(settings.C),
            gamma=gamma if isinstance(gamma, str) else float(gamma),
            degree=int(settings.degree),
            coef0=float(settings.coef0),
            loss=settings.loss,
            multiclass=settings.multiclass,
            class_weight=(
                {name: float(weight) for name, weight in weights}
                if isinstance(weights, tuple)
                else weights
            ),
            scale=settings.scale,
            impute=settings.impute,
            tol=float(settings.tol),
        )

    def restore(self) -> Settings:
        fields = msgspec.structs.asdict(self)
        if self.C == "inf":
            fields["C"] = math.inf
        if isinstance(self.class_weight, dict):
            fields["class_weight"] = tuple(self.class_weight.items())
        return Settings(**fields)


class StoredFeature(msgspec.Struct, omit_defaults=True):
    name: str
    categories: tuple[str, ...] = ()


def store_features(features: Iterable[Feature]) -> list[StoredFeature]:
    return [StoredFeature(feature.name, feature.categories) for feature in features]


def restore_features(stored: list[StoredFeature]) -> tuple[Feature, ...]:
    require(stored, "it names no features")
    return tuple(Feature(feature.name, feature.categories) for feature in stored)
