import pytest

from tests.tables.builders import (
    format_columns,
    parse_table,
)

EXPECTED_COLUMNS = {"x": "1.5 2.25 4", "y": "7 3 9.5"}
COMMA_ROWS = "1.5,7\n2.25,3\n4,9.5\n"
SEMICOLON_ROWS = "1,5;7\n2,25;3\n4;9,5\n"
SPACE_ROWS = "1.5 7\n2.25 3\n4 9.5\n"
FILES_WITHOUT_NOTES = {
    "semicolons": "x;y\n" + SEMICOLON_ROWS,
    "pasted from a spreadsheet": "x\ty\r\n1,5\t7\r\n2,25\t3\r\n4\t9,5\r\n",
    "aligned": "    x     y\n  1.5     7\n 2.25     3\n    4   9.5\n",
    "spaces and decimal commas": "x y\n1,5 7\n2,25 3\n4 9,5\n",
    "padded": ' x , y \n" 1.5 ", 7\n2.25 , 3\n4, 9.5\n',
    "empty rows and columns": ",,,\n,x,,y\n,1.5,,7\n,,,\n,2.25,,3\n,4,,9.5\n,,,\n",
    "trailing separators": "x,y\n" + COMMA_ROWS.replace("\n", ",\n"),
    "doubled line ends": ("x,y\n" + COMMA_ROWS).replace("\n", "\r\r\n"),
    "names in a comment": "# x y\n" + SPACE_ROWS,
    "names after a hash": "#x y\n" + SPACE_ROWS,
}
FILES_WITH_NOTES = {
    "title": ("Run 3, group B;\n;\nx;y\n" + SEMICOLON_ROWS, "Run 3"),
    "separator hint": ("sep=;\nx;y\n" + SEMICOLON_ROWS, "sep="),
    "comments": ("# made today\nx,y\n1.5,7\n# pause\n2.25,3\n4,9.5\n", "made today"),
    "percent comments": ("% made by a script\n% x y\n" + SPACE_ROWS, "made by"),
    "instrument settings": (
        "[Header]\nModel,UV\nStart,400\nStop,402\nStep,1\n[Data]\nx,y\n" + COMMA_ROWS,
        "rows 1–6",
    ),
    "units": ("x,y\ns,m/s\n" + COMMA_ROWS, "units"),
    "dashes for units": ("x,y\n-,-\n" + COMMA_ROWS, "row 2"),
    "ruled": ("| x | y |\n|---|---|\n| 1.5 | 7 |\n| 2.25 | 3 |\n| 4 | 9.5 |\n", "row 2"),
    "source": ("x,y\n" + COMMA_ROWS + "\nSource: a survey\n", "Source"),
    "total": ("x,y\n" + COMMA_ROWS + "Total,19.5\n", "Total"),
    "unlabelled total": ("x,y\n" + COMMA_ROWS + ",19.5\n", "sum"),
    "statistics": ("x,y\n" + COMMA_ROWS + "\nN,3\nStd. dev.,3.3\n", "rows 6–7"),
    "repeated header": ("x,y\n1.5,7\nx,y\n2.25,3\n4,9.5\n", "header again"),
    "second table": ("x,y\n" + COMMA_ROWS + "\na,b\n100,200\n300,400\n", "rows 6–8"),
    "titled second table": ("x,y\n" + COMMA_ROWS + "\nAnnual\nx,y\n100,200\n300,400\n", "rows 6–9"),
    "adjacent second table": ("x,y\n" + COMMA_ROWS + "Annual\nx,y\n100,200\n300,400\n", "rows 5–8"),
    "detached title": ("x,y\n" + COMMA_ROWS + "\nAnnual\n\nx,y\n100,200\n300,400\n", "rows 6, 8"),
    "pages": ("Page 1\nx,y\n1.5,7\n\nPage 2\nx,y\n2.25,3\n4,9.5\n", "header again"),
    "detached repeated header": ("x,y\n1.5,7\n\nx,y\n2.25,3\n4,9.5\n", "header again"),
    "ragged row": ("x,y\n1.5,7\n8,1,200\n2.25,3\n4,9.5\n", "row 3"),
}


