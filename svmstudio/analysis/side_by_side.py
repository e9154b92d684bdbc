"""Several models of one document: which to show, their captions, and where two of them differ.

Each is an `Entry`. Those of a sweep hold only the swept settings, and so follow all the others.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.analysis.comparison import suited_kernels
from svmstudio.analysis.grid import make_grid
from svmstudio.base.arrays import Bools, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Parameter, Settings, in_force
from svmstudio.base.wording import counted
from svmstudio.learners import LEARNER, LEARNERS, PARAMETERS
from svmstudio.plot.marks import Chart, Mark
from svmstudio.svm.kernels.standard import GAMMA
from svmstudio.svm.settings import COST, KERNEL
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import Entry
from svmstudio.workspace.result import Result
from svmstudio.workspace.scene import Scene, framed, task_figures
from svmstudio.workspace.views import view_of
from svmstudio.workspace.views.map import MapView

MOST_PANES = 6
_COSTS = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


def sweep_of_cost(document: Document) -> list[Entry]:
    base = _kernel_learner(document, COST)
    return [Entry(name=COST.phrase(cost), settings=base | {COST.name: cost}) for cost in _COSTS]


def sweep_of_gamma(document: Document) -> list[Entry]:
    """The upper part of Tune's range, which follows the units of the data and ends in islands."""
    if not len(document.training_rows):
        raise InputError("The range of γ comes from the points. Add some first.")
    base = _kernel_learner(document, KERNEL) | {KERNEL.name: "rbf"}
    gammas = make_grid(document.training_data, document.settings | base).values[GAMMA.name]
    return [
        Entry(name=GAMMA.phrase(gamma), settings=base | {GAMMA.name: gamma})
        for gamma in gammas[-MOST_PANES:]
    ]


def sweep_of_kernels(document: Document) -> list[Entry]:
    base, entries = _kernel_learner(document, KERNEL), []
    for name in suited_kernels(document):
        title, settings = KERNEL.text(name), base | {KERNEL.name: name}
        if name == "poly":
            entries += [
                Entry(name=f"{title}, degree {d}", settings=settings | {"degree": d, "coef0": 1.0})
                for d in (2, 3, 5)
            ]
        else:
            entries.append(Entry(name=title, settings=settings))
    return entries[:MOST_PANES]


def _kernel_learner(document: Document, parameter: Parameter) -> Settings:
    """The current learner if it has a kernel and this parameter, or else the task's first such."""
    for name in (document.settings[LEARNER], *LEARNERS):
        names = {each.name for each in in_force(PARAMETERS, Settings(learner=name))}
        if LEARNERS[name].task == document.task and {KERNEL.name, parameter.name} <= names:
            return Settings(learner=name)
    raise InputError(f"This kind of model has no {parameter.label}. Sweep γ or the kernels.")


def pane_document(document: Document, entry: Entry) -> Document:
    """In a view that can put a row in the same place for every model, which a margin view can't."""
    own = edits.use_entry(document, entry)
    if not view_of(own).is_editable and MapView.applies(own):
        return replace(own, view=MapView.name)
    return own


def caption(scene: Scene) -> str:
    """A picture of a table also says how well it shows its model."""
    result, parts = scene.result, []
    if scene.predictor is None:
        return result.message
    if result.accuracy is not None:
        parts.append(f"{result.accuracy:.1%} in training")
    if result.test_accuracy is not None:
        parts.append(f"{result.test_accuracy:.1%} on test")
    if scene.placement.title and (share := scene.placement.agreement(result)) is not None:
        parts.append(f"{view_of(scene.document).title.lower()} true for {math.floor(100 * share)}%")
    if not (scene.predictor.is_finished and scene.predictor.is_settled):
        parts.append("not converged")
    parts += task_figures(result).values()
    if result.support_count is not None:
        parts.append(counted(result.support_count, "SV"))
    return ", ".join(parts)


def pane_chart(name: str, scene: Scene, marks: Sequence[Mark]) -> Chart:
    return replace(framed(scene, marks, name), subtitle=caption(scene))


@dataclass(frozen=True, eq=False)
class Disagreement:
    rows: Ints
    words: str

    @classmethod
    def between(cls, results: dict[str, Result], is_test: Bools) -> "Disagreement | None":
        """Of two named results for the same rows. None unless both predict classes."""
        (first, one), (second, other) = results.items()
        if one.predictions is None or other.predictions is None:
            return None
        is_scored = (one.predictions >= 0) & (other.predictions >= 0)
        rows = np.flatnonzero(is_scored & (one.predictions != other.predictions))
        points = counted(int(is_scored.sum()), "point")
        if not len(rows):
            return cls(rows, f"The two agree on all {points}.")
        words = f"They disagree on {len(rows):,} of {points}"
        # A model that has learnt its training points by heart would win every dispute over them.
        if not len(tested := rows[is_test[rows]]):
            return cls(rows, f"{words}, all in training. Only test points show which is better.")
        right = [len(np.setdiff1d(tested, each.misclassified)) for each in (one, other)]
        return cls(
            rows,
            f"{words}. Of {counted(len(tested), 'test point')} among them, "
            f"{first} gets {right[0]:,} right and {second} {right[1]:,}.",
        )
