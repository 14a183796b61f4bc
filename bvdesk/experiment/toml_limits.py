"""TOML parsing with limits on size and nesting depth, which tomllib does not have."""

import re
import tomllib
from typing import Any

from bvdesk.utils.errors import InputError

MAX_DELIMITERS = 500_000  # each starts a key or a value; an embedded table, in Base64, adds none
MAX_DEPTH = 32
MAX_DIGITS = 1000

# The parser's time and memory grow as the square of the parts in a dotted key.
_LONG_DOTTED_KEY = re.compile(
    rf"""(?:\.[ \t]*(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*){{{MAX_DEPTH}}}"""
)


def validate_toml_text(text: str, file_name: str) -> None:
    """Raise InputError if `text` would take too much time or memory to parse."""
    if sum(map(text.count, "\n,.=[")) > MAX_DELIMITERS:
        raise InputError(
            f"{file_name} has more than {MAX_DELIMITERS:,} lines, keys and list entries, the limit."
        )
    if _LONG_DOTTED_KEY.search(text):
        raise _create_depth_error(file_name)


def parse_toml(text: str, file_name: str) -> dict[str, Any]:
    """Return the keys of the TOML document `text`, or raise an InputError that names `file_name`."""
    validate_toml_text(text, file_name)
    try:
        keys = tomllib.loads(text)
    except RecursionError as error:
        raise _create_depth_error(file_name) from error
    except ValueError as error:
        raise InputError(f"{file_name} is not valid TOML: {error}.") from error
    level_values: list[Any] = [keys]
    for _ in range(MAX_DEPTH):
        containers = (
            value.values() if type(value) is dict else value
            for value in level_values
            if type(value) in (dict, list)
        )
        if not (level_values := [item for container in containers for item in container]):
            return keys
        if any(type(item) is int and abs(item) >= 10**MAX_DIGITS for item in level_values):
            raise InputError(f"{file_name} holds a number of more than {MAX_DIGITS:,} digits, the limit.")
    raise _create_depth_error(file_name)


def _create_depth_error(file_name: str) -> InputError:
    return InputError(f"{file_name} is nested more than {MAX_DEPTH} deep, the limit.")
