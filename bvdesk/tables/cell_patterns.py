"""Patterns of numbers, dates and missing values.

Patterns match a cell's *shape*: its text with each digit replaced by 9. A million numbers have a few dozen
shapes, so thorough patterns cost little.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

CellType = Literal["missing", "number", "date", "text"]

_DIGITS_TO_NINE = bytes.maketrans(b"012345678", b"9" * 9)
# Arabic, Persian, Devanagari, Bengali, Thai and full-width numerals, and invisible direction marks.
_ASCII_NUMERALS = {
    **{
        zero + digit: str(digit)
        for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0xFF10)
        for digit in range(10)
    },
    **dict(zip(map(ord, "٫٬٪．，％＋－／："), ".,%.,%+-/:", strict=True)),
    **dict.fromkeys((0x61C, 0x200E, 0x200F), ""),
}
_OTHER_NUMERAL = re.compile(f"[{''.join(map(chr, _ASCII_NUMERALS))}]")

# Missing in any column: "#N/A" and "#DIV/0!" in any language, and LibreOffice's "Err:502".
ERROR_CELL = re.compile(r"#N[ADVB]|#[^\W\d]/[^\W\d]|#[^\W\d][\w/¡¿ ]*[!?]|#[¡¿]\S+[!?]|#{3,}|Err:\d{3}")
# Missing among numbers or dates. In a category, most of these could be labels.
_MISSING_MARKERS = frozenset(
    "na n/a n.a. n.a <na> nan -nan +nan nat null (null) none nil missing nd n.d. n/d k.a. "  # noqa: SIM905
    "? ?? . .. ... … - -- --- – — : * \\n -9.#ind 9.#qnan".split()
)

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿¢￥]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|kr\.?|Rs\.?|zł|Kč"
FOOTNOTE_MARK = r"\s?(?:[*†‡]{1,3}|\([a-z]{1,2}\)|\[[a-z]{1,2}\])"
_FLAG_LETTERS = "[bcdefnprsuz]{1,2}"  # of statistical offices: p is provisional, and e is estimated
_NUMBER = re.compile(
    rf"""(?P<bracket>\()? (?P<sign>[-+−–])? (?:(?P<prefix>{_CURRENCY})\s*)?
    (?(sign)|(?(bracket)|(?:(?P<late_sign>[-+−–])|(?P<inner>\())?))
    (?P<digits>[.,]?\d(?:[\d.,'’\ \xa0\u202f\u2009]*\d)?\.?) (?P<exponent>(?:[eE]|D(?=[-+]))[-+−]?\d{{1,3}})?
    (?(sign)|(?(bracket)|(?(inner)|(?(exponent)|(?(late_sign)|-?)))))
    (?(prefix)|(?:\s*(?P<suffix>[%‰]|°[CF]?|{_CURRENCY})
        | (?<!\.)\s(?P<word>(?![ED]\b)[^\W\d_]{{1,4}}(?:/\w{{1,3}})?)
        | (?P<footnote>{FOOTNOTE_MARK}))?)
    (?(bracket)\)|(?(inner)\)))""",
    re.VERBOSE,
)
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY})\s*-|-\s*({_CURRENCY})")
# By decimal mark. Groups of two digits are the Indian format: 12,34,567.
_DIGIT_PATTERNS = {
    mark: re.compile(
        rf"(?:\d*|\d{{1,3}}([{thousands_mark}'’ \xa0\u202f\u2009])(?:(?:\d{{3}}\1)*|(?:\d\d,)+)\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, thousands_mark in (".,", ",.")
}

MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "jan january januar janv janvier ene enero",
            "feb february februar févr février febrero fev",
            "mar march mär märz mrz mars marzo",
            "apr april avr avril abr abril",
            "may mai mayo",
            "jun june juni juin junio",
            "jul july juli juil juillet julio",
            "aug august août ago agosto",
            "sep sept september septembre septiembre set",
            "oct october okt oktober octobre octubre out",
            "nov november novembre noviembre",
            "dec december dez dezember déc décembre dic diciembre",
        ),
        start=1,
    )
    for name in names.split()
}
_MONTH_NAME = rf"(?P<month_name>{'|'.join(MONTHS)})\.?"
_YEAR = r"(?P<year>9999|99)"
_TIME = (
    r"(?P<hour>9{1,5}):(?P<minute>99)(?::(?P<second>99)(?:[.,](?P<fraction>9{1,9}))?)?"
    r"\s?(?P<meridiem>[AP]M)?"
)
_ZONE = r"\s?(?:Z|UTC|GMT)?(?:(?P<zone_sign>[-+])(?P<zone_hour>99?):?(?P<zone_minute>99)?)?"
_DATE_PATTERNS = [
    re.compile(
        rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{date_pattern}(?:(?:T|,?\s+){_TIME}{_ZONE})?", re.I
    )
    for date_pattern in (
        r"(?P<year>9999)(?P<mark>[-/.])(?P<month>99?)(?P=mark)(?P<day>99?)",
        r"(?P<year>9999)[年년] ?(?P<month>99?)[月월] ?(?P<day>99?)[日일]",
        rf"(?P<leading>99?)(?P<mark>[-/.]) ?(?P<middle>99?)(?P=mark) ?{_YEAR}",
        rf"(?P<day>99?)(?:st|nd|rd|th|\.)?[- /]?{_MONTH_NAME}[- /]?{_YEAR}",
        rf"{_MONTH_NAME} (?P<day>99?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"{_MONTH_NAME}[- ]{_YEAR}",
        r"(?P<year>9999)[-/M](?P<month>99)",
        r"(?P<month>99?)/(?P<year>9999)",
        r"(?P<year>9999)[- ]?Q(?P<quarter>9)",
    )
] + [re.compile(f"(?P<negative>[-−])?{_TIME}", re.I)]
_COMPACT_DATE = re.compile(r"(?P<year>9999)(?:(?P<month>99)(?P<day>99)?)?")


class NumberPattern(NamedTuple):
    marks: str  # the decimal marks under which the shape is a number: ".", "," or both
    is_ambiguous: bool  # a number under both marks, but not the same one: 1,234
    unit: str
    has_word_unit: bool  # the unit is a word, as in "12 kg", so the cell could also be a label
    can_be_flagged: bool = False  # it ends in a footnote mark or in a flag: "12.3*", "12.3 p"


def normalize_numerals(text: str) -> str:
    """Return `text` with ASCII digits and marks."""
    return text.translate(_ASCII_NUMERALS) if not text.isascii() and _OTHER_NUMERAL.search(text) else text


def is_same_unit(first: str, second: str) -> bool:
    """Ignore a plural, and letter case except in symbols where it matters: mW and MW, s and S."""
    first, second = (unit.removesuffix("s") if len(unit) > 2 else unit for unit in (first, second))
    return first == second or (first.lower() == second.lower() and len(first) > 1 and first[0] not in "mM")


def mask_digits(text: str) -> str:
    """Return the shape of `text`."""
    return text.encode().translate(_DIGITS_TO_NINE).decode()


def is_missing(shape: str) -> bool:
    if not shape or shape.lower() in _MISSING_MARKERS:
        return True
    return bool(
        ERROR_CELL.fullmatch(shape) or (shape[0] == ":" and re.fullmatch(f": {_FLAG_LETTERS}", shape))
    )


@lru_cache(maxsize=4096)
def match_number(shape: str) -> NumberPattern | None:
    """Return the decimal marks and the unit of `shape`, or None if it is not a number."""
    if zero_match := _ACCOUNTING_ZERO.fullmatch(shape):
        return NumberPattern(".,", False, zero_match[1] or zero_match[2], False)
    match = _NUMBER.fullmatch(shape)
    if match is None:
        return None
    digits = match["digits"]
    marks = "".join(mark for mark, pattern in _DIGIT_PATTERNS.items() if pattern.fullmatch(digits))
    if match["exponent"] and len(marks) == 2:  # a mantissa has no thousands mark
        marks = "".join(mark for mark in marks if mark in digits) or marks
    is_ambiguous = len(marks) == 2 and ("." in digits or "," in digits)
    unit = match["prefix"] or match["suffix"] or match["word"] or ""
    can_be_flagged = bool(match["footnote"] or re.fullmatch(_FLAG_LETTERS, match["word"] or ""))
    return NumberPattern(marks, is_ambiguous, unit, bool(match["word"]), can_be_flagged) if marks else None


@lru_cache(maxsize=4096)
def match_date(shape: str, allow_compact: bool = False) -> re.Match[str] | None:
    """Return a match with a group for each date field. `allow_compact` accepts 20240131, 202401 and 2024."""
    patterns = [*_DATE_PATTERNS, _COMPACT_DATE] if allow_compact else _DATE_PATTERNS
    return next((match for pattern in patterns if (match := pattern.fullmatch(shape))), None)


def classify_cell(cell: str) -> CellType:
    """Return the type that the text of `cell` suggests."""
    return classify_shape(mask_digits(normalize_numerals(cell)))


@lru_cache(maxsize=4096)
def classify_shape(shape: str) -> CellType:
    """Return the type of the cells that have `shape`."""
    if is_missing(shape):
        return "missing"
    if match_date(shape):
        return "date"
    return "number" if match_number(shape) else "text"
