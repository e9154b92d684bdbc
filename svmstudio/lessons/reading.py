"""Reads a lesson file: Markdown with TOML settings. It is data, and each mistake names its line."""

import difflib
import itertools
import re
import textwrap
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from svmstudio.base import formulas
from svmstudio.base.errors import InputError
from svmstudio.base.parameters import Parameter, declared
from svmstudio.base.wording import shown
from svmstudio.learners import PARAMETERS
from svmstudio.lessons.courses import (
    FENCE,
    MAX_TEXT_BYTES,
    LessonEntry,
    built_in_lessons,
    file_beside,
    find_lesson,
    read_text,
)
from svmstudio.lessons.experiment import EXPERIMENTS, load_experiment
from svmstudio.lessons.inputs import MAX_POINTS
from svmstudio.lessons.lesson import (
    CLASSES,
    POINTS,
    Condition,
    Lesson,
    Prediction,
    Question,
    Staging,
    Step,
    StepTask,
)
from svmstudio.lessons.tasks import number_names
from svmstudio.plot.export import FORMULA, typeset
from svmstudio.workspace.document import Document
from svmstudio.workspace.homework import MAX_STEPS, Homework
from svmstudio.workspace.project import PROJECT_SUFFIX, load_project

MAX_FEATURES = 100
MAX_PROJECT_BYTES = 20_000_000
MAX_FORMULAS = 200
_LONGEST_FORMULA = 400
_TALLEST_FORMULA = 12  # in lines

_PARTS = {"task": "prompt", "hint": "hint", "explanation": "explanation"}
# Also in bold or in lower case, or a hint would stand in the text for all to read.
_PART = re.compile(rf"(?:\*\*)?({'|'.join(_PARTS)})(?::\*\*|\*\*:|:)", re.IGNORECASE | re.ASCII)

Table = TypeVar("Table")
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=80)]
Stage = Annotated[list[str], msgspec.Meta(min_length=1, max_length=3)]
Names = Annotated[list[str], msgspec.Meta(max_length=20)]


class _LessonTable(msgspec.Struct, forbid_unknown_fields=True):
    title: Name
    experiment: str = "workbench"
    points: str = ""
    seeded: bool = False


class _RevealTable(msgspec.Struct, forbid_unknown_fields=True):
    stage: Stage | None = None
    readouts: Names = []
    set: dict[str, Any] = {}


class _StepTable(_RevealTable):
    controls: Names = []
    continues: bool = False
    seeded: bool | None = None
    check: str | None = None
    answer: str | float | None = None
    tolerance: Annotated[float, msgspec.Meta(ge=0)] | None = None
    choices: Annotated[dict[Name, str], msgspec.Meta(min_length=2, max_length=6)] | None = None
    reveal: _RevealTable = msgspec.field(default_factory=_RevealTable)


@dataclass
class _Section:
    """The lesson's own settings, or one step. Lines are kept by their numbers."""

    line: int
    title: str = ""
    toml: dict[int, str] = field(default_factory=dict)
    prose: dict[str, dict[int, str]] = field(default_factory=dict)

    def line_of(self, *words: str) -> int:
        """Of the last word, looked for from the line of the one before."""
        line = self.line
        for word in words:
            pattern = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
            found = (n for n, text in self.toml.items() if n >= line and pattern.search(text))
            line = next(found, line)
        return line

    def text(self, part: str) -> str:
        return "\n".join(self.prose.get(part, {}).values()).strip()


def read_lesson(entry: LessonEntry, *, check_formulas: bool = False) -> Lesson:
    def project(name: str) -> Document:
        return load_project(file_beside(entry.path, name), limit=MAX_PROJECT_BYTES)

    text, is_built_in = read_text(entry.path), entry.name in built_in_lessons()
    name = entry.name if is_built_in else entry.path.name
    lesson = _LessonReader(entry.path.name, project, check_formulas).read(name, text)
    return lesson if is_built_in else replace(lesson, source=text)


def lesson_of(homework: Homework) -> Lesson:
    """The lesson that saved work belongs to. It brings its own text, and so opens no file."""

    def project(name: str) -> Document:
        if name not in homework.projects:
            raise InputError(f"The saved work lacks '{shown(name)}'. Use another copy of it.")
        return homework.projects[name]

    if homework.source:
        lesson = _LessonReader(shown(homework.lesson), project, True).read(
            homework.lesson, homework.source
        )
        return replace(lesson, source=homework.source)
    if homework.lesson not in built_in_lessons():
        raise InputError(
            f"There is no lesson called '{shown(homework.lesson)}'. Update SVM Studio."
        )
    return read_lesson(find_lesson(homework.lesson))


