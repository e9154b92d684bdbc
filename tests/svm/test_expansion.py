"""Every fast way of summing kernel terms, against the plain sum in extended precision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels

from svmstudio.base import compiling
from svmstudio.data.projection import Plane
from svmstudio.svm.expansion import expand, expand_on_grid, expand_several
from svmstudio.svm.expansion.chebyshev import interpolate_at_points
from svmstudio.svm.expansion.counts import Counts
from svmstudio.svm.expansion.products import Factor
from svmstudio.svm.expansion.single import SingleRbf
from svmstudio.svm.kernels import KERNELS
from tests.svm.judging import gram


def assert_exact(values, kernel, centres, coefficients, points):
    terms = gram(kernel, points, centres) * coefficients
    scale = max(1, np.abs(terms).sum(axis=1).max())
    assert np.abs(values - terms.sum(axis=1)).max() < 1e-14 * scale


def test_the_exponential_is_accurate_to_rounding():
    s = np.concatenate([np.linspace(0, 690, 20_001), [1e-300, 800, np.inf]])
    assert_allclose(KERNELS["rbf"](gamma=1).profile(s), np.exp(-s), rtol=5e-16)


@pytest.mark.parametrize("degree", [0, 1, 2, 7, 64, 100])
def test_every_degree(degree):
    s = np.linspace(-2, 2, 41)
    assert_allclose(
        KERNELS["poly"](gamma=1, degree=degree, coef0=0.5).profile(s),
        (s + 0.5) ** degree,
        rtol=1e-13,
    )


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("features", [1, 2, 5, 13])
def test_several_sums_at_once(name, features):
    random = np.random.default_rng(features)
    kernel = KERNELS[name](gamma=0.3, coef0=0.5)
    centres, points = random.normal(size=(150, features)), random.normal(size=(600, features))
    sums = [(np.arange(0, 150, step), random.normal(size=150 // step)) for step in (1, 2, 150)]
    rows = expand_several(kernel, centres, sums, points)
    for values, (support, coefficients) in zip(rows, sums, strict=True):
        assert_exact(values, kernel, centres[support], coefficients, points)


@pytest.mark.parametrize(
    "kernel",
    [KERNELS["rbf"](gamma=gamma) for gamma in (1e-4, 0.03, 0.5, 3, 12)]
    + [KERNELS["poly"](gamma=0.5, degree=3, coef0=1), KERNELS["sigmoid"](gamma=0.02, coef0=1)],
    ids=repr,
)
def test_interpolation_is_exact_to_rounding(kernel):
    random = np.random.default_rng(0)
    centres, points = random.uniform(-2, 2, (1500, 2)), random.uniform(-2, 2, (4000, 2))
    coefficients = random.normal(size=1500)
    values = interpolate_at_points(kernel, centres, coefficients, points)
    assert_exact(values[:200], kernel, centres, coefficients, points[:200])


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("stray", [1e6, np.nan])
def test_one_stray_row_does_not_spoil_the_others(name, stray):
    random = np.random.default_rng(0)
    kernel, centres, points = (
        KERNELS[name](gamma=1, coef0=0),
        random.normal(size=(300, 2)),
        random.normal(size=(3000, 2)),
    )
    points[-1] = stray
    coefficients = random.normal(size=300)
    values = expand(kernel, centres, coefficients, points)
    assert_exact(values[:50], kernel, centres, coefficients, points[:50])


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("up", [(0, 2, 0), (1, 1, 1)], ids=["square", "skewed"])
@pytest.mark.parametrize("count", [40, 120])
def test_a_grid_in_any_plane(name, up, count):
    random = np.random.default_rng(0)
    kernel, centres = KERNELS[name](gamma=0.2, coef0=1), random.normal(size=(count, 3))
    plane = Plane(np.array([0, 0, 0.5]), np.array([0.5, 0, 0]), np.array(up, dtype=float))
    xs, ys, coefficients = np.linspace(-2, 3, 70), np.linspace(-1, 1, 50), random.normal(size=count)
    field = expand_on_grid(kernel, centres, [(np.arange(count), coefficients)], plane, xs, ys)
    assert field.shape == (1, 50, 70)
    assert_exact(field.ravel(), kernel, centres, coefficients, plane.grid_rows(xs, ys))


@pytest.mark.parametrize("name", ["rbf", "poly"])
@pytest.mark.parametrize("shape", [(1, 8), (35, 9), (401, 12), (70, 1_100), (13, 3_001)], ids=str)
def test_products_of_any_shape_give_the_kernel_matrix(name, shape, monkeypatch):
    monkeypatch.setattr(compiling.interpreting, "is_set", lambda: shape == (35, 9))
    random, kernel = np.random.default_rng(0), KERNELS[name](gamma=1 / shape[1], coef0=1)
    a, b = random.normal(size=shape), random.normal(size=(37, shape[1]))
    own = Factor.of(kernel, a)
    for points, other in ((a, own), (b, own.beside(b))):
        expected = pairwise_kernels(a, points, name, gamma=1 / shape[1])
        assert_allclose(own.matrix(other), expected, rtol=1e-12, atol=1e-13)


@pytest.mark.parametrize("name", ["rbf", "poly"])
@pytest.mark.parametrize("floor", [0.0, -0.3], ids=["zeros", "standardised"])
def test_products_that_skip_the_commonest_value_give_the_same_sums(name, floor):
    random, kernel = np.random.default_rng(0), KERNELS[name](gamma=0.05, coef0=1)
    points = floor + random.random((403, 90)) * (random.random((403, 90)) < 0.1)
    points[[0, 200, -1]], points[7] = floor, random.normal(size=90)
    centres, coefficients = points[:301], random.normal(size=301)
    own = Factor.of(kernel, centres)
    assert bool(len(own.left.starts)) == (name == "rbf" or floor == 0)
    expected = pairwise_kernels(centres, points, name, gamma=0.05)
    assert_allclose(own.matrix(own.beside(points)), expected, rtol=1e-12, atol=1e-13)
    assert_allclose(own.matrix(own), expected[:, :301], rtol=1e-12, atol=1e-13)
    assert_exact(
        expand(kernel, centres, coefficients, points), kernel, centres, coefficients, points
    )
    if name == "rbf":
        single = SingleRbf.of(kernel, points)
        found = single.times(np.append(coefficients, np.zeros(102)))
        bound = 3 * single.error * np.linalg.norm(coefficients)
        assert_allclose(found, coefficients @ expected, rtol=0, atol=bound)


@pytest.mark.parametrize("filled", [0.15, 1.0])
@pytest.mark.parametrize(("most", "unit"), [(1, 1.0), (16, 1.0), (255, 1 / 255), (255, 1.0)])
def test_counts_are_exact_in_single_precision(most, unit, filled):
    random = np.random.default_rng(0)
    counts = random.integers(-most, most + 1, size=(150, 700)) * (
        random.random((150, 700)) < filled
    )
    counts[0, :3], counts[:, 5] = 1, 0  # With 255, the squared lengths come near 2²⁴.
    points, groups = counts / round(1 / unit), [np.arange(0, 150, 2), np.arange(1, 140, 2)]
    kernel = KERNELS["rbf"](gamma=1 / (700 * points.var()))
    parts = Counts.of_groups(kernel, points, groups)
    for a, b in [(0, 0), (0, 1), (1, 0)]:
        exact = gram(kernel, points[groups[a]], points[groups[b]]).astype(float)
        assert_allclose(parts[a].matrix(parts[b]), exact, rtol=1e-14)


@pytest.mark.parametrize("value", [0.5, 1 + 1e-12, 4_096])
def test_one_value_that_single_precision_would_round_rules_counts_out(value):
    points = np.random.default_rng(0).integers(0, 9, size=(300, 50)).astype(float)
    kernel, groups = KERNELS["rbf"](gamma=1e-7), [np.arange(300)]
    assert Counts.of_groups(kernel, points, groups)
    points[-1, -1] = value
    assert Counts.of_groups(kernel, points, groups) is None
