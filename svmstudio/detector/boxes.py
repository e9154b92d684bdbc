"""Arithmetic on boxes: rows of x, y, w, h, in pixels from the top left."""

import numpy as np

from svmstudio.base.arrays import Floats, Ints

_SAME_OBJECT = 0.4  # IoU
_PART_OF_OBJECT = 0.85  # of the smaller box's area
_VOTING = 0.5  # IoU
_BACKGROUND = 0.3  # IoU


def centres(boxes: Floats) -> Floats:
    return boxes[:, :2] + boxes[:, 2:] / 2


def centred(middles: Floats, sizes: Floats) -> Floats:
    return np.hstack([middles - sizes / 2, sizes])


def areas(boxes: Floats) -> Floats:
    return boxes[:, 2] * boxes[:, 3]


def intersections(first: Floats, second: Floats) -> Floats:
    """The area shared by each of the first (rows) and each of the second (columns)."""
    a, b = first[:, np.newaxis], second[np.newaxis]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    sides = (sides - np.maximum(a[..., :2], b[..., :2])).clip(min=0)
    shared: Floats = sides[..., 0] * sides[..., 1]
    return shared


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union (IoU), laid out as `intersections`."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, np.newaxis] + areas(second) - shared)


def background_rows(boxes: Floats, objects: Floats) -> Ints:
    """The boxes that overlap no object enough to show it."""
    return np.flatnonzero(overlaps(boxes, objects).max(axis=1, initial=0) < _BACKGROUND)


def clipped(boxes: Floats, width: int, height: int) -> Floats:
    """The part of each box that is in the image, and at least a pixel."""
    size = np.array([width, height])
    low = boxes[:, :2].clip(0, size - 1)
    return np.hstack([low, (boxes[:, :2] + boxes[:, 2:]).clip(low + 1, size) - low])


def corrections(boxes: Floats, targets: Floats) -> Floats:
    """What takes each box to its target: a shift in units of its size, and log stretches."""
    shifts = (centres(targets) - centres(boxes)) / boxes[:, 2:]
    return np.hstack([shifts, np.log(targets[:, 2:] / boxes[:, 2:])])


def corrected(boxes: Floats, changes: Floats) -> Floats:
    changes = changes.clip(-1, 1)
    sizes = boxes[:, 2:]
    return centred(centres(boxes) + changes[:, :2] * sizes, sizes * np.exp(changes[:, 2:]))


def suppress(
    boxes: Floats, scores: Floats, most: int, part: float = _PART_OF_OBJECT
) -> tuple[Ints, Floats]:
    """Non-maximum suppression: the rows that win, best first, and a box for each.

    A winner removes the boxes that overlap it, lie inside it or surround it. Its own box is the
    mean of those that agree with it, the more confident counting for more.
    """
    remaining = np.argsort(-scores, kind="stable")
    winners: list[int] = []
    voted = []
    while len(remaining) and len(winners) < most:
        rivals = boxes[remaining]
        shared, sizes = intersections(rivals[:1], rivals)[0], areas(rivals)
        overlap = shared / (sizes + sizes[0] - shared)
        voters = remaining[overlap > _VOTING]
        weights = np.exp(2 * (scores[voters] - scores[remaining[0]]))
        winners.append(remaining[0])
        voted.append(weights @ boxes[voters] / weights.sum())
        is_part = shared > part * np.minimum(sizes, sizes[0])
        remaining = remaining[(overlap <= _SAME_OBJECT) & ~is_part]
    return np.array(winners, dtype=np.intp), np.array(voted).reshape(-1, 4)
