"""The page on strings: one to try, the most telling words, and what two rows share."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QShowEvent, QTextCharFormat
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from svmstudio.analysis.explanation import words
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted, shown, significant
from svmstudio.data.dataset import Dataset
from svmstudio.data.strings import Kind
from svmstudio.data.tasks import Task
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.jobs import LatestJob
from svmstudio.gui.widgets.basic import Note, named, plain_caption
from svmstudio.gui.widgets.layouts import Section, stack
from svmstudio.gui.widgets.text_box import TextBox
from svmstudio.gui.workbench import Workbench
from svmstudio.learners.predictor import Predictor
from svmstudio.svm.kernels.strings import Fragment
from svmstudio.workspace.rows import row_text

_PROMPTS = {
    Kind.TEXT: "Type a message to classify it",
    Kind.SEQUENCE: "Type or paste a sequence to classify it",
    Kind.TREE: "Type a tree, such as (S (NP (N dogs)) (VP (V bark)))",
}
_SELECT_TWO = "Select two rows to see their kernel value and what they share."
_MOST_FRAGMENTS = 12
_LONGEST_FRAGMENT = 120
_WEAKEST_SCALE = 0.5  # of f: smaller pulls than this never get the full shade
_REST_MS = 60


class TextPage(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._asked: dict[LatestJob, tuple[object, ...]] = {}
        self._quoted = ""
        self.box = named(TextBox("", lines=4), "Text to classify", words.PULL_METHOD)
        self.verdict, self.telling, self.shared = _rich_label(), _rich_label(), _rich_label()
        self.remark = Note()
        self.telling.setToolTip(words.TELLING_METHOD)
        self._telling = Section("Most telling terms", self.telling)
        self._trying = QWidget()
        stack(self._trying, self.box, self.verdict, self.remark)
        pair = Section("Two rows", self.shared)
        stack(self, self._trying, self._telling, pair, None, margins=(0, 6, 0, 0))

        self._classifying, self._ranking = LatestJob(self), LatestJob(self, rest_ms=_REST_MS)
        self._comparing = LatestJob(self, rest_ms=_REST_MS)
        self._classifying.result.connect(self._show_verdict)
        self._classifying.failed.connect(self._show_no_verdict)
        self._ranking.result.connect(self._show_telling)
        self._comparing.result.connect(self.shared.setText)
        self._comparing.failed.connect(lambda message: self.shared.setText(escape(message)))
        self.box.textChanged.connect(self.refresh)
        workbench.scene_settled.connect(self.refresh)
        appearance().changed.connect(self.refresh)
        workbench.selection_changed.connect(self._quote_row)
        workbench.selection_changed.connect(self.refresh)
        workbench.history_replaced.connect(self.box.clear)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _quote_row(self) -> None:
        """The selected row's own text goes in the box, but never over what the user has typed."""
        data, selection = self._workbench.document.data, self._workbench.selection
        is_free = self.box.toPlainText() in ("", self._quoted)
        if is_free and data.has_strings and len(selection) == 1:
            self.box.show_text(data.X[selection[0], words.string_column(data)[1]])
            self._quoted = self.box.toPlainText()

    def refresh(self) -> None:
        scene = self._workbench.scene
        if not self.isVisible() or scene is None or not scene.document.data.has_strings:
            return
        data, predictor, text = scene.document.posed_data, scene.predictor, self.box.toPlainText()
        rows = [row for row in self._workbench.selection[:3].tolist() if row < len(data)]
        name = shown(words.main_string(data.features)[1].name)
        which = f" ({name})" * (len(data.features) > 1)
        self.box.setPlaceholderText(_PROMPTS[words.string_column(data)[0]] + which)
        self.box.viewport().update()  # Qt does not repaint when one placeholder replaces another.
        self._telling.header.setText(plain_caption(f"Most telling terms{which}"))
        has_classes = scene.document.task != Task.REGRESSION
        self._trying.setVisible(has_classes)
        if predictor is None or not has_classes:
            self._drop(self._ranking)
            self._telling.hide()
        elif self._is_new(self._ranking, predictor, appearance().look):
            self._ranking.submit(partial(words.telling_terms, predictor))
        row = rows[0] if rows else None
        if predictor is None or not (text.strip() and has_classes):
            self._drop(self._classifying)
            self._show_no_verdict("There is no model yet." if text.strip() else "")
        elif self._is_new(self._classifying, predictor, text, row, appearance().look):
            self._classifying.submit(partial(_classify, predictor, data, text, row))
        if predictor is None or len(rows) != 2:
            self._drop(self._comparing)
            self.shared.setText(_SELECT_TWO)
        elif self._is_new(self._comparing, predictor, *rows):
            self._comparing.submit(partial(_compare, predictor, data, rows[0], rows[1]))

    def _is_new(self, job: LatestJob, *question: object) -> bool:
        last, self._asked[job] = self._asked.get(job), question
        return last != question

    def _drop(self, job: LatestJob) -> None:
        job.cancel()
        self._asked.pop(job, None)

    def _colour(self, name: str) -> QColor:
        classes = self._workbench.document.data.classes
        return appearance().look.colour(classes.index(name) if name in classes else "text")

    def _class_name(self, name: str) -> str:
        return f"<b style='color: {self._colour(name).name()}'>{escape(shown(name))}</b>"

    def _show_no_verdict(self, reason: str) -> None:
        self.box.setExtraSelections([])
        self.verdict.hide()
        self.remark.say(reason)

    def _show_verdict(self, result: tuple[str, words.TextPrediction, str]) -> None:
        text, verdict, remark = result
        if text != self.box.toPlainText():
            return  # Its places would be those of other words.
        if verdict.prediction is None:
            self._show_no_verdict("The model cannot score this.")
            return
        name, score = self._class_name(verdict.prediction), significant(verdict.score, 3)
        self.verdict.setText(f"Predicted {name}, with a score of {score}")
        self.verdict.show()
        self.remark.say(remark)
        scale, marks = verdict.pulls.max(initial=_WEAKEST_SCALE), []
        for span, name, pull in zip(verdict.spans, verdict.classes, verdict.pulls, strict=True):
            style, colour = QTextCharFormat(), self._colour(name)
            colour.setAlphaF(0.65 * pull / scale)
            style.setBackground(colour)
            marks.append(self.box.marked(*span, style))
        self.box.setExtraSelections(marks)

    def _show_telling(self, telling: dict[str, list[Fragment]]) -> None:
        self._telling.setVisible(bool(telling))
        lines = (
            f"{self._class_name(name)}: {_listed(terms, 2)}" for name, terms in telling.items()
        )
        self.telling.setText("".join(f"<p style='margin: 4px 0'>{line}</p>" for line in lines))


