import json

import pytest

from svmstudio import __version__
from svmstudio.cli import main


@pytest.fixture
def two_points(tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("x,y,class\n0,0,A\n2,0,B\n")
    return str(path)


@pytest.mark.parametrize(("text", "w"), [("0,1", 0.2), ("0,125", 0.25), ("1e-3", 0.002)])
def test_c_may_have_a_decimal_comma_or_an_exponent(two_points, capsys, text, w):
    assert main(["fit", two_points, "--kernel", "linear", "-C", text, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["w"] == pytest.approx([w, 0])


@pytest.mark.parametrize("words", [["fit", "d.csv", "-C", "1,000"], ["fit"], ["fti", "d.csv"]])
def test_bad_usage_is_one_line(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("--help.")


def test_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"svmstudio {__version__}\n"
