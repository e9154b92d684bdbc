"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Texts = np.ndarray[Any, Any]  # of TEXT
TEXT = np.dtypes.StringDType()


def nonzero_rows(values: Floats) -> Ints:
    # numpy scans booleans ten times as fast as floats.
    rows: Ints = (values != 0).nonzero()[0]
    return rows
