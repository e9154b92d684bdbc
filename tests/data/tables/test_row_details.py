"""Ids, lines and groups stay with their rows."""

import csv

import numpy as np
import pytest

from svmstudio.data.tables import (
    Selection,
    load_dataset,
    match_rows,
    read_text,
    table_of,
    to_dataset,
    write_dataset,
)
from svmstudio.data.tasks import Task
from svmstudio.workspace import edits
from svmstudio.workspace.document import Document
from svmstudio.workspace.project import load_project, save_project

TEXT = "id,ward,a,b,class\n007,3,1,2,u\n=x,3,?,4,v\n\n=y,4,5,6,u\n12,,7,8,v\n"


@pytest.fixture
def data():
    return to_dataset(read_text("t", TEXT), Selection(groups="ward")).dataset


def details(data):
    return data.ids.tolist(), data.groups.tolist()


def test_they_are_read_and_are_no_features(data):
    assert details(data) == (["007", "=y", "12"], ["3", "4", ""])
    assert data.lines.tolist() == [2, 5, 6]
    assert (data.columns, data.id_name, data.group_name) == (("a", "b"), "id", "ward")
    named = to_dataset(read_text("t", TEXT), Selection(id="b", features=("a",))).dataset
    assert named.ids.tolist() == ["2", "6", "8"]


def test_edits_and_projects_keep_them(data, tmp_path):
    document = edits.add_points(edits.remove_points(Document.of_data(data), [0]), [0, 0], 0)
    save_project(document, tmp_path / "p.svmstudio")
    kept = load_project(tmp_path / "p.svmstudio").data
    assert details(kept) == (["=y", "12", ""], ["4", "", ""])
    assert (kept.lines.tolist(), kept.group_name) == ([5, 6, 0], "ward")
    assert kept.take(np.array([0, 1, 2, 0])).group_codes.tolist() == [0, 1, 2, 0]


def test_exported_points_read_back(data, tmp_path):
    write_dataset(tmp_path / "t.csv", data)
    for again in (load_dataset(tmp_path / "t.csv"), to_dataset(table_of("t", data))):
        assert details(again.dataset) == details(data)
        assert again.dataset.columns == data.columns


def test_exported_points_say_where_each_row_stood(data, tmp_path):
    write_dataset(path := tmp_path / "t.csv", data.extended(np.zeros((1, 2)), np.array([0])))
    with path.open(encoding="utf-8-sig") as stream:
        assert [row["instance line"] for row in csv.DictReader(stream)] == ["2", "5", "6", ""]
    assert "instance line" not in " ".join(load_dataset(path).notes)


@pytest.mark.parametrize("task", [Task.CLASSIFICATION, Task.REGRESSION, Task.ONE_CLASS])
def test_new_rows_keep_their_ids_and_lines(task):
    table = read_text("t", "id,a,b,class\n'=x,1,2,0\n\nq,3,4,1\n")
    schema = to_dataset(table, Selection(task=task)).dataset
    rows = match_rows(table, schema, impute=False).dataset(task=task)
    assert (rows.ids.tolist(), rows.lines.tolist()) == (["=x", "q"], [2, 4])
