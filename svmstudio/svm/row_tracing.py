"""Finds what an edit did to the rows, so that the next solve can start from the last."""

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints


def trace_rows(old: Floats, new: Floats) -> tuple[Ints, Bools]:
    """For each new row: the old row that it comes from, or −1, and whether it is unchanged."""
    if old.shape[1] != new.shape[1]:
        return np.full(len(new), -1), np.zeros(len(new), dtype=bool)
    shared = min(len(old), len(new))
    differing = _differing_rows(old[:shared], new[:shared])
    origins = np.arange(len(new))
    if len(old) == len(new) and len(differing) <= max(1, len(new) // 8) * new.shape[1]:
        unchanged = np.ones(len(new), dtype=bool)
        unchanged[differing] = False
        return origins, unchanged

    # Most edits leave the first and the last rows alone. Only the rest needs a search.
    head = int(differing[0]) if len(differing) else shared
    rest = shared - head
    differing = _differing_rows(old[len(old) - rest :], new[len(new) - rest :])
    tail = rest - 1 - int(differing[-1]) if len(differing) else rest
    old_end, new_end = len(old) - tail, len(new) - tail
    found = _find_rows(old[head:old_end], new[head:new_end])
    origins[head:new_end] = np.where(found >= 0, found + head, -1)
    origins[new_end:] += len(old) - len(new)
    return origins, origins >= 0


def row_keys(rows: Floats) -> Floats:
    """One number for each row: the same for equal rows, and almost never for others."""
    keys: Floats = (rows * np.sin(np.arange(1.0, rows.shape[1] + 1))).sum(axis=1)
    return keys


def _differing_rows(a: Floats, b: Floats) -> Ints:
    """Ascending, and once for each value that differs."""
    rows: Ints = (a != b).ravel().nonzero()[0] // a.shape[1]
    return rows


def _find_rows(old: Floats, new: Floats) -> Ints:
    found = np.full(len(new), -1)
    if not len(old) or not len(new):
        return found
    old_keys, new_keys = row_keys(old), row_keys(new)
    order = np.argsort(old_keys)
    candidates = order[np.searchsorted(old_keys[order], new_keys).clip(max=len(old) - 1)]
    # Of several equal rows, only one may inherit.
    heirs = np.unique(candidates, return_index=True)[1]
    heirs = heirs[(old[candidates[heirs]] == new[heirs]).all(axis=1)]
    found[heirs] = candidates[heirs]
    return found
