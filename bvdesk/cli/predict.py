"""`bvdesk predict`."""

import argparse
from pathlib import Path

from bvdesk.cli.arguments import add_experiment_arguments, open_plan_from_arguments
from bvdesk.cli.subcommand import StatusCallback, Subcommand


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    add_experiment_arguments(parser)
    parser.add_argument("table", type=Path, nargs="?", metavar="TABLE", help="other rows to predict")
    parser.add_argument("--table-sheet", metavar="SHEET", help="the sheet of TABLE, if FILE has sheets too")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=".csv or .xlsx")


def _execute_predict(arguments: argparse.Namespace, progress: StatusCallback | None) -> str:
    from bvdesk.reporting.final_model import format_final_equation, save_predictions
    from bvdesk.utils.atomic_write import validate_output_path
    from bvdesk.utils.table_writer import SUFFIXES

    validate_output_path(arguments.output, SUFFIXES, [arguments.file, arguments.table])
    plan, tables = open_plan_from_arguments(arguments, progress)
    summary = save_predictions(plan, tables, arguments.table, arguments.output, arguments.table_sheet)
    return "\n".join(filter(None, [format_final_equation(plan), summary]))


SUBCOMMAND = Subcommand(
    "fit the model on all rows and save its predictions", _add_arguments, _execute_predict
)
