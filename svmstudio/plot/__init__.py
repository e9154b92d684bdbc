"""Pictures as data: marks, axes, colours and fields, and their renderer for files."""
