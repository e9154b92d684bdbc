"""Runs the `svmstudio` command in this process."""

import csv
import io
import json
from dataclasses import dataclass

from svmstudio.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.reader(io.StringIO(self.out)))


def svmstudio(capsys, *words):
    """A string is split at its spaces, and a path is one argument."""
    arguments = [part for w in words for part in (w.split() if isinstance(w, str) else [str(w)])]
    try:
        status = main(arguments)
    except SystemExit as stop:
        status = stop.code
    return Outcome(status, *capsys.readouterr())


def written(path, *lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
