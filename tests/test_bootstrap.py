"""The set-up script's decisions. Nothing is installed."""

import ast
import importlib.util
import sys
from pathlib import Path

import pytest

from svmstudio.cli import COMMANDS

SCRIPT = Path(__file__).parent.parent / "scripts" / "bootstrap.py"


@pytest.fixture
def bootstrap(tmp_path):
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.VENV, module.PYTHON = tmp_path, Path(sys.executable)
    return module


def test_an_old_python_can_read_it():
    assert ast.parse(SCRIPT.read_text(encoding="utf-8"), feature_version=(3, 6)).body


def test_only_the_window_needs_qt(bootstrap):
    assert not any(bootstrap.opens_window([word, "a.csv"]) for word in [*COMMANDS, "--version"])
    assert all(map(bootstrap.opens_window, [[], ["fit.csv"], ["--lesson", "margin"]]))


def test_a_step_is_heard_only_if_it_fails(bootstrap, capfd):
    bootstrap.quietly(sys.executable, "-c", "print('chatter')")
    with pytest.raises(bootstrap.SetupError, match="the cause\nsvmstudio: the remedy"):
        bootstrap.quietly(sys.executable, "-c", "exit('the cause')", remedy="the remedy")
    assert capfd.readouterr() == ("", "")


def test_fewer_extras_will_do_and_are_installed_once_for_each_lock(bootstrap, tmp_path):
    tried = []

    def install(extras):
        tried.append(extras)
        if "images" in extras:
            raise bootstrap.SetupError("no wheel")

    bootstrap.pip_install, bootstrap.succeeds = install, lambda *_: True
    bootstrap.LOCK = tmp_path / "lock"
    for lock in ("a==1", "a==1", "a==2"):
        bootstrap.LOCK.write_text(lock)
        bootstrap.install_python_packages("images,onnx", "onnx")
    assert tried == ["images,onnx", "onnx"] * 2
