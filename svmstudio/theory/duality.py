"""The two objectives and the KKT conditions of the hinge-loss SVM, at any feasible α."""

import numpy as np

from svmstudio.base.arrays import Floats


def objectives(alpha: Floats, margins: Floats, C: float) -> tuple[float, float]:
    """The primal and the dual objective, from α and each point's y·f(x)."""
    # Σαy = 0 cancels b, which leaves ‖w‖² = Σ α·y·f(x).
    half_squared_norm = float(alpha @ margins) / 2
    slack = np.maximum(0.0, 1 - margins)
    return half_squared_norm + C * float(slack.sum()), float(alpha.sum()) - half_squared_norm


def kkt_violations(alpha: Floats, margins: Floats, C: float) -> Floats:
    """How far each y·f(x) is from what its α asks: at least 1 unless α = C, at most 1 unless 0."""
    too_low = np.where(alpha < C, 1 - margins, 0.0)
    too_high = np.where(alpha > 0, margins - 1, 0.0)
    return np.maximum(0.0, np.maximum(too_low, too_high))
