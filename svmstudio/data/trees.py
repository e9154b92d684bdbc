"""Parse trees in brackets, such as (S (NP (N dogs)) (VP (V bark)))."""

import re
from dataclasses import dataclass

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_TREE_DEPTH, MAX_TREE_NODES

_TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")
_EXAMPLE = "Write a tree like (S (NP dogs) (VP bark))."


@dataclass(frozen=True)
class Node:
    label: str
    children: tuple[int | str, ...]  # the place of an earlier node, or a word


def parse_tree(text: str) -> list[Node]:
    """The nodes, each after its children."""
    nodes: list[Node] = []
    unclosed: list[tuple[str, list[int | str]]] = []
    for token in _TOKEN.findall(text):
        if not unclosed and (nodes or token[0] != "("):
            raise InputError(f"There is text outside the tree's brackets. {_EXAMPLE}")
        if token[0] == "(":
            unclosed.append((token[1:].strip(), []))
            if len(unclosed) > MAX_TREE_DEPTH or len(nodes) + len(unclosed) > MAX_TREE_NODES:
                raise InputError(
                    f"The tree is past the limit of {MAX_TREE_NODES:,} nodes in "
                    f"{MAX_TREE_DEPTH} levels. Split it, or leave it out."
                )
        elif token != ")":
            unclosed[-1][1].append(token)
        else:
            label, children = unclosed.pop()
            if unclosed:
                unclosed[-1][1].append(len(nodes))
            # A treebank wraps each tree in brackets with no label.
            if label or unclosed or len(children) != 1:
                nodes.append(Node(label, tuple(children)))
    if unclosed or not nodes:
        raise InputError(f"The tree's brackets do not match. {_EXAMPLE}")
    return nodes
