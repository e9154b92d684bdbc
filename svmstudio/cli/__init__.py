"""The `svmstudio` command. Each sub-command is a module with `configure` and `run`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from svmstudio import __version__
from svmstudio.base.errors import Cancelled, NoSolutionError, StudioError
from svmstudio.base.files import is_broken_pipe
from svmstudio.cli.output import say, write_utf8

COMMANDS = {
    "fit": "train a model on a table or a project",
    "predict": "classify the rows of a table with a saved model",
    "explain": "show which features a saved model leans on, and why a row gets its class",
    "export": "convert a model to ONNX, LIBSVM, Python or C",
    "tune": "choose a learner's parameters by cross-validation",
    "compare": "tune many learners, and rank them on the same folds",
    "lessons": "list the lessons",
    "mark": "mark a folder of homework on a lesson",
    "detector": "train, run and evaluate an object detector",
}

EXIT_BAD_INPUT = 2
EXIT_NO_SOLUTION = 3
EXIT_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "window"
    write_utf8()
    try:
        # Only the chosen command is imported, which keeps every start quick.
        module = importlib.import_module(f"svmstudio.cli.{command}")
        parser = _parser(command)
        module.configure(parser)
        parser.set_defaults(words=arguments)  # A report quotes the command that made it.
        status: int = module.run(parser.parse_args(arguments))
        sys.stdout.flush()
    except StudioError as error:
        print(f"svmstudio: {error}", file=sys.stderr)
        return EXIT_NO_SOLUTION if isinstance(error, NoSolutionError) else EXIT_BAD_INPUT
    except MemoryError:
        print("svmstudio: there is not enough memory. Use fewer rows or features.", file=sys.stderr)
        return EXIT_BAD_INPUT
    except (KeyboardInterrupt, Cancelled):
        print("svmstudio: interrupted.", file=sys.stderr)
        return EXIT_INTERRUPTED
    except OSError as error:
        if not is_broken_pipe(error):
            raise
        # The reader has all it wants. Python's own flush at exit must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


class _ArgumentParser(argparse.ArgumentParser):
    def print_help(self, file: Any = None) -> None:
        say(self.format_help().rstrip())  # It holds Greek letters, which some terminals lack.

    def error(self, message: str) -> NoReturn:
        """One line, where argparse would bury the cause under the whole usage."""
        sentence = message if message.endswith("?") else f"{message.rstrip('.')}."
        self.exit(EXIT_BAD_INPUT, f"svmstudio: {sentence} See {self.prog} --help.\n")


def _parser(command: str) -> argparse.ArgumentParser:
    if command in COMMANDS:
        return _ArgumentParser(
            prog=f"svmstudio {command}", description=COMMANDS[command], allow_abbrev=False
        )
    listing = "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    parser = _ArgumentParser(
        prog="svmstudio",
        description="Open the SVM workbench, or run one of the commands below.",
        epilog=f"commands (each has its own --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"svmstudio {__version__}")
    return parser
