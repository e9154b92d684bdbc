"""The support vector machine, by our own solver."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.errors import Cancelled
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Parameter, Settings
from svmstudio.data.dataset import Dataset, column_names
from svmstudio.data.projection import Plane
from svmstudio.data.sparse import Matrix
from svmstudio.data.tasks import Task
from svmstudio.data.vocabulary import TextScaling
from svmstudio.learners.learner import Estimator, Learner
from svmstudio.learners.predictor import Predictor, Support
from svmstudio.learners.probabilities import model_decision
from svmstudio.svm.calibration import machine_scorer
from svmstudio.svm.fit import Fit, MachineFit, nu_bounds
from svmstudio.svm.held_out import HeldOut
from svmstudio.svm.kernels import ALL_KERNELS
from svmstudio.svm.model import Model
from svmstudio.svm.report import Status
from svmstudio.svm.settings import (
    COST,
    KERNEL,
    LOSS,
    MULTICLASS,
    SVM_PARAMETERS,
    TOLERANCE,
    is_hard_margin,
    machine_settings,
)

_ROUNDING = 1e-9
_FADED = 1e-90


class Svm(Learner):
    name = "svm"
    title = "SVM"
    caption = ""  # Its kernel's formula stands just below.
    parameters: ClassVar[tuple[Parameter, ...]] = SVM_PARAMETERS
    resumes = True
    has_model_file = True
    remedy = (
        "C is too small for these points, or the kernel too simple. "
        "Raise C, or balance the class weights."
    )

    def __init__(self, threads: int | None = None) -> None:
        from svmstudio.svm.training import Trainer  # Imports numba, which takes a while.

        super().__init__(threads)
        self._trainer = Trainer(threads)
        self._held_out: HeldOut | None = None

    def fit(
        self,
        data: Dataset,
        settings: Settings,
        monitor: Monitor,
        on_interim: Callable[[Predictor], None] | None = None,
        *,
        draft: bool = False,
    ) -> Predictor:
        def show(fit: Fit) -> None:
            if on_interim is not None:
                on_interim(self._calibrator.quick(SvmPredictor.of(fit.model, fit), data, settings))

        settings = settings | {"learner": self.name}
        fit = self._trainer.fit(data, settings, monitor, show if on_interim else None, draft=draft)
        predictor = SvmPredictor.of(fit.model, fit)
        if predictor.is_finished and not draft:
            score_fold = machine_scorer(fit.model.settings or settings, self.threads)
            try:
                return self._calibrator.full(predictor, data, settings, score_fold, monitor)
            except Cancelled:
                predictor = replace(predictor, status=Status.STOPPED)
        return self._calibrator.quick(predictor, data, settings)

    def rescore(self, predictor: Predictor, X: Matrix) -> Floats | None:
        if self._held_out is None or self._held_out.X is not X:
            self._held_out = HeldOut(X)
        return self._held_out.scores(predictor.fit) if predictor.fit else None

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        names = (KERNEL, COST, *ALL_KERNELS[settings[KERNEL]].parameters, TOLERANCE)
        arguments = {parameter.name: settings[parameter] for parameter in names}
        own = {p.name: settings[p] for p in (LOSS, MULTICLASS) if settings[p] != p.default}
        if not own and not is_hard_margin(settings):
            return Estimator("sklearn.svm.SVC", arguments)
        remark = "scikit-learn's SVC has no hard margin, squared hinge or one-vs-rest."
        return Estimator("svmstudio.SVC", arguments | own, remark=remark)


@dataclass(eq=False, kw_only=True)
class SvmPredictor(Predictor):
    """Its scores are f of each binary machine."""

    model: Model

    @classmethod
    def of(cls, model: Model, fit: Fit | None = None) -> "SvmPredictor":
        """Without a `fit`, a model from a file."""
        kernel, report = model.kernel, fit.report if fit else None
        known = model.settings or Settings()
        if model.settings is not None and fit is None:  # A fit has checked its own.
            known = machine_settings(known)
        terms = sum(len(machine.support) for machine in model.machines)
        return cls(
            task=model.task,
            classes=model.classes,
            features=model.features,
            label_name=model.label_name,
            scaling=model.scaling,
            settings=Settings(learner=model.variant.name, kernel=kernel.name)
            | known
            | kernel.values
            | model_decision(model),
            seconds=fit.seconds if fit else None,
            status=report.status if report else None,
            caveat="" if kernel.satisfies_mercer else kernel.remark,
            is_draft=fit is not None and fit.is_draft,
            score_count=len(model.machines),
            row_cost=model.in_fewest_terms.support_vectors.size,
            grid_cost=terms * kernel.grid_cost,
            margin_levels=_margin_levels(model),
            model=model,
            fit=fit,
            calibration=model.calibration,
            goes_by_probability=model.calibration is not None,
            threshold=model.threshold,
        )

    def scores(self, X: Matrix) -> Floats:
        return self.model.scores(X)

    def decide(self, scores: Floats) -> Ints:
        by_votes = self.classes and not self.goes_by_probability
        return self.model.decide(scores) if by_votes else super().decide(scores)

    def class_scores(self, scores: Floats) -> Floats:
        return scores if len(self.classes) <= 2 else self.model.class_scores(scores)

    def confidences(self, scores: Floats) -> Floats:
        """For each class, the lowest of its machines' scores, counted in its favour."""
        least = np.full((len(self.classes), *scores.shape[:-1]), np.inf)
        for index, machine in enumerate(self.model.machines):
            f = scores[..., index]
            np.minimum(least[machine.positive], f, out=least[machine.positive])
            if machine.negative is not None:
                np.minimum(least[machine.negative], -f, out=least[machine.negative])
        return least

    def deciding_scores(
        self, first: Ints, second: Ints, before: Floats, after: Floats
    ) -> tuple[Floats, Floats]:
        if self.model.one_vs_rest or self.goes_by_probability:
            return super().deciding_scores(first, second, before, after)
        # Votes change only where a machine changes sign. That is the machine for this very
        # pair, except round a tie, where it is one between either class and a third.
        sides = np.array([(machine.positive, machine.negative) for machine in self.model.machines])
        involves = np.zeros((len(self.classes), len(sides)), dtype=np.int8)
        involves[sides.T, np.arange(len(sides))] = 1
        flips = (before > 0) != (after > 0)
        deciding = ((involves[first] + involves[second] + 1) * flips).argmax(axis=1)
        rows = np.arange(len(first))
        return before[rows, deciding], after[rows, deciding]

    def scores_on_grid(self, plane: Plane, xs: Floats, ys: Floats) -> Floats:
        model = self.model
        scores = ((self.fit and self.fit.field) or model.scores_on_grid)(plane, xs, ys)
        if model.kernel.uses_distance and any(m.intercept == 0 for m in model.machines):
            # f then fades until it underflows, axis by axis, which would make islands square.
            scores[np.abs(scores) < _FADED] = 0
        return scores

    @property
    def training_scores(self) -> Floats | None:
        return self.fit.scores if self.fit else None

    @cached_property
    def support(self) -> Support | None:
        if not self.model.knows_support:
            return None
        vectors, fit = self.scaling.undo(self.model.support_vectors), self.fit
        if fit is None:
            return Support(vectors)
        is_free = np.zeros(len(fit.data), dtype=np.bool_)
        is_free[fit.support] = True
        is_free[fit.bounded_support] = False
        widths = [machine.margin_width for machine in fit.machines]
        width = min(widths) if self.task == Task.CLASSIFICATION else math.inf
        return Support(
            vectors, is_free.nonzero()[0], fit.bounded_support, width if width < math.inf else None
        )

    @property
    def peak_widths(self) -> Floats | None:
        steepness = self.model.kernel.steepness
        return self.scaling.spread / math.sqrt(2 * steepness) if 0 < steepness < math.inf else None

    @property
    def is_constant(self) -> bool:
        if self.task == Task.REGRESSION:  # A constant is then a prediction like any other.
            return False
        return self.fit is not None and all(map(self._is_flat, self.fit.machines))

    def _is_flat(self, machine: MachineFit) -> bool:
        """Whether f varies by no more than the rounding of its terms, however small those are."""
        variation = float(np.ptp(machine.scores))
        if variation > 1e-3:
            return False
        vectors = self.model.support_vectors[:16]
        if machine.weight_norm == 0 or not len(vectors):
            return True
        contrast = np.ptp(self.model.kernel.matrix(vectors, vectors))
        return bool(variation <= _ROUNDING * machine.alpha.max() * contrast)

    def facts(self) -> Iterator[tuple[str, str]]:
        support, report, figures = self.support, self.model.report, self.figures()
        if report is not None:
            yield "Status", f"{report.status} (iterations: {report.iterations:,})"
        if self.model.kernel.remark:
            yield "Kernel", self.model.kernel.remark
        if support is not None:
            bounded = "" if support.bounded is None else f" ({len(support.bounded):,} bounded)"
            yield "Support vectors", f"{support.count:,}{bounded}"
        if report is not None:
            yield "Dual objective", f"{report.dual_objective:.8g}"
            yield "Duality gap", f"{report.duality_gap:.2g}"
        if self.score_count == 1 and support and support.margin_width is not None:
            yield "Margin width", f"{support.margin_width:.6g}{' (scaled)' * self.scaling.rescales}"
        if self.model.tube is not None:
            yield "Tube", f"± {self.model.tube:.6g}"
        if self.fit is not None and (shares := nu_bounds(self.fit)):
            yield "ν lies between", shares.text
        if isinstance(self.scaling, TextScaling):
            yield "Terms", f"{sum(len(each.terms) for each in self.scaling.vocabularies):,}"
        elif "w" in figures:
            for column, weight in zip(column_names(self.features), figures["w"], strict=True):
                yield f"w[{column}]", f"{weight + 0:.6g}"
            yield "b", f"{figures['b'] + 0:.6g}"

    def figures(self) -> dict[str, Any]:
        model = self.model
        figures: dict[str, Any] = {"n_support": len(model.support_vectors)} if self.support else {}
        if (report := model.report) is not None:
            figures["status"] = (self.status or report.status).value
            figures["dual_objective"] = report.dual_objective
            figures["duality_gap"] = report.duality_gap
        if model.tube is not None:
            figures["epsilon"] = model.tube
        if len(self.classes) <= 2 and (plane := model.hyperplane(model.machines[0])) is not None:
            figures["w"], figures["b"] = plane
        return figures


def _margin_levels(model: Model) -> tuple[float, ...]:
    if model.task != Task.CLASSIFICATION:
        return ()
    # One-vs-rest has a far side of each margin too, with the rest's support vectors.
    return (-1.0, 1.0) if model.one_vs_rest else (1.0,)
