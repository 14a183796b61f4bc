"""Round-trip tests: a random table is written in a random common format and read back."""

import csv
import datetime
import io
import itertools
import math
import random

import openpyxl
import pytest

from bvdesk.tables.reader import read_bytes

NAMES = [
    "dose",
    "Body mass",
    "x1",
    "price, net",
    "Größe",
    "temp (°C)",
    "age<30",
    "rate_2",
    "O'Neil score",
    "y",
]
LABELS = [
    "north",
    "New York",
    "Paris, TX",
    "O'Brien",
    'the "big" one',
    "a;b",
    "Köln",
    "type 2",
    "1. Yes",
    "2. No",
]
# Separator, decimal mark, and the thousands marks that go with them.
LOCALES = [
    *[(",", ".", ","), (";", ",", ".\xa0"), ("\t", ".", ",")] * 2,
    *[
        (",", ",", "\xa0"),
        (";", ".", "'"),
        ("\t", ",", "\xa0"),
        ("|", ".", ","),
        (" ", ".", ""),
        (" ", ",", ""),
    ],
]
EPOCH = datetime.date(1970, 1, 1)


def generate_column(rng, kind, row_count):
    if kind == "category":
        labels = rng.sample(LABELS, 3)
        return [rng.choice(labels) for _ in range(row_count)]
    if kind == "date":
        return [EPOCH + datetime.timedelta(rng.randrange(25_000)) for _ in range(row_count)]
    scale, digits = 10 ** rng.randint(0, 6), rng.choice([0, 1, 2, 3, 5])
    center = rng.choice([0, 3])
    return [round(rng.gauss(center, 1) * scale, digits) for _ in range(row_count)]


def generate_table(rng):
    kinds = ["number", "number", *rng.choices(["number", "category", "date"], k=rng.randint(0, 4))]
    rng.shuffle(kinds)
    row_count = rng.randint(15, 60)
    columns = [generate_column(rng, kind, row_count) for kind in kinds]
    for row in rng.sample(range(row_count), rng.choice([0, 3])):
        rng.choice(columns)[row] = None
    return rng.sample(NAMES, len(kinds)), kinds, columns


def write_delimited(rng, names, columns):
    """Return the file's bytes, and whether it has a header."""
    separator, decimal_mark, thousands_marks = rng.choice(LOCALES)
    thousands_mark = rng.choice(["", "", *thousands_marks])
    number_format = rng.choice([",.12g", ",.12g", ",.5f", ".11e"])
    date_format = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%Y", "%Y/%m/%d"])
    missing_marker = "NaN" if separator == " " else rng.choice(["", "", "N/A", "#N/A", "NaN", "?", "NULL"])

    def format_value(value):
        if isinstance(value, float):
            return format(value, number_format).translate({ord(","): thousands_mark, ord("."): decimal_mark})
        return value.strftime(date_format) if isinstance(value, datetime.date) else value or missing_marker

    rows = [[format_value(value) for value in row] for row in zip(*columns, strict=True)]
    has_header = rng.random() < 0.85
    header_rows = [names]
    if has_header and separator != " " and rng.random() < 0.3:
        header_rows = rng.choice(
            [[names, ["numeric"] * len(names)], [names, ["continuous"] * len(names), ["class"]]]
        )
    if has_header:
        titles = rng.choice(
            [[], [], [["Results of run 4"], []], [["Site:", "Lab B"], ["Exported today"], []]]
        )
        footers = [[], [], [[], ["Source: our own survey"]], [[], ["Annual figures"], names, *rows[:2]]]
        rows = [*titles, *header_rows, *rows, *rng.choice(footers)]
    if separator != " " and rng.random() < 0.5:  # spreadsheets pad every row to the same width
        width = len(names) + rng.choice([0, 0, 2])
        rows = [row + [""] * (width - len(row)) for row in rows]
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    line_terminator = rng.choice(["\n", "\r\n", "\r"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_terminator).writerows(rows)
    content = text.getvalue()
    if separator in ",;" and has_header and not titles and rng.random() < 0.3:  # saved again as one column
        csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
            [line] for line in content.splitlines() if line
        )
        content = text.getvalue()
    return content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), has_header


def write_workbook(rng, names, columns):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Data")
    top, left = rng.randint(1, 4), rng.randint(1, 3)
    # Each name is split over two rows, except the first.
    upper_names, _, lower_names = zip(*(name.rpartition(" ") for name in names), strict=True)
    is_stacked = not upper_names[0] and sum(map(bool, upper_names)) > 1
    header_rows = [upper_names, lower_names] if is_stacked else [names]
    for row_index, row in enumerate([*header_rows, *zip(*columns, strict=True)]):
        for column_index, value in enumerate(row):
            sheet.cell(top + row_index, left + column_index, None if value == "" else value)
    for column_number, values in enumerate(columns, left):
        row_number = top + len(header_rows)
        for value, run in itertools.groupby(values):
            if (length := len(list(run))) > 1 and isinstance(value, str):
                sheet.merge_cells(None, row_number, column_number, row_number + length - 1, column_number)
            row_number += length
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue(), True


def decode_values(column):
    decode = {
        "number": float,
        "date": lambda days: EPOCH + datetime.timedelta(days),
        "category": lambda code: column.labels[int(code)],
    }[column.kind]
    return [None if math.isnan(value) else decode(value) for value in column.values]


@pytest.mark.parametrize("seed", range(300))
def test_round_trip_preserves_values_or_reports_a_blocking_ambiguity(seed):
    rng = random.Random(seed)
    names, kinds, columns = generate_table(rng)
    content, has_header = (write_workbook if seed % 5 == 0 else write_delimited)(rng, names, columns)
    table = read_bytes(content, "table")
    assert [column.kind for column in table.columns] == kinds
    assert not has_header or [column.name for column in table.columns] == names
    for column, expected in zip(table.columns, columns, strict=True):
        # If the column is ambiguous, one of the answers must restore it.
        answers = [
            answer
            for question in table.questions
            if question.is_blocking and question.column == column.name
            for _, answer in question.answers
        ]
        candidates = [read_bytes(content, "table", answer).get_column(column.name) for answer in answers]
        assert expected in [decode_values(candidate) for candidate in candidates or [column]]