class _LessonReader:
    def __init__(self, file: str, project: Callable[[str], Document], check_formulas: bool) -> None:
        self._file, self._project, self._check_formulas = file, project, check_formulas
        self._projects: dict[str, Document] = {}
        self._formulas = 0

    def read(self, name: str, text: str) -> Lesson:
        if len(text) > MAX_TEXT_BYTES:
            raise self._mistake(1, f"A lesson holds up to {MAX_TEXT_BYTES:,} bytes. Shorten it.")
        head, *sections = self._sections(text)
        table = self._table(head, _LessonTable)
        with self._at(head.line_of("experiment")):
            experiment = load_experiment(_known("experiment", table.experiment, EXPERIMENTS))
        lesson = Lesson(
            name=name,
            title=table.title,
            experiment=experiment,
            first_points=table.points or next(iter(experiment.points)),
            projects=self._projects,
        )
        with self._at(head.line_of(POINTS)):
            self._load(lesson.first_points)
            if lesson.first_points not in self._projects:
                lesson.points_called(lesson.first_points)
        if not 1 <= len(sections) <= MAX_STEPS:
            line = sections[-1].line if sections else head.line
            raise self._mistake(
                line, f"A lesson has 1 to {MAX_STEPS} steps. Begin each with '## '."
            )
        for section in sections:
            lesson = self._with_step(lesson, section, table.seeded)
        return lesson

    def _mistake(self, line: int, reason: str) -> InputError:
        return InputError(f"{self._file}, line {line}: {reason}")

    @contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            reason = textwrap.shorten(str(error), 400, placeholder=" …")
            raise self._mistake(line, reason) from None

    def _sections(self, text: str) -> list[_Section]:
        sections: list[_Section] = []
        closing, opened, part = "", 0, "text"  # `closing` ends the TOML that is being read
        lines = re.split(r"\r\n?|\n", text)
        for number, (before, line) in enumerate(itertools.pairwise(["", *lines]), 1):
            bare = line.strip()
            if closing:
                if bare == closing:
                    closing = ""
                else:
                    sections[-1].toml[number] = line
            elif not sections:
                if bare == FENCE:
                    sections.append(_Section(number))
                    closing, opened = FENCE, number
                elif bare:
                    break
            elif line.startswith("## "):
                sections.append(_Section(number, line[3:].strip()[:80]))
                part = "text"
            elif len(sections) == 1:
                if bare:
                    raise self._mistake(number, "This is in no step. Put '## A title' above it.")
            elif bare.replace(" ", "").lower() == "```toml":
                closing, opened = "```", number
                if sections[-1].toml:
                    raise self._mistake(
                        number, "A step has one block of settings. Begin a new step with '## '."
                    )
            elif before.strip() == "```" and _is_setting(line) and not sections[-1].toml:
                raise self._mistake(number - 1, "Settings begin with ```toml. Add the word.")
            else:
                start = _PART.match(line)
                if start and (start[1].istitle() or not before.strip()):
                    part, line = _PARTS[start[1].lower()], line[start.end() :]
                sections[-1].prose.setdefault(part, {})[number] = line
        if not sections:
            raise self._mistake(1, f"A lesson begins with its settings, between two {FENCE} lines.")
        if closing:
            raise self._mistake(opened, f"These settings never end. Close them with {closing}.")
        return sections

    def _table(self, section: _Section, kind: type[Table]) -> Table:
        try:
            return msgspec.convert(tomllib.loads("\n".join(section.toml.values())), kind)
        except msgspec.ValidationError as error:
            message, _, path = str(error).partition(" - at ")
            keys = re.findall(r"\.(\w+)", path)
            if unknown := re.search(r"unknown field `(.*)`", message, re.DOTALL):
                with self._at(section.line_of(*keys, unknown[1])):
                    owner: Any = _RevealTable if keys else kind
                    _known("setting", unknown[1], owner.__struct_fields__)
            subject = f"`{keys[-1]}` cannot be used" if keys else "The settings cannot be used"
            raise self._mistake(section.line_of(*keys), f"{subject}. {message}.") from None
        except (ValueError, RecursionError) as error:
            message, _, place = str(error).partition(" (at ")
            lines = list(section.toml)
            found = re.match(r"line (\d+)", place)
            line = lines[min(int(found[1]), len(lines)) - 1] if found else lines[-1]
            is_curly = re.search("[=,[] *[“”‘’„]", section.toml[line])
            reason = 'Use straight quotes (")' if is_curly else message[:100]
            raise self._mistake(line, f"This is not TOML. {reason}.") from None

    def _with_step(self, lesson: Lesson, section: _Section, all_seeded: bool) -> Lesson:
        table, experiment = self._table(section, _StepTable), lesson.experiment
        controls = [*experiment.controls_by_name, POINTS, CLASSES, *learner_controls()]

        def known(key: str, kind: str, names: list[str], among: Collection[str]) -> tuple[str, ...]:
            for name in names:
                with self._at(section.line_of(key, name)):
                    _known(kind, name, among)
            return tuple(dict.fromkeys(names))

        def display(part: _RevealTable, before: Staging) -> Staging:
            stage = known("stage", "chart", part.stage or [*before.stage], experiment.charts)
            readouts = [*before.readouts, *part.readouts]
            return Staging(stage, known("readouts", "number", readouts, experiment.readouts))

        first = display(table, Staging((next(iter(experiment.charts)),), ()))
        step = Step(
            title=section.title,
            **{part: self._prose(section, part) for part in ("text", *_PARTS.values())},
            controls=known("controls", "control", table.controls, controls),
            display=first,
            revealed=display(table.reveal, first),
            preset=table.set,
            continues=table.continues,
            seeded=all_seeded if table.seeded is None else table.seeded,
            task=self._task(lesson, section, table),
        )
        if step.continues and not lesson.steps:
            raise self._mistake(section.line_of("continues"), "No step comes before. Remove this.")
        if step.seeded and experiment.vary is None:
            raise self._mistake(section.line_of("seeded"), "This experiment cannot be `seeded`.")

        # Each setting is tried alone, so that a refusal has its line.
        untouched = replace(lesson, steps=(*lesson.steps, replace(step, preset={})))
        state = untouched.prepared(len(lesson.steps))
        for keys, changes in ((("set",), table.set), (("reveal", "set"), table.reveal.set)):
            for name in sorted(changes, key=lambda name: name != POINTS):
                with self._at(section.line_of(*keys, name)):
                    if name == POINTS:
                        self._load(changes[name])
                    else:
                        _known(
                            "control", name, {*controls, *(p.name for p in declared(PARAMETERS))}
                        )
                    state = lesson.changed(state, {name: changes[name]})
        return replace(lesson, steps=(*lesson.steps, step))

    def _task(self, lesson: Lesson, section: _Section, table: _StepTable) -> StepTask | None:
        def term(text: str, *words: str) -> formulas.Term:
            with self._at(section.line_of(*words)):
                return formulas.parse(text, number_names(lesson.experiment), logic=True)

        kinds = [key for key in ("check", "answer", "choices") if getattr(table, key) is not None]
        if len(kinds) != bool(section.text("prompt")):
            raise self._mistake(
                section.line_of(*kinds[-1:]),
                "A task needs a paragraph that begins 'Task:', and just one of `check`, `answer` "
                "and `choices`.",
            )
        if (table.answer is None) != (table.tolerance is None):
            line = section.line_of("answer", "tolerance")
            raise self._mistake(line, "`answer` and `tolerance` go together. Give both.")
        if table.reveal.set and table.choices is None:
            raise self._mistake(section.line_of("reveal"), "Only `choices` can reveal a `set`.")
        if table.check is not None:
            return Condition(term(table.check, "check"))
        if table.answer is not None:
            return Question(term(str(table.answer), "answer"), table.tolerance or 0.0)
        if table.choices is not None:
            choices = {key: term(text, "choices", key) for key, text in table.choices.items()}
            return Prediction(choices, table.reveal.set)
        return None

    def _prose(self, section: _Section, part: str) -> str:
        lines: Mapping[int, str] = section.prose.get(part, {})
        text = "\n".join(lines.values())
        for found in FORMULA.finditer(text) if self._check_formulas else ():
            self._formulas += 1
            with self._at(list(lines)[text.count("\n", 0, found.start())]):
                if self._formulas > MAX_FORMULAS:
                    raise InputError(f"A lesson holds up to {MAX_FORMULAS} formulas. Split it.")
                _check_latex(" ".join((found[1] or found[2]).split()))
        return text.strip()

    def _load(self, name: object) -> None:
        if not isinstance(name, str) or not name.lower().endswith(PROJECT_SUFFIX):
            return
        if name not in self._projects:
            self._projects[name] = checked_points(self._project(name))


