import pytest

from tests.tables.builders import (
    format_columns,
    parse_column,
)


@pytest.mark.parametrize(
    ("cells", "separator", "expected", "unit"),
    [
        ("0,435|2,870|1,112", ";", "0.435 2.87 1.112", ""),
        ("1,234.5|987|12,500", ",", "1234.5 987 12500", ""),
        ("1,234|987|12,500", ",", "1234 987 12500", ""),
        ("1.234|987|12.500", ";", "1234 987 12500", ""),
        ("1.234|2.345|12.500", ",", "1.234 2.345 12.5", ""),
        ("1\u202f234,5|987,1|12\xa0500", ";", "1234.5 987.1 12500", ""),
        ("1'234.5|987.1|12'500", ";", "1234.5 987.1 12500", ""),
        ("12,34,567|1,000|5", ",", "1234567 1000 5", ""),
        ("1,5E-03|−2E+2|3", ";", "0.0015 -200 3", ""),
        ("1.5D+02|.5|3.", ",", "150 0.5 3", ""),
        ("12%|3.5%|-1%", ",", "12 3.5 -1", "%"),
        ("$1,234.50|($987.10)|$ -", ",", "1234.5 -987.1 0", "$"),
        ("1.234,50 €|-9,10 €|12,00 €", ";", "1234.5 -9.1 12", "€"),
        ("12,5-|3,5|1-", ";", "-12.5 3.5 -1", ""),
        ("5 kg|6.5 kg|7 kg", ",", "5 6.5 7", "kg"),
        ("1|NA|n/a|NaN|?|.|-|NULL||2", ",", "1 _ _ _ _ _ _ _ _ 2", ""),
        ("1|#N/A|#DIV/0!|#NV|#WERT!|#Н/Д|Err:502|-1.#IND|2", ",", "1 _ _ _ _ _ _ _ 2", ""),
    ],
)
def test_number_formats_are_parsed_with_their_unit(cells, separator, expected, unit):
    table = parse_column(cells, separator)
    assert (format_columns(table)["y"], table.get_column("y").unit, table.get_column("y").kind) == (
        expected,
        unit,
        "number",
    )
    assert not any(question.is_blocking for question in table.questions)
