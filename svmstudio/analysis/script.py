"""A short scikit-learn script that repeats an experiment on the same file."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from svmstudio.base.parameters import Settings, effective
from svmstudio.data.dataset import Dataset
from svmstudio.data.preparation import CLASS_WEIGHT, class_weights, row_weights
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.learners import LEARNER, LEARNERS, PARAMETERS
from svmstudio.learners.learner import Estimator

_IMPUTER = Estimator("sklearn.impute.SimpleImputer", {"keep_empty_features": True})
_SCALERS = {
    "standard": Estimator("sklearn.preprocessing.StandardScaler"),
    "minmax": Estimator("sklearn.preprocessing.MinMaxScaler", {"feature_range": (-1, 1)}),
}


def script_text(path: str, options: Mapping[str, Any], data: Dataset, settings: Settings) -> str:
    """`options` are keywords of `load_table`, and `data` the training rows that it gives.

    All that comes from the user enters the script through `_literal`.
    """
    settings = effective(PARAMETERS, settings)
    learner = LEARNERS[settings[LEARNER]]
    final = learner.estimator(learner.suited(settings, data.X))
    steps = [_IMPUTER] * settings[IMPUTE] + [*filter(None, [_SCALERS.get(settings[SCALE])]), final]
    weighting = list(_weighting(data, settings))
    fitting = "X, y"
    if weighting and learner.takes_weights():
        fitting += f", {final.path.rpartition('.')[2].lower()}__sample_weight=weights"
    imports = {"from sklearn.pipeline import make_pipeline", "from svmstudio import load_table"}
    imports |= {"from {} import {}".format(*s.path.rsplit(".", 1)) for s in steps if not s.source}
    if final.source:
        imports.add("from sklearn.base import BaseEstimator, ClassifierMixin")
    lines = [
        f'"""{learner.title}, as SVM Studio trained it."""\n',
        *["import numpy as np"] * bool(weighting or final.source),
        *sorted(imports),
        f"\n\n{final.source}\n" if final.source else "",
        f"table = {_call('load_table', options, _literal(path))}",
        "X, y = table.X, table.y",
        *weighting,
        "\nmodel = make_pipeline(",
        *(line for step in steps for line in _step(step)),
        ")",
        f"model.fit({fitting})\n",
        'print(f"Training accuracy {model.score(table.X, table.y):.3%}")',
        "if table.X_test is not None:",
        '    print(f"Test accuracy {model.score(table.X_test, table.y_test):.3%}")',
    ]
    return "\n".join(lines) + "\n"


def _weighting(data: Dataset, settings: Settings) -> Iterator[str]:
    weights = row_weights(data, settings)
    if (weights == 1).all():
        return
    factors = ["table.weights"] * (data.weights is not None)
    if settings[CLASS_WEIGHT] is not None:
        by_name = dict(zip(data.classes, class_weights(data, settings).tolist(), strict=True))
        yield f"class_weights = {_literal(by_name)}"
        factors.append("np.array([class_weights.get(name, 1.0) for name in table.classes])[y]")
    yield f"weights = {' * '.join(factors)}"
    if not np.all(weights):
        yield "X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]"


def _step(step: Estimator) -> Iterator[str]:
    if step.remark:
        yield f"    # {step.remark}"
    yield f"    {_call(step.path.rpartition('.')[2], step.arguments)},"


def _call(name: str, keywords: Mapping[str, Any], *positional: str) -> str:
    named = (f"{key}={_literal(value)}" for key, value in keywords.items())
    return f"{name}({', '.join([*positional, *named])})"


def _literal(value: object) -> str:
    return 'float("inf")' if value == math.inf else repr(value)
