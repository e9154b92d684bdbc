"""Our own model file. A project file embeds the same structure."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import NoSolutionError
from svmstudio.base.limits import check_class_count, check_size_to_write
from svmstudio.base.parameters import Choice, Parameter, Settings, checked, stored
from svmstudio.base.versioned import VersionedFormat, require
from svmstudio.data.dataset import Feature, column_names
from svmstudio.data.scaling import Scaling
from svmstudio.data.sparse import Points, dense, is_sparse, stored_values
from svmstudio.data.stored import StoredSparse, StoredVocabulary, restore_strings, store_strings
from svmstudio.data.strings import Kind, without_strings
from svmstudio.data.tasks import NOVELTY_CLASSES, Task
from svmstudio.data.vocabulary import TextScaling
from svmstudio.svm.kernels import ALL_KERNELS, Kernel
from svmstudio.svm.model import Machine, Model, class_pairs
from svmstudio.svm.probability import Sigmoids, Threshold
from svmstudio.svm.report import Report, Status
from svmstudio.svm.settings import VARIANTS, variant_of

# A linear model needs only w and b. A few support vectors are kept as well, to be looked at.
_MOST_NUMBERS_TO_LOOK_AT = 1_000
_SAMPLED_NUMBERS = 100_000
# Scripts written for version 1 read all three keys, whichever of its kernels a model has.
_FIRST_KERNELS = ("linear", "poly", "rbf", "sigmoid")
_FIRST_KEYS = {"gamma": 1.0, "degree": 3, "coef0": 0.0}


class StoredFeature(msgspec.Struct, omit_defaults=True):
    name: str
    categories: tuple[str, ...] = ()
    index: Annotated[int, msgspec.Meta(ge=0)] | None = None
    kind: Kind | None = None


def store_features(features: Iterable[Feature]) -> list[StoredFeature]:
    return [StoredFeature(f.name, f.categories, f.index, f.kind) for f in features]


def restore_features(stored: list[StoredFeature]) -> tuple[Feature, ...]:
    require(stored, "it names no features")
    require(not any(f.kind and f.categories for f in stored), "a text has categories")
    return tuple(Feature(f.name, f.categories, f.index, f.kind) for f in stored)


class StoredScaling(msgspec.Struct):
    offset: list[float]
    spread: list[Annotated[float, msgspec.Meta(gt=0)]]
    fill: list[float] | None = None
    vocabularies: list[StoredVocabulary] | msgspec.UnsetType = msgspec.UNSET

    @classmethod
    def of(cls, scaling: Scaling) -> Self:
        fill = None if scaling.fill is None else scaling.fill.tolist()
        stored = cls(scaling.offset.tolist(), scaling.spread.tolist(), fill)
        if isinstance(scaling, TextScaling):
            stored.vocabularies = list(map(StoredVocabulary.of, scaling.vocabularies))
        return stored

    def restore(self, features: tuple[Feature, ...], kernel: Kernel) -> Scaling:
        vocabularies = tuple(each.restore() for each in self.vocabularies or ())
        texts = sum(feature.kind is not None for feature in features)
        is_matched = len(vocabularies) == (0 if kernel.takes_strings else texts)
        require(is_matched, "it does not have one vocabulary for each feature of text")
        columns = len(column_names(features)) + sum(len(v.columns) - 1 for v in vocabularies)
        lengths = {len(part) for part in (self.offset, self.spread, self.fill) if part is not None}
        require(lengths == {columns}, "`scaling` does not have one number for each column")
        fill = None if self.fill is None else np.array(self.fill)
        parts = np.array(self.offset), np.array(self.spread), fill
        scaling = (
            TextScaling(*parts, vocabularies=vocabularies) if vocabularies else Scaling(*parts)
        )
        if kernel.takes_strings:
            is_plain = len(features) == texts == 1 and fill is None and not scaling.rescales
            require(is_plain, "its kernel needs one feature of strings, which is not scaled")
        return scaling


class StoredReport(msgspec.Struct):
    status: Status
    iterations: int
    # An objective that is not finite is written as null.
    primal_objective: float | None
    dual_objective: float | None

    @classmethod
    def of(cls, report: Report) -> Self:
        objectives = float(report.primal_objective), float(report.dual_objective)
        return cls(report.status, int(report.iterations), *objectives)

    def restore(self) -> Report:
        primal = math.inf if self.primal_objective is None else self.primal_objective
        dual = -math.inf if self.dual_objective is None else self.dual_objective
        return Report(self.status, self.iterations, primal, dual)


class StoredMachine(msgspec.Struct):
    positive: int
    negative: int | None
    support: list[Annotated[int, msgspec.Meta(ge=0)]]
    coefficients: list[float]
    intercept: float
    report: StoredReport | None = None
    w: list[float] | msgspec.UnsetType = msgspec.UNSET

    @classmethod
    def of(cls, machine: Machine, w: Floats | None) -> Self:
        return cls(
            positive=int(machine.positive),
            negative=None if machine.negative is None else int(machine.negative),
            support=machine.support.tolist(),
            coefficients=machine.coefficients.tolist(),
            intercept=float(machine.intercept),
            report=None if machine.report is None else StoredReport.of(machine.report),
            # Most terms of a text model weigh nothing, and 0 is shorter than 0.0.
            w=msgspec.UNSET if w is None else [value or 0 for value in w.tolist()],
        )

    def restore(self, vector_count: int) -> Machine:
        require(
            len(self.support) == len(self.coefficients),
            "a machine does not have one coefficient for each of its support vectors",
        )
        require(
            max(self.support, default=-1) < vector_count,
            "a machine uses a support vector that the file does not hold",
        )
        return Machine(
            self.positive,
            self.negative,
            np.array(self.support, dtype=np.intp),
            np.array(self.coefficients, dtype=np.float64),
            self.intercept,
            None if self.report is None else self.report.restore(),
            None if self.w is msgspec.UNSET else np.array(self.w, dtype=np.float64),
        )


class StoredProbability(msgspec.Struct):
    slopes: list[float]
    offsets: list[float]
    threshold: Threshold | None = None

    @classmethod
    def of(cls, model: Model) -> Self | None:
        if (sigmoids := model.calibration) is None:
            return None
        return cls(sigmoids.slopes.tolist(), sigmoids.offsets.tolist(), model.threshold)

    def added_to(self, model: Model) -> Model:
        require(model.task == Task.CLASSIFICATION, "only a classifier can have a `probability`")
        require(
            len(self.slopes) == len(self.offsets) == len(model.machines),
            "`probability` does not have a slope and an offset for each machine",
        )
        if (threshold := self.threshold) is not None:
            require(0 <= threshold.positive < len(model.classes), "its threshold is for no class")
            require(0 <= threshold.probability <= 1, "its threshold is not from 0 to 1")
        slopes, offsets = np.array(self.slopes), np.array(self.offsets)
        sigmoids = Sigmoids(model.pairs, slopes, offsets, model.tie_order)
        return replace(model, calibration=sigmoids, threshold=threshold)


def _parameters(settings: Settings) -> tuple[Parameter, ...]:
    """Only the classic machine's settings do not name it."""
    learner = Choice("learner", "Learner", options=tuple(VARIANTS), tooltip="")
    return (*[learner] * (learner.name in settings), *variant_of(settings).parameters)


