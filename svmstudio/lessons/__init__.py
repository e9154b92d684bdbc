"""The lessons, in teaching order. Listing them imports nothing heavy."""

from svmstudio.base.errors import InputError
from svmstudio.lessons import learning, machines, vision
from svmstudio.lessons.entry import Entry

COURSES: dict[str, tuple[Entry, ...]] = {
    "Support vector machines": machines.ENTRIES,
    "Learning theory": learning.ENTRIES,
    "An application": vision.ENTRIES,
}

LESSONS: dict[str, Entry] = {entry.name: entry for course in COURSES.values() for entry in course}


def find_lesson(name: str) -> Entry:
    if name not in LESSONS:
        raise InputError(f"There is no lesson called {name!r}. Use one of: {', '.join(LESSONS)}.")
    return LESSONS[name]
