import io
import sys

import numpy as np
import pytest

from svmstudio.cli import output


def test_json_holds_no_nan(capsys):
    output.emit_json({"w": np.array([1.5, np.nan]), "n": np.intp(3), "gap": np.float64("inf")})
    assert capsys.readouterr().out == '{"w":[1.5,null],"n":3,"gap":null}\n'


def test_an_interruption_cancels_the_work():
    with pytest.raises(KeyboardInterrupt), output.progress("Training") as monitor:
        raise KeyboardInterrupt
    assert monitor.cancelled


def test_a_log_gets_plain_lines(capsys, monkeypatch):
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_LOG_LINES", 0)
    with output.progress("Tuning") as monitor:
        monitor.report(0.25, "C = 10")
    assert tuple(capsys.readouterr()) == ("", "Tuning: 25% C = 10\n")


def test_a_terminal_gets_a_bar_in_which_names_stay_text(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with output.progress("Reading [/a].csv") as monitor:
        monitor.report(0.5, "[bold]")
    assert "Reading [/a].csv" in terminal.getvalue()
    assert "[bold]" in terminal.getvalue()
