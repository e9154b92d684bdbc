"""A short scikit-learn script that repeats an experiment on the same file."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from svmstudio.base.parameters import Settings, effective, in_force
from svmstudio.data.dataset import Dataset, feature_spans, layout_of
from svmstudio.data.preparation import CLASS_WEIGHT, class_weights, row_weights
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.tasks import Task
from svmstudio.data.vocabulary import LSA, VECTORISERS, kind_of_terms
from svmstudio.learners import LEARNER, LEARNERS, PARAMETERS, needs_calibration
from svmstudio.learners.learner import Estimator, Learner
from svmstudio.learners.probabilities import POSITIVE_CLASS, THRESHOLD
from svmstudio.svm.kernels import ALL_KERNELS
from svmstudio.svm.libsvm import KERNEL_TYPES
from svmstudio.svm.settings import KERNEL

_IMPUTER = Estimator("sklearn.impute.SimpleImputer", {"keep_empty_features": True})
_BY_COLUMN = "sklearn.compose.make_column_transformer"
_TF_IDF = "sklearn.feature_extraction.text.TfidfVectorizer"
_SVD, _NORM = "sklearn.decomposition.TruncatedSVD", Estimator("sklearn.preprocessing.Normalizer")
_SCALERS = {
    "standard": Estimator("sklearn.preprocessing.StandardScaler"),
    "minmax": Estimator("sklearn.preprocessing.MinMaxScaler", {"feature_range": (-1, 1)}),
}
_SCORES = {
    Task.CLASSIFICATION: 'print(f"{name} accuracy {{model.score({X}, {y}):.3%}}")',
    Task.REGRESSION: 'print(f"{name} R2 {{model.score({X}, {y}):.3f}}")',
    Task.ONE_CLASS: 'print(f"{name} outliers {{(model.predict({X}) < 0).mean():.1%}}")',
}
_THRESHOLD = """

def predict(X):
    p = model.predict_proba(X)
    positive = list(model.classes_).index(list(table.classes).index({}))
    p[:, positive] = [2 if value >= {} else -1 for value in p[:, positive]]
    return model.classes_[p.argmax(axis=1)]


model.score = lambda X, y: (predict(X) == y).mean()"""


def script_text(path: str, options: Mapping[str, Any], data: Dataset, settings: Settings) -> str:
    """`options` are keywords of `load_table`, and `data` the training rows that it gives.

    All that comes from the user enters the script through `_literal`.
    """
    settings = effective(PARAMETERS, settings)
    learner = LEARNERS[settings[LEARNER]]
    final = learner.estimator(learner.suited(settings, data.X))
    steps = [*_preparation(data, settings, learner), _with_own_kernel(final)]
    weighting = list(_weighting(data, settings))
    fitting = "X, y"
    if weighting and learner.takes_weights():
        fitting += f", {final.path.rpartition('.')[2].lower()}__sample_weight=weights"
    imports = {"from sklearn.pipeline import make_pipeline", "from svmstudio import load_table"}
    imports |= {
        "from {} import {}".format(*s.path.rsplit(".", 1)) for s in _all(steps) if not s.source
    }
    if needs_calibration(settings):
        imports.add("from sklearn.calibration import CalibratedClassifierCV")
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
        *_calibrating(settings),
        f"model.fit({fitting})\n",
        _SCORES[learner.task].format(name="Training", X="table.X", y="table.y"),
        "if table.X_test is not None:",
        "    " + _SCORES[learner.task].format(name="Test", X="table.X_test", y="table.y_test"),
    ]
    return "\n".join(lines) + "\n"


def _preparation(data: Dataset, settings: Settings, learner: type[Learner]) -> list[Estimator]:
    kernel = ALL_KERNELS[settings[KERNEL]]
    if kernel.takes_strings:
        return []
    if kernel.takes_raw_rows and data.own_columns is not None:
        own = data.own_columns.tolist()
        is_run = own == list(range(own[0], own[0] + len(own)))
        columns = slice(own[0], own[0] + len(own)) if is_run else own
        return [Estimator(_BY_COLUMN, positional=(("passthrough", columns),))]
    steps = [_IMPUTER] * settings[IMPUTE] + [*filter(None, [_SCALERS.get(settings[SCALE])])]
    if not data.has_strings:
        return steps
    parts: list[tuple[object, object]] = []
    if numbers := [
        column for column, is_text in enumerate(layout_of(data.features)) if not is_text
    ]:
        as_floats = Estimator("sklearn.preprocessing.FunctionTransformer", {"validate": True})
        parts.append((_chained(steps or [as_floats]), numbers))
    for feature, span in feature_spans(data.features):
        if feature.kind:
            terms = [Estimator(_TF_IDF, VECTORISERS[kind_of_terms(feature, settings)])]
            if settings[LSA]:
                terms += [
                    Estimator(_SVD, {"n_components": settings[LSA], "random_state": 0}),
                    _NORM,
                ]
            parts.append((_chained(terms), span.start))
    threshold = {"sparse_threshold": int(getattr(learner, "takes_sparse", True))}
    return [Estimator(_BY_COLUMN, threshold, positional=tuple(parts))]


def _chained(steps: list[Estimator]) -> Estimator:
    return (
        Estimator("sklearn.pipeline.make_pipeline", positional=(*steps,)) if steps[1:] else steps[0]
    )


def _with_own_kernel(final: Estimator) -> Estimator:
    """One that scikit-learn lacks goes in as a function."""
    arguments = dict(final.arguments)
    if (name := arguments.get(KERNEL.name, "")) in ("", "precomputed", *KERNEL_TYPES):
        return final
    parameters = ALL_KERNELS[name].parameters
    own = {p.name: arguments.pop(p.name) for p in parameters if p.name in arguments}
    used = {p.name: own[p.name] for p in in_force(parameters, Settings(**own))}
    arguments[KERNEL.name] = Estimator("svmstudio.kernel_function", used, positional=(name,))
    return replace(final, arguments=arguments)


def _all(values: Iterable[object]) -> Iterator[Estimator]:
    """With those that are the arguments of others."""
    for value in values:
        if isinstance(value, Estimator):
            yield value
            yield from _all([*value.positional, *value.arguments.values()])
        elif isinstance(value, tuple):
            yield from _all(value)


def _calibrating(settings: Settings) -> Iterator[str]:
    if needs_calibration(settings):
        yield "# Its folds differ from SVM Studio's, and so do the probabilities and predictions."
        yield "model = CalibratedClassifierCV(model, ensemble=False)"
    if settings[THRESHOLD] is not None:
        yield _THRESHOLD.format(_literal(settings[POSITIVE_CLASS]), settings[THRESHOLD])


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
    yield f"    {_literal(step)},"


def _call(name: str, keywords: Mapping[str, Any], *positional: str) -> str:
    named = (f"{key}={_literal(value)}" for key, value in keywords.items())
    return f"{name}({', '.join([*positional, *named])})"


def _literal(value: object) -> str:
    if isinstance(value, Estimator):
        name = value.path.rpartition(".")[2]
        return _call(name, value.arguments, *map(_literal, value.positional))
    if isinstance(value, tuple) and len(value) > 1:
        return f"({', '.join(map(_literal, value))})"
    return 'float("inf")' if value == math.inf else repr(value)
