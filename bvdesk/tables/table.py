"""The reader's result: typed columns, and the log of what was omitted, assumed or ambiguous."""

import codecs
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

import numpy as np

from bvdesk.experiment.reading import Reading
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_CATEGORIES = 200  # labels of a feature
MAX_CLASSES = 20  # distinct values of a classification target
MAX_MAGNITUDE = 1e50  # of a fitted number, so that fourth powers are finite
ENCODING_HINT = "Choose another in the preview, pass --encoding, or save the file as UTF-8."
ColumnKind = Literal["number", "category", "date", "text"]


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds numbers, days since 1970-01-01, or indices into `labels`; NaN is missing.

    Text is encoded like a category so that rows can be grouped by it, but it cannot be a feature.
    """

    name: str
    kind: ColumnKind
    values: Floats
    labels: tuple[str, ...] = ()
    unit: str = ""
    is_identifier: bool = False  # a row number or an ID: never preselected
    notation: str = ""  # as the cells show it: the decimal mark, or the date order "dmy", "mdy" or "ymd"

    @property
    def present_count(self) -> int:
        """The number of non-missing values."""
        return int(np.count_nonzero(~np.isnan(self.values)))

    @property
    def title(self) -> str:
        """The name with its unit, for an axis label."""
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True)
class ReadNote:
    """A statement of what the reader omitted or assumed."""

    message: str
    omits_rows: bool = False


class AmbiguityKind(Enum):
    DECIMAL_MARK = auto()
    DATE_ORDER = auto()
    MISSING_CODE = auto()
    NA_LABEL = auto()
    UNPARSABLE_CELLS = auto()
    SIMILAR_LABELS = auto()
    SWAPPED_DATES = auto()
    SCHEMA_CONFLICT = auto()


@dataclass(frozen=True)
class ReadAmbiguity:
    """A column that has more than one interpretation."""

    kind: AmbiguityKind
    column: str
    text: str
    hint: str  # how to resolve it without the window's buttons
    answers: tuple[tuple[str, Reading], ...]  # each button label, and the complete `Reading` that it selects
    is_blocking: bool = False  # the column's values are a guess, so it must not be fitted

    @property
    def message(self) -> str:
        """The text followed by the hint."""
        return f"{self.text} {self.hint}"


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    log: tuple[ReadNote | ReadAmbiguity, ...] = ()
    reading: Reading = field(default_factory=Reading)  # the effective options, detected or requested
    sheets: tuple[str, ...] = ()
    digest: str = ""  # SHA-256 of the file, to detect changes
    joined_header_rows: tuple[int, ...] = ()  # 1-based; empty unless several rows make up the names
    encoding_sample: bytes = b""  # text that is not ASCII, to show in other encodings

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values)

    @property
    def alternative_header_rows(self) -> tuple[int, ...]:
        """The rows that could give the names on their own, if the names are joined or numbered."""
        return (1,) if self.reading.header_row == 0 else self.joined_header_rows

    @property
    def code_page(self) -> str | None:
        """The encoding, unless it is Unicode."""
        encoding = self.reading.encoding
        return None if encoding is None or codecs.lookup(encoding).name.startswith("utf") else encoding

    @property
    def column_names(self) -> set[str]:
        return {column.name for column in self.columns}

    @property
    def questions(self) -> tuple[ReadAmbiguity, ...]:
        """The ambiguities, blocking ones first."""
        ambiguities = (entry for entry in self.log if isinstance(entry, ReadAmbiguity))
        return tuple(sorted(ambiguities, key=lambda ambiguity: not ambiguity.is_blocking))

    @property
    def notes(self) -> tuple[str, ...]:
        """The message of every log entry."""
        return tuple(entry.message for entry in self.log)

    @property
    def informational_notes(self) -> list[str]:
        """The notes that are not ambiguities."""
        return self.get_notes_for_columns(())

    @property
    def omitted_row_notes(self) -> list[str]:
        """The notes that report omitted rows."""
        return [entry.message for entry in self.log if isinstance(entry, ReadNote) and entry.omits_rows]

    def get_notes_for_columns(self, names: Collection[str]) -> list[str]:
        """Return the notes in order, without the ambiguities of columns that are not in `names`."""
        return [entry.message for entry in self.log if isinstance(entry, ReadNote) or entry.column in names]

    def get_column(self, name: str) -> Column:
        """Return the column called `name`, or raise `InputError`."""
        for column in self.columns:
            if column.name == name:
                return column
        names = ", ".join(column.name for column in self.columns[:20])
        message = f"The table has no column {name!r}. Its columns include: {names}."
        if self.code_page and not names.isascii():
            message += f" If they look wrong, the encoding is not {self.code_page}. {ENCODING_HINT}"
        raise InputError(message, "table")