@pytest.mark.parametrize("style", FILES_WITHOUT_NOTES)
def test_common_formats_are_read_without_notes(style):
    table = parse_table(FILES_WITHOUT_NOTES[style])
    assert (format_columns(table), table.notes) == (EXPECTED_COLUMNS, ())


@pytest.mark.parametrize("case", FILES_WITH_NOTES)
def test_non_data_rows_are_omitted_with_a_note(case):
    text, expected_note = FILES_WITH_NOTES[case]
    table = parse_table(text)
    assert format_columns(table) == EXPECTED_COLUMNS
    assert expected_note in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        (COMMA_ROWS, ["column 1", "column 2"], 3),
        ("1990,2000\n1991,2500\n1992,2700\n", ["column 1", "column 2"], 3),
        ("1,,\n2,,\n4,1,2\n5,1,3\n6,7,3\n", ["column 1", "column 2", "column 3"], 5),
        ("1,2,3,4\n5,3,2,2\n4,4,1,3\n2,2,5,1\n", ["column 1", "column 2", "column 3", "column 4"], 4),
        ("Country,2019,2020\nA,1850,1900\nB,4,5\nC,7,8\n", ["Country", "2019", "2020"], 3),
        ("id,400,410,425\nA,.1,.2,.3\nB,.4,.5,.6\nC,.7,.8,.9\n", ["id", "400", "410", "425"], 3),
        (",0,1\n0,.5,.2\n1,.7,.3\n2,.2,.1\n", ["row", "0", "1"], 3),
        ('"x" "y"\n"1" 1.5 7\n"2" 2.5 3\n"3" 4 9\n', ["row", "x", "y"], 3),
        ("Sales,all,final\nRegion,2019,2020\nA,,\nB,4,5\nC,7,8\nD,1,2\n", ["Region", "2019", "2020"], 4),
        ("who,before,after\nA,1900,2000\nB,1500,2500\nC,900,950\n", ["who", "before", "after"], 3),
        ("who,10 mg,20 mg\nA,1.5,2\nB,2.5,3\nC,4,9\n", ["who", "10 mg", "20 mg"], 3),
        ("who,1,2,3\nA,1.5,2,3\nB,2.5,1,4\nC,4.2,9,1\n", ["who", "1", "2", "3"], 3),
        ("Cal,1,2\nGain,4,5\nZero,1,1\n\nwho,a,b\n" + "u,1.5,2\nv,2.5,1\n" * 4, ["who", "a", "b"], 8),
        ("Time,Heat\nseconds,Celsius\n" + COMMA_ROWS, ["Time", "Heat"], 3),
        ("x,y\n1 200,2 500\n3 400,5 100\n4 000,1 900\n", ["x", "y"], 3),
        ("x,y\n1,2\n2,3\nlost,5\n" + COMMA_ROWS, ["x", "y"], 6),
        ("a,s,no\nb,s,yes\na,t,yes\nb,t,no\na,t,no\n", ["column 1", "column 2", "column 3"], 5),
        ("Al,red\nBo,blue\nCy,red\nDi,blue\nEd,red\n", ["column 1", "column 2"], 5),
        ("yes\nno\nyes\nyes\nno\nno\n", ["column 1"], 6),
        ("answer\nno\nyes\nyes\nno\nno\n", ["answer"], 5),
        ("size,ok\ns,no\nt,yes\nsize,ok\ns,yes\nt,no\n", ["size", "ok"], 4),
        ("size,other,ok\ns,other,no\nt,own,yes\ns,own,yes\nt,other,no\n", ["size", "other", "ok"], 4),
        ("x,x\n" + COMMA_ROWS, ["x", "x (2)"], 3),
        ("Length, m;Mass, kg\n1,5;2,5\n2,5;3,75\n4,1;9,2\n", ["Length, m", "Mass, kg"], 3),
        ("Time (s) Force [N]\n" + SPACE_ROWS, ["Time (s)", "Force [N]"], 3),
        ("Sepal length   Petal width\n" + SPACE_ROWS, ["Sepal length", "Petal width"], 3),
        ("Sepal length Petal width\n" + SPACE_ROWS, ["column 1", "column 2"], 3),
        ("Run 1,Lab A\nt,V\n" + COMMA_ROWS, ["t", "V"], 3),
        ("x,y\n1,3\n2,oops\n" + COMMA_ROWS, ["x", "y"], 5),
        ("who,x,y\nAl,absent,absent\nBo,2,1\nCy,4,2\nDi,9,7\n", ["who", "x", "y"], 4),
        ("who,y\n't Hooft,1\nJones',5\nO'Neil,2\n", ["who", "y"], 3),
        ("who,age\nAnn,21\nBob,25\nCy,30\nMax,28\n", ["who", "age"], 4),
        ("firm,y\nShell,21\nTotal,25\nBP,30\nEni,28\n", ["firm", "y"], 4),
        ("x,y,z\n1,5,2\n2,3,4\n3,9,1\n6,4,\n", ["x", "y", "z"], 4),
    ],
)
def test_the_header_is_distinguished_from_data_rows(text, names, row_count):
    table = parse_table(text)
    assert ([column.name for column in table.columns], table.row_count) == (names, row_count)


