"""Parsing of category and free-text columns."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np

from bvdesk.tables.cell_patterns import ERROR_CELL
from bvdesk.tables.cells import ColumnCells, factorize_texts
from bvdesk.tables.read_log import ReadLog, quote_text, with_column_override
from bvdesk.tables.table import MAX_CATEGORIES, AmbiguityKind, Column

# Case-sensitive, and without "None" and "-": Na is sodium, and None is a valid level of "Garage".
_MISSING_MARKERS = frozenset(
    ["", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "(null)", "?", ".", "\\N"]
)
_ABBREVIATION = re.compile(r"[A-Z]{2,5}")
_NON_ABBREVIATIONS = frozenset(["YES", "NO", "TRUE", "FALSE", "MALE", "Y", "F", "LOW", "HIGH"])
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.I)  # AA, Aa and aa differ
_INTEGER = re.compile(r"0*(\d+?)(?:[.,]0{1,2})?")
_MAX_SORTED_LABELS = 100  # changing it would renumber the groups of saved experiments, and so their splits
_MAX_SPELLINGS = 10 * MAX_CATEGORIES


def normalize_label(label: str) -> str:
    """Return a key that is equal for labels that differ only in letter case or spacing."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def parse_labels(cells: ColumnCells, log: ReadLog) -> Column:
    """Return `cells` as a category column if a few labels recur, and otherwise as a text column."""
    texts, codes = factorize_texts(cells.texts)
    markers = {
        text for text in texts if text in _MISSING_MARKERS or (text[0] in "#E" and ERROR_CELL.fullmatch(text))
    }
    if "NA" in texts and not _resolve_na_label(cells.name, set(texts) - markers - {"NA"}, bool(markers), log):
        markers.add("NA")
    if len(texts) <= _MAX_SPELLINGS:
        counts = {
            text: count
            for text, count in zip(texts, np.bincount(codes).tolist(), strict=True)
            if text not in markers
        }
        spellings = _choose_spellings(cells.name, counts, log)
        texts, merged_codes = factorize_texts(spellings.get(text, text) for text in texts)
        codes = merged_codes[codes]
    label_indices = [index for index, text in enumerate(texts) if text not in markers]
    if len(label_indices) <= _MAX_SORTED_LABELS:
        label_indices.sort(key=texts.__getitem__)  # makes the encoding independent of the row order
    value_by_code = np.full(len(texts), np.nan)
    value_by_code[label_indices] = np.arange(len(label_indices))
    column = Column(
        cells.name, "category", value_by_code[codes], tuple(texts[index] for index in label_indices)
    )
    return (
        column
        if has_recurring_labels(len(label_indices), column.present_count)
        else replace(column, kind="text")
    )


def has_recurring_labels(label_count: int, cell_count: int) -> bool:
    """Return whether `label_count` labels in `cell_count` cells are categories, and not free text."""
    return label_count <= min(MAX_CATEGORIES, cell_count / 2) or label_count < min(10, cell_count)


def _choose_spellings(name: str, counts: dict[str, int], log: ReadLog) -> dict[str, str]:
    """Map each text in `counts` to the first file's spelling of its label, or to the most frequent one."""
    # Composed and decomposed accents look the same.
    composed = {text: unicodedata.normalize("NFC", text) for text in counts}
    if reference := log.get_reference(name):
        return _match_labels(composed, reference.labels)
    label_by_key: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        label_by_key.setdefault(normalize_label(text), composed[text])
    merged = {text: label_by_key[normalize_label(text)] for text in counts}
    variants = [text for text in counts if merged[text] != composed[text]]
    is_exact = dict(log.overrides.exact_labels).get(name)
    is_category = dict(log.overrides.kinds).get(name) == "category" or has_recurring_labels(
        len(label_by_key), sum(counts.values())
    )
    if is_exact is None and variants and is_category:  # case can distinguish IDs
        is_exact = all(map(_GENOTYPE.fullmatch, label_by_key))
        subject = f"{quote_text(name)}: {quote_text(merged[variants[0]])} and {quote_text(variants[0])}"
        log.add_ambiguity(
            AmbiguityKind.SIMILAR_LABELS,
            name,
            f"{subject} count as two labels."
            if is_exact
            else f"{subject} count as one label, as do any that differ only in case or spacing.",
            f'To merge them, set exact_labels = [["{name}", false]] under [data.reading].'
            if is_exact
            else f'To keep them apart, pass --exact-labels "{name}".',
            {
                "Merge them" if is_exact else "Keep them apart": with_column_override(
                    log.overrides, "exact_labels", name, not is_exact
                )
            },
        )
    return merged if is_exact is False else composed


def _match_labels(composed: dict[str, str], labels: tuple[str, ...]) -> dict[str, str]:
    """Map each text to the only one of `labels` that it can mean. A spreadsheet turns 01 and 1.0 into 1."""

    def get_key(label: str) -> str:
        return match[1] if (match := _INTEGER.fullmatch(label)) else normalize_label(label).rstrip(".")

    labels_by_key = defaultdict(list)
    for label in labels[:_MAX_SPELLINGS]:
        labels_by_key[get_key(label)].append(label)
    return {
        text: matches[0] if len(matches := labels_by_key[get_key(label)]) == 1 else label
        for text, label in composed.items()
    }


def _resolve_na_label(name: str, other_labels: set[str], has_other_marker: bool, log: ReadLog) -> bool:
    """Return whether NA is a label: among abbreviations such as EU, or beside another missing marker."""
    if reference := log.get_reference(name):
        return "NA" in reference.labels
    override = dict(log.overrides.na_labels).get(name)
    if override is not None:
        return override
    if not other_labels:
        return False
    has_common_words = bool({label.upper() for label in other_labels} & _NON_ABBREVIATIONS)
    is_label = (has_other_marker or all(map(_ABBREVIATION.fullmatch, other_labels))) and not has_common_words
    alternative = with_column_override(log.overrides, "na_labels", name, not is_label)
    log.add_ambiguity(
        AmbiguityKind.NA_LABEL,
        name,
        f"{quote_text(name)}: “NA” is read as {'a label' if is_label else 'missing'}.",
        f'Otherwise set na_labels = [["{name}", {str(not is_label).lower()}]] under [data.reading].',
        {"It means missing" if is_label else "It is a label": alternative},
    )
    return is_label
