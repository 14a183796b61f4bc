"""`bvdesk check`."""

import argparse
from pathlib import Path

from bvdesk.cli.subcommand import StatusCallback, Subcommand
from bvdesk.utils.errors import CheckFailedError


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--thorough", action="store_true", help="every format, lesson, view and export")
    parser.add_argument("--report", type=Path, metavar="OUT.txt", help="also write the report to a file")
    parser.add_argument("--show", action="store_true", help="end with a dialog, and leave a report")


def _execute_check(arguments: argparse.Namespace, progress: StatusCallback | None) -> str:
    from bvdesk.selftest.runner import run_checks
    from bvdesk.ui.launcher import start_application

    start_application()
    report = run_checks(arguments.thorough, arguments.report, arguments.show)
    if report.failures:
        raise CheckFailedError(str(report))
    return str(report)


SUBCOMMAND = Subcommand("try the program on this PC, in a window", _add_arguments, _execute_check)
