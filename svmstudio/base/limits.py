"""The largest input accepted. Check before allocating."""

from svmstudio.base.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000_000  # A column costs memory even when the table has two rows.
MAX_CELLS = 100_000_000
MAX_CLASSES = 100
MAX_PIXELS = 50_000_000
MAX_FORMULA_LENGTH = 500
MAX_FORMULA_DEPTH = 40
MAX_TEXT_LENGTH = 100_000  # of a text or a sequence, in characters
MAX_TREE_NODES = 1_000
MAX_TREE_DEPTH = 200
MAX_GRAM_ROWS = 10_000  # where the whole Gram matrix is held
MAX_COMPARISONS = 50_000_000_000  # of two symbols or nodes, for one matrix of a string kernel


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_FILE_BYTES // 10**6} MB. "
            "Save a sample of it and use that."
        )


def check_size_to_write(kind: str, size: int) -> None:
    """Whatever is written can be read back. `kind` is "model", "project" or the like."""
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The {kind} would pass the limit of {MAX_FILE_BYTES // 10**6} MB and could not be "
            "opened again, so it was not saved. Use fewer rows or features."
        )


def check_shape(name: str, rows: int, features: int, nonzeros: int | None = None) -> None:
    """Sparse rows give their `nonzeros`, and only those count."""
    if rows > MAX_ROWS:
        raise InputError(
            f"{name} has more than the limit of {MAX_ROWS:,} rows. Use a sample of the rows."
        )
    if nonzeros is not None and nonzeros > MAX_CELLS:
        raise InputError(
            f"{name} has more than the limit of {MAX_CELLS:,} non-zero values. "
            "Use fewer rows or features."
        )
    if nonzeros is None and rows * features > MAX_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows × {features:,} features, past the limit of "
            f"{MAX_CELLS:,} values. Use fewer rows or features."
        )


def check_class_count(name: str, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise InputError(
            f"{name} has {classes:,} classes, past the limit of {MAX_CLASSES}. "
            "Merge rare classes, or choose another label column."
        )
