"""Formats warnings about predictions that extrapolate, by column and row."""

from collections.abc import Sequence

from bvdesk.analysis.extrapolation import Extrapolation, ExtrapolationKind
from bvdesk.tables.summary import format_cell
from bvdesk.utils.array_types import Ints

MAX_LISTED_WARNINGS = 8
MAX_LISTED_ROWS = 5
_TEMPLATES = {
    ExtrapolationKind.UNSEEN_CATEGORY: "`{name}` has a category that is not in the training rows",
    ExtrapolationKind.OUT_OF_RANGE: "`{name}` is outside the training range {low} to {high}",
    ExtrapolationKind.FAR_FROM_TRAINING_ROWS: "`{name}` is far from its value in the nearest training row",
}


def format_extrapolation(extrapolation: Extrapolation) -> str:
    """Return a warning such as "`age` is outside the training range 18 to 64"."""
    feature = extrapolation.feature
    low, high = (format_cell(feature, value) for value in extrapolation.training_range)
    return _TEMPLATES[extrapolation.kind].format(name=feature.name, low=low, high=high)


def format_extrapolation_lines(extrapolations: Sequence[Extrapolation], row_numbers: Ints) -> list[str]:
    """Return a sentence for each of the first `extrapolations`. `row_numbers` maps their row indices."""
    lines = [
        f"{format_extrapolation(extrapolation)} in {_format_rows(row_numbers[extrapolation.row_indices])}."
        for extrapolation in extrapolations[:MAX_LISTED_WARNINGS]
    ]
    if omitted := extrapolations[MAX_LISTED_WARNINGS:]:
        lines.append(f"The file's warnings name {len(omitted):,} more.")
    return lines


def _format_rows(row_numbers: Ints) -> str:
    items = [str(number) for number in row_numbers[:MAX_LISTED_ROWS]]
    if omitted_count := len(row_numbers) - len(items):
        items.append(f"{omitted_count:,} more")
    return f"rows {', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else f"row {items[0]}"
