"""The entries in order of merit, which of them the folds cannot tell apart, and their exports."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmstudio.analysis.assessment import TextTable, percent
from svmstudio.analysis.charts import metric_label
from svmstudio.analysis.comparison import complexity, ranking_metric, record_of
from svmstudio.analysis.scoring import (
    METRICS,
    UNKNOWN,
    Metric,
    accuracy_caveat,
    mean_and_spread,
    metrics_for,
)
from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import stored
from svmstudio.base.wording import covering
from svmstudio.data.tables import csv_text
from svmstudio.data.tasks import Task
from svmstudio.learners import LEARNER, PARAMETERS, summary
from svmstudio.plot.marks import Axis, Chart, Ink, Lines, Mark, Markers, segments
from svmstudio.theory.risk import BayesClassifier
from svmstudio.workspace.document import Document
from svmstudio.workspace.entries import Entry, Record

PREFERRED, TIED = "★", "≈"
KEY = (
    f"{TIED} The folds cannot tell it from the best. {PREFERRED} The simplest of those. "
    "± is the standard deviation over the folds."
)
BAYES = "Bayes classifier"
_LEVEL = 0.05
_BASELINES = {"majority": "naming the largest class", "mean": "predicting the mean"}


def differs(first: Floats, second: Floats) -> bool:
    """Whether two models' scores on the same folds differ by more than chance, at the 5% level.

    The folds' training rows overlap, so a plain paired t-test would find too many differences.
    This one adds the ratio of held-out to training rows to 1/k (Nadeau and Bengio 2003).
    """
    from scipy.special import stdtrit

    gaps = first - second
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2 or np.allclose(first, second, rtol=1e-12, atol=0, equal_nan=True):
        return False
    variance = (1 / len(gaps) + 1 / (len(first) - 1)) * gaps.var(ddof=1)
    return bool(abs(gaps.mean()) > stdtrit(len(gaps) - 1, 1 - _LEVEL / 2) * math.sqrt(variance))


@dataclass(frozen=True, eq=False)
class Standing:
    entry: Entry
    is_stale: bool = False
    is_tied: bool = False  # with the best, which is so itself
    is_preferred: bool = False

    @property
    def record(self) -> Record:
        return self.entry.record or Record(fingerprint="")

    def by_fold(self, metric: Metric) -> Floats:
        return np.array(self.record.by_fold.get(metric.key, ()), np.float64)

    def score(self, metric: Metric) -> tuple[float, float]:
        """The mean over the folds and its spread, or NaN."""
        mean, spread = mean_and_spread(self.by_fold(metric))
        return float(mean), float(spread)

    @property
    def mark(self) -> str:
        return PREFERRED if self.is_preferred else TIED if self.is_tied else ""

    @property
    def label(self) -> str:
        return f"{'(stale)' if self.is_stale else self.mark} {self.entry.name}".strip()

    def details(self, metric: Metric) -> Iterator[str]:
        entry, record = self.entry, self.record
        if entry.model is None:
            yield f"{summary(entry.settings)}."
        if self.is_stale:
            yield "The data has changed since it ran."
        if record.tuned_for in METRICS:
            yield f"Tuned for {METRICS[record.tuned_for].title}, anew inside each fold."
        if metric.key in record.training:
            yield f"Training {metric.title}: {metric.text(record.training[metric.key])}."
        elif record.training and not self.is_stale:
            yield metric.needs
        yield from filter(None, (record.failure, record.caveat))


@dataclass(frozen=True, eq=False)
class Leaderboard:
    metric: Metric
    standings: tuple[Standing, ...]  # best first; then the stale; then those with no score
    bayes: Record | None = None  # where the distribution is known
    caveats: tuple[str, ...] = ()  # on scores that hide a rare class, or leave out rows of the file

    @classmethod
    def of(cls, document: Document, monitor: Monitor) -> "Leaderboard":
        metric = ranking_metric(document)

        def order(standing: Standing) -> tuple[bool, bool, float, int]:
            merit = metric.sign * standing.score(metric)[0]
            # Rounded, since equal scores can differ in the last digit once they are averaged.
            loss = 0.0 if math.isnan(merit) else -float(f"{merit:.12g}")
            return math.isnan(merit), standing.is_stale, loss, complexity(standing.entry.settings)

        standings = [
            Standing(entry, bool(entry.record and entry.record.fingerprint != document.fingerprint))
            for entry in document.entries
        ]
        standings.sort(key=order)
        ranked = [standing for standing in standings if not any(order(standing)[:2])]
        best = ranked[0].by_fold(metric) if len(ranked) > 1 else np.empty(0)
        tied = [
            standing
            for standing in ranked
            if len(scores := standing.by_fold(metric)) == len(best) and not differs(best, scores)
        ]
        # Scores that swing widely pass the test however low they are, which earns no star.
        leaders = (s for s in tied if not differs(best, np.full(len(best), s.score(metric)[0])))
        simplest = min(leaders, key=lambda each: complexity(each.entry.settings), default=None)
        marked = (replace(s, is_tied=s in tied, is_preferred=s is simplest) for s in standings)
        known = document.distribution if document.task == Task.CLASSIFICATION else None
        bayes = (
            record_of(document, BayesClassifier.of(known), monitor) if known and standings else None
        )
        sizes = ((len(document.training_rows), False), (len(document.test_data), True))
        coverage = tuple(
            f"The {'test' if test else 'cross-validated'} scores rest on {covering(count, total)}."
            for count, test in sizes
            if count != (total := document.rows_offered(test))
            and not all(standing.is_stale for standing in standings)
        )
        rarity = accuracy_caveat(metric, document.training_data.class_counts)
        return cls(metric, tuple(marked), bayes, (*filter(None, [rarity]), *coverage))

    @property
    def preferred(self) -> Standing | None:
        """With a single scored entry, that one."""
        scored = (
            s for s in self.standings if not (s.is_stale or math.isnan(s.score(self.metric)[0]))
        )
        return next((s for s in self.standings if s.is_preferred), next(scored, None))

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [note for s in self.standings if not s.is_stale for note in s.record.fold_notes]
        return (*self.caveats, *self._unbeaten(), *self._passed_over(), *dict.fromkeys(notes))

    def _unbeaten(self) -> Iterator[str]:
        for each in self.standings:
            if each.is_tied and (rule := _BASELINES.get(each.entry.settings[LEARNER])):
                yield f"No model is measurably better than always {rule}."
                return

    def _passed_over(self) -> Iterator[str]:
        star = self.preferred
        limit = complexity(star.entry.settings) if star else 0
        tied = (each.entry for each in self.standings if each.is_tied)
        if names := [entry.name for entry in tied if complexity(entry.settings) < limit]:
            yield f"Simpler, but tied only by scores that swing widely: {'; '.join(names)}."

    def table(self) -> TextTable:
        """With a last row for the Bayes classifier, if it is known."""
        metric, rows = self.metric, []
        for standing in self.standings:
            record = standing.record
            score = "failed" if record.failure else metric.text(*standing.score(metric))
            rows.append((standing.label, score, *_other_scores(record, metric)))
        if self.bayes is not None:
            rows.append((BAYES, UNKNOWN, *_other_scores(self.bayes, metric)))
        titles = "Model", "Cross-validated", "Test", "True risk", "Time"
        shown = [0, 1, *(c for c in (2, 3, 4) if any(row[c] != UNKNOWN for row in rows))]
        header, *picked = (tuple(row[column] for column in shown) for row in (titles, *rows))
        return TextTable(header, tuple(picked))

    def figures(self, standing: Standing) -> dict[str, Any]:
        """The keys are public. A score that does not exist is NaN."""
        entry, record, metrics = standing.entry, standing.record, metrics_for(self.metric.target)
        return {
            "name": entry.name,
            "learner": entry.settings[LEARNER],
            "settings": stored(PARAMETERS, entry.settings),
            **{f"cv_{metric.key}": standing.score(metric)[0] for metric in metrics},
            "cv_spread": standing.score(self.metric)[1],
            **{f"test_{metric.key}": record.test.get(metric.key, math.nan) for metric in metrics},
            "true_risk": math.nan if record.true_risk is None else record.true_risk,
            "seconds": record.seconds,
            "tied_with_best": standing.is_tied,
            "preferred": standing.entry is (self.preferred and self.preferred.entry),
            "failure": record.failure or None,
        }

    def csv(self) -> str:
        rows = [
            self.figures(standing)
            | {"settings": summary(standing.entry.settings, digits=12)}
            | {"stale": standing.is_stale, "note": standing.entry.note}
            for standing in self.standings
        ]
        return csv_text(list(rows[0]) if rows else [], [row.values() for row in rows])

    def chart(self) -> Chart:
        """Each score with a whisker of one standard deviation, the best at the top."""
        unit = 100 if self.metric.is_percent else 1
        shown = [s for s in self.standings if not math.isnan(s.score(self.metric)[0])]
        means, spreads = unit * np.reshape([s.score(self.metric) for s in shown], (-1, 2)).T
        points = np.column_stack([means, np.arange(len(shown))])
        reach = np.outer(spreads, [1, 0])
        marks: list[Mark] = [Lines(segments(points - reach, points + reach), "muted")]
        kinds: tuple[tuple[str, Ink, str, float, str], ...] = (
            (PREFERRED, "bad", "star", 15.0, "The simplest of the best"),
            (TIED, "accent", "circle", 9.0, "Not told from the best"),
            ("", "muted", "circle", 9.0, ""),
        )
        for mark, ink, shape, size, legend in kinds:
            if rows := [row for row, standing in enumerate(shown) if standing.mark == mark]:
                marks.append(Markers(points[rows], ink, shape, size, legend=legend))
        names = (standing.label.removeprefix(standing.mark).strip() for standing in shown)
        ticks = tuple((float(row), name) for row, name in enumerate(names))
        up = Axis("", (max(1, len(shown)) - 0.4, -0.6), ticks=ticks)
        return Chart(tuple(marks), Axis(metric_label(self.metric)), up)


def _other_scores(record: Record, metric: Metric) -> tuple[str, str, str]:
    seconds = f"{record.seconds:.{1 if record.seconds < 10 else 0}f} s"
    tested = metric.text(record.test.get(metric.key))
    return tested, percent(record.true_risk), seconds if record.seconds else UNKNOWN
