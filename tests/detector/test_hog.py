import numpy as np
import pytest

from svmstudio.base.errors import InputError
from svmstudio.detector.hog import block_grid, cell_histograms, gradient_magnitudes
from svmstudio.detector.images import from_grey
from svmstudio.detector.model import STYLES, Layout

NOISE = np.random.default_rng(0).integers(0, 256, (45, 37, 3), dtype=np.uint8)


def by_definition(pixels, cell, bins):
    """Each vote is the magnitude times three triangular weights."""
    roots = np.pad(np.sqrt(pixels / 255), ((1, 1), (1, 1), (0, 0)), "edge")
    gradients = roots[1:-1, 2:] - roots[1:-1, :-2] + 1j * (roots[2:, 1:-1] - roots[:-2, 1:-1])
    steepest = np.take_along_axis(gradients, np.abs(gradients).argmax(axis=2)[..., None], 2)[..., 0]
    rows, columns = np.array(pixels.shape[:2]) // cell
    steepest = steepest[: rows * cell, : columns * cell]
    apart = (np.angle(steepest)[..., None] / np.pi * bins - np.arange(bins)) % bins
    votes = np.abs(steepest)[..., None] * (1 - np.minimum(apart, bins - apart)).clip(0)

    def nearness(count):
        places = (np.arange(count * cell) + 0.5) / cell - 0.5
        return (1 - np.abs(places[:, None] - np.arange(count))).clip(0)

    return np.einsum("yxb,yr,xc->rcb", votes, nearness(rows), nearness(columns), optimize=True)


@pytest.mark.parametrize(("cell", "bins"), [(8, 9), (8, 8), (3, 9)])
def test_votes_follow_the_definition(cell, bins):
    expected = by_definition(NOISE, cell, bins)
    np.testing.assert_allclose(cell_histograms(NOISE, cell, bins), expected, atol=2e-4)


@pytest.mark.parametrize(
    ("degrees", "shares"),
    [
        (0, {0: 1}),
        (40, {2: 1}),
        (90, {4: 0.5, 5: 0.5}),
        (170, {8: 0.5, 0: 0.5}),
        (205, {1: 0.75, 2: 0.25}),
    ],
)
def test_a_ramp_votes_for_its_direction(degrees, shares):
    y, x = np.indices((24, 24)) - 11.5
    along = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    middle = cell_histograms(from_grey((0.6 + 0.025 * along) ** 2), 8, 9)[1, 1]
    # 64 pixels, each with a difference across two. Rounding to 8 bits blurs the angle a little.
    expected = [shares.get(k, 0) for k in range(9)]
    np.testing.assert_allclose(middle / (64 * 2 * 0.025), expected, atol=0.06)


def test_an_edge_between_colours_of_equal_brightness_counts():
    pixels = np.zeros((4, 6, 3), np.uint8)
    pixels[:, :3, 0] = pixels[:, 3:, 2] = 255
    np.testing.assert_allclose(gradient_magnitudes(pixels), [[0, 0, 1, 1, 0, 0]] * 4, atol=1e-6)


def test_blocks_are_clipped_and_normalised():
    pixels = NOISE // 8
    pixels[:, 10:20] += 200
    cells = by_definition(pixels, 8, 9)[2:4, 1:3].ravel()
    scaled = cells / (np.linalg.norm(cells) + 0.004 * 64)
    assert scaled.max() > 0.3
    expected = scaled.clip(max=0.2) * np.linalg.norm(scaled) / np.linalg.norm(scaled.clip(max=0.2))
    np.testing.assert_allclose(block_grid(pixels, Layout())[2, 1], expected, atol=1e-4)


def test_contrast_hardly_matters_and_a_blank_image_is_zero():
    strong, weak = block_grid(NOISE // 4 * 4, Layout()), block_grid(NOISE // 4, Layout())
    np.testing.assert_allclose(strong, weak, atol=0.01)
    assert not block_grid(np.full((32, 32, 3), 90, np.uint8), Layout()).any()


@pytest.mark.parametrize(("style", "features"), [("dalal-triggs", 3780), ("lecture", 1024)])
def test_the_published_layouts(style, features):
    layout = Layout(64, 128, 8, *STYLES[style])
    assert layout.features == block_grid(np.zeros((128, 64, 3), np.uint8), layout).size == features


@pytest.mark.parametrize("sizes", [(60, 128, 8), (16, 16, 8), (64, 128, 0), (4096, 4096, 8)])
def test_impossible_windows_are_refused(sizes):
    with pytest.raises(InputError):
        Layout(*sizes)