def learner_controls() -> dict[str, Parameter]:
    """The learners' parameters that a step can offer, by name."""
    offered = (each for each, section in declared(PARAMETERS).items() if section is not None)
    return {each.name: each for each in sorted(offered, key=lambda each: each.name)}


def checked_points(document: Document) -> Document:
    """Points that a lesson can take: few enough for any check to end soon."""
    X = document.data.X
    if (
        not isinstance(X, np.ndarray)
        or X.dtype != float
        or len(X) > MAX_POINTS
        or X.shape[1] > MAX_FEATURES
    ):
        raise InputError(
            f"A lesson takes a dense numeric table of up to {MAX_POINTS:,} rows and "
            f"{MAX_FEATURES} features. Use a smaller one."
        )
    return document if document.model is None else replace(document, model=None)


def _is_setting(line: str) -> bool:
    found = re.match(r" *(\w+) *[=.]", line)
    return found is not None and found[1] in _StepTable.__struct_fields__


def _known(kind: str, name: str, names: Collection[str]) -> str:
    if name in names:
        return name
    close = [each for each in names if each.lower() == name.lower()]
    close += difflib.get_close_matches(name[:80], list(names), 1)
    remedy = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(names)}."
    raise InputError(f"There is no {kind} '{shown(name)}'. {remedy}")


def _check_latex(latex: str) -> None:
    if len(latex) > _LONGEST_FORMULA or latex.count("{") > 40:
        raise InputError("This formula is too long. Split it, or write \\$ for a dollar sign.")
    try:
        outline = typeset(latex)
    except (ValueError, ArithmeticError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[-1].partition("Exception: ")[2].partition(",")[0]
        raise InputError(
            f"The formula '{shown(latex)}' cannot be typeset. {cause or 'Check its braces'}."
        ) from None
    if not outline.top - min(outline.bottom, 0) < _TALLEST_FORMULA:
        raise InputError("This formula is too tall. Split it.")
