"""An estimator's pickled state: versioned plain data, so that private modules are free to move.

Version 1 had no number, and held this package's own objects.
"""

import importlib
import sys
from types import ModuleType
from typing import Any

from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Dataset, Target, numbered_features
from svmstudio.data.scaling import Scaling
from svmstudio.data.sparse import SparsePoints, is_sparse
from svmstudio.data.tasks import Task
from svmstudio.svm.kernels import ALL_KERNELS
from svmstudio.svm.model import Machine, Model
from svmstudio.svm.training import Trainer

State = dict[str, Any]

VERSION = 2

# All the classes that version 1 names, by their modules at the time. Only their fields are read.
_RELEASED_NAMES = {
    "assembly": "Solved",
    "dataset": "Dataset Feature",
    "kernels.linear": "Linear",
    "kernels.polynomial": "Polynomial",
    "kernels.rbf": "Rbf",
    "kernels.sigmoid": "Sigmoid",
    "model": "Machine Model",
    "preparation": "Preparation",
    "report": "Report Status",
    "scaling": "Scaling",
    "settings": "Settings",
    "solver.problem": "Problem Solution",
    "training": "Trainer",
}


class _Relic:
    """Stands in for a class that has since moved or gone, and keeps what it is given."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments


def revive_released_names() -> None:
    """A pickle names the estimator first, so this has run by the time that it needs the others."""
    for module_name, names in _RELEASED_NAMES.items():
        path = f"svmstudio.svm.{module_name}"
        try:
            module = importlib.import_module(path)
        except ModuleNotFoundError:
            module = sys.modules[path] = ModuleType(path)
        for name in names.split():
            vars(module).setdefault(name, _Relic)


def packed(state: State) -> State:
    """From an estimator's attributes. A warm start is kept as the rows and their β."""
    state = {**state, "_version": VERSION}
    if model := state.get("_model"):
        state["_model"] = _plain_model(model, model.kernel.name, model.kernel.values)
    if trainer := state.get("_trainer"):
        state["_trainer"] = None
        if saved := trainer.saved():
            data, settings, betas = saved
            rows = data.X, data.y, data.classes, data.weights, data.target.value
            state["_trainer"] = (*rows, data.own_columns, dict(settings), betas)
    return state


def unpacked(state: State) -> State:
    state = dict(state)
    version = state.pop("_version", 1)
    if version > VERSION:
        raise InputError("This estimator is from a newer SVM Studio. Update SVM Studio to load it.")
    if version == 1 and (old := state.get("_model")):
        values = dict(zip(("gamma", "degree", "coef0"), old.kernel.arguments, strict=True))
        state |= {"_model": _plain_model(old, old.settings.kernel, values), "_trainer": None}
    if plain := state.get("_model"):
        state["_model"] = _restored_model(plain)
    if saved := state.get("_trainer"):
        X, y, classes, weights, target, own, settings, betas = saved
        features = numbered_features(X.shape[1])
        data = Dataset(
            X, y, classes, features, weights=weights, target=Target(target), own_columns=own
        )
        state["_trainer"] = Trainer()
        state["_trainer"].restore(data, Settings(**settings), betas)
    return state


def _plain_model(model: Any, kernel: str, values: dict[str, float]) -> State:
    return {
        "task": getattr(model, "task", Task.CLASSIFICATION).value,
        "classes": model.classes,
        "kernel": (kernel, values),
        # Sparse vectors are kept as their SciPy matrix. An estimator never shifts them.
        "support_vectors": getattr(model.support_vectors, "matrix", model.support_vectors),
        "machines": [
            (m.positive, m.negative, m.support, m.coefficients, m.intercept) for m in model.machines
        ],
    }


def _restored_model(plain: State) -> Model:
    (kernel, values), vectors = plain["kernel"], plain["support_vectors"]
    columns = vectors.shape[1]
    return Model(
        task=Task(plain["task"]),
        classes=plain["classes"],
        features=numbered_features(columns),
        label_name="class",
        scaling=Scaling.identity(columns),
        kernel=ALL_KERNELS[kernel](**values),
        support_vectors=SparsePoints.of(vectors) if is_sparse(vectors) else vectors,
        machines=tuple(Machine(*fields) for fields in plain["machines"]),
    )
