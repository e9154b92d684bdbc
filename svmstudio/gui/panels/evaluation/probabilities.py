"""The pages of Evaluate that need probabilities: the threshold, and how reliable they are."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from svmstudio.analysis import charts
from svmstudio.analysis.assessment import VALIDATION, Assessment, alarms_table, probability_table
from svmstudio.analysis.reliability import by_true_posterior, reliability_chart
from svmstudio.analysis.thresholds import GOALS, Alarms, Tradeoff, positive_class, weights_caveat
from svmstudio.base.errors import InputError
from svmstudio.gui.drawing.chart_view import ChartView
from svmstudio.gui.panels.evaluation.pages import CellChartView, Page, marked
from svmstudio.gui.widgets.basic import DropDown, Note, PlainLabel, icon_button, narrow, push_button
from svmstudio.gui.widgets.layouts import row_of, stack
from svmstudio.gui.widgets.numbers import number_edit
from svmstudio.gui.widgets.tables import TextTableView
from svmstudio.gui.workbench import Workbench
from svmstudio.learners.probabilities import POSITIVE_CLASS, PROBABILITY, THRESHOLD
from svmstudio.workspace import edits

_KEY_STEP = 0.01
_LACKING = "This model has scores, but no probabilities yet. Cross-validation can calibrate them."
_CURVES = {"roc": "ROC", "recall": "Precision–recall"}


class ThresholdPage(Page):
    """Always on cross-validated predictions: a choice made on the test set would spoil it."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._assessment: Assessment | None = None
        self._tradeoff: Tradeoff | None = None
        self._stale, self._drag = False, object()
        self.positive = narrow(DropDown(POSITIVE_CLASS.label, {}), 5)
        self.positive.setToolTip("The class to be found")
        self.threshold = number_edit(THRESHOLD)
        self.threshold.setToolTip(THRESHOLD.tooltip)
        self.threshold.setPlaceholderText("none")
        self.remove = icon_button("mdi6.close", "No threshold", "Predict the likeliest class")
        self.goal = narrow(DropDown("Goal", {name: g.label for name, g in GOALS.items()}), 8)
        self.targets = {name: number_edit(goal) for name, goal in GOALS.items()}
        self.meet = push_button("Set", "Choose the threshold that meets this goal", self._meet)
        self.kind = DropDown("Curve", _CURVES)
        self.curve = CellChartView(lambda right, up: self._nudge(right or up))
        self.curve.setToolTip("Drag along the curve, or use the arrow keys, to move the threshold")
        self.matrix, self.reading = TextTableView("Confusion matrix"), PlainLabel()
        self.matrix.setToolTip("The threshold is chosen on these, so they are a little optimistic")
        choice = self.positive, PlainLabel("if P ≥"), self.threshold, self.remove
        self.note, self.body = Note(), QWidget()
        self.calibrate = push_button("Calibrate", PROBABILITY.tooltip, self._calibrate)
        stack(
            self.body,
            row_of(PlainLabel("Predict"), *choice, stretch=self.positive),
            row_of(self.goal, *self.targets.values(), self.meet, stretch=self.goal),
            self.curve,
            row_of(self.reading, self.kind, stretch=self.reading),
            self.matrix,
            stretch=self.curve,
        )
        self.fill(self.note, self.calibrate, self.body, stretched=self.body)
        for name, edit in self.targets.items():
            edit.set_value(GOALS[name].default)
            edit.setToolTip(GOALS[name].tooltip)
            edit.returnPressed.connect(self._meet)
        self.positive.activated.connect(lambda: self._set(workbench.document.settings[THRESHOLD]))
        self.threshold.changed.connect(self._set)
        self.remove.clicked.connect(lambda: self._set(None))
        self.goal.currentIndexChanged.connect(self._show_goal)
        self.kind.currentIndexChanged.connect(lambda: self.show_assessment(*self._shown))
        self.curve.pressed.connect(self._follow)
        self.curve.dragged.connect(self._follow)
        self.curve.dropped.connect(self._drop)
        self._show_goal()

    @property
    def _shown(self) -> tuple[Assessment | None, bool]:
        return self._assessment, self._stale

    @property
    def _is_roc(self) -> bool:
        return bool(self.kind.currentData() == "roc")

    def show_assessment(self, assessment: Assessment | None, stale: bool) -> None:
        self._assessment, self._stale, self._tradeoff = assessment, stale, None
        card = assessment.cards.get(VALIDATION) if assessment else None
        is_ready = bool(card and card.curves and card.predictions.probabilities is not None)
        is_lacking = assessment is not None and assessment.predictor.calibration is None
        self.note.say(_LACKING * is_lacking)
        self.calibrate.setVisible(is_lacking)
        self.calibrate.setEnabled(not stale)
        self.body.setVisible(is_ready)
        if assessment is None or card is None or not is_ready:
            if assessment is not None and assessment.predictor.calibration is not None:
                self.note.say("A threshold is chosen on cross-validated scores.", *assessment.notes)
            return
        self.note.say(weights_caveat(assessment.predictor))
        found, settings = card.predictions, assessment.document.settings
        curves = {curve.label: curve for curve in card.curves}
        curve = curves.get(positive_class(settings, found), card.curves[-1])
        self._list_classes([each.name for each in card.curves], curve.name)
        if settings[THRESHOLD] is None:
            self.threshold.show_nothing()
        else:
            self.threshold.set_value(settings[THRESHOLD])
        self.remove.setEnabled(settings[THRESHOLD] is not None)
        alarms = Alarms.of(found, curve.label)
        chart = (charts.roc_chart if self._is_roc else charts.precision_recall_chart)((curve,))
        chart = replace(chart, title=f"{VALIDATION}: drag along the curve")
        self.curve.set_chart(marked(alarms.marked(chart, self._is_roc), stale))
        self.reading.setText(alarms.words.capitalize())
        self.matrix.set_table(alarms_table(alarms, card.by_class.names, curve.name))
        self.body.setEnabled(not stale)

    def _calibrate(self) -> None:
        self._workbench.edit("Calibrate", edits.change_settings, probability=True)

    def _list_classes(self, names: list[str], chosen: str) -> None:
        if names != [self.positive.itemData(index) for index in range(self.positive.count())]:
            self.positive.clear()
            for name in names:
                self.positive.addItem(name, name)
        self.positive.show_value(chosen)

    def _show_goal(self) -> None:
        self.goal.setToolTip(GOALS[self.goal.currentData()].tooltip)
        for name, edit in self.targets.items():
            edit.setVisible(name == self.goal.currentData())

    def _current_tradeoff(self) -> Tradeoff:
        assert self._assessment is not None
        found, name = self._assessment.cards[VALIDATION].predictions, self.positive.currentData()
        if self._tradeoff is None or self._tradeoff.name != name:
            self._tradeoff = Tradeoff.of(found, found.classes.index(name))
        return self._tradeoff

    def _set(self, threshold: float | None, gesture: object = None) -> None:
        self.note.say()
        changes = {POSITIVE_CLASS.name: self.positive.currentData(), THRESHOLD.name: threshold}
        document = self._workbench.document
        if threshold is None and document.settings[THRESHOLD] is not None:
            changes[PROBABILITY.name] = True  # The threshold may have been all that asked for them.
        self._workbench.apply(edits.change_settings(document, **changes), "Set Threshold", gesture)

    def _follow(self, x: float, y: float) -> None:
        self._set(self._current_tradeoff().nearest(x, y, self._is_roc), self._drag)

    def _drop(self) -> None:
        self._drag = object()
        self._workbench.end_gesture()

    def _nudge(self, steps: int) -> None:
        """To the right, on either curve, lie more alarms and so a lower threshold."""
        now = self._workbench.document.settings[THRESHOLD]
        moved = (0.5 if now is None else now) - steps * _KEY_STEP
        self._set(float(np.clip(round(moved, 12), 0, 1)))

    def _meet(self) -> None:
        edit = self.targets[name := self.goal.currentData()]
        edit.commit()
        try:
            self._set(self._current_tradeoff().meeting(GOALS[name], edit.value))
        except InputError as error:
            self.note.say(str(error))


class ReliabilityPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.diagram = TextTableView("Scores of the probabilities"), ChartView()
        self.table.setToolTip("Lower is better. Base rates are the classes' shares in training.")
        self.diagram.setToolTip(
            "Reliable probabilities lie on the diagonal. The bars are 95% intervals."
        )
        self.maps = ChartView(), ChartView()
        self.fill(self.table, self.diagram, *self.maps)

    def show_assessment(self, assessment: Assessment | None, name: str, stale: bool) -> None:
        card = assessment.cards.get(name) if assessment else None
        if assessment is None or card is None or card.predictions.probabilities is None:
            return
        found, document, maps = card.predictions, assessment.document, assessment.posterior_maps
        positive = positive_class(document.settings, found)
        self.table.set_table(probability_table(assessment, name))
        self.table.setEnabled(not stale)
        chart = reliability_chart(found, positive, by_true_posterior(document, found))
        self.diagram.set_chart(marked(replace(chart, title=f"{name} reliability"), stale))
        for view, drawn in zip(
            self.maps, maps.charts(positive) if maps else (None, None), strict=True
        ):
            view.set_chart(drawn and marked(drawn, stale))
            view.setVisible(drawn is not None)
