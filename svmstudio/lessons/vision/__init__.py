"""The lesson on object detection."""

from svmstudio.lessons.entry import Entry

ENTRIES = (Entry("detector", "Detecting objects in a photograph", f"{__name__}.detector"),)
