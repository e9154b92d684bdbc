"""A reader names an option as data, and each interface spells it in its own way."""

import ast
import pickle
from pathlib import Path

import pytest

from svmstudio import load_table
from svmstudio.analysis.inputs import DATA_OPTIONS, READING_OPTIONS
from svmstudio.base.errors import InputError
from svmstudio.base.messages import Message, Option, sentences, spelt
from svmstudio.data import tables
from svmstudio.gui.importing.draft import for_the_window
from tests.data.tables.reading import imported, says


@pytest.mark.parametrize(
    ("option", "flag", "control", "keyword"),
    [
        (Option("label"), "--label", "“Label”", "`label`"),
        (Option("header", True), "--header", "“Header: Yes”", "`header=True`"),
        (Option("header", False), "--no-header", "“Header: No”", "`header=False`"),
        (
            Option("decimal", "comma"),
            "--decimal comma",
            "“Decimal mark: Comma”",
            "`decimal='comma'`",
        ),
        (
            Option("label_case", "merge"),
            "--label-case merge",
            "“Letter case: Merge”",
            "`label_case='merge'`",
        ),
    ],
)
def test_an_option_is_a_flag_a_control_and_a_keyword(option, flag, control, keyword):
    error = InputError(sentences("No.", Message("Use ", option, ".")))
    message = pickle.loads(pickle.dumps(error)).message
    assert str(error) == message == f"No. Use {flag}."
    assert for_the_window(message) == f"No. Use {control}."
    assert spelt(message, Option.as_keyword) == f"No. Use {keyword}."


def test_the_users_text_is_never_taken_for_an_option():
    with pytest.raises(InputError) as raised:
        imported("x,a --label\n1,u\n2,v\n", features=("x",), label="no --sheet")
    assert "'no --sheet'. Use one of: 'x' and 'a --label'" in for_the_window(raised.value.message)


def test_the_readers_name_only_options_that_exist_and_spell_no_flag():
    sources = Path(tables.__file__).parent.glob("*.py")
    nodes = [node for path in sources for node in ast.walk(ast.parse(path.read_bytes()))]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    named = {call.args[0].value for call in calls if getattr(call.func, "id", "") == "Option"}
    assert {"label"} < named <= {*DATA_OPTIONS, *READING_OPTIONS}
    texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    assert not [text for text in texts if " --" in text]


def test_load_table_names_its_keywords_and_takes_its_own_advice(tmp_path):
    (path := tmp_path / "t.tsv").write_text("a\tb\tclass\n1,234\t1\tA\n2,500\t2\tB\n3,000\t\tB\n")
    with pytest.raises(InputError, match="with `decimal='point'` or `decimal='comma'`"):
        load_table(path)
    table = load_table(path, decimal="comma", separator="tab")
    assert table.X[:, 0].tolist() == [1.234, 2.5]
    assert says(table.notes, "Skipped 1 row", "use `missing='impute'`")
    assert len(load_table(path, decimal=",", missing="impute").X) == 3
