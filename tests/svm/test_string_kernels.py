"""Each kernel against a listing of all its fragments."""

import random
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmstudio.base.errors import Cancelled, InputError
from svmstudio.base.monitor import Monitor
from svmstudio.data.trees import parse_tree
from svmstudio.svm.kernels.strings import Spectrum, Subsequence, SubsetTree

CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choices("abç", k=CHANCE.randint(3, 9))) for _ in range(12)]


def subsequences(word, length, decay, gaps=True):
    weights = Counter()
    for places in combinations(range(len(word)), length):
        span = places[-1] - places[0] + 1
        if gaps or span == length:
            weights["".join(word[i] for i in places)] += decay**span
    return weights


def random_tree(depth):
    if depth == 0 or CHANCE.random() < 0.2:
        return (CHANCE.choice("AB"), CHANCE.choice("Ax"))
    return (CHANCE.choice("AB"), *(random_tree(depth - 1) for _ in range(CHANCE.randint(1, 2))))


def written(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(written, tree))})"


def fragments_at(tree):
    """Each with its number of rules."""
    ways = [[(c, 0)] if isinstance(c, str) else [((c[0],), 0), *fragments_at(c)] for c in tree[1:]]
    return [((tree[0], *(f for f, _ in p)), 1 + sum(n for _, n in p)) for p in product(*ways)]


def tree_features(tree, decay):
    weights = Counter()
    for fragment, rules in fragments_at(tree):
        weights[fragment] += decay ** (rules / 2)
    return sum((tree_features(c, decay) for c in tree[1:] if not isinstance(c, str)), weights)


def cosines(features):
    products = np.array([[sum(a[u] * b[u] for u in a) for b in features] for a in features])
    return products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))


TREES = [random_tree(3) for _ in range(12)]
CASES = [
    *((Spectrum(length=k), WORDS, [subsequences(w, k, 1, False) for w in WORDS]) for k in (1, 3)),
    *(
        (Subsequence(length=k, decay=decay), WORDS, [subsequences(w, k, decay) for w in WORDS])
        for k, decay in [(1, 0.5), (2, 1.0), (3, 0.3)]
    ),
    *(
        (SubsetTree(decay=decay), [*map(written, TREES)], [tree_features(t, decay) for t in TREES])
        for decay in (0.4, 1.0)
    ),
]


@pytest.mark.parametrize(("kernel", "strings", "features"), CASES)
def test_a_kernel_is_the_cosine_of_its_listed_fragments(kernel, strings, features):
    expected = cosines(features)
    # The first is computed afresh, and the second partly remembered.
    assert_allclose(kernel.matrix(strings[:5], strings[3:]), expected[:5, 3:], atol=1e-14)
    assert_allclose(kernel.matrix(strings, strings), expected, atol=1e-14)
    for i, j in combinations(range(6), 2):
        shares = [fragment.share for fragment in kernel.shared(strings[i], strings[j])]
        assert sum(shares) == pytest.approx(expected[i, j])


def test_cat_and_car_share_ca():
    kernel = Subsequence(length=2, decay=0.5)
    products = kernel.products(["cat"], ["car", "cat"], Monitor())
    assert_allclose(products, [[0.5**4, 2 * 0.5**4 + 0.5**6]])
    assert kernel.shared("cat", "car") == [("ca", pytest.approx(1 / (2 + 0.5**2)))]


def test_trees_share_their_largest_common_fragments():
    a, b = "( (NP (D the) (N dog)) )", "(NP (D the)\n(N cat))"
    shared = SubsetTree(decay=1).shared(a, b)
    assert shared == [("(NP (D the) N)", pytest.approx(2 / 6)), ("(D the)", pytest.approx(1 / 6))]


@pytest.mark.parametrize("kind", [Spectrum, Subsequence])
def test_a_string_with_no_fragment_is_like_itself_alone(kind):
    strings = ["", "ab", "abc", "ab"]
    expected = [[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 0], [0, 1, 0, 1]]
    assert_allclose(kind(length=3).matrix(strings, strings), expected)
    assert kind(length=3).shared("", "ab") == kind(length=3).shared("ab", "abc") == []


@pytest.mark.parametrize(
    "text", ["", "dog", "(S (NP dog)", "(S a))", "(S a) (S b)", "(A " * 201 + ")" * 201]
)
def test_a_broken_tree_is_refused(text):
    with pytest.raises(InputError, match="tree"):
        parse_tree(text)


def test_long_work_is_refused_or_can_be_stopped():
    long = [f"{n}" + "ab" * 20_000 for n in range(10)]
    with pytest.raises(InputError, match="50 billion"):
        Subsequence().matrix(long, long)
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        Subsequence().matrix(long[:2], long[:2], monitor)