@pytest.mark.parametrize(
    ("footer", "row_count"),
    [
        ("Checked,,\n,ask about these,\nend of list,,\n", 6),
        ("all ages are in years,,\n", 6),
        (",unverified,\n", 6),
        ("end here,,\n", 6),
        ("Mary Ann,,\n", 7),
        ("Zoe,,\n", 7),
        ("Zoe,,\nSource: a survey,,\n", 7),
        (",cook,\n", 7),
        ("Zoe,pilot,\n", 7),
    ],
)
def test_notes_directly_below_the_table_are_distinguished_from_incomplete_rows(footer, row_count):
    text = "name,job,age\nAl,cook,30\nBo,smith,41\nCy,cook,25\nDi,smith,33\nEd,cook,52\nFay,smith,38\n"
    assert parse_table(text + footer).row_count == row_count


def test_a_short_row_is_padded_with_missing_values():
    table = parse_table("x,y,note\n1,2,ok\n3,5\n4,1,ok\n")
    assert format_columns(table) == {"x": "1 3 4", "y": "2 5 1", "note": "ok _ ok"}
    assert "row 3" in table.notes[0]


def test_a_four_row_logger_header_gives_names_and_units():
    head = "TOA5,site,CR1000,123,v1\nTIMESTAMP,Batt,Temp\nTS,Volts,Deg C\n,Min,Avg\n"
    table = parse_table(
        head + "".join(f"2024-01-01 0{index}:00:00,12.{index},3.{index}\n" for index in range(4))
    )
    assert [column.title for column in table.columns[1:]] == ["Batt (Volts)", "Temp (Deg C)"]
    assert table.row_count == 4


def test_a_long_preamble_does_not_determine_the_separator():
    table = parse_table("Setting, with a comma, or two\n" * 300 + "x;y\n" + SEMICOLON_ROWS * 100)
    assert (table.reading.separator, table.reading.header_row, table.row_count) == (";", 301, 300)


def test_header_row_and_separator_can_be_overridden():
    assert format_columns(parse_table("7:8\n1:2\n3:5\n", separator=":", header_row=1)) == {
        "7": "1 3",
        "8": "2 5",
    }
    assert parse_table("2019,2020\n1,2\n3,5\n", header_row=0).row_count == 3
