import json
import random
import subprocess
import sys

import pytest

from bvdesk.experiment.reading import Reading
from bvdesk.tables.grid import MAX_COLUMNS
from bvdesk.tables.reader import MAX_BYTES, read_bytes, read_table
from bvdesk.tables.summary import summarize_table
from bvdesk.utils.errors import InputError
from tests.tables.builders import (
    build_workbook,
    parse_table,
)

INVALID_FILES = {
    "is empty": b" \n\n",
    "no rows of data": b"x,y\n",
    "binary": random.Random(0).randbytes(5000),
    "cannot be read as an xlsx": build_workbook(Data=[["x"], [1]])[:900],
    "workbook is empty": build_workbook(Data=[]),
    "row 3 does not end": b'x,y\n1,a\n2,"b\n3,c\n',
    "web page": b"<html><table><tr><td>1</td></tr></table></html>",
    "ARFF": b"% made by Weka\n\n@RELATION iris\n@data\n1,2\n",
    "saving it again": build_workbook(Data=[["x"], [1]])[:-30],
    "JSON": b'[{"x": 1},\n{"x": 2}]',
    "limit is 2,500": b"\n".join([b",".join([b"1.5"] * (MAX_COLUMNS + 1))] * 3),
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_an_invalid_file_is_rejected_with_its_name_and_the_cause(message):
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        parse_table(INVALID_FILES[message])


def test_a_missing_or_oversized_file_or_a_directory_is_rejected(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 2**20)
    for name, message in (("huge.csv", "limit is 250 MB"), ("absent.csv", "Cannot open"), ("", "not a file")):
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name)


def test_two_thousand_columns_are_read():
    rows = [
        [f"c{index}" for index in range(2000)],
        *([f"{index % 7}.{row}" for index in range(2000)] for row in range(5)),
    ]
    table = parse_table("\n".join(map(",".join, rows)))
    assert (len(table.columns), table.get_column("c1999").values.tolist()) == (2000, [4, 4.1, 4.2, 4.3, 4.4])


def test_progress_is_monotonic_ends_at_one_and_can_cancel():
    content = b"x,y\n" + b"1.5,2\n" * 50_000
    fractions = []
    read_bytes(content, "t", progress=fractions.append)
    assert fractions == sorted(fractions) and len(fractions) > 4 and fractions[-1] == 1

    def cancel_read(fraction):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        read_bytes(content, "t", progress=cancel_read)


def test_random_cells_give_a_table_or_an_input_error():
    cells = (
        '||1|0|1.5|1,5|1,234|x|NA|Total|#|# a|-|$-|1-|(1)|1e308|2019|24-01-15|13/02/2024|10:30|"|5 kg|²|\0'
    )
    rng, table_count = random.Random(0), 0
    for _ in range(500):
        separator = rng.choice(",;\t ")
        column_cells = [rng.sample(cells.split("|"), 3) for _ in range(rng.randint(1, 4))]
        text = "\n".join(separator.join(map(rng.choice, column_cells)) for _ in range(rng.randint(1, 10)))
        try:
            table = read_bytes(text.encode(), "t", Reading(header_row=rng.choice([None, None, 0, 2])))
        except InputError:
            continue
        assert json.loads(json.dumps(summarize_table(table), allow_nan=False))["rows"] == table.row_count > 0
        table_count += 1
    assert table_count > 250


def test_importing_the_reader_loads_no_parser_library():
    code = "import sys, bvdesk.tables.reader, bvdesk.tables.samples; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"chardet", "clevercsv", "python_calamine"} & set(modules.split())


@pytest.mark.parametrize(
    "overrides", [{"encoding": "hex"}, {"separator": ";;"}, {"header_row": -1}, {"kinds": [["x", "y"]]}]
)
def test_an_invalid_override_is_rejected_with_its_key(overrides):
    with pytest.raises(InputError, match=f"data.reading.{next(iter(overrides))}"):
        Reading(**overrides)
