"""Classifies the rows of a file, and shows the predictions before they are saved."""

import math
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QHeaderView, QTableView

from svmstudio.analysis.predicting import Predicted, predict_rows, read_new_rows
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted, listing, shown
from svmstudio.data.tables import ReadOptions, Table, write_for_excel
from svmstudio.data.tables.table import Column
from svmstudio.gui.importing.draft import for_the_window
from svmstudio.gui.models.files import check_model, with_predictor
from svmstudio.gui.widgets.basic import PlainLabel, named, plain_tooltip, push_button
from svmstudio.gui.widgets.check_list import CheckList
from svmstudio.gui.widgets.dialogs import CSV_KIND, ask_new_rows, ask_save_path
from svmstudio.gui.widgets.layouts import RIGHT_ALIGNED, line_up, stack
from svmstudio.gui.widgets.tables import SHOWN, FlatTableModel, Index
from svmstudio.gui.window import MainWindow
from svmstudio.learners.predictor import UNSCORED, Predictor

_ROWS_MEASURED = 50
_LONGEST_SHOWN = 1000


def install(window: MainWindow) -> None:
    window.add_action(
        "Model",
        "Predict a &File…",
        partial(_choose_and_predict, window),
        tip="Classify the rows of a table with the model on the canvas",
        icon="mdi6.table-arrow-right",
        group="model files",
    )


def _choose_and_predict(window: MainWindow) -> None:
    check_model(window)
    if chosen := ask_new_rows(window, "Predict a File"):
        with_predictor(window, partial(_predict, window, *chosen))


def _predict(window: MainWindow, path: Path, options: ReadOptions, predictor: Predictor) -> None:
    def work(monitor: Monitor) -> tuple[Predicted, list[str], Table, list[Column]]:
        taker, matched = read_new_rows(path, predictor, options, monitor.part(0, 0.5))
        predicted = predict_rows(taker, matched, monitor.part(0.5, 1))
        kept = [*filter(None, [matched.identifier()]), *matched.strings]
        return predicted, [*matched.notes, *predicted.notes], matched.table, kept

    window.run_task(
        f"Predicting {path.name}",
        work,
        lambda result: PredictionsDialog(window, path, *result).open(),
    )


class PredictionsDialog(QDialog):
    def __init__(
        self,
        window: MainWindow,
        source: Path,
        predicted: Predicted,
        notes: list[str],
        table: Table,
        kept: list[Column],
    ) -> None:
        super().__init__(window)
        self._window, self._source, self._predicted = window, source, predicted
        self.setWindowTitle("Predictions")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        lines = [_summary(source, predicted), *map(for_the_window, notes)]
        self.summary = PlainLabel("\n".join(lines), wrap=True)
        self.table = named(QTableView(), "Predictions")
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setAlternatingRowColors(True)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self._columns = table.columns
        self.keep([column.name for column in kept])
        choose = push_button("Input columns…", "Choose the columns to carry along", self._choose)
        choose.setAutoDefault(False)
        self.with_scores = QCheckBox("&Include the scores")
        self.with_scores.setToolTip("Save f(x), or a score for each class, beside each prediction")
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Save | standard.Close)
        self.buttons.button(standard.Save).setText("&Save as CSV…")
        self.buttons.accepted.connect(lambda: window.attempt(self._save))
        self.buttons.rejected.connect(self.reject)

        bottom = line_up(None, self.with_scores, choose, self.buttons, stretch=self.buttons)
        stack(self, self.summary, self.table, bottom, stretch=self.table, margins=None)
        self.resize(860 if any(map(_is_long, kept)) else 620, 520)

    def keep(self, names: list[str]) -> None:
        wanted = {*names}
        self._kept = [column for column in self._columns if column.name in wanted]
        self.table.setModel(_PredictionsModel(self._predicted, self._kept, self))
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(max(map(header.sectionSizeHint, range(header.count()))))
        long, modes = list(map(_is_long, self._kept)), QHeaderView.ResizeMode
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        header.setSectionResizeMode(modes.ResizeToContents if any(long) else modes.Stretch)
        for at in np.flatnonzero(long).tolist():
            header.setSectionResizeMode(at + 1, modes.Stretch)

    def _choose(self) -> None:
        names, kept = ([column.name for column in each] for each in (self._columns, self._kept))
        prompt = "The ticked columns are saved beside the predictions."
        CheckList(self, "Input Columns", prompt, names, {*kept}, self.keep).open()

    def _save(self) -> None:
        suggested = self._source.with_name(f"{self._source.stem}_predictions.csv")
        path = ask_save_path(self, "Save Predictions", suggested, CSV_KIND)
        if path is None:
            return
        if path.resolve() == self._source.resolve():
            raise InputError(f"The predictions would replace {path.name}. Choose another name.")
        predicted, scores, kept = self._predicted, self.with_scores.isChecked(), self._kept

        def write(monitor: Monitor) -> None:
            write_for_excel(
                path, predicted.header(scores, kept), predicted.rows(scores, kept, monitor)
            )

        self._window.write_file(path, write).job.result.connect(self.accept)


class _PredictionsModel(FlatTableModel):
    def __init__(self, predicted: Predicted, kept: list[Column], parent: QObject) -> None:
        super().__init__(parent)
        self._predicted, classes = predicted, predicted.classes
        scores = ["f(x)"] if len(classes) <= 2 else [f"Score of {name}" for name in classes]
        self._kept = kept
        self._header = ["Prediction", *(column.name for column in kept), *scores]
        self._numbers = predicted.scored.scores
        if (probabilities := predicted.scored.probabilities) is not None:
            self._header += [f"P({name})" for name in classes]
            self._numbers = np.hstack([self._numbers, probabilities])

    def shape(self) -> tuple[int, int]:
        return len(self._predicted.scored.predictions), len(self._header)

    def heading(self, column: int, role: int) -> object:
        return self._header[column] if role == SHOWN else None

    def data(self, index: Index, role: int = SHOWN) -> object:
        row, column = index.row(), index.column() - 1
        if role == Qt.ItemDataRole.TextAlignmentRole and column >= 0:
            is_text = column < len(self._kept) and math.isnan(self._kept[column].numbers[row])
            return None if is_text else RIGHT_ALIGNED
        if role in (SHOWN, Qt.ItemDataRole.ToolTipRole) and 0 <= column < len(self._kept):
            words = self._kept[column].texts(slice(row, row + 1))[0].split()
            text = shown(" ".join(words), _LONGEST_SHOWN)
            return text if role == SHOWN else plain_tooltip(text)
        if role != SHOWN:
            return None
        if column < 0:
            return self._predicted.prediction(row)
        score = self._numbers[row, column - len(self._kept)]
        return "" if math.isnan(score) else f"{score:.4f}"


def _is_long(column: Column) -> bool:
    return any(len(text) > 40 for text in column.texts(slice(_ROWS_MEASURED)).tolist())


def _summary(source: Path, predicted: Predicted) -> str:
    indices = predicted.scored.predictions
    if not predicted.classes:
        scored = np.count_nonzero(indices != UNSCORED)
        return f"{counted(len(indices), 'row')} of {source.name}: {scored:,} could be predicted."
    counts = np.bincount(indices[indices != UNSCORED], minlength=len(predicted.classes))
    shares = [
        f"{n:,} of class '{name}'" for n, name in zip(counts, predicted.classes, strict=True) if n
    ]
    outcome = listing(shares, quote="") if shares else "none could be scored"
    return f"{counted(len(indices), 'row')} of {source.name}: {outcome}."
