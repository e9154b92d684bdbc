from itertools import combinations

import numpy as np
import pytest

from svmstudio.base.limits import MAX_CLASSES
from svmstudio.plot.marks import Heatmap
from svmstudio.plot.palette import DARK, LIGHT, class_colour
from svmstudio.plot.shapes import OUTLINES, REACH, class_shape

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISION = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(rgb):
    values = np.asarray(rgb) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def lab(light):
    xyz = light.clip(0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def contrast(one, other):
    low, high = sorted(linear(rgb) @ TO_XYZ[1] + 0.05 for rgb in (one, other))
    return high / low


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("palette", [LIGHT, DARK])
def test_the_first_nine_classes_differ_to_colour_blind_eyes(palette, vision):
    seen = lab(linear([palette.rgb(index) for index in range(9)]) @ np.transpose(VISION[vision]))
    assert np.linalg.norm(seen[0] - seen[1]) > 60
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 12


@pytest.mark.parametrize("palette", [LIGHT, DARK])
def test_every_role_is_legible_as_text(palette):
    for role in palette.roles.keys() - {"paper"}:
        assert contrast(palette.rgb(role), palette.rgb("paper")) >= 4.5, role


def test_no_class_fades_into_dark_paper():
    for index in range(MAX_CLASSES):
        assert contrast(DARK.rgb(index), DARK.rgb("paper")) >= 4.5, index


def test_every_class_has_its_own_colour_and_the_first_eleven_their_own_shape():
    assert len({class_colour(index) for index in range(MAX_CLASSES)}) == MAX_CLASSES
    assert len({class_shape(index) for index in range(11)}) == 11
    assert max(np.hypot(*outline.T).max() for outline in OUTLINES.values()) <= REACH + 1e-12


def test_a_heatmap_clips_to_its_levels_and_leaves_nan_blank():
    values = np.array([[-5.0, 0.0, 1.0, np.inf, np.nan]])
    pixels = LIGHT.pixels(Heatmap(values, (0, 1), (0, 1), (0, 1), "grey"))[0]
    assert pixels[:4, 0].tolist() == [0, 0, 255, 255]
    assert pixels[:, 3].tolist() == [255, 255, 255, 255, 0]
