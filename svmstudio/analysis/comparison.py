"""The SVM beside k-NN, the perceptron and the Bayes classifier: their boundaries and errors."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svmstudio.analysis.validation import cross_validate
from svmstudio.base.errors import InputError, StudioError
from svmstudio.base.monitor import Monitor
from svmstudio.data.dataset import Dataset
from svmstudio.data.folds import Folds, make_folds
from svmstudio.plot.contours import Mesh, Viewport
from svmstudio.plot.marks import Lines, Mark
from svmstudio.theory.perceptron import MAX_MISTAKES
from svmstudio.theory.pictures import bayes_boundary, ellipses
from svmstudio.theory.risk import Rule, integrator, translation
from svmstudio.theory.rivals import train_neighbours, train_perceptrons
from svmstudio.workspace.document import Document
from svmstudio.workspace.edits import shown_distribution
from svmstudio.workspace.scene import Scene

SVM, NEIGHBOURS, PERCEPTRON, BAYES = RULES = ("SVM", "k-NN", "Perceptron", "Bayes")
TRAINING, VALIDATION, TEST, TRUE = MEASURES = ("Training", "Validation", "Test", "True")


@dataclass(frozen=True)
class Comparison:
    errors: dict[tuple[str, str], float]  # by rule and measure, as far as they are known
    notes: tuple[str, ...] = ()


def rival_marks(
    document: Document, viewport: Viewport, rules: Collection[str], k: int, monitor: Monitor
) -> tuple[Mark, ...]:
    """The boundaries of those of the rules that apply to the document."""
    marks: list[Mark] = []
    mesh = Mesh.over(viewport, 240)
    if BAYES in rules and (distribution := shown_distribution(document)):
        marks += [
            *ellipses(distribution, document.data.classes),
            bayes_boundary(distribution, mesh),
        ]
    if _obstacle(document):
        return tuple(marks)
    data, scale = document.training_data, document.settings.scale
    rows = document.plane.rows(mesh.points)
    if NEIGHBOURS in rules:
        borders = mesh.borders_of_decisions(train_neighbours(data, scale, k, monitor)(rows))
        marks.append(Lines(borders, "accent", legend=f"{min(k, len(data))}-NN"))
    if PERCEPTRON in rules:
        perceptrons = train_perceptrons(data, scale, monitor)
        legend = PERCEPTRON if perceptrons.settled else f"{PERCEPTRON} (not settled)"
        marks.append(
            Lines(mesh.borders(perceptrons.scores(rows)), "bad", 2.0, "dashed", legend=legend)
        )
    return tuple(marks)


def compare(scene: Scene, k: int, monitor: Monitor) -> Iterator[Comparison]:
    """The errors on the points and under the distribution first; then the cross-validated ones."""
    document = scene.document
    if obstacle := _obstacle(document):
        raise InputError(obstacle)
    data, scale = document.training_data, document.settings.scale
    perceptrons = train_perceptrons(data, scale, monitor)
    rules = {
        NEIGHBOURS: train_neighbours(data, scale, k, monitor),
        PERCEPTRON: perceptrons.classify,
    }
    if scene.model:
        rules[SVM] = translation(scene.model.classify, scene.model.classes, data.classes)
    if known := document.distribution:
        rules[BAYES] = translation(known.bayes_rule, known.classes, data.classes)

    result = Comparison({})
    if not perceptrons.settled:
        note = (
            f"The perceptron had not settled after {MAX_MISTAKES:,} mistakes; its last line counts."
        )
        result = replace(result, notes=(note,))
    for done, (name, rule) in enumerate(rules.items()):
        monitor.step(done / len(rules) / 2, name)
        errors = {(name, measure): error for measure, error in _errors(document, rule, monitor)}
        yield (result := replace(result, errors=result.errors | errors))

    trainers: dict[str, Callable[[Dataset], Rule]] = {
        NEIGHBOURS: lambda part: train_neighbours(part, scale, k, monitor),
        PERCEPTRON: lambda part: train_perceptrons(part, scale, monitor).classify,
    }
    monitor.step(0.5, "Cross-validating")
    try:
        folds = make_folds(data)
        errors = {(name, VALIDATION): _validate(t, data, folds) for name, t in trainers.items()}
        yield (result := replace(result, errors=result.errors | errors))
        if scene.fit:
            validation = cross_validate(data, document.settings, folds, monitor.part(0.6, 1.0))
            yield replace(
                result, errors=result.errors | {(SVM, VALIDATION): 1 - validation.accuracy}
            )
    except StudioError as error:
        yield replace(result, notes=(*result.notes, str(error)))


def _obstacle(document: Document) -> str:
    if document.projection.is_slice:
        return "The comparison needs data of two features. Train on the two that are shown first."
    if np.count_nonzero(document.training_data.class_counts) < 2:
        return "Add points of two classes to compare the classifiers."
    return ""


def _errors(document: Document, rule: Rule, monitor: Monitor) -> Iterator[tuple[str, float]]:
    for measure, data in ((TRAINING, document.training_data), (TEST, document.test_data)):
        if len(data):
            yield measure, _error(rule, data)
    if known := document.distribution:
        matched = translation(rule, document.data.classes, known.classes)
        yield TRUE, integrator(known).risk(matched, monitor).value


def _validate(train: Callable[[Dataset], Rule], data: Dataset, folds: Folds) -> float:
    splits = (folds.split(data, fold) for fold in range(folds.count))
    return float(np.mean([_error(train(part), held_out) for part, held_out in splits]))


def _error(rule: Rule, data: Dataset) -> float:
    return float(np.mean(rule(data.X) != data.y))
