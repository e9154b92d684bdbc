"""The classic tables that come with scikit-learn, and invented text, sequences and trees."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmstudio.base.files import resource_path
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.data.strings import Kind

_MOTIF = "TATAATGCGC"
_NOUNS = ("dog", "cat", "pilot", "child", "farmer", "robot")
_THINGS = ("telescope", "stick", "lamp", "hat", "map")
_VERBS = ("saw", "chased", "found", "followed")


def _dataset(rows: list[tuple[str, str]], name: str, kind: Kind, label_name: str) -> Dataset:
    labels, strings = zip(*rows, strict=True)
    classes, y = np.unique(labels, return_inverse=True)
    X = np.array(strings, object)[:, np.newaxis]
    return Dataset(X, y, tuple(classes.tolist()), (Feature(name, kind=kind),), label_name)


def messages() -> Dataset:
    lines = resource_path("samples", "messages.tsv").read_text("utf-8").splitlines()
    rows = [(label, text) for label, _, text in (line.partition("\t") for line in lines)]
    return _dataset(rows, "message", Kind.TEXT, "kind")


def motifs() -> Dataset:
    """Random DNA. Half of it holds a motif somewhere, with one letter drawn afresh."""
    chance, rows = random.Random(0), []
    for row in range(120):
        letters = chance.choices("ACGT", k=40)
        if row % 2:
            start = chance.randrange(len(letters) - len(_MOTIF))
            letters[start : start + len(_MOTIF)] = _MOTIF
            letters[start + chance.randrange(len(_MOTIF))] = chance.choice("ACGT")
        rows.append(("motif" if row % 2 else "random", "".join(letters)))
    return _dataset(rows, "sequence", Kind.SEQUENCE, "class")


def attachments() -> Dataset:
    """As in “saw the pilot with a telescope”. Both classes have the same words and labels."""
    chance, rows = random.Random(0), []

    def phrase(nouns: tuple[str, ...]) -> str:
        adjective = f"(A {chance.choice(('old', 'small', 'red'))}) " * (chance.random() < 0.3)
        return f"(NP (D {chance.choice(('the', 'a'))}) {adjective}(N {chance.choice(nouns)}))"

    for row in range(100):
        verb, thing = f"(V {chance.choice(_VERBS)})", phrase(_NOUNS)
        means = f"(PP (P {chance.choice(('with', 'near'))}) {phrase(_THINGS)})"
        rest = f"{verb} {thing} {means}" if row % 2 else f"{verb} {thing[:-1]} {means})"
        rows.append(("verb" if row % 2 else "noun", f"(S {phrase(_NOUNS)} (VP {rest}))"))
    return _dataset(rows, "tree", Kind.TREE, "attached to")


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    loader: str | Callable[[], Dataset]  # a name is that of a function in sklearn.datasets
    label_name: str = ""
    scale: str = "none"

    def load(self) -> Dataset:
        if callable(self.loader):
            return self.loader()
        from sklearn import datasets

        bundle = getattr(datasets, self.loader)()
        return Dataset(
            np.asarray(bundle.data, dtype=np.float64),
            np.asarray(bundle.target, dtype=np.intp),
            tuple(map(str, bundle.target_names)),
            tuple(Feature(str(name)) for name in bundle.feature_names),
            self.label_name,
        )


SAMPLES = (
    Sample("Iris", "150 flowers of 3 species, 4 features", "load_iris", "species"),
    Sample("Wine", "178 wines of 3 cultivars, 13 features", "load_wine", "cultivar", "standard"),
    Sample(
        "Breast Cancer",
        "569 tumours, benign or malignant, 30 features",
        "load_breast_cancer",
        "diagnosis",
        "standard",
    ),
    Sample("Digits", "1,797 handwritten digits, 8 × 8 pixels", "load_digits", "digit"),
    Sample("Messages", "60 invented messages, written by a language model", messages),
    Sample("DNA Motif", "120 generated sequences, half of them with a planted motif", motifs),
    Sample(
        "Parse Trees", "100 generated sentences that differ only in their structure", attachments
    ),
)
