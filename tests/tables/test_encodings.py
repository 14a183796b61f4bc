import pytest

from bvdesk.data.loading import read_tables, with_detected_encoding
from bvdesk.experiment.table_data import TableData
from bvdesk.tables import encodings
from bvdesk.utils.errors import InputError
from tests.tables.builders import parse_table

ROWS = "".join(f"\r\n{index},5;{index * 7 % 13}" for index in range(300))
FOREIGN_HEADERS = [
    ("cp1250", "Wysokość;Ł. Żółć"),
    ("cp1251", "Рост;Масса"),
    ("cp932", "身長;体重"),
    ("cp950", "身高;體重"),
    ("cp874", "ส่วนสูง;น้ำหนัก"),
]


@pytest.fixture(autouse=True)
def set_code_page(monkeypatch):
    def set_value(code_page):
        monkeypatch.setattr(encodings, "get_system_code_page", lambda: code_page)

    set_value("cp1252")
    return set_value


def get_header(table):
    return ";".join(column.name for column in table.columns)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "header", ["Größe;Länge", "Preço;Região", "T (°C);µg/L", "g/cm³;y", "café;price (£)"]
)
def test_unicode_and_western_headers_are_decoded(encoding, header):
    assert get_header(parse_table((header + ROWS).encode(encoding))) == header


@pytest.mark.parametrize(("code_page", "header"), FOREIGN_HEADERS)
def test_the_computers_code_page_and_unicode_are_decoded(set_code_page, code_page, header):
    set_code_page(code_page)
    for encoding in (code_page, "utf-8"):
        assert get_header(parse_table((header + ROWS).encode(encoding))) == header


@pytest.mark.parametrize(("code_page", "header"), FOREIGN_HEADERS)
def test_another_code_page_is_named_as_the_cause(code_page, header):
    with pytest.raises(InputError, match=r"encoding is not cp1252.*--encoding"):
        parse_table((header + ROWS).encode(code_page)).get_column(header.split(";")[0])


@pytest.mark.parametrize("row_count", [5, 50])
def test_a_pound_sign_is_not_decoded_as_a_letter(row_count):
    text = "a;b" + "".join(f"\n{index};£{3 * index}.50" for index in range(row_count))
    table = parse_table(text.encode("cp1252"))
    assert (table.columns[1].unit, table.columns[1].values[2]) == ("£", 6.5)
    assert "cp1252: “0;£0.50”" in table.notes[0]


def test_the_encoding_can_be_overridden_and_a_wrong_one_is_rejected():
    content = "Größe,y\n1,2\n3,5\n".encode("mac-roman")
    assert parse_table(content, encoding="mac-roman").columns[0].name == "Größe"
    with pytest.raises(InputError, match="not utf-8"):
        parse_table(content, encoding="utf-8")


def test_a_stored_code_page_reads_both_files_alike_on_another_computer(set_code_page, tmp_path):
    (path := tmp_path / "t.csv").write_bytes(("Рост;Масса" + ROWS).encode("cp1251"))
    data = TableData(str(path), test_table=str(path))
    set_code_page("cp1251")
    data = with_detected_encoding(data, read_tables(data).main)
    set_code_page("cp1252")
    tables = read_tables(data)
    assert get_header(tables.main) == get_header(tables.test) == "Рост;Масса"


@pytest.mark.parametrize("header", ["x;y", "Рост;Масса"])
def test_unicode_is_not_stored(header):
    data = TableData("t.csv", content=(header + ROWS).encode())
    assert with_detected_encoding(data, read_tables(data).main) == data


@pytest.mark.parametrize("row_count", [3, 30, 300])
def test_ascii_is_read_as_utf8_so_that_no_code_page_is_stored(row_count):
    table = parse_table(
        "age,height" + "".join(f"\n{7 * row % 31},{row * row % 17}.5" for row in range(row_count))
    )
    assert (table.reading.encoding, table.notes) == ("utf-8", ())


def test_an_undecodable_file_is_shown_in_other_encodings():
    with pytest.raises(InputError, match="In cp932: “身長;体重”"):
        parse_table(("身長;体重" + ROWS).encode("cp932"))
