"""Saves a lesson's settings and live numbers as a table."""

from svmstudio.data.tables import write_csv
from svmstudio.gui.file_dialogs import CSV_KIND, ask_save_path
from svmstudio.gui.labs.lab import Lab
from svmstudio.lessons.lesson import Button, Stepper


def export_numbers(lab: Lab) -> None:
    last = lab.view.last_step
    steppers = (c.name for c in lab.lesson.controls if isinstance(c, Stepper))
    values = {**lab.values, **{key: min(lab.values[key], last) for key in steppers}}
    shown = (c for c in lab.lesson.controls if c.is_shown(values) and not isinstance(c, Button))
    rows = [(control.label, _cell(str(values[control.name]))) for control in shown]
    rows += [(readout.label, _cell(readout.value)) for readout in lab.view.readouts]
    if path := ask_save_path(lab.window, "Export the numbers", f"{lab.entry.name}.csv", CSV_KIND):
        lab.window.run_task(
            f"Exporting {path.name}",
            lambda _: write_csv(path, ("quantity", "value"), rows),
            lambda _: lab.window.show_note(f"Saved {path.name}"),
        )


def _cell(text: str) -> str | float:
    """A spreadsheet does not read the typographic minus sign as part of a number."""
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return text
