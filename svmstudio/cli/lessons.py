"""`svmstudio lessons`: one lesson a line, its name and then its title."""

import argparse

from svmstudio.lessons import LESSONS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Open one with: svmstudio --lesson NAME"


def run(args: argparse.Namespace) -> int:
    width = max(map(len, LESSONS))
    for entry in LESSONS.values():
        print(f"{entry.name:<{width}}  {entry.title}")
    return 0
