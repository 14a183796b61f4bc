"""Inference of a column's decimal mark, from its own cells or else from the rest of the file."""

import re
from collections import Counter
from dataclasses import dataclass

from bvdesk.tables.cell_patterns import match_number
from bvdesk.tables.cells import CELL_DELIMITER, ColumnCells
from bvdesk.tables.read_log import ReadLog, quote_text, with_column_override
from bvdesk.tables.schema import report_conflict
from bvdesk.tables.table import AmbiguityKind

_OTHER_MARK = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class DecimalEvidence:
    """The evidence of the decimal mark in one column's cells."""

    mark_counts: Counter[str]  # cells that are numbers under that mark only
    ambiguous_count: int  # cells such as 1,234
    ambiguous_mark: str  # the mark in the first ambiguous cell
    ambiguous_example: str
    has_three_digit_integers: bool  # 987 beside 1.234 suggests a thousands mark

    @property
    def mark(self) -> str | None:
        """The majority mark of the unambiguous cells."""
        return max(".,", key=self.mark_counts.__getitem__) if self.mark_counts.total() else None

    def is_rare(self, mark: str) -> bool:
        """Return whether so few cells require `mark` that they could be typing errors."""
        cell_count = self.mark_counts.total() + self.ambiguous_count
        return self.mark_counts[mark] <= min(0.1 * cell_count, 2 + 0.01 * cell_count)


def collect_decimal_evidence(cells: ColumnCells) -> DecimalEvidence:
    """Count the `cells` that require each decimal mark, and those that are valid under both."""
    mark_counts: Counter[str] = Counter()
    for shape, count in cells.shape_counts.items():
        if (pattern := match_number(shape)) and len(pattern.marks) == 1:
            mark_counts[pattern.marks] += count
    is_ambiguous = cells.match_shapes(lambda shape: (pattern := match_number(shape)) and pattern.is_ambiguous)
    texts = cells.select_texts(is_ambiguous)
    if not texts:
        return DecimalEvidence(mark_counts, 0, "", "", False)
    # No grouped number starts with a zero, so 0,435 has a decimal comma.
    marks_after_zero = re.findall(r"\x00[^\d\x00]*0\d*([.,])", CELL_DELIMITER + CELL_DELIMITER.join(texts))
    mark_counts.update(marks_after_zero)
    return DecimalEvidence(
        mark_counts,
        ambiguous_count=len(texts) - len(marks_after_zero),
        ambiguous_mark="," if "," in texts[0] else ".",
        ambiguous_example=cells.format_example(is_ambiguous),
        has_three_digit_integers=any(shape.lstrip("-") == "999" for shape in cells.shapes),
    )


def resolve_decimal_mark(
    name: str, evidence: DecimalEvidence, file_marks: set[str], separator: str | None, log: ReadLog
) -> str:
    """Return the decimal mark of column `name`. `file_marks` holds the marks that other columns require."""
    if mark := _resolve_override(name, evidence, log):
        if log.schema and evidence.ambiguous_count and not evidence.mark:
            expected = f"has a decimal {_MARK_NAMES[mark]}"
            if file_marks == {other_mark := _OTHER_MARK[mark]} != {log.overrides.decimal}:
                actual = f"holds {evidence.ambiguous_example} beside decimal {_MARK_NAMES[other_mark]}s"
                report_conflict(name, expected, actual, log)
            elif evidence.ambiguous_mark != mark:
                log.add_note(
                    f"{quote_text(name)}: {evidence.ambiguous_example} has a thousands mark, "
                    f"because the first file {expected}."
                )
        return mark
    # Locales with a decimal comma separate cells with semicolons.
    default_mark = "," if separator == ";" else "."
    if evidence.mark:
        other_mark = _OTHER_MARK[evidence.mark]
        if not evidence.is_rare(other_mark):
            text = f"{quote_text(name)} mixes decimal points and decimal commas. Which is meant?"
            _report_ambiguity(name, text, log, is_blocking=True)
        elif (
            evidence.ambiguous_count
            and evidence.is_rare(evidence.mark)
            and other_mark in (file_marks or {default_mark})
        ):
            _report_ambiguity(name, _format_question(name, evidence), log, is_blocking=True)
        return evidence.mark
    if not evidence.ambiguous_count:
        return "."
    prefix = (
        f"{quote_text(name)}: the {_MARK_NAMES[evidence.ambiguous_mark]} of {evidence.ambiguous_example} "
        "is read as a"
    )
    if len(file_marks) == 1:
        (mark,) = file_marks
        if mark != evidence.ambiguous_mark:
            text = f"{prefix} thousands mark, because other columns have a decimal {_MARK_NAMES[mark]}."
            _report_ambiguity(name, text, log, is_blocking=False)
        elif evidence.has_three_digit_integers:
            _report_ambiguity(name, _format_question(name, evidence), log, is_blocking=True)
        return mark
    # The two remaining heuristics, the separator and 987 beside 1,234, must agree.
    is_thousands_mark = evidence.ambiguous_mark != default_mark
    if file_marks or separator is None or is_thousands_mark != evidence.has_three_digit_integers:
        _report_ambiguity(name, _format_question(name, evidence), log, is_blocking=True)
    elif is_thousands_mark or separator in (";", "\t"):
        text = f"{prefix} {'thousands' if is_thousands_mark else 'decimal'} mark."
        _report_ambiguity(name, text, log, is_blocking=False)
    return default_mark


def _resolve_override(name: str, evidence: DecimalEvidence, log: ReadLog) -> str | None:
    """Return the requested mark. A file-wide override does not apply to a column that contradicts it."""
    if mark := dict(log.overrides.decimals).get(name):
        return mark
    reference = log.get_reference(name)
    mark = (reference and reference.notation) or log.overrides.decimal
    if mark and evidence.mark == (other_mark := _OTHER_MARK[mark]) and not evidence.is_rare(other_mark):
        log.add_note(
            f"{quote_text(name)} can only be read with a decimal {_MARK_NAMES[other_mark]}, so it was."
        )
        return other_mark
    return mark


def _format_question(name: str, evidence: DecimalEvidence) -> str:
    return (
        f"{quote_text(name)}: is the {_MARK_NAMES[evidence.ambiguous_mark]} of {evidence.ambiguous_example} "
        "a decimal or a thousands mark?"
    )


def _report_ambiguity(name: str, text: str, log: ReadLog, is_blocking: bool) -> None:
    answers = {
        "Decimal point (1,234.5)": with_column_override(log.overrides, "decimals", name, "."),
        "Decimal comma (1.234,5)": with_column_override(log.overrides, "decimals", name, ","),
    }
    hint = 'To choose, set decimal = "." or "," under [data.reading], or pass --decimal.'
    log.add_ambiguity(AmbiguityKind.DECIMAL_MARK, name, text, hint, answers, is_blocking)
