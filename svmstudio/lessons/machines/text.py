"""Documents as vectors of word counts, then kernels on strings and trees that need no vectors."""

import itertools
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.parameters import Choice, Slider
from svmstudio.data.trees import Node, parse_tree
from svmstudio.lessons.experiment import (
    Experiment,
    Numbers,
    Output,
    Plot,
    Readout,
    State,
    yes_or_no,
)
from svmstudio.lessons.sketch import as_point, class_markers, matrix_chart
from svmstudio.plot.marks import (
    Arrow,
    Axis,
    Bars,
    Chart,
    Heatmap,
    Label,
    Lines,
    Mark,
    bars,
    segments,
)
from svmstudio.svm.kernels.strings import DECAY, StringKernel, Subsequence, SubsetTree
from svmstudio.theory.separability import is_separable
from svmstudio.workspace.document import Document

_SPORT = ("team wins match", "team scores goal", "goal wins cup", "record match", "team record")
_MONEY = ("bank shares fall", "bank profit", "shares profit rise", "record profit", "bank record")
_HEADLINES = (*_SPORT, *_MONEY)
_LABELS = np.repeat([0, 1], [len(_SPORT), len(_MONEY)])
_PAIR = (2, 3)  # two headlines on sport that share no word
_WORDS = ("cat", "car", "cart", "bat", "bar")
_TREES = {
    "the cat sleeps": "(S (NP (D the) (N cat)) (V sleeps))",
    "the dog sleeps": "(S (NP (D the) (N dog)) (V sleeps))",
    "a dog runs": "(S (NP (D a) (N dog)) (V runs))",
}
_MOST_FRAGMENTS = 6
_CHARTS = {
    "vectors": "The vectors",
    "counts": "The word counts",
    "cosines": "The cosines",
    "topics": "Two topics",
    "gram": "The kernel",
    "shared": "What is shared",
    "trees": "The trees",
}


@cache
def _table() -> tuple[list[str], Floats]:
    """The words, commonest first and then as they come, and each headline's counts of them."""
    words = [word for word, _ in Counter(" ".join(_HEADLINES).split()).most_common()]
    return words, np.array([[line.split().count(w) for w in words] for line in _HEADLINES], float)


def output(state: State) -> Output:
    parts = {"counts": _counts, "vocabulary": _vocabulary, "topics": _topics}
    numbers, charts = parts.get(state["show"], _structures)(state)
    plots = {name: Plot(chart) for name, chart in charts.items()}
    return Output(show_svm=False, numbers=numbers, plots=plots, lacks=_CHARTS.keys() - plots.keys())


def _cosine(x: Floats, z: Floats) -> float:
    lengths = float(np.linalg.norm(x) * np.linalg.norm(z))
    return round(float(x @ z) / lengths, 10) if lengths > 1e-9 else 0.0


def _counts(state: State) -> tuple[Numbers, dict[str, Chart]]:
    x, z = np.array([2.0, 1.0]) * state["repeats"], np.array([1.0, 3.0])
    marks = (
        Arrow((0.0, 0.0), as_point(x), 0, 3.0, legend=f"x = ({x[0]:g}, {x[1]:g})"),
        Arrow((0.0, 0.0), as_point(z), 1, 3.0, legend="z = (1, 3)"),
    )
    chart = Chart(marks, Axis("“goal”", (0.0, 8.5)), Axis("“bank”", (0.0, 7.0)), equal_scales=True)
    return {"dot": x @ z, "cosine": _cosine(x, z)}, {"vectors": chart}


def _vocabulary(state: State) -> tuple[Numbers, dict[str, Chart]]:
    (words, counts), size = _table(), state["words"]
    signs, kept = 2.0 * _LABELS - 1, counts[:, :size]
    rows = [row.tobytes() for row in kept]
    twins = [k for k, row in enumerate(rows) if len({*_LABELS[[r == row for r in rows]]}) > 1]
    across, down = (-0.5, len(words) - 0.5), (-0.5, len(rows) - 0.5)
    strength = counts * signs[:, np.newaxis] * np.where(np.arange(len(words)) < size, 1.0, 0.15)
    marks = (Heatmap(strength, across, down, (-1.0, 1.0), "diverging"),)
    names = tuple((k, "≡ " * (k in twins) + line) for k, line in enumerate(_HEADLINES))
    chart = Chart(
        marks, Axis("", across, ticks=tuple(enumerate(words))), Axis("", down[::-1], ticks=names)
    )
    numbers: Numbers = {
        "twins": len(twins),
        "separable": is_separable(kept, signs),
        "fewer_separable": size > 1 and is_separable(counts[:, : size - 1], signs),
    }
    return numbers, {"counts": chart}


