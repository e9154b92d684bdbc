"""The lesson on object detection."""

from svmstudio.lessons.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
