"""The lessons on statistical learning theory."""

from svmstudio.lessons.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