def _topics(state: State) -> tuple[Numbers, dict[str, Chart]]:
    left, sizes, _ = np.linalg.svd(_table()[1], full_matrices=False)
    places = left * sizes * np.where(left[0] < 0, -1, 1)
    kept = places[:, : state["topics"]]
    cosines = np.array([[_cosine(x, z) for z in kept] for x in kept])
    span, names = (-0.5, len(kept) - 0.5), tuple(enumerate(_HEADLINES))
    heat = Heatmap(cosines, span, span, (-1.0, 1.0), "diverging", legend="cosine")
    plane: list[Mark] = [*class_markers(places[:, :2], _LABELS)]
    plane += [Label(as_point(places[k]), _HEADLINES[k], anchor=(0.5, 1.2)) for k in _PAIR]
    charts = {
        "cosines": Chart((heat,), Axis("", span, ticks=()), Axis("", span[::-1], ticks=names)),
        "topics": Chart(tuple(plane), Axis("topic 1", (0.3, 1.25)), Axis("topic 2")),
    }
    return {"cosine": cosines[_PAIR], "across": cosines[_PAIR[0], len(_SPORT) + 2]}, charts


def _structures(state: State) -> tuple[Numbers, dict[str, Chart]]:
    is_tree, decay = state["show"] == "trees", state["decay"]
    kernel: StringKernel = (
        SubsetTree(decay=decay) if is_tree else Subsequence(length=2, decay=decay)
    )
    names, strings = (list(_TREES), list(_TREES.values())) if is_tree else (list(_WORDS),) * 2
    gram, shared = kernel.matrix(strings, strings), kernel.shared(*strings[:2])[:_MOST_FRAGMENTS]
    marks: list[Mark] = []
    for place, fragment in enumerate(shared):
        outline = bars(place + np.array([-0.4, 0.4]), np.array([fragment.share]))[:, ::-1]
        marks += [
            Bars(outline, "accent", 0.3),
            Label((0.0, place), " " + fragment.text, anchor=(0.0, 0.5)),
        ]
    down = Axis("", (max(len(shared), 2) - 0.5, -0.5), ticks=())
    title = f"Shared by “{names[0]}” and “{names[1]}”"
    charts = {
        "gram": matrix_chart(gram, names, "The kernel, normalised"),
        "shared": Chart(tuple(marks), Axis("Share of K"), down, title),
    }
    if is_tree:
        charts["trees"] = _tree_chart(*map(parse_tree, strings[:2]))
    product = kernel.products(strings[:1], strings[1:2], state.monitor)[0, 0]
    return {"product": product, "kernel_value": gram[0, 1]}, charts


def _tree_chart(first: list[Node], second: list[Node]) -> Chart:
    """The two side by side, with the rules that both use picked out."""
    marks: list[Mark] = []
    columns = itertools.count()  # one for each word
    shared = set.intersection(*({_rule(tree, node) for node in tree} for tree in (first, second)))

    def draw(tree: list[Node], part: int | str, depth: int) -> float:
        if isinstance(part, str):
            marks.append(Label((x := next(columns), depth), part, scale=1.2))
            return x
        xs = np.array([draw(tree, child, depth + 1) for child in tree[part].children])
        ends = np.column_stack([xs, np.full(len(xs), depth + 0.78)])
        branches = segments(np.full(ends.shape, (xs.mean(), depth + 0.22)), ends)
        if _rule(tree, tree[part]) in shared:
            marks.append(Lines(branches, "accent", 3.0, legend="A rule of both"))
        else:
            marks.append(Lines(branches, "muted", dash="dashed", legend="A rule of one"))
        marks.append(Label((xs.mean(), depth), tree[part].label, scale=1.2))
        return float(xs.mean())

    for tree in (first, second):
        draw(tree, len(tree) - 1, 0)
    across, down = Axis(range=(-0.6, next(columns) - 0.4)), Axis(range=(3.4, -0.4))
    return Chart(tuple(marks), across, down, "Two parse trees", show_axes=False)


def _rule(tree: list[Node], node: Node) -> tuple[str, ...]:
    return node.label, *(c if isinstance(c, str) else tree[c].label for c in node.children)


def _whole(name: str, label: str, high: int, default: int, tooltip: str) -> Slider:
    return Slider(name, label, tooltip=tooltip, low=1, high=high, default=default, whole=True)


EXPERIMENT = Experiment(
    points={"none": Document.of_points},
    output=output,
    charts=_CHARTS,
    readouts={
        "dot": Readout("Inner product"),
        "cosine": Readout("Cosine"),
        "across": Readout("With one on money"),
        "twins": Readout("Twins, marked ≡"),
        "separable": Readout("Separable", yes_or_no),
        "fewer_separable": Readout("With one word less", yes_or_no),
        "product": Readout("φ(x)·φ(z)"),
        "kernel_value": Readout("Normalised"),
    },
    controls=(
        Choice(
            "show",
            "Show",
            options=("counts", "vocabulary", "topics", "strings", "trees"),
            tooltip="Which experiment",
        ),
        _whole("repeats", "Times x is repeated", 4, 1, "Paste the document after itself"),
        _whole("words", "Words kept", len(_table()[0]), 1, "The commonest ones"),
        _whole("topics", "Topics kept", len(_HEADLINES), len(_HEADLINES), "Singular vectors"),
        replace(DECAY, section=""),
    ),
    vary=None,
)
