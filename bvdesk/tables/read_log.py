"""The log of one read, and the formatting of its messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from bvdesk.experiment.reading import Reading
from bvdesk.tables.table import AmbiguityKind, Column, ReadAmbiguity, ReadNote, Table
from bvdesk.utils.array_types import Ints


@dataclass
class ReadLog:
    """Collect the notes and ambiguities of a read with the options in `overrides`."""

    overrides: Reading
    schema: Table | None = None  # the first file, if this is a second file with its columns
    entries: list[ReadNote | ReadAmbiguity] = field(default_factory=list)
    omission_reasons: dict[int, str] = field(default_factory=dict)  # by grid row

    @cached_property
    def _references(self) -> dict[str, Column]:
        return {column.name: column for column in self.schema.columns} if self.schema else {}

    def get_reference(self, name: str) -> Column | None:
        """Return the column of `schema` called `name`, if any."""
        return self._references.get(name)

    def add_note(self, message: str, omits_rows: bool = False) -> None:
        self.entries.append(ReadNote(message, omits_rows))

    def add_ambiguity(
        self,
        kind: AmbiguityKind,
        column: str,
        text: str,
        hint: str,
        answers: dict[str, Reading],
        is_blocking: bool = False,
    ) -> None:
        self.entries.append(ReadAmbiguity(kind, column, text, hint, tuple(answers.items()), is_blocking))


def with_column_override(reading: Reading, key: str, column: str, value: object) -> Reading:
    """Return `reading` with the entry for `column` under `key` replaced, or removed if `value` is None."""
    other_entries = tuple(entry for entry in getattr(reading, key) if entry[0] != column)
    changes: dict[str, Any] = {key: other_entries if value is None else (*other_entries, (column, value))}
    return replace(reading, **changes)


def quote_text(text: str) -> str:
    """Return `text` in quotation marks, truncated to 50 characters."""
    return f"“{text}”" if len(text) <= 50 else f"“{text[:49]}…”"


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by the singular or plural of `noun`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_names(names: Sequence[str], max_count: int = 5) -> str:
    """Return the first `max_count` of `names`, quoted, and the number of remaining ones."""
    suffix = f" and {len(names) - max_count:,} more" if len(names) > max_count else ""
    return ", ".join(map(quote_text, names[:max_count])) + suffix


def format_rows(rows: Sequence[int] | Ints) -> str:
    """Return the sorted grid indices `rows` as 1-based row numbers, as an editor shows them."""
    if len(rows) == 1:
        return f"row {rows[0] + 1}"
    if rows[-1] - rows[0] == len(rows) - 1:
        return f"rows {rows[0] + 1}–{rows[-1] + 1}"
    suffix = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    return "rows " + ", ".join(str(row + 1) for row in rows[:3]) + suffix
