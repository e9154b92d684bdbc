"""Which lessons there are, and in what order. Listing them imports nothing heavy."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from svmstudio.base.errors import InputError
from svmstudio.base.files import read_bytes, resource_path
from svmstudio.base.wording import shown

LESSON_SUFFIX, COURSE_SUFFIX = ".md", ".toml"
FENCE = "+++"  # round a lesson's own settings
MAX_TEXT_BYTES = 100_000
MAX_LESSONS = 100  # of a course

ALL = "all"
BUILT_IN_COURSES = (ALL, "theory-first", "perceptron-first")


@dataclass(frozen=True)
class LessonEntry:
    """All that is known of a lesson before it is opened."""

    name: str  # of a built-in lesson, or else the file's path
    title: str
    path: Path


@dataclass(frozen=True, eq=False)
class Course:
    title: str
    parts: Mapping[str, tuple[LessonEntry, ...]]  # by their headings

    @property
    def lessons(self) -> dict[str, LessonEntry]:
        return {entry.name: entry for part in self.parts.values() for entry in part}


class _CourseFile(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    parts: dict[str, list[str]]


@cache
def built_in_lessons() -> dict[str, LessonEntry]:
    paths = sorted(resource_path("lessons").glob(f"*{LESSON_SUFFIX}"))
    return {path.stem: _entry(path.stem, path) for path in paths}


@cache
def built_in_course(name: str = ALL) -> Course:
    return read_course(resource_path("lessons", name + COURSE_SUFFIX))


def find_lesson(name: str) -> LessonEntry:
    """A built-in lesson by its name, or a lesson file by its path."""
    if name in built_in_lessons():
        return built_in_lessons()[name]
    if (path := Path(name)).suffix.lower() == LESSON_SUFFIX:
        return _entry(str(path.absolute()), path.absolute())
    names = ", ".join(built_in_course().lessons)
    raise InputError(
        f"There is no lesson called {name!r}. Use one of: {names}; or a {LESSON_SUFFIX} file."
    )


def find_course(name: str) -> Course | None:
    """A built-in course by its name, or a course file by its path."""
    if name in BUILT_IN_COURSES:
        return built_in_course(name)
    return read_course(Path(name)) if Path(name).suffix.lower() == COURSE_SUFFIX else None


def read_course(path: Path) -> Course:
    try:
        file = msgspec.convert(tomllib.loads(read_text(path)), _CourseFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(
            f"{path.name} is not a course file: {error}. It needs a title, and a [parts] table "
            "with a list of lessons for each heading."
        ) from None
    names = [name for part in file.parts.values() for name in part]
    if not 1 <= len(set(names)) == len(names) <= MAX_LESSONS:
        raise InputError(f"{path.name} must list from 1 to {MAX_LESSONS} lessons, each once.")

    def find(name: str) -> LessonEntry:
        if name in built_in_lessons():
            return built_in_lessons()[name]
        try:
            is_file = name.lower().endswith(LESSON_SUFFIX)
            return find_lesson(str(file_beside(path, name)) if is_file else shown(name))
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None

    return Course(file.title, {key: tuple(map(find, part)) for key, part in file.parts.items()})


def read_text(path: Path) -> str:
    content = read_bytes(path, MAX_TEXT_BYTES)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path.name}, line {line}: This is not UTF-8. Save it as that.") from None


def file_beside(owner: Path, name: str) -> Path:
    """A file that `owner` names. It may lie no further away than a subfolder, links included."""
    folder = owner.absolute().parent.resolve()
    try:
        path = (folder / name).resolve()
        if path.is_relative_to(folder) and path.is_file():
            return path
    except (OSError, ValueError, RuntimeError):  # No file can have this name.
        pass
    raise InputError(
        f"There is no file '{shown(name)}' in the folder of {owner.name}. Put it there."
    )


def _entry(name: str, path: Path) -> LessonEntry:
    """A mistake in the file is reported when the lesson is opened."""
    parts = read_text(path).split(FENCE, 2)
    try:
        title = tomllib.loads(parts[1])["title"]
    except (LookupError, tomllib.TOMLDecodeError, RecursionError):
        title = path.stem
    return LessonEntry(name, str(title)[:80], path)
