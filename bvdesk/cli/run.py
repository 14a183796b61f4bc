"""`bvdesk run`."""

import argparse

from bvdesk.cli.arguments import add_experiment_arguments, open_plan_from_arguments
from bvdesk.cli.subcommand import StatusCallback, Subcommand, format_json


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--remedies", action="store_true", help="also measure what would help")
    parser.add_argument(
        "--variance-sources",
        action="store_true",
        help="also split the variance into sampling, label noise and the algorithm (generated data)",
    )
    parser.add_argument(
        "--diversity",
        action="store_true",
        help="also split a forest's error into its trees' terms and diversity",
    )
    add_experiment_arguments(parser)


def _execute_run(arguments: argparse.Namespace, progress: StatusCallback | None) -> str:
    from bvdesk.api import create_report

    report = create_report(
        *open_plan_from_arguments(arguments, progress),
        arguments.remedies,
        progress,
        variance_sources=arguments.variance_sources,
        diversity=arguments.diversity,
    )
    return format_json(report.as_dict()) if arguments.json else str(report)


SUBCOMMAND = Subcommand("decompose the error along a sweep", _add_arguments, _execute_run)
