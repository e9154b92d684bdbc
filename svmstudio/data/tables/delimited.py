"""CSV, TSV and text in columns."""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

from svmstudio.base.errors import InputError
from svmstudio.base.limits import MAX_FILE_BYTES
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import find_name, places
from svmstudio.data.tables.cells import Run, read_run
from svmstudio.data.tables.grid import build_table
from svmstudio.data.tables.heading import usual_length
from svmstudio.data.tables.numerals import is_number
from svmstudio.data.tables.pace import map_ahead
from svmstudio.data.tables.strings import has_stray_quotes, holds_documents, holds_only_texts
from svmstudio.data.tables.table import SEPARATORS, WHITESPACE, ReadOptions, Row, Table, lines_of

# Columns lined up with several spaces, whose values may hold single ones.
_GAPS = "  "
_LITERAL = ""  # in place of the quote, where quotes are part of the values
_QUOTED = re.compile(r' *"((?:[^"]|"")*)" *')
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\'\n])"?[,;\t]*\n', re.IGNORECASE)
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_SEPARATOR = re.compile(r"[\t;,|]")
_UNSPLIT = re.compile(r"[\t;|]|,(?![ )])")  # but for the commas of prose and of parse trees
_QUOTED_ROW = re.compile(r'^"((?:[^"\n]|"")*)"$', re.MULTILINE)
# A label, a space and a parse tree, which SVM-light-TK puts between |BT| and |ET|.
_TREE_ROW = re.compile(r"(?m)^([^\s,;(]+) +(?:\|BT\| *)?(\([^\s(]* *\(.*\))(?: *\|ET\|)? *$")
_SINGLY_QUOTED = re.compile(r"(^|[\t;,|] ?)'[^'=+@][^']*'([\t;,|]|$)")
_LARGE = 1 << 20  # characters; a smaller file is read before pyarrow would be imported
_FEW_LINES = 30
_LINES_JUDGED = 80
_CHARACTERS_JUDGED = 500_000


def read(name: str, text: str, options: ReadOptions, monitor: Monitor) -> Table:
    csv.field_size_limit(MAX_FILE_BYTES)
    separator = options.separator
    if hint := _EXCEL_HINT.match(text):
        separator = separator or hint[1]
        text = text[hint.end() - 1 :]  # The empty line keeps the count of lines right.
    sample = _first_lines(text)
    if separator is None and holds_only_texts(sample, options):
        names_it = find_name(options.expected_names[0], [s.strip('"\n ') for s in sample[:1]]) == 0
        separator = "\t"
        options = replace(options, header=names_it) if options.header is None else options
    elif separator is None and sample and all(map(_TREE_ROW.match, sample)):
        text, separator = _TREE_ROW.sub(r"\1\t\2", text), "\t"
    elif separator is None and holds_documents(sample):
        separator = "\t"
    elif len(options.expected_names) == 1 and _is_one_column(sample):
        separator = separator or ";"  # Any comma is a decimal mark.
    elif all(_QUOTED_ROW.match(line) and _SEPARATOR.search(line) for line in sample):
        # A spreadsheet that expected another separator has saved each row as one cell.
        text = _QUOTED_ROW.sub(lambda row: row[1].replace('""', '"'), text)
        sample = _first_lines(text)
    quote = _find_quote(sample)
    separator = separator or _find_separator(sample, quote)
    is_literal = separator == "\t" and has_stray_quotes(text)
    reader = _RowReader(
        name, text, separator, _LITERAL if is_literal else quote, monitor.part(0, 0.6)
    )
    rest = reader.rest if len(text) >= _LARGE else None
    rows = reader.rows()
    table = build_table(name, rows, options, monitor.part(0.6, 1), "line", separator[0], rest)
    table = replace(table, sideways=text.startswith(("#1.2", "#1.3")) and not options.transpose)
    if quoted := set(re.findall(f"{quote}([^{quote}\n]*){quote}", "".join(sample))):
        marked = (replace(c, quoted={*c.texts(slice(3))} <= quoted) for c in table.columns)
        table = replace(table, columns=tuple(marked))
    if not (spanning := reader.spanning):
        return table
    note = (
        f"In {name}, a quoted value runs over several lines (from {places('line', spanning)}). "
        "If that is not meant, look there for a stray quote."
    )
    return replace(table, notes=(*table.notes, note))


