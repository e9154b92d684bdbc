"""Tables in and out.

`reading` picks a format's module, which gives a `Table`. `datasets` turns that into training rows,
and `matching` into rows for a model that exists already. Messages name options as `Option`s.
"""

from svmstudio.data.tables.datasets import Imported, to_dataset
from svmstudio.data.tables.matching import Matched, match_rows
from svmstudio.data.tables.reading import (
    load_dataset,
    read_rows,
    read_table,
    read_text,
    table_patterns,
)
from svmstudio.data.tables.table import ReadOptions, Selection, Table
from svmstudio.data.tables.writing import (
    EXCEL_ENCODING,
    csv_text,
    table_of,
    write_csv,
    write_dataset,
    write_for_excel,
)

__all__ = [
    "EXCEL_ENCODING",
    "Imported",
    "Matched",
    "ReadOptions",
    "Selection",
    "Table",
    "csv_text",
    "load_dataset",
    "match_rows",
    "read_rows",
    "read_table",
    "read_text",
    "table_of",
    "table_patterns",
    "to_dataset",
    "write_csv",
    "write_dataset",
    "write_for_excel",
]
