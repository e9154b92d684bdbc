"""`svmstudio export`: converts a saved model for use elsewhere."""

import argparse
from pathlib import Path

from svmstudio.base.errors import InputError
from svmstudio.cli.output import check_outputs, note
from svmstudio.svm.exports import EXPORTS, export_model
from svmstudio.svm.exports.c import DEFAULT_PREFIX
from svmstudio.svm.loading import read_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a JSON or LIBSVM model")
    parser.add_argument("out", type=Path, metavar="OUT", help="the file to write")
    formats = "; ".join(f"{name}: {export.description}" for name, export in EXPORTS.items())
    parser.add_argument("--to", required=True, choices=list(EXPORTS), help=formats)
    parser.add_argument(
        "--prefix",
        metavar="NAME",
        help=f"starts every name in a C export, as in NAME_predict (default: {DEFAULT_PREFIX})",
    )


def run(args: argparse.Namespace) -> int:
    check_outputs([args.out], inputs=[args.model])
    options = {} if args.prefix is None else {"prefix": args.prefix}
    if options and args.to != "c":
        raise InputError("--prefix names the symbols of a C export. Use --to c, or leave it out.")
    note(*export_model(read_model(args.model, note), args.out, args.to, **options))
    return 0
