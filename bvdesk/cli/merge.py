"""`bvdesk merge`."""

import argparse
from pathlib import Path

from bvdesk.cli.subcommand import StatusCallback, Subcommand


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="FOLDER", help="the returned files, at any depth")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help=".csv or .xlsx for the answers; OUT-gradebook and OUT-summary are written beside it",
    )
    parser.add_argument(
        "--master",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="your own copy of a lesson or exercise, to mark against; repeat it for each",
    )


def _execute_merge(arguments: argparse.Namespace, progress: StatusCallback | None) -> str:
    from bvdesk.teaching.merge import stream_merge

    text = ""
    for item in stream_merge(arguments.directory, arguments.output, arguments.master):
        if not isinstance(item, str):
            text = item.text
        elif progress:
            progress(item)
    return text


SUBCOMMAND = Subcommand("mark returned lessons, and write a gradebook", _add_arguments, _execute_merge)
