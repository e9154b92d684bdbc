"""Small widgets that the controls, the panels and the lessons share."""

from svmstudio.gui.widgets.number_edit import NumberEdit
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.gui.widgets.section import Section
from svmstudio.gui.widgets.text import PlainLabel, plain_caption, plain_tooltip

__all__ = [
    "JobProgress",
    "NumberEdit",
    "PlainLabel",
    "Section",
    "plain_caption",
    "plain_tooltip",
]
