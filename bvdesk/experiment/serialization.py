"""Conversion between frozen dataclasses and TOML values. Errors name the invalid key."""

import base64
import binascii
import difflib
import functools
import types
import typing
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from bvdesk.utils.errors import InputError

_TYPE_DESCRIPTIONS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    bytes: "Base64 text",
}
_get_type_hints = functools.cache(typing.get_type_hints)


def validate_keys(keys: Iterable[str], known_keys: Iterable[str], location: str) -> None:
    """Raise InputError for the first of `keys` that is not in `known_keys`, with the closest match."""
    names = list(known_keys)
    for key in keys:
        if key not in names:
            matches = difflib.get_close_matches(key[:80], names, n=1)
            hint = f"Did you mean {matches[0]!r}?" if matches else f"Known keys: {', '.join(names)}."
            raise InputError(f"Unknown key {key!r} in {location}. {hint}", key)


def require_section(value: object, location: str) -> Mapping[str, Any]:
    """Return `value` if it is a TOML table, or raise an InputError that names `location`."""
    if not isinstance(value, dict):
        raise InputError(f"{location} must be a section of keys, not {value!r}.")
    return value


def from_toml[Record](record_type: type[Record], section: object, location: str, **converted: Any) -> Record:
    """Deserialize `section` as the dataclass `record_type`.

    `location` names the section in errors. `converted` holds the fields that the caller has deserialized.
    """
    keys = require_section(section, location)
    hints = _get_type_hints(record_type)  # type: ignore[arg-type]
    validate_keys(keys, hints, location)
    for field in fields(record_type):  # type: ignore[arg-type]
        is_required = field.default is field.default_factory is MISSING
        if is_required and field.name not in {**keys, **converted}:
            raise InputError(f"{location} needs the key {field.name!r}.", field.name)
    values = {
        key: convert_value(value, hints[key], key) for key, value in keys.items() if key not in converted
    }
    return record_type(**values, **converted)


def convert_value(value: Any, hint: Any, key: str) -> Any:
    """Convert a TOML value to the type `hint`, or raise an InputError that names `key`."""
    if typing.get_origin(hint) in (types.UnionType, typing.Union):
        hint = typing.get_args(hint)[0]  # TOML has no None
    if is_dataclass(hint):
        return from_toml(typing.cast(type, hint), value, f"[{key}]")
    if typing.get_origin(hint) is frozenset:
        return frozenset(convert_value(value, types.GenericAlias(tuple, (*typing.get_args(hint), ...)), key))
    if typing.get_origin(hint) is tuple:
        item_types = typing.get_args(hint)
        is_variadic = item_types[-1] is ...
        if isinstance(value, dict) and typing.get_origin(item_types[0]) is tuple:  # pairs, written as a table
            value = [list(pair) for pair in value.items()]
        if not isinstance(value, list) or not (is_variadic or len(value) == len(item_types)):
            length_text = "" if is_variadic else f" of {len(item_types)}"
            raise InputError(f"{key} must be a list{length_text} in square brackets, not {value!r:.80}.", key)
        return tuple(
            convert_value(item, item_types[0 if is_variadic else index], key)
            for index, item in enumerate(value)
        )
    if hint is bytes and isinstance(value, str):
        try:
            return base64.b64decode(value, validate=True)
        except binascii.Error, ValueError:
            pass
    elif type(value) is hint or (hint is float and type(value) is int and abs(value) < 2**63):
        return value
    elif hint is int and type(value) is float and value.is_integer():  # such as 1e5
        return int(value)
    raise InputError(f"{key} must be {_TYPE_DESCRIPTIONS[hint]}, not {value!r:.80}.", key)


def to_toml(value: Any) -> Any:
    """Convert `value` to TOML values. Fields that are None or empty are omitted: those are their defaults."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        serialized = {key: to_toml(item) for key, item in value.items() if item is not None}
        return {key: item for key, item in serialized.items() if item not in ([], {})}
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, tuple):
        return [to_toml(item) for item in value]
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value
