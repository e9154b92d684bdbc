"""The tables and their settings. A name says whether the data is real or synthetic."""

from functools import cache

import numpy as np
from scipy import sparse
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import scale

from benchmarks.solver.cases import real_file, twenty_features


def digits():
    return datasets.load_digits(return_X_y=True)


@cache
def mnist(rows=4_000):
    """Past the 5,000 rows of the file, copies that are shifted by a pixel or two."""
    table = np.loadtxt(real_file("mnist_5k.csv.gz"), delimiter=",", dtype=np.uint8)
    table = np.random.default_rng(0).permutation(table)
    images = table[:, :-1].reshape(-1, 28, 28)
    shifts = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, -1), (0, 2)]
    copies = [np.roll(images, shift, axis=(1, 2)) for shift in shifts]
    X, y = np.concatenate(copies).reshape(-1, 784), np.tile(table[:, -1], len(shifts))
    return X[:rows] / 255, y[:rows].astype(int)


def letters(rows=15_000):
    lines = real_file("letter-recognition.data").read_text().split()
    cells = np.array([line.split(",") for line in lines if line[1] == ","][:rows])
    return cells[:, 1:].astype(float), np.unique(cells[:, 0], return_inverse=True)[1]


def one_hot(rows=10_000):
    """Twelve features of ten unevenly used categories, and a noisy additive rule."""
    random = np.random.default_rng(0)
    codes = (10 * random.random((rows, 12)) ** 2).astype(int)
    X = np.eye(10)[codes].reshape(rows, 120)
    scores = X @ random.normal(size=120)
    return X, (scores + scores.std() / 2 * random.normal(size=rows) > np.median(scores)).astype(int)


def wrong_labels(rows=10_000):
    """A fifth of the labels are wrong."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 10))
    return X, ((X[:, 0] + X[:, 1] * X[:, 2] > 0) ^ (random.random(rows) < 0.2)).astype(int)


def genes(rows=200):
    random, y = np.random.default_rng(0), np.arange(rows) % 5
    return random.normal(size=(rows, 20_000)) + 0.1 * random.normal(size=(5, 20_000))[y], y


def noisy_plane(rows=20_000):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 100))
    return X, (X @ random.normal(size=100) + 5 * random.normal(size=rows) > 0).astype(int)


@cache
def labelled_texts(name):
    """From a file with a class, a tab and a text on each line, perhaps below a header."""
    lines = real_file(name).read_text(encoding="utf-8").splitlines()
    lines = lines[lines[0].startswith("Class\t") :]
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    return TfidfVectorizer().fit_transform(texts), np.unique(labels, return_inverse=True)[1]


def sms():
    return labelled_texts("sms.tsv")


def reuters():
    return labelled_texts("r8-train-all-terms.txt")


@cache
def zipf_texts(rows=50_000, words=100_000, length=100):
    """TF-IDF of words drawn by Zipf's law, and a noisy linear rule."""
    random = np.random.default_rng(0)
    drawn = (words ** random.random(rows * length)).astype(np.int32) - 1
    places = np.repeat(np.arange(rows, dtype=np.int32), length), drawn
    counts = sparse.csr_matrix((np.ones(len(drawn)), places), shape=(rows, words))
    X = TfidfTransformer().fit_transform(counts)
    scores = X @ (random.normal(size=words) * (np.arange(words) < 2_000))
    return X, (scores + scores.std() / 4 * random.normal(size=rows) > np.median(scores)).astype(int)


RBF = {
    "Digits": (digits, {}),
    "MNIST": (mnist, {"C": 10}),
    "Letters": (letters, {"C": 10}),
    "One-hot (synthetic)": (one_hot, {}),
    "20 features (synthetic)": (lambda: twenty_features(10_000), {}),
    "Narrow kernel (synthetic)": (wrong_labels, {"C": 100, "gamma": 0.5}),
}
WIDE = {
    "Wide (synthetic)": (genes, {}),
    "MNIST, standardised": (lambda: (scale(mnist()[0]), mnist()[1]), {"C": 10}),
}
LINEAR = {
    "Noisy (synthetic)": noisy_plane,
    "One-hot (synthetic)": one_hot,
    "SMS": sms,
    "Reuters": reuters,
    "Text (synthetic)": zipf_texts,
}
TEXT = {"SMS": (sms, {}), "Reuters": (reuters, {})}
