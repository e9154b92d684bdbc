"""An import before it is accepted: the choices so far, and what they give. It needs no Qt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from svmstudio.analysis.hints import checked_scaling_advice
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Option, options_in, spelt
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.base.wording import counted, listing, shown
from svmstudio.data.dataset import Target
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.tables import ReadOptions, Selection, Table, to_dataset
from svmstudio.data.tables.columns import Profile, profile_columns
from svmstudio.data.tables.labels import LabelNotEvident, LabelsDifferByCase, label_note
from svmstudio.data.tables.strings import string_notes
from svmstudio.data.tasks import UNLABELLED, Task
from svmstudio.workspace.document import Document

# The preview's words for the readers' options and their values, where they are other words.
_TITLES = {
    "label_case": "Letter case",
    "learner": "Learn",
    "id": "Identifier",
    "na": "NA",
    "transpose": "Samples: In columns",
    "categorical": "Categories",
    "text": "Features",
    "missing": "Missing values",
    "decimal": "Decimal mark",
}
_ITEMS = {
    True: "Yes",
    False: "No",
    "svr": "A number",
    "impute": "Fill",
    "drop": "Skip",
}
_SETTINGS: dict[Task | None, Settings] = {
    Task.REGRESSION: Settings(learner="svr"),
    Task.ONE_CLASS: Settings(learner="one-class"),
}
_AS_REGRESSION = "The label is continuous, so it is learnt as a number. “Learn” has other choices."


@dataclass(frozen=True)
class Source:
    name: str
    read: Callable[[ReadOptions, Monitor], Table]


@dataclass(frozen=True, eq=False)
class Draft:
    source: Source
    options: ReadOptions = field(default_factory=ReadOptions)
    selection: Selection = field(default_factory=Selection)
    table: Table | None = None
    profiles: Sequence[Profile] = ()
    document: Document | None = None
    problem: InputError | None = None  # why there is no document
    notes: tuple[str, ...] = ()
    advice: str | None = None  # on scaling
    impute: bool = False  # as the selection says, or as was found best

    @property
    def label(self) -> str | None:
        if self.document is not None:
            data = self.document.posed_data
            return None if data.target == Target.NOTHING else data.label_name
        if isinstance(self.problem, LabelsDifferByCase):
            return self.problem.label
        return self.selection.label

    def asks_about(self, option: str) -> bool:
        """Whether the option has been set, or a note or the problem names it."""
        texts = (*self.notes, self.problem.message if self.problem else "")
        named = {found.name for text in texts for found in options_in(text)}
        return option in named or getattr(self.selection, option) is not None

    @property
    def is_routine(self) -> bool:
        """Whether nothing was guessed, skipped or advised, so that a preview would add nothing."""
        if self.document is None or self.advice:
            return False
        data = self.document.data
        return set(self.notes) <= {label_note(data.label_name), *string_notes(data.features)}

    @property
    def summary(self) -> str:
        if self.document is None:
            return for_the_window(self.problem.message) if self.problem else ""
        data = (
            self.document.posed_data
            if self.document.task == Task.REGRESSION
            else self.document.data
        )
        if self.document.task == Task.REGRESSION or data.classes == (UNLABELLED,):
            label = (
                f"the numbers in '{shown(data.label_name)}' to predict"
                if not data.classes
                else "no label"
            )
            size = counted(len(data), "row"), counted(len(data.features), "feature")
            return f"{', '.join(size)}, and {label}."
        classes = counted(len(data.classes), "class", "classes")
        sizes = [
            f"'{shown(c, 25)}' ({n:,})"
            for c, n in zip(data.classes, data.class_counts, strict=True)
        ]
        return (
            f"{counted(len(data), 'row')}, {counted(len(data.features), 'feature')}, and "
            f"{classes} in '{shown(data.label_name)}': {listing(sizes, most=4, quote='')}."
        )


def work_out(draft: Draft, monitor: Monitor) -> Draft:
    """What the draft's choices give. The file is read only if the draft has no table."""
    draft = replace(draft, document=None, problem=None, notes=(), advice=None)
    try:
        if (table := draft.table) is None:
            table = draft.source.read(draft.options, monitor.part(0, 0.85))
            profiles = profile_columns(table, monitor.part(0.85, 0.95))
            draft = replace(draft, table=table, profiles=profiles)
        imported = to_dataset(table, draft.selection, monitor, draft.profiles)
    except InputError as error:
        if draft.selection.task is None and _calls_for_regression(error):
            tried = work_out(
                replace(draft, selection=replace(draft.selection, task=Task.REGRESSION)), monitor
            )
            if tried.document is not None:
                return replace(tried, notes=(_AS_REGRESSION, *tried.notes))
        return replace(draft, problem=error, notes=draft.table.notes if draft.table else ())
    document = Document.of_data(
        imported.dataset, _SETTINGS.get(draft.selection.task), source=draft.source.name
    )
    settings = document.settings | {IMPUTE.name: imported.impute}
    advice = checked_scaling_advice(imported.dataset, settings, monitor.part(0.95, 1))
    return replace(
        draft, document=document, notes=imported.notes, advice=advice, impute=imported.impute
    )


def _calls_for_regression(error: InputError) -> bool:
    """Whether the reader offers one, and hardly anything else could be the label."""
    is_offered = any(option.name == "learner" for option in options_in(error.message))
    return is_offered and not (isinstance(error, LabelNotEvident) and len(error.candidates) > 1)


def for_the_window(message: str) -> str:
    return spelt(message, _as_control)


def _as_control(option: Option) -> str:
    title = _TITLES.get(option.name, option.name.capitalize())
    if option.value is None:
        return f"“{title}”"
    return f"“{title}: {_ITEMS.get(option.value, str(option.value).capitalize())}”"
