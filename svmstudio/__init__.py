"""SVM Studio. The names in `__all__` are public; every module is private."""

import importlib
from typing import Any

__version__ = "0.1.0"
__all__ = [
    "SVC",
    "SVR",
    "NotSeparableError",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "kernel_function",
    "load_model",
    "load_table",
]

# Loaded on first use, so that the window can show before scikit-learn and numba are imported.
_HOMES = {
    **dict.fromkeys(["SVC", "NuSVC", "OneClassSVM", "SVR", "NuSVR"], "svmstudio.estimator"),
    "NotSeparableError": "svmstudio.base.errors",
    "kernel_function": "svmstudio.svm.kernels.function",
    "load_model": "svmstudio.saved_model",
    "load_table": "svmstudio.analysis.inputs",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
