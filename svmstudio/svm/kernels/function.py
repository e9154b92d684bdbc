"""Any of our kernels as the callable that scikit-learn's estimators and ours take."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings, checked
from svmstudio.data.sparse import SparsePoints
from svmstudio.svm.kernels import ALL_KERNELS
from svmstudio.svm.kernels.precomputed import Precomputed


def kernel_function(name: str, **values: Any) -> Callable[[Any, Any], Floats]:
    """K between two sets of rows, or of strings. The keywords are the kernel's flags.

    A γ of "scale" or "auto" comes from the second set, where estimators pass their training rows.
    """
    names = [each for each in ALL_KERNELS if each != Precomputed.name]
    if name not in names:
        raise InputError(f"There is no kernel {name!r}. Use one of: {', '.join(names)}.")
    return partial(_matrix, name, checked(ALL_KERNELS[name].parameters, Settings(**values)))


def _matrix(name: str, settings: Settings, a: Any, b: Any) -> Floats:
    kind = ALL_KERNELS[name]
    if not kind.takes_strings:
        a, b = (
            SparsePoints.of(X) if hasattr(X, "toarray") else np.asarray(X, float) for X in (a, b)
        )
        if len(a.shape) != 2 or a.shape[1:] != b.shape[1:]:
            raise InputError(f"The shapes {a.shape} and {b.shape} are not rows of one length.")
    return kind(**kind.values_for(settings, lambda: b)).matrix(a, b)