class StoredModel(msgspec.Struct, kw_only=True):
    task: Task = Task.CLASSIFICATION
    classes: list[str]
    label: str
    features: list[StoredFeature]
    kernel: dict[str, Any]  # its name and its parameters
    settings: dict[str, Any] | None = None
    scaling: StoredScaling
    tie_order: list[int] = []
    tube: Annotated[float, msgspec.Meta(ge=0)] | None = None
    probability: StoredProbability | None = None
    machines: list[StoredMachine]
    support_vectors: list[list[float]]
    sparse_vectors: StoredSparse | None = None  # in place of `support_vectors`, which is then empty
    strings: list[list[str]] = []  # for a kernel on strings; `support_vectors` has 0 for each

    @classmethod
    def of(cls, model: Model) -> Self:
        check_finite(model)
        kernel, scaling, vectors = model.kernel, model.scaling, model.support_vectors
        normals = list(model.normals) if kernel.is_linear else [None] * len(model.machines)
        idle = _FIRST_KEYS if kernel.name in _FIRST_KERNELS else {}
        return cls(
            task=model.task,
            classes=list(model.classes),
            label=model.label_name,
            features=store_features(model.features),
            kernel={"name": kernel.name, **idle, **kernel.values},
            settings=None
            if model.settings is None
            else stored(_parameters(model.settings), model.settings),
            scaling=StoredScaling.of(scaling),
            tie_order=list(model.tie_order),
            tube=model.tube,
            probability=StoredProbability.of(model),
            machines=list(map(StoredMachine.of, model.machines, normals)),
            support_vectors=[] if is_sparse(vectors) else without_strings(vectors).tolist(),
            strings=store_strings(vectors),
            sparse_vectors=StoredSparse.of(vectors) if is_sparse(vectors) else None,
        )

    def restore(self) -> Model:
        self._check_classes()
        features = restore_features(self.features)
        scaling = self.scaling.restore(features, kernel := self._kernel())
        columns = len(scaling.offset)
        lengths = {len(machine.w) for machine in self.machines if machine.w is not msgspec.UNSET}
        require(not lengths or kernel.is_linear, "it gives `w` for a kernel that is not linear")
        require(lengths <= {columns}, "`w` does not have one number for each column")
        vectors = self._vectors(columns)
        if kernel.takes_strings:
            vectors = restore_strings(dense(vectors), features, self.strings)
        model = Model(
            task=self.task,
            classes=tuple(self.classes),
            features=features,
            label_name=self.label,
            scaling=scaling,
            kernel=kernel,
            support_vectors=vectors,
            machines=tuple(m.restore(len(vectors)) for m in self.machines),
            settings=None if self.settings is None else self._checked(Settings(**self.settings)),
            tie_order=tuple(self.tie_order),
            tube=self.tube,
        )
        return self.probability.added_to(model) if self.probability else model

    def _checked(self, settings: Settings) -> Settings:
        settings = checked(_parameters(settings), settings)
        require(variant_of(settings).task == self.task, "its `settings` are for another `task`")
        return settings

    def _kernel(self) -> Kernel:
        name = str(self.kernel.get("name"))
        require(name in ALL_KERNELS, f"the kernel {name!r} is unknown")
        kind = ALL_KERNELS[name]
        given = (p.name for p in kind.parameters if p.name in self.kernel)
        kernel = kind(**{each: self.kernel[each] for each in given})
        for parameter in kernel.values:
            require(parameter in self.kernel, f"the kernel has no `{parameter}`")
        return kernel

    def _check_classes(self) -> None:
        count = len(self.classes)
        check_class_count("the model", count)
        if self.task == Task.CLASSIFICATION:
            require(len(set(self.classes)) == count >= 2, "it needs two or more different classes")
        else:
            fixed = NOVELTY_CLASSES if self.task == Task.ONE_CLASS else ()
            require(tuple(self.classes) == fixed, "its `classes` do not suit its `task`")
        layouts = class_pairs(count, one_vs_rest=False), class_pairs(count, one_vs_rest=True)
        sides = [(machine.positive, machine.negative) for machine in self.machines]
        require(sides in layouts, "its machines do not match its classes")
        require(
            not self.tie_order or sorted(self.tie_order) == list(range(count)),
            "`tie_order` does not list each class once",
        )

    def _vectors(self, columns: int) -> Points:
        if self.sparse_vectors is not None:
            require(None not in self.sparse_vectors.values, "a support vector lacks a value")
            return self.sparse_vectors.restore(columns)
        require(
            all(len(vector) == columns for vector in self.support_vectors),
            "a support vector does not have one number for each column",
        )
        return np.array(self.support_vectors, dtype=np.float64).reshape(-1, columns)