def _rich_label() -> QLabel:
    """Whatever the user wrote is escaped before it goes in."""
    label = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText, margin=4)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def _listed(fragments: list[Fragment], digits: int, separator: str = ", ") -> str:
    def item(text: str, share: float) -> str:
        short = shown(text, _LONGEST_FRAGMENT)
        return f"{escape(short)}&nbsp;<small style='color: grey'>{share:.{digits}f}</small>"

    return separator.join(item(*fragment) for fragment in fragments) or "none"


def _classify(
    predictor: Predictor, data: Dataset, text: str, row: int | None, _: Monitor
) -> tuple[str, words.TextPrediction, str]:
    verdict = words.classify_text(predictor, data, text, row)
    remarks = [words.PULL_METHOD] * bool(verdict.spans)
    remarks += [f"Only the first {len(verdict.spans)} were tried."] * verdict.is_cut
    strings = sum(bool(feature.kind) for feature in data.features)
    if row is None and strings > 1:
        remarks.append("The other texts are empty.")
    if len(data.features) > (strings if row is None else 1):
        others = f"those of row {(row or 0) + 1}" if len(data) else "0"
        remarks.append(f"The other features are {others}.")
    return text, verdict, " ".join(remarks)


def _compare(predictor: Predictor, data: Dataset, first: int, second: int, _: Monitor) -> str:
    found = words.likeness(predictor, data, first, second)
    name = "K" if predictor.model else "x·z"
    value = f"<b>{name}(row {first + 1}, row {second + 1}) = {significant(found.value)}</b>"
    for row in (first, second):
        text = escape(row_text(data, row, _LONGEST_FRAGMENT))
        value += f"<p style='margin: 4px 0'><b>{row + 1}</b>&nbsp; {text}</p>"
    if not found.fragments:
        return f"{value}They share nothing that the model counts."
    kind = words.string_column(data)[0]
    listed = _listed(found.fragments[:_MOST_FRAGMENTS], 3, "<br>" if kind == Kind.TREE else ", ")
    others = len(found.fragments) - _MOST_FRAGMENTS
    whole = name if found.is_kernel_sum else "the product of their TF-IDF rows"
    rest = f", and at least {counted(others, 'other')}" if others > 0 else ""
    return f"{value}What they share, and how much each adds to {whole}:<br>{listed}{rest}"
