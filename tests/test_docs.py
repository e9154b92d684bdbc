"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_moons

from svmstudio.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.M | re.S))


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["train.csv", "test.csv"]):
        table = np.column_stack(make_moons(60, noise=0.2, random_state=seed))
        np.savetxt(name, table, fmt="%g", delimiter=",", header="x,y,class", comments="")
    assert main(["fit", "train.csv", "-o", "model.json"]) == 0


@pytest.mark.usefixtures("example_files")
@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/commands.md",
        "docs/comparing.md",
        "docs/learners.md",
        "docs/probabilities.md",
        "docs/kernels.md",
    ],
)
def test_the_commands_run(page):
    lines = [shlex.split(line, comments=True) for line in examples(page, "sh").splitlines()]
    commands = [w[1:] for w in lines if w[:1] == ["svmstudio"] and "--scheduler" not in w]
    assert commands
    for command in commands:
        assert main(command) == 0, command


@pytest.mark.usefixtures("example_files")
def test_the_python_examples_run(capsys):
    Path("examples.py").write_text(
        "\n".join(examples(f"docs/{name}.md", "python") for name in ("python", "kernels")),
        encoding="utf-8",
    )
    runpy.run_path("examples.py")
    assert "[0, 1, 2, 3]" in capsys.readouterr().out


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_every_page_is_listed_and_every_picture_is_shown_and_made_by_the_script():
    readme, *pages = (page.read_text(encoding="utf-8") for page in PAGES)
    assert set(re.findall(r"\(docs/([\w-]+\.md)", readme)) == {page.name for page in PAGES[1:]}
    script = (ROOT / "scripts" / "make_pictures.py").read_text(encoding="utf-8")
    made = set(re.findall(r'\.(?:shoot|save)\("([\w-]+)"\)', script))
    shown = set(re.findall(r"pictures/([\w-]+)\.", "".join([readme, *pages])))
    assert made == shown == {file.stem for file in (ROOT / "docs" / "pictures").iterdir()}