@dataclass
class _RowReader:
    """Goes through the text once: a row at a time, or by pyarrow where the rows are regular."""

    name: str
    text: str
    separator: str
    quote: str
    monitor: Monitor
    spanning: list[int] = field(default_factory=list)  # where a quote may have swallowed rows
    _at: int = 0
    _stop: int = sys.maxsize
    _line: int = 1
    _row_line: int = 1

    def rows(self) -> Iterator[Row]:
        rows = _split(self._lines(), self.separator, self.quote)
        while self._at < min(self._stop, len(self.text)):
            self._row_line, start = self._line, self._at
            cells = next(rows)
            if self._line > self._row_line + 1:
                # The lines of a message, unlike swallowed rows, lack the table's separators.
                lines = filter(str.strip, self.text[start : self._at].split("\n"))
                if all(line.count(self.separator) >= len(cells) - 1 for line in lines):
                    self.spanning.append(self._row_line)
            yield self._row_line, cells

    def rest(self, width: int, is_data: Callable[[Run], bool]) -> Iterator[Row | Run]:
        """Ends `rows` where it has got to, and gives what follows."""
        self._stop = self._at
        return self._runs_and_rows(width, is_data)

    def _runs_and_rows(self, width: int, is_data: Callable[[Run], bool]) -> Iterator[Row | Run]:
        """The stretch shrinks round an irregular row, so that few others are read slowly."""
        size = least = min(_FEW_LINES * self._at // self._line, _LARGE)
        most = max(4 * least, _LARGE)

        def read(span: slice) -> tuple[int, tuple[Run, dict[int, str]] | None]:
            found = read_run(self.text[span], self._line, self.separator, self.quote, width)
            return span.stop, found if found and is_data(found[0]) else None

        while self._at < len(self.text):
            spans = self._stretches(size)
            reads = map_ahead(read, spans) if size == most else [read(next(spans))]
            for stop, found in reads:
                self._stop = stop
                self.monitor.step(self._at / len(self.text), "Reading rows")
                if not found:
                    break
                self._at = stop
                yield from self._in_order(*found)
            if found:
                size = min(4 * size + 1, most)
            elif size > least:
                size = max(size // 8, least)
            else:
                yield from self.rows()

    def _stretches(self, size: int) -> Iterator[slice]:
        stop = self._at
        while (start := stop) < len(self.text):
            stop = self.text.find("\n", start + size) + 1 or len(self.text)
            yield slice(start, stop)

    def _in_order(self, run: Run, others: dict[int, str]) -> Iterator[Row | Run]:
        if not others:
            yield Run(self._line, run.columns)
            self._line += len(run)
            return
        rows, start = _split(others.values(), self.separator, self.quote), 0
        for stop in [*(at - passed for passed, at in enumerate(others)), len(run)]:
            if stop > start:
                yield Run(self._line, [column[start:stop] for column in run.columns])
            self._line, start = self._line + stop - start, stop
            if (cells := next(rows, None)) is not None:
                yield self._line, cells
                self._line += 1

    def _lines(self) -> Iterator[str]:
        while (start := self._at) < len(self.text):
            if self._line % _FEW_LINES == 0:
                self.monitor.step(start / len(self.text), "Reading rows")
            self._at, self._line = self.text.find("\n", start) + 1 or len(self.text), self._line + 1
            yield self.text[start : self._at]
        raise InputError(  # Only a row that is still open asks for a line past the last.
            f"{self.name}, line {self._row_line}: a quote is opened and never closed. "
            f"Close it, or write it twice ({self.quote * 2}) inside a quoted value."
        )


def _split(lines: Iterable[str], separator: str, quote: str) -> Iterator[list[str]]:
    if separator == WHITESPACE:
        return map(_split_words, lines)
    if separator == _GAPS:
        return (re.split(r"\s{2,}|\t", line.strip()) for line in lines)
    if quote == _LITERAL:
        return map(_split_literally, lines)
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _split_literally(line: str) -> list[str]:
    """Only quotes that enclose a whole cell are taken off."""
    cells = line.rstrip("\n").split("\t") if line != "\n" else []
    return [m[1].replace('""', '"') if (m := _QUOTED.fullmatch(cell)) else cell for cell in cells]


def _split_words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [word or quoted.replace('""', '"') for quoted, word in _WORD.findall(line)]


def _first_lines(text: str) -> list[str]:
    lines, size = [], 0
    for line in islice(filter(str.strip, lines_of(text)), _LINES_JUDGED * 10):
        lines.append(line)
        size += len(line)
        if size > _CHARACTERS_JUDGED and len(lines) > 4:
            break
    return ([line for line in lines if not line.startswith(("#", "```"))] or lines)[:_LINES_JUDGED]


def _is_one_column(lines: list[str]) -> bool:
    return bool(lines) and "," not in lines[0] and all(is_number(s.strip()) for s in lines[1:])


def _find_quote(lines: list[str]) -> str:
    paired = all('"' not in line and line.count("'") % 2 == 0 for line in lines)
    return "'" if paired and any(map(_SINGLY_QUOTED.search, lines)) else '"'


def _find_separator(lines: list[str], quote: str) -> str:
    """The separator that gives the most even rows and the cleanest cells."""
    merits = {mark: _merit(lines, mark, quote) for mark in (*SEPARATORS.values(), _GAPS)}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] > 0 else ","


def _cuts_a_number(row: list[str]) -> bool:
    """As a comma cuts "1,5 yes" into "1" and "5 yes"."""
    return any(a[-1:].isdecimal() and re.match(r"\d+\"? +\S", b) for a, b in pairwise(row))


def _merit(lines: list[str], separator: str, quote: str) -> float:
    rows = list(_split(lines, separator, quote))
    if not rows or (width := usual_length(rows)) < 2:
        return 0.0
    even = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in even[-20:] for cell in row[:20] + row[20:][-5:]]
    numbers = sum(map(is_number, cells))
    unsplit = sum(not is_number(cell) and bool(_UNSPLIT.search(cell)) for cell in cells)
    if separator == ",":
        unsplit += sum(_cuts_a_number(row[:20]) for row in even[-20:])
    # The first line counts for little, since it may be a title.
    evenness = (len(even) - 0.8 * (len(rows[0]) == width)) / (len(rows) - 0.8)
    merit = evenness + (0.2 * numbers - unsplit) / len(cells) + 1
    # Spaces also stand inside values, so they must do clearly better than a real separator.
    return merit - 0.1 * (separator in (WHITESPACE, _GAPS))
