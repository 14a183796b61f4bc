"""The options that several subcommands share: how to read a table, and what to fit to it."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bvdesk.cli.subcommand import StatusCallback
from bvdesk.experiment.overrides import READING_KEYS
from bvdesk.experiment.reading import DECIMAL_MARKS
from bvdesk.experiment.table_data import MISSING, ROWS, TARGET_TRANSFORM, TASK

if TYPE_CHECKING:
    from bvdesk.analysis.plan import Plan
    from bvdesk.data.table_source import LoadedTables
    from bvdesk.experiment.experiment import Experiment

_CHOICE_FLAGS = (
    (TASK, "predict the target as a number or as classes"),
    (TARGET_TRANSFORM, "log fits the logarithm of the target"),
    (MISSING, "what to do with a row that lacks a feature"),
    (ROWS, "how rows depend on each other"),
)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how a table is read, where its own content does not settle it")
    group.add_argument("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--day-first", action="store_const", const=True, help="01/02/2024 is 1 February")
    group.add_argument(
        "--month-first", action="store_const", const=False, dest="day_first", help="01/02/2024 is 2 January"
    )
    group.add_argument("--encoding", help="such as utf-8 or cp1252")
    group.add_argument(
        "--separator", type=lambda text: "\t" if text in ("tab", "\\t") else text, help="a character, or tab"
    )
    group.add_argument("--header-row", type=int, metavar="ROW", help="counted from 1; 0 for no header")
    group.add_argument("--sheet", help="the name of a workbook's sheet")
    kind_help = "read COLUMN as a number, category, date or text"
    group.add_argument(
        "--kind", nargs=2, action="append", dest="kinds", metavar=("COLUMN", "KIND"), help=kind_help
    )
    for flag, key, value, description in (
        ("--exact-labels", "exact_labels", True, "keep labels apart that differ in case or spacing"),
        ("--swap-dates", "swapped_dates", True, "swap day and month in the dates that a spreadsheet stored"),
        ("--keep-dates", "swapped_dates", False, "do not swap them"),
    ):
        create_entry = partial(lambda value, column: (column, value), value)
        group.add_argument(
            flag, action="append", type=create_entry, dest=key, metavar="COLUMN", help=description
        )


def get_reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {key: value for key in READING_KEYS if (value := getattr(arguments, key, None)) is not None}


def _parse_assignment(text: str) -> tuple[str, str]:
    key, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key.strip().rpartition(".")[2], value  # keys are unique, so a section prefix is optional


def add_experiment_arguments(parser: argparse.ArgumentParser, is_file_required: bool = True) -> None:
    file_help, nargs = "an experiment (.bvdesk) or a table", None if is_file_required else argparse.OPTIONAL
    parser.add_argument("file", type=Path, nargs=nargs, metavar="FILE", help=file_help)
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict")
    parser.add_argument("--features", nargs="+", metavar="COLUMN", help="the columns to predict it from")
    for parameter, description in _CHOICE_FLAGS:
        flag = f"--{parameter.name.replace('_', '-')}"
        parser.add_argument(flag, choices=parameter.options, help=description)
    parser.add_argument("--rows-by", metavar="COLUMN", help="the column that groups or orders the rows")
    parser.add_argument("--family", metavar="NAME", help="the model family, such as polynomial or forest")
    set_help = "any key of an experiment file, such as degree=3; may be repeated"
    parser.add_argument(
        "--set", action="append", type=_parse_assignment, default=[], metavar="KEY=VALUE", help=set_help
    )
    add_reading_arguments(parser)


def open_plan_from_arguments(
    arguments: argparse.Namespace, progress: StatusCallback | None, experiment: Experiment | None = None
) -> tuple[Plan, LoadedTables | None]:
    """Return the plan of `experiment`, or else of FILE, with the overrides in `arguments`."""
    from bvdesk.api import open_plan

    keys = ("rows_by", "family", *(parameter.name for parameter, _ in _CHOICE_FLAGS))
    overrides = {key: value for key in keys if (value := getattr(arguments, key))}
    overrides |= get_reading_options(arguments) | dict(arguments.set)
    source = experiment or arguments.file
    return open_plan(source, arguments.target, arguments.features or (), progress, overrides)
