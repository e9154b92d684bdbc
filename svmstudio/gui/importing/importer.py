"""Brings tables into the window: from a file, the clipboard or the samples."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from svmstudio.base.errors import InputError
from svmstudio.base.limits import check_file_size
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.samples import SAMPLES, Sample
from svmstudio.data.tables import read_table, read_text
from svmstudio.data.tables.numerals import AmbiguousNumber
from svmstudio.gui.importing.draft import Draft, Source, work_out
from svmstudio.gui.importing.preview import Preview
from svmstudio.gui.projects import open_document
from svmstudio.gui.widgets.dialogs import Answer, Role, ask_table_path
from svmstudio.gui.window import Extension, MainWindow
from svmstudio.workspace import loaded_model
from svmstudio.workspace.document import Document

_HINTS = "import"
_PASTED = "the pasted text"


def install(window: MainWindow) -> None:
    window.extensions["importer"] = Importer(window)


class Importer(Extension):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._last: Draft | None = None  # the choices only: a table would hold its memory
        self._hinted_features: object = None
        add = partial(window.add_action, "Data", group="import")
        add(
            "&Import Table…",
            self.choose,
            tip="Preview a table, and choose its label and features",
            icon="mdi6.table-arrow-left",
            shortcut="Ctrl+Shift+O",
        )
        add("Paste Ta&ble", self.paste_clipboard, tip="Import the cells copied from a spreadsheet")
        self._again = add(
            "Import &Again…", self.import_again, tip="Read the last table with other choices"
        )
        self._again.setEnabled(False)
        samples = window.add_submenu("Data", "Sa&mples", group="import")
        for sample in SAMPLES:
            window.add_action(
                samples, sample.title, partial(self.open_sample, sample), tip=sample.description
            )
        window.paste_handlers.append(self.paste)
        window.workbench.document_changed.connect(self._withdraw_stale_hint)

    def choose(self) -> None:
        if path := ask_table_path(self._window, "Import Table"):
            self.open(path, preview=True)

    def open(self, path: Path, *, preview: bool = False) -> None:
        """Start a project from it, with a preview unless there is nothing to choose."""
        self._read(Draft(Source(path.name, partial(read_table, path))), preview)

    def paste(self, content: QMimeData) -> bool:
        files = [url.toLocalFile() for url in content.urls() if url.isLocalFile()]
        if files:
            self._window.open_path(Path(files[0]))
        elif (text := content.text()).strip():
            check_file_size("The pasted text", len(text))
            self._read(Draft(Source(_PASTED, partial(read_text, _PASTED, text))), preview=True)
        else:
            return False
        return True

    def paste_clipboard(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content is None or not self.paste(content):
            raise InputError("The clipboard holds no table. Copy some cells, then paste again.")

    def import_again(self) -> None:
        if self._last is not None:
            self._read(self._last, preview=True)

    def open_sample(self, sample: Sample) -> None:
        def load(monitor: Monitor) -> Document:
            settings = Settings(scale=sample.scale)
            return Document.of_data(sample.load(), settings, source=sample.title)

        def show(document: Document) -> None:
            hint = f"{sample.title}: {sample.description}."
            open_document(self._window, document, partial(self._hint, hint))

        self._window.run_task(f"Loading {sample.title}", load, show)

    def _read(self, draft: Draft, preview: bool) -> None:
        title = f"Reading {draft.source.name}"
        offer = partial(self._offer, preview)
        self._window.run_task(title, partial(work_out, draft), offer, outlives_document=True)

    def _offer(self, preview: bool, draft: Draft) -> None:
        if draft.table is None and not preview and not isinstance(draft.problem, AmbiguousNumber):
            message = draft.summary
            if message != str(draft.problem):  # It names a control.
                message += " That choice is in Data ▸ Import Table."
            self._window.show_error(message)
        elif draft.document is not None and draft.is_routine and not preview:
            self._accept(draft, draft.document)
        else:
            dialog = Preview(self._window, draft)
            dialog.imported.connect(self._accept)
            dialog.open()

    def _accept(self, draft: Draft, document: Document) -> None:
        """A loaded model that can score the table may be the very reason for opening it."""
        model = self._workbench.own_history.document.model
        if model is None:
            self._start_from(draft, document)
            return

        def put_under_model(_: Monitor) -> Document | None:
            with suppress(InputError):
                return loaded_model.over_document(document, model)
            return None

        title = "Matching the columns with the loaded model"
        self._window.run_task(title, put_under_model, partial(self._offer_model, draft, document))

    def _offer_model(self, draft: Draft, alone: Document, under_model: Document | None) -> None:
        start = partial(self._start_from, draft)
        if under_model is None:
            start(alone)
            return
        self._window.ask(
            f"Keep the loaded model, to see how it does on {draft.source.name}?",
            Answer("&Keep the Model", Role.AcceptRole, partial(start, under_model)),
            Answer("&Fit a New One", Role.DestructiveRole, partial(start, alone)),
            Answer("Cancel", Role.RejectRole),
        )

    def _start_from(self, draft: Draft, document: Document) -> None:
        def announce() -> None:
            self._last = Draft(draft.source, draft.options, draft.selection)
            self._again.setEnabled(True)
            if draft.source.name == _PASTED:  # No file holds these rows.
                self._workbench.mark_unsaved()
            if document.model is None:  # A loaded model has a hint of its own.
                self._hint(draft.summary, self.import_again)

        open_document(self._window, document, announce)

    def _hint(self, text: str, change: Callable[[], None] | None = None) -> None:
        self._hinted_features = self._workbench.document.data.features
        self._window.set_hint(text, "Change…", change, source=_HINTS)

    def _withdraw_stale_hint(self) -> None:
        if self._workbench.document.data.features is not self._hinted_features:
            self._window.set_hint("", source=_HINTS)
