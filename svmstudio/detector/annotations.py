"""The boxes file: a table of `image,x,y,w,h` and an optional `difficult`."""

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from svmstudio.base.arrays import Bools, Floats, Ints
from svmstudio.base.errors import InputError
from svmstudio.base.monitor import Monitor
from svmstudio.base.wording import caseless, counted, listing, shown
from svmstudio.data.tables import ReadOptions, Table, read_table
from svmstudio.data.tables.table import Column
from svmstudio.data.tables.writing import unescape
from svmstudio.detector.boxes import areas, intersections
from svmstudio.detector.images import IMAGE_SUFFIXES, AnnotatedImage, Notify, files_in, survey
from svmstudio.detector.model import Layout

BOX_COLUMNS = ("image", "x", "y", "w", "h")
_OTHER_NAMES = {"image": ("filename", "file"), "w": ("width",), "h": ("height",)}
_YES, _NO = {"true", "yes", "y", "t"}, {"", "false", "no", "n", "f"}


@dataclass(frozen=True, eq=False)
class _Annotations:
    """The arrays run in parallel with the table's rows."""

    table: Table
    images: list[str]
    boxes: Floats  # NaN in a row that only names an image with no object in it
    difficult: Bools


def read_annotated(
    folder: Path, boxes_path: Path, layout: Layout, notify: Notify, monitor: Monitor
) -> list[AnnotatedImage]:
    """The images that the boxes file names. Others may hold objects that nobody has marked."""
    marked = _read_boxes(boxes_path)
    table, files = marked.table, files_in(folder)
    for text in table.notes:
        notify(text)
    finder = _Finder(folder, files, boxes_path.parent)
    paths = {name: finder.find(name) for name in dict.fromkeys(marked.images)}
    rows_of: dict[Path | None, list[int]] = defaultdict(list)
    for row, name in enumerate(marked.images):
        rows_of[paths[name]].append(row)
    if lost := rows_of.pop(None, None):
        names = listing([name for name, path in paths.items() if path is None])
        fault = f"{table.name}, {table.where(lost)}: there is no {names} in {folder}."
        if not rows_of:
            raise InputError(f"{fault} Check the folder and the names.")
        notify(f"Skipped: {fault}")
    if others := [path.name for path in files if path not in rows_of and _is_image(path)]:
        notify(
            f"Left out, because {table.name} does not name them: {counted(len(others), 'image')} "
            f"({listing(others, 3)}). To use one with no object, give it a row with no box."
        )
    usable = survey(sorted(filter(None, rows_of)), layout, notify, monitor)
    if not usable:
        raise InputError(
            f"No image that {table.name} names can be used. "
            f"Give PNG or JPEG images of at least {layout.size} pixels."
        )
    return [_with_boxes(image, marked, np.array(rows_of[path])) for path, image in usable.items()]


def _read_boxes(path: Path) -> _Annotations:
    table = read_table(path, ReadOptions(expected_names=BOX_COLUMNS))
    image, *sides = (_column(table, name) for name in BOX_COLUMNS)
    names = [unescape(text) for text in image.texts().tolist()]
    _require(table, np.array(names) != "", image, "Give the image's file name.")
    boxes = np.column_stack([column.numbers for column in sides])
    no_object = np.all([column.texts() == "" for column in sides], axis=0)
    for column in sides:
        _require(table, no_object | ~np.isnan(column.numbers), column, "Give a number of pixels.")
    for column in sides[2:]:
        remedy = "Give a size in pixels, of 1 or more."
        _require(table, no_object | (column.numbers >= 1), column, remedy)
    return _Annotations(table, names, boxes, _difficult(table))


def _column(table: Table, name: str) -> Column:
    for spelling in (name, *_OTHER_NAMES.get(name, ())):
        if column := table.find(spelling):
            return column
    raise InputError(
        f"{table.name}, {table.unit} 1: there is no column '{name}'. "
        f"Start the file with the header {','.join(BOX_COLUMNS)}."
    )


def _difficult(table: Table) -> Bools:
    column = table.find("difficult")
    if column is None:
        return np.zeros(len(table), dtype=bool)
    words = [text.lower() for text in column.texts().tolist()]
    yes: Bools = np.array([word in _YES for word in words]) | (column.numbers == 1)
    no = np.array([word in _NO for word in words]) | (column.numbers == 0)
    _require(table, yes | no, column, "Give 0 or 1.")
    return yes


def _require(table: Table, holds: Bools, column: Column, remedy: str) -> None:
    if len(rows := np.flatnonzero(~holds)):
        text = column.texts()[rows[0]]
        fault = f"cannot be '{shown(text)}'" if text else "is empty"
        more = f" See also {table.where(rows[1:])}." if len(rows) > 1 else ""
        raise InputError(
            f"{table.name}, {table.where(rows[:1])}: {shown(column.name)} {fault}. {remedy}{more}"
        )


class _Finder:
    """Finds an image whose name was written on another system, or without its suffix."""

    def __init__(self, folder: Path, files: list[Path], beside_table: Path) -> None:
        self._bases = folder, beside_table
        self._files = {os.path.realpath(path): path for path in files}
        self._spellings: dict[str, list[Path]] = defaultdict(list)
        for path in filter(_is_image, files):
            for spelling in {path.relative_to(folder).as_posix(), path.name, path.stem}:
                self._spellings[caseless(spelling)].append(path)

    def find(self, name: str) -> Path | None:
        name = name.replace("\\", "/")
        for base in self._bases:
            if path := self._files.get(os.path.realpath(base / name)):
                return path
        matches = self._spellings.get(caseless(name), [])
        # A path such as C:/data/photos/a.png must at least end in the same folder.
        *folders, last = PurePosixPath(caseless(name)).parts or [""]
        if folders and not matches:
            matches = self._spellings.get(last, [])
            matches = [m for m in matches if caseless(m.absolute().parent.name) == folders[-1]]
        return matches[0] if len(matches) == 1 else None


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _with_boxes(image: AnnotatedImage, marked: _Annotations, rows: Ints) -> AnnotatedImage:
    rows = rows[~np.isnan(marked.boxes[rows, 0])]
    # A box that is given twice is one object.
    rows = rows[np.sort(np.unique(marked.boxes[rows], axis=0, return_index=True)[1])]
    boxes = marked.boxes[rows]
    with np.errstate(over="ignore"):
        inside = intersections(boxes, np.array([[0, 0, *image.size]]))[:, 0] / areas(boxes)
    if len(outside := rows[inside < 0.25]):
        raise InputError(
            f"{marked.table.name}, {marked.table.where(outside)}: the box lies mostly outside "
            f"{image.name}, which is {image.size[0]}×{image.size[1]}. "
            "Give x, y, w and h in pixels from the top left."
        )
    return replace(image, boxes=boxes, difficult=marked.difficult[rows])
