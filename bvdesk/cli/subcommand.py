"""The interface of a subcommand."""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

type StatusCallback = Callable[[str], None]


@dataclass(frozen=True)
class Subcommand:
    help: str
    add_arguments: Callable[[argparse.ArgumentParser], None]
    execute: Callable[[argparse.Namespace, StatusCallback | None], str]  # returns the text to print


def format_json(report: dict[str, Any]) -> str:
    return json.dumps(report, allow_nan=False)
