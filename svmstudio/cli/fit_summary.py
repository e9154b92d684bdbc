"""What `svmstudio fit` prints, for programs and for people."""

import math
from collections.abc import Iterator
from typing import Any

from svmstudio.analysis.metrics import predict
from svmstudio.data.dataset import Dataset
from svmstudio.svm.fit import Fit


def figures_of(fit: Fit, skipped_rows: int, test: Dataset | None) -> dict[str, Any]:
    """The keys are public."""
    model, report = fit.model, fit.report
    figures: dict[str, Any] = {
        "n_samples": len(fit.data),
        "n_features": fit.data.X.shape[1],
        "skipped_rows": skipped_rows,
        "classes": list(model.classes),
        "status": report.status.value,
        "n_support": len(fit.support),
        "train_accuracy": fit.accuracy,
    }
    if test is not None:
        figures["test_accuracy"] = predict(model, test).accuracy
    figures["dual_objective"] = report.dual_objective
    figures["duality_gap"] = report.duality_gap
    if len(model.classes) == 2 and (plane := model.hyperplane(model.machines[0])) is not None:
        figures["w"], figures["b"] = plane
    return figures


def lines_for_people(fit: Fit, figures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    skipped, bounded = figures["skipped_rows"], len(fit.bounded_support)
    yield "Rows", f"{figures['n_samples']:,}" + (f" ({skipped:,} skipped)" if skipped else "")
    yield "Features", f"{figures['n_features']:,}"
    yield "Classes", ", ".join(figures["classes"])
    yield "Model", _description(fit)
    yield "Status", f"{figures['status']} (iterations: {fit.report.iterations:,})"
    yield "Support vectors", f"{figures['n_support']:,} ({bounded:,} bounded)"
    yield "Training accuracy", _percentage(figures["train_accuracy"])
    if "test_accuracy" in figures:
        yield "Test accuracy", _percentage(figures["test_accuracy"])
    yield "Dual objective", f"{figures['dual_objective']:.8g}"
    yield "Duality gap", f"{figures['duality_gap']:.2g}"
    if len(fit.machines) == 1 and math.isfinite(width := fit.machines[0].margin_width):
        yield "Margin width", f"{width:.6g}" + (" (scaled)" if fit.model.scaling.rescales else "")
    if "w" in figures:
        for column, weight in zip(fit.data.columns, figures["w"], strict=True):
            yield f"w[{column}]", f"{weight + 0:.6g}"
        yield "b", f"{figures['b'] + 0:.6g}"


def _description(fit: Fit) -> str:
    kernel, settings = fit.model.kernel, fit.model.settings
    parts = [f"{kernel.title} kernel"]
    parts += [f"{name} = {getattr(kernel, name):.6g}" for name in kernel.parameters]
    if settings is not None:
        parts.append("hard margin" if settings.hard_margin else f"C = {settings.C:.6g}")
        if settings.scale != "none":
            parts.append(f"{settings.scale} scaling")
    return ", ".join(parts)


def _percentage(share: float) -> str:
    return f"{100 * share:.5g}%"
