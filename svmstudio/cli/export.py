"""`svmstudio export`: converts a saved model for use elsewhere."""

import argparse
from pathlib import Path

from svmstudio.cli.output import check_outputs, note
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.loading import read_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a JSON or LIBSVM model")
    parser.add_argument("out", type=Path, metavar="OUT", help="the file to write")
    formats = "; ".join(f"{name}: {export.description}" for name, export in EXPORTS.items())
    parser.add_argument("--to", required=True, choices=list(EXPORTS), help=formats)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.out], inputs=[args.model])
    note(*export_model(read_model(args.model, note), args.out, args.to))
    return 0