# Version 2 only adds keys, so version 1 reads as it is.
MODEL_FORMAT = VersionedFormat("model", 2, StoredModel)


def save_model(model: Model, path: Path) -> None:
    if model.kernel.is_linear and model.support_vectors.size > _MOST_NUMBERS_TO_LOOK_AT:
        model = model.without_support()
    _refuse_early(model.normals if model.kernel.is_linear else stored_values(model.support_vectors))
    MODEL_FORMAT.write(path, StoredModel.of(model))


def _refuse_early(vectors: Floats) -> None:
    """Refuse what is far too large from a sample, before it fills the memory as text."""
    if (step := vectors.size // _SAMPLED_NUMBERS) > 1:
        sample = np.random.default_rng(0).choice(vectors.reshape(-1), _SAMPLED_NUMBERS)
        check_size_to_write("model", int(0.95 * step * len(msgspec.json.encode(sample.tolist()))))


def check_finite(model: Model) -> None:
    """Every writer calls this first, so that no file ever holds NaN or an infinity."""
    scaling = model.scaling
    parts: list[Floats | float | None] = [scaling.offset, scaling.spread, scaling.fill]
    with np.errstate(over="ignore", invalid="ignore"):
        parts += [model.normals if model.kernel.is_linear else stored_values(model.support_vectors)]
    if model.calibration is not None:
        parts += [model.calibration.slopes, model.calibration.offsets]
    for machine in model.machines:
        parts += [machine.coefficients, machine.intercept]
    if not all(np.isfinite(part).all() for part in parts if part is not None):
        raise NoSolutionError(
            "The model's numbers have overflowed, so it cannot be saved. "
            "Standardise the features, or lower the degree."
        )
