"""The flags that say how to read data."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from svmstudio.analysis.inputs import DATA_OPTIONS, READING_OPTIONS
from svmstudio.data.tables.table import DECIMAL_MARKS, SEPARATORS, WAYS, column_list


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help="a table or a .svmstudio project")
    add = parser.add_argument_group(
        "data", "A column is a name, or a position from 1. A list may hold ranges, such as 2-10."
    ).add_argument
    add("--label", metavar="COLUMN", help="the classes (default: the declared or evident column)")
    add(
        "--features",
        type=name_list,
        metavar="A,B,...",
        help="default: all other columns but identifiers, dates and free text",
    )
    add("--ignore", type=name_list, metavar="A,B,...", help="columns to leave out")
    add(
        "--missing",
        choices=WAYS["missing"],
        help="skip rows with missing values, or fill in the column's mean (default: skip, unless "
        "that loses over half the rows or a class)",
    )
    add(
        "--categorical",
        type=name_list,
        metavar="A,B,...",
        help="columns whose numbers are codes, to be one-hot encoded",
    )
    add("--text", type=name_list, metavar="COLUMN", help="free text, to add to the features")
    add("--sequence", type=name_list, metavar="COLUMN", help="sequences, such as DNA or proteins")
    add("--weights", metavar="COLUMN", help="multiplies C for each row")
    add("--id", metavar="COLUMN", help="names each row (default: an evident identifier)")
    add("--groups", metavar="COLUMN", help="rows that share a value stay together in every split")
    add("--label-case", choices=WAYS["label_case"], help="for words that differ only by case")
    add("--na", choices=WAYS["na"], help="what NA is in a column of words")
    add("--numerals", choices=WAYS["numerals"], help="for classes or codes such as 1.1 and 1.10")
    add_merge_option(add)
    add_reading_options(parser)


def add_merge_option(add: Callable[..., object]) -> None:
    help_text = "make one class of these; * is all the others. It can be repeated"
    add("--merge", action="append", metavar="NEW=A,B,...", help=help_text)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading", "Each is found from the file.").add_argument
    add("--separator", type=_separator, metavar="S", help=f"{', '.join(SEPARATORS)} or a character")
    add("--decimal", type=_decimal_mark, metavar="point|comma", help="the decimal mark")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or shift_jis")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--transpose", action="store_true", default=None, help="each column is a sample")


def given_options(
    args: argparse.Namespace, names: tuple[str, ...] = (*DATA_OPTIONS, *READING_OPTIONS)
) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def name_list(text: str) -> tuple[str, ...]:
    if names := column_list(text):
        return names
    raise argparse.ArgumentTypeError("no column is named. Write the names like width,height.")


def _separator(text: str) -> str:
    separator = {**SEPARATORS, r"\t": "\t"}.get(text.lower(), text)
    if len(separator) != 1 or separator in "\"'\r\n":
        raise argparse.ArgumentTypeError(f"use one character, or one of: {', '.join(SEPARATORS)}.")
    return separator


def _decimal_mark(text: str) -> str:
    mark = DECIMAL_MARKS.get(text.lower(), text)
    if mark not in DECIMAL_MARKS.values():
        raise argparse.ArgumentTypeError("use point or comma.")
    return mark
