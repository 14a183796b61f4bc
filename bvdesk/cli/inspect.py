"""`bvdesk inspect`."""

import argparse
from pathlib import Path

from bvdesk.cli.arguments import add_reading_arguments, get_reading_options
from bvdesk.cli.subcommand import StatusCallback, Subcommand, format_json
from bvdesk.experiment.reading import Reading


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_arguments(parser)


def _execute_inspect(arguments: argparse.Namespace, progress: StatusCallback | None) -> str:
    from bvdesk.tables.reader import read_table
    from bvdesk.tables.summary import format_table_summary, summarize_table

    on_progress = (lambda fraction: progress(f"Reading the table: {fraction:.0%}")) if progress else None
    table = read_table(arguments.table, Reading(**get_reading_options(arguments)), on_progress)
    return format_json(summarize_table(table)) if arguments.json else format_table_summary(table)


SUBCOMMAND = Subcommand("show how a table is read", _add_arguments, _execute_inspect)
