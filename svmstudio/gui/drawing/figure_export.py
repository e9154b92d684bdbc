"""Every figure leaves the window here: through a preview to a file, or to the clipboard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale, QRectF, QSignalBlocker, QSize, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from svmstudio.base.files import write_bytes
from svmstudio.base.monitor import Monitor
from svmstudio.data.tables import write_for_excel
from svmstudio.gui.jobs import JobFunction, LatestJob
from svmstudio.gui.widgets.basic import DropDown, PlainLabel, named, push_button
from svmstudio.gui.widgets.dialogs import CSV_KIND, FIGURE_KINDS, ask_save_path, message_box
from svmstudio.gui.widgets.layouts import line_up, stack
from svmstudio.gui.widgets.progress import ProgressDialog
from svmstudio.plot.export import chart_bytes, figure_format, usual_size
from svmstudio.plot.marks import Chart, Size
from svmstudio.plot.shapes import TEXT_SIZE

Charts = Chart | Sequence[Chart]
Numbers = Callable[[], tuple[Sequence[str], Any]]  # gives a header and its rows

FILE_DPI, _CLIPBOARD_DPI = 300, 200
_PER_INCH = {"cm": 2.54, "in": 1.0}
_SMALLEST, _LARGEST = 2.0, (20.0, 40.0)  # inches
_TYPING_MS = 150
_BORDER = 12


@dataclass
class _Habits:
    """The figures of one paper should match, so the next preview starts from the last."""

    unit: str
    text_size: float = TEXT_SIZE
    sizes: dict[Size, Size] = field(default_factory=dict)  # the chosen one for each usual one


@cache
def habits() -> _Habits:
    is_american = QLocale.system().territory() == QLocale.Country.UnitedStates
    return _Habits("in" if is_american else "cm")


class _Sheet(QWidget):
    """The picture, or a few words in its place."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.words = QImage(), ""
        self.setAccessibleName("Preview of the figure")
        self.setMinimumSize(360, 260)

    @property
    def room(self) -> QSize:
        return self.size() - QSize(2 * _BORDER, 2 * _BORDER)

    def display(self, image: QImage | None = None, words: str = "") -> None:
        self.image, self.words = image or QImage(), words
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().color(QPalette.ColorRole.Mid))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect(), flags, self.words)
            size = QSizeF(self.image.size()) / self.devicePixelRatio()
            fitted = size.scaled(QSizeF(self.room), Qt.AspectRatioMode.KeepAspectRatio)
            target = QRectF(0, 0, *min(size.toTuple(), fitted.toTuple()))
            target.moveCenter(QRectF(self.rect()).center())
            target.moveTopLeft(target.topLeft().toPoint())  # Half a pixel off would blur it.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, self.image)


