"""The `.bvdesk` file: an experiment as TOML."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bvdesk.experiment.class_generator import ClassGenerator, ProbabilityGenerator
from bvdesk.experiment.experiment import Experiment, Model
from bvdesk.experiment.generator import Generator
from bvdesk.experiment.serialization import convert_value, from_toml, require_section, to_toml
from bvdesk.experiment.table_data import TableData
from bvdesk.experiment.table_paths import decode_table_path, encode_table_path
from bvdesk.experiment.toml_limits import parse_toml
from bvdesk.utils.errors import InputError, validate_type

FORMAT = 1
SUFFIX = ".bvdesk"
MAX_BYTES = 50_000_000
PROJECT_KEYS = ("pins", "notebook", "table_digests", "scenes")  # not part of the experiment


def read_toml(path: Path) -> dict[str, Any]:
    """Parse the file at `path`, validate its format version, and return its other keys."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB, the limit for this file.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it with the encoding UTF-8.") from error
    keys = parse_toml(text, path.name)
    version = convert_value(keys.pop("format", FORMAT), int, "format")
    if version != FORMAT:
        hint = " Open it with a newer bvdesk." if version > FORMAT else ""
        raise InputError(f"{path.name} has format {version}; this bvdesk reads format {FORMAT}.{hint}")
    return keys


def experiment_from_toml(keys: Mapping[str, Any], directory: Path) -> Experiment:
    """Deserialize an experiment whose table paths are relative to `directory`.

    The keys of [model] depend on the family, so `create_plan` validates them.
    """
    data_keys = require_section(keys.get("data", {}), "[data]")
    data: Generator | ClassGenerator | ProbabilityGenerator | TableData
    if "table" in data_keys:
        data = from_toml(TableData, data_keys, "[data] with a table")
        data = _convert_table_paths(data, lambda name: decode_table_path(name, directory))
    elif "target" in data_keys or "features" in data_keys:
        raise InputError("[data] names a target or features, so it needs the key 'table'.", "table")
    elif "shape" in data_keys:
        data = from_toml(ClassGenerator, data_keys, "[data] with a shape")
    elif "probability" in data_keys:
        data = from_toml(ProbabilityGenerator, data_keys, "[data] with a probability")
    else:
        data = from_toml(Generator, data_keys, "[data]")
    model_keys = require_section(keys.get("model", {}), "[model]")
    model_arguments = {
        key: convert_value(value, str if key == "family" else float, key) for key, value in model_keys.items()
    }
    return from_toml(Experiment, dict(keys), "the file", data=data, model=Model(**model_arguments))


def experiment_to_toml(experiment: Experiment, directory: Path) -> dict[str, Any]:
    """Serialize `experiment`, with table paths relative to `directory`."""
    if table_data := experiment.table_data:
        data = _convert_table_paths(table_data, lambda name: encode_table_path(name, directory))
        experiment = replace(experiment, data=data)
    return {**to_toml(experiment), "model": to_toml(experiment.model.as_dict())}


def _convert_table_paths(data: TableData, convert_path: Callable[[str], str]) -> TableData:
    table = data.table if data.content is not None else convert_path(data.table)
    return replace(data, table=table, test_table=data.test_table and convert_path(data.test_table))


def load(path: str | Path) -> Experiment:
    """Return the experiment in a `.bvdesk` file, without its pinned models and lesson progress."""
    validate_type(path, str | os.PathLike, "path", "a file name")
    path = Path(path)
    keys = read_toml(path)
    experiment_keys = {key: value for key, value in keys.items() if key not in PROJECT_KEYS}
    experiment = experiment_from_toml(experiment_keys, path.parent)
    digests = convert_value(keys.get("table_digests", []), tuple[str, ...], "table_digests")
    if has_stale_exclusions(experiment, digests):
        raise InputError(
            f"The table has changed since {path.name} was saved, so `excluded` may name other rows. Open the "
            "file in the window and exclude the rows again, or delete table_digests to keep them.",
            "excluded",
        )
    return experiment


def has_stale_exclusions(experiment: Experiment, table_digests: Sequence[str]) -> bool:
    """Return whether `experiment` excludes rows of a table file that no longer has its saved digest."""
    data = experiment.table_data
    if not (data and data.excluded and data.content is None and table_digests):
        return False
    import hashlib  # deferred, for a faster launch

    try:
        with Path(data.table).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() != table_digests[0]
    except OSError:  # reading the table reports this
        return False
