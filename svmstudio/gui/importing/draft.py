"""An import before it is accepted: the choices so far, and what they give. It needs no Qt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from svmstudio.base.errors import InputError
from svmstudio.base.messages import Option, options_in, spelt
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import counted, listing, shown
from svmstudio.data.preparation import scaling_advice
from svmstudio.data.tables import ReadOptions, Selection, Table, to_dataset
from svmstudio.data.tables.columns import Profile, profile_columns
from svmstudio.data.tables.labels import LabelsDifferByCase, label_note
from svmstudio.data.tables.strings import string_notes
from svmstudio.workspace.document import Document

# The preview's words for the readers' options and their values, where they are other words.
_TITLES = {
    "label_case": "Letter case",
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
    "impute": "Fill",
    "drop": "Skip",
}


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
            return self.document.data.label_name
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
        data = self.document.data
        classes = counted(len(data.classes), "class", "classes")
        return (
            f"{counted(len(data), 'row')}, {counted(len(data.features), 'feature')}, and "
            f"{classes} in '{shown(data.label_name)}': {listing(data.classes, most=4)}."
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
        return replace(draft, problem=error, notes=draft.table.notes if draft.table else ())
    document = Document.of_data(imported.dataset, source=draft.source.name)
    advice = scaling_advice(imported.dataset)
    return replace(
        draft, document=document, notes=imported.notes, advice=advice, impute=imported.impute
    )


def for_the_window(message: str) -> str:
    return spelt(message, _as_control)


def _as_control(option: Option) -> str:
    title = _TITLES.get(option.name, option.name.capitalize())
    if option.value is None:
        return f"“{title}”"
    return f"“{title}: {_ITEMS.get(option.value, str(option.value).capitalize())}”"