class FigurePreview(QDialog):
    """Opens at once, and waits for `show_charts`. With a `path`, Save asks for no name."""

    def __init__(self, parent: QWidget, name: str, path: Path | None = None) -> None:
        super().__init__(parent.window())
        self._window, self._name, self._path = parent.window(), name, path
        self._charts: Charts = ()
        self._numbers: Numbers | None = None
        self._usual = self._size = (0.0, 0.0)
        self._job = LatestJob(self, _TYPING_MS)
        self._job.result.connect(self._show_picture)
        self.sheet, self.outcome = _Sheet(), PlainLabel(muted=True, wrap=True)
        self._job.failed.connect(lambda message: self.sheet.display(words=message))
        self._form = self._make_form()
        self._buttons = self._make_buttons()
        side = stack(None, self._form, self.outcome, None)
        top = line_up(None, self.sheet, side, stretch=self.sheet, spacing=14)
        stack(self, top, self._buttons, stretch=top, margins=None)
        self.setWindowTitle("Export Figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(QSize(1060, 600).boundedTo(self.screen().availableSize() * 0.9))
        self.sheet.display(words="Waiting for the model…")
        self._set_ready(False)
        self.open()

    def show_charts(
        self, charts: Charts, numbers: Numbers | None = None, size: Size | None = None
    ) -> None:
        self._charts, self._numbers = charts, numbers
        self._usual = size or usual_size(charts)
        self._size = habits().sizes.get(self._usual, self._usual)
        first = charts if isinstance(charts, Chart) else replace(charts[0], title="", subtitle="")
        self.title.setText(first.title)
        self.subtitle.setText(first.subtitle)
        self.x_label.setText(first.x.label)
        self.y_label.setText(first.y.label)
        self._rows.setRowVisible(self.subtitle, isinstance(charts, Chart))
        for edit in (self.title, self.subtitle, self.x_label, self.y_label):
            edit.setCursorPosition(0)
        for edit in (self.x_label, self.y_label):
            self._rows.setRowVisible(edit, first.show_axes)
        self._show_size()
        self._set_ready(True)
        self.save_button.setDefault(True)
        self.title.setFocus()
        self.sheet.display(words="Drawing…")
        self._redraw()

    def accept(self) -> None:
        kinds = FIGURE_KINDS | (CSV_KIND if self._numbers else {})
        path = self._path or ask_save_path(self, "Save Figure", self._name, kinds)
        if path is None:
            return
        numbers, draw = self._numbers, self._drawing()

        def write(monitor: Monitor) -> None:
            if numbers and path.suffix.lower() in CSV_KIND:
                write_for_excel(path, *numbers())
                return
            content = draw(figure_format(path), dpi=FILE_DPI)
            monitor.check()
            write_bytes(path, content)

        self._finish_with(f"Writing {path.name}", write, lambda _: f"Saved {path.name}")

    def resizeEvent(self, event: object) -> None:
        self._redraw()

    def _copy(self) -> None:
        self._finish_with("Copying the figure", partial(_image, self._drawing()), _to_clipboard)

    def _finish_with(self, title: str, work: JobFunction, finish: Callable[[Any], str]) -> None:
        """After a failure the dialog stays, with all that was typed."""

        def close(result: object) -> None:
            _note(self._window, finish(result))
            habits().unit, habits().text_size = self.unit.currentData(), self.text_size.value()
            habits().sizes[self._usual] = self._size
            self.done(QDialog.DialogCode.Accepted)

        task = ProgressDialog(self, title, work, close, partial(_warn, self))
        self._set_ready(False)
        task.job.busy_changed.connect(lambda _: self._set_ready(True))

    def _drawing(self) -> Callable[..., bytes]:
        """`chart_bytes` for the fields as they are now. Any thread may call it."""

        def labelled(chart: Chart) -> Chart:
            x, y = self.x_label.text(), self.y_label.text()
            return replace(chart, x=replace(chart.x, label=x), y=replace(chart.y, label=y))

        draw = partial(chart_bytes, size=self._size, text_size=self.text_size.value())
        if isinstance(self._charts, Chart):
            chart = replace(self._charts, title=self.title.text(), subtitle=self.subtitle.text())
            return partial(draw, labelled(chart))
        return partial(draw, [*map(labelled, self._charts)], heading=self.title.text())

    def _redraw(self) -> None:
        if not self._charts:
            return
        room, (width, height), draw = self.sheet.room, self._size, self._drawing()
        dpi = min(room.width() / width, room.height() / height) * self.devicePixelRatio()
        self._job.submit(lambda monitor: (_image(draw, monitor, dpi), dpi))

    def _show_picture(self, drawn: tuple[QImage, float]) -> None:
        image, dpi = drawn
        self.sheet.display(image)
        unit = self.unit.currentData()
        width, height = (side / dpi * _PER_INCH[unit] for side in (image.width(), image.height()))
        self.outcome.setText(
            f"The figure measures {width:.1f} × {height:.1f} {unit}. "
            f"A PNG has {FILE_DPI} dots to the inch; SVG and PDF keep their text as text."
        )

    def _set_ready(self, is_ready: bool) -> None:
        for widget in (self._form, self.save_button, self.copy_button):
            widget.setEnabled(is_ready)

    def _show_size(self) -> None:
        per_inch = _PER_INCH[self.unit.currentData()]
        for box, inches, largest in zip(self.sides, self._size, _LARGEST, strict=True):
            with QSignalBlocker(box):
                box.setRange(_SMALLEST * per_inch, largest * per_inch)
                box.setValue(inches * per_inch)

    def _take_size(self) -> None:
        width, height = (box.value() / _PER_INCH[self.unit.currentData()] for box in self.sides)
        self._size = width, height

    def _make_form(self) -> QWidget:
        form = QWidget()
        form.setFixedWidth(42 * self.fontMetrics().averageCharWidth() + 40)
        rows = self._rows = QFormLayout(form)
        rows.setContentsMargins(0, 0, 0, 0)
        self.title, self.subtitle, self.x_label, self.y_label = edits = [
            named(QLineEdit(maxLength=1000), name)
            for name in ("Title", "Subtitle", "Horizontal axis", "Vertical axis")
        ]
        for edit in edits:
            rows.addRow(edit.accessibleName(), edit)
            edit.textEdited.connect(self._redraw)
        self.sides = [
            named(QDoubleSpinBox(decimals=2, singleStep=0.5), name, "With the labels and legend")
            for name in ("Width", "Height")
        ]
        for box in self.sides:
            rows.addRow(box.accessibleName(), box)
            box.valueChanged.connect(self._take_size)
            box.valueChanged.connect(self._redraw)
        self.unit = DropDown("Unit", {"cm": "Centimetres", "in": "Inches"})
        self.unit.show_value(habits().unit)
        self.unit.currentIndexChanged.connect(self._show_size)
        self.unit.currentIndexChanged.connect(self._redraw)
        rows.addRow("Unit", self.unit)
        self.text_size = named(QDoubleSpinBox(decimals=1, minimum=5, maximum=36), "Text size")
        self.text_size.setSuffix(" pt")
        self.text_size.setValue(habits().text_size)
        self.text_size.valueChanged.connect(self._redraw)
        rows.addRow("Text size", self.text_size)
        return form

    def _make_buttons(self) -> QDialogButtonBox:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save_button = push_button("Save" if self._path else "Save…", "As PNG, SVG or PDF")
        self.copy_button = push_button("Copy", "Copy the figure as an image", self._copy)
        buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(self.copy_button, QDialogButtonBox.ButtonRole.ActionRole)
        # Cancel has the focus while the chart is awaited, and an early Enter must not press it.
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        return buttons


def copy_chart(parent: QWidget, charts: Charts, size: Size | None = None) -> None:
    window, work = parent.window(), partial(_image, partial(chart_bytes, charts, size=size))

    def finish(image: QImage) -> None:
        _note(window, _to_clipboard(image))

    ProgressDialog(window, "Copying the figure", work, finish, partial(_warn, window))


def _image(draw: Callable[..., bytes], _: Monitor, dpi: float = _CLIPBOARD_DPI) -> QImage:
    return QImage.fromData(draw("png", dpi=dpi))


def _to_clipboard(image: QImage) -> str:
    QGuiApplication.clipboard().setImage(image)
    return "Copied the figure"


def _note(window: QWidget, text: str) -> None:
    """Not every chart's window has a status bar."""
    getattr(window, "show_note", lambda _: None)(text)


def _warn(parent: QWidget, message: str) -> None:
    message_box(parent, QMessageBox.Icon.Warning, message).open()
