"""The Lessons panel: the catalogue, or the open step's text and task."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from svmstudio.base.errors import InputError
from svmstudio.gui.drawing.look import appearance
from svmstudio.gui.drawing.rich_text import RichText
from svmstudio.gui.lessons.active import ActiveStep
from svmstudio.gui.widgets.basic import (
    Note,
    PlainLabel,
    action_button,
    icon,
    named,
    narrow,
    plain_caption,
    plain_tooltip,
    push_button,
)
from svmstudio.gui.widgets.layouts import ScrollingArea, line_up, row_of, stack
from svmstudio.gui.widgets.progress import JobProgress
from svmstudio.lessons.courses import Course
from svmstudio.lessons.lesson import Prediction, Question
from svmstudio.workspace.homework import LONGEST_NAME

_NAME = Qt.ItemDataRole.UserRole
_INVITATION = "Choose a lesson. Your own work is set aside, and comes back when you leave."


class Catalogue(QListWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setSpacing(2)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)  # A click opens a lesson.
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Lessons")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.items_by_name: dict[str, QListWidgetItem] = {}
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def show_course(self, course: Course) -> None:
        self.clear()
        self.items_by_name = {}
        bold = QFont()
        bold.setBold(True)
        for part, entries in course.parts.items():
            heading = QListWidgetItem(part, self)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFont(bold)
            for entry in entries:
                title = f"{len(self.items_by_name) + 1}. {entry.title}"
                item = self.items_by_name[entry.name] = QListWidgetItem(title, self)
                item.setData(_NAME, entry.name)
                item.setToolTip(plain_tooltip(f"svmstudio --lesson {entry.name}"))
        self.setCurrentItem(next(iter(self.items_by_name.values())))

    def tick(self, done: Collection[str]) -> None:
        for name, item in self.items_by_name.items():
            item.setIcon(icon("mdi6.check-circle" if name in done else "mdi6.circle-outline"))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, "done" if name in done else "")

    def _choose(self, item: QListWidgetItem) -> None:
        if name := item.data(_NAME):
            self.chosen.emit(name)


class TaskCard(QWidget):
    """The task with its means of answering, and then the verdict with the explanation."""

    def __init__(self, active: ActiveStep, predict: Callable[[str], object]) -> None:
        super().__init__()
        self._active, task = active, active.step.task
        self.text = named(RichText(), "Task")
        self.remark = Note(muted=False)
        self.hint = push_button("Hint", "Show a hint", self._show_hint)
        self._hinted = False
        self.field = named(QLineEdit(maxLength=LONGEST_NAME), "Your answer")
        self.field.setPlaceholderText("Your answer")
        self.field.returnPressed.connect(self._answer)
        self.check = push_button("Check", "Check this answer", self._answer)
        self.choices = [
            push_button(plain_caption(choice), "Predict this", lambda c=choice: predict(c))  # type: ignore[misc]
            for choice in (task.choices if isinstance(task, Prediction) else ())
        ]
        inputs = (self.field, self.check) if isinstance(task, Question) else (None,)
        self._row = row_of(*inputs, self.hint)
        for button in self.choices:
            button.setMinimumWidth(1)
        parts = self.text, *self.choices, self.remark, self._row
        stack(self, *parts, margins=(9, 7, 9, 7), spacing=5)
        if (attempt := active.sitting.attempt) is not None:
            self.field.setText(attempt.answer)
        active.judged.connect(self._refresh)
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        sitting = self._active.sitting
        verdict = sitting.verdicts.get(sitting.index) if sitting.is_revealed else None
        look = appearance().look
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.14)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(
                look.colour("accent" if verdict is None else "good" if verdict else "third")
            )
            painter.drawRoundedRect(self.rect(), 5, 5)

    def _answer(self) -> None:
        try:
            self._active.answer(self.field.text())
        except InputError as error:
            self.remark.say(str(error))

    def _show_hint(self) -> None:
        self._hinted = True
        self._refresh()

    def _refresh(self) -> None:
        step, sitting = self._active.step, self._active.sitting
        verdict, attempt = sitting.verdicts.get(sitting.index), sitting.attempt
        is_prediction, is_over = isinstance(step.task, Prediction), sitting.is_revealed
        remark, text = "", f"**{'Predict' if is_prediction else 'Task'}.** {step.prompt}"
        if is_over:
            lead = {True: "✓ Right." if attempt and attempt.answer else "✓ Done.", False: "Not so."}
            text += f"\n\n**{lead.get(verdict, '…')}** {step.explanation}"  # type: ignore[arg-type]
            if attempt and attempt.answer:
                remark = f"You {'predicted' if is_prediction else 'answered'}: {attempt.answer}"
                if not verdict and (outcome := sitting.outcomes.get(attempt)):
                    remark += f"\nThe outcome: {'; '.join(outcome)}"
        else:
            text += f"\n\n**Hint.** {step.hint}" * self._hinted
            if self._active.needed:
                remark = f"This task needs {self._active.needed}. Undo, or restart the step."
            elif verdict is False and attempt and isinstance(step.task, Question):
                within = f", to within {step.task.tolerance:g}" * bool(step.task.tolerance)
                remark = f"It is not {attempt.answer}. Try again{within}."
        self.text.set_text(text)
        self.remark.say(remark)
        offers_hint = bool(step.hint) and not self._hinted
        if is_over and self.isAncestorOf(self.window().focusWidget() or self):
            self.setFocus()  # Or it would jump from the hidden field to the far side of the window.
        self.hint.setHidden(not offers_hint)
        self._row.setHidden(is_over or not (offers_hint or isinstance(step.task, Question)))
        for button in self.choices:
            button.setHidden(is_over)
        self.update()


class StepPage(QWidget):
    """`turns` are the actions that go to the step before and the step after."""

    step_chosen = Signal(int)
    predicted = Signal(str)

    def __init__(self, active: ActiveStep, turns: Sequence[QAction]) -> None:
        super().__init__()
        self._active, step = active, active.step
        self.steps = [self._step_button(index) for index in range(len(active.sitting.lesson.steps))]
        back, on = (action_button(action, action.iconText()) for action in turns)
        self.text = named(RichText(f"**{step.title}**\n\n{step.text}"), "Lesson text")
        self.task = TaskCard(active, self.predicted.emit) if step.task else None
        self.progress = JobProgress(active.job, on_cancel=active.cancel)
        self.again = push_button("Cancelled. Run again", "Start the experiment again", self._run)

        self._next = turns[1]
        is_last = active.sitting.index == len(self.steps) - 1
        caption = "Next lesson" if is_last else "Next step"
        self.go_on = push_button(caption, "Go on", self._next.trigger)
        self._next.enabledChanged.connect(self._refresh)

        onward = line_up(None, None, self.go_on)
        stack(content := QWidget(), *filter(None, (self.text, self.task)), onward, None, spacing=8)
        self.scroll_area = named(ScrollingArea(content), "The step")
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        bar = line_up(None, back, *self.steps, on, spacing=2)
        parts = bar, self.scroll_area, self.progress, self.again
        stack(self, *parts, stretch=self.scroll_area, spacing=6)
        self.again.hide()
        active.view_changed.connect(self._refresh)
        active.judged.connect(self._refresh)
        self._refresh()

    def _step_button(self, index: int) -> QToolButton:
        sitting = self._active.sitting
        title = sitting.lesson.steps[index].title
        button = named(QToolButton(autoRaise=True), f"Step {index + 1}", plain_tooltip(title))
        button.setCheckable(True)
        button.setChecked(index == sitting.index)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.clicked.connect(lambda: self.step_chosen.emit(index))
        return button

    def _run(self) -> None:
        self._active.compute()
        self._refresh()

    def _refresh(self) -> None:
        self.again.setVisible(self._active.interrupted)
        is_over = self.task is None or self._active.sitting.is_revealed
        self.go_on.setVisible(is_over and self._next.isEnabled())
        for index, button in enumerate(self.steps):
            button.setText(f"{index + 1}{' ✓' * self._active.sitting.verdicts.get(index, False)}")


class LessonPanel(QWidget):
    def __init__(self, actions: Sequence[QAction], save: QAction) -> None:
        super().__init__()
        self.page: StepPage | None = None
        self.catalogue = Catalogue()
        self.courses = narrow(named(QComboBox(), "Course", "The order of the lessons"), 10)
        self._overview = QWidget()
        invitation = PlainLabel(_INVITATION, wrap=True, muted=True)
        stack(self._overview, invitation, self.courses, self.catalogue, stretch=self.catalogue)
        self.title = PlainLabel(wrap=True)
        self.title.setProperty("heading", True)
        buttons = (action_button(action, action.iconText()) for action in actions)
        self._header = row_of(self.title, *buttons, stretch=self.title)
        tip = "It is saved with your work, and gives some tasks points of their own"
        self.student = named(QLineEdit(maxLength=LONGEST_NAME), "Your name", tip)
        self.student.setPlaceholderText("Your name, if this is homework")
        self._footer = row_of(self.student, action_button(save, "Save"), stretch=self.student)
        parts = self._header, self._overview, self._footer
        self._layout = stack(self, *parts, stretch=self._overview, margins=(6, 0, 4, 4), spacing=4)
        self.set_page(None)

    def set_page(self, page: StepPage | None, title: str = "") -> None:
        if self.page is not None:
            self.page.hide()
            self.page.deleteLater()
        self.page = page
        self.title.setText(title)
        for widget in (self._header, self._footer):
            widget.setVisible(page is not None)
        self._overview.setVisible(page is None)
        if page is not None:
            self._layout.insertWidget(1, page, 1)
