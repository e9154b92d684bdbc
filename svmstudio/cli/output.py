"""What the commands print: results on standard output, all else on standard error."""

import io
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor, ProgressListener
from svmstudio.base.wording import covering

# Where standard error is a log and not a terminal, progress is one line this often.
_SECONDS_BETWEEN_LOG_LINES = 10.0


def write_utf8() -> None:
    """To a file or a pipe Windows would write its old code page, which lacks γ and most scripts."""
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def note(*texts: str) -> None:
    for text in texts:
        print(f"note: {text}", file=sys.stderr)


def say(text: str) -> None:
    """Print a line for people. What the terminal cannot show is escaped, not an error."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def rows_tested(figures: dict[str, Any]) -> str:
    return covering(figures["test_scored"], figures["test_scored"] + figures["test_unscored"])


def say_facts(facts: Iterable[tuple[str, str]]) -> None:
    """Print names and values in two columns."""
    facts = list(facts)
    width = max(len(name) for name, _ in facts)
    for name, value in facts:
        say(f"{name:<{width}}  {value}")


def say_table(lines: Sequence[Sequence[str]], sides: str) -> None:
    """`sides` has < or > for each column."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, sides, strict=True)
        say("  ".join(f"{text:{side}{width}}" for text, width, side in cells).rstrip())


def emit(content: bytes) -> None:
    """Print UTF-8 for programs, whatever the locale."""
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(content)
    else:
        sys.stdout.write(content.decode())


def emit_json(result: Mapping[str, object]) -> None:
    """Print one object. numpy's values are converted, and what is not finite becomes null."""
    emit(msgspec.json.encode(result, enc_hook=lambda value: value.tolist()) + b"\n")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before long work, refuse an output that has nowhere to go or would destroy another file."""
    taken = {os.path.realpath(path) for path in inputs if path is not None}
    for path in filter(None, outputs):
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path.is_dir, this never raises)
            raise InputError(f"Cannot write {path}: it is a folder. Name a file in it.")
        if not os.path.isdir(path.parent):  # noqa: PTH112
            raise InputError(f"Cannot write {path}: there is no such folder. Create it first.")
        if os.path.realpath(path) in taken:
            raise InputError(f"This command names {path} twice. Give each output its own name.")
        taken.add(os.path.realpath(path))


@contextmanager
def progress(title: str) -> Iterator[Monitor]:
    """A monitor that shows its progress, and that Ctrl+C cancels for every thread."""
    display = _bar if sys.stderr.isatty() else _log_lines
    with display(title) as listener:
        monitor = Monitor(listener)
        try:
            yield monitor
        except BaseException:
            monitor.cancel()
            raise


def _detail(title: str, text: str) -> str:
    return "" if text == title else text


@contextmanager
def _bar(title: str) -> Iterator[ProgressListener]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    # Titles hold the names of files and classes, which are not markup.
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        TimeElapsedColumn(),
        TextColumn("{task.fields[detail]}", markup=False),
    )
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None, detail="")

        def show(fraction: float | None, text: str) -> None:
            total = None if fraction is None else 1.0
            bar.update(task, total=total, completed=fraction, detail=_detail(title, text))

        yield show


@contextmanager
def _log_lines(title: str) -> Iterator[ProgressListener]:
    last_line = time.monotonic()

    def show(fraction: float | None, text: str) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LOG_LINES:
            last_line = time.monotonic()
            share = "" if fraction is None else f" {fraction:.0%}"
            print(f"{title}:{share} {_detail(title, text) or 'working'}", file=sys.stderr)

    yield show
