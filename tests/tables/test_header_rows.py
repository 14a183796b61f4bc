import pytest

from bvdesk.data.loading import read_tables
from bvdesk.experiment.table_data import TableData
from tests.tables.builders import build_merged_workbook, parse_table

NUMBERS = "".join(
    f"{5 * row},{row * 7 % 11}.5,{row * 3 % 7}.25,{20 - row}.5,{row * row}.5\n" for row in range(8)
)
MIXED = "".join(f"{row * 7 % 11}.5,{row * 3 % 7}.25,{'ab'[row % 2]}\n" for row in range(8))
PUPILS = "".join(f"Pupil {row},{row * 7 % 11}.5,{row * 3 % 7}.25\n" for row in range(8))
GROUPED_NAMES = "t|Pre w|Pre p|Post w|Post p"


def get_titles(table):
    return "|".join(column.title for column in table.columns)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t,Pre,,Post,\n,w,p,w,p\n" + NUMBERS, GROUPED_NAMES),
        (",Pre,,Post,\nt,w,p,w,p\n" + NUMBERS, GROUPED_NAMES),
        ("Trial 4\n,Pre,Pre,Post,Post\nt,w,p,w,p\n" + NUMBERS, GROUPED_NAMES),
        (
            ",Pre,,Post,\nt,w,p,w,p\ns,kg,Hz,kg,Hz\n" + NUMBERS,
            "t (s)|Pre w (kg)|Pre p (Hz)|Post w (kg)|Post p (Hz)",
        ),
        (",2019,,2020,\nt,men,women,men,women\n" + NUMBERS, "t|2019 men|2019 women|2020 men|2020 women"),
        ("t,GDP,,Debt,\n,2019,2020,2019,2020\n" + NUMBERS, "t|GDP 2019|GDP 2020|Debt 2019|Debt 2020"),
        ("t,Wild,,Mutant,\n,1,2,1,2\n" + NUMBERS, "t|Wild 1|Wild 2|Mutant 1|Mutant 2"),
        ("t,Signal,,,\n,1,2,3,4\n" + NUMBERS, "t|Signal 1|Signal 2|Signal 3|Signal 4"),
        (",Gross,Net,,Tax\nYear,Pay,Pay,Staff,Rate\n" + NUMBERS, "Year|Gross Pay|Net Pay|Staff|Tax Rate"),
        (
            ",Gross,Net,All,Tax\nYear,Pay,Pay,Staff,Rate\n" + NUMBERS,
            "Year|Gross Pay|Net Pay|All Staff|Tax Rate",
        ),
        ("Age,Pay,Mood\nResponse,Response,Response\n" + MIXED, "Age|Pay|Mood"),
        (
            'Q1,Q2,Q3\nYour age?,Your pay?,Mood\n"{""Id"":1}","{""Id"":2}","{""Id"":3}"\n' + MIXED,
            "Q1 Your age?|Q2 Your pay?|Q3 Mood",
        ),
        ("x,y,kind\ncontinuous,continuous,discrete\n,,class\n" + MIXED, "x|y|kind"),
        ("x,y,kind\nc,c,d\n,,class\n" + MIXED, "x|y|kind"),
        ("who,x,y\nstring,float,float\n" + PUPILS, "who|x|y"),
        ("who,x,y\n<chr>,<dbl>,<int>\n" + PUPILS, "who|x|y"),
        ("who,x,y\nPoints Possible,20,10\n" + PUPILS, "who|x|y"),
        ("who,x,y\nMax marks,20,10\n" + PUPILS, "who|x|y"),
        ("who,x,y\nOut of:,20,10\n" + PUPILS, "who|x|y"),
        (",cm,kg\nwho,x,y\n" + PUPILS, "who|x (cm)|y (kg)"),
        ("who,x,y\n,counts,NTU\n" + PUPILS, "who|x (counts)|y (NTU)"),
        ("Site:,Lab B\nwho,x,x\n" + PUPILS, "who|x|x (2)"),
        ("Run 1,Lab A,Day 2\ntext,time,class\n" + PUPILS, "text|time|class"),
        ("who,x,y\n,Manual Posting,\nPoints Possible,20,10\n" + PUPILS, "who|x|y"),
        ("id,who,x,y\n,Weight,0.3,0.7\n" + PUPILS.replace("Pupil ", "7,P"), "id|who|x|y"),
        ("id,Rate us,\n,Pace,Room\n" + "17,good,bad\n25,bad,good\n" * 4, "id|Rate us Pace|Rate us Room"),
        ("Device,UV1800,v2\nwho,Mean wind speed at noon,y\n" + PUPILS, "who|Mean wind speed at noon|y"),
        ("Results\n,x,y\n" + PUPILS, "row|x|y"),
        (",Results\nwho,x,y\n" + PUPILS, "who|x|y"),
        ("Plot 3\n#,x,y,a,b,Event\n" + NUMBERS.replace("\n", ",\n"), "#|x|y|a|b"),
    ],
)
def test_rows_that_describe_the_columns_are_not_data(text, expected):
    table = parse_table(text)
    assert (get_titles(table), table.row_count) == (expected, 8)


@pytest.mark.parametrize(
    "text",
    [
        "x,y,kind\nlost,lost,a\n" + MIXED,
        "x,y,kind\n<0.5,<0.5,c\n" + MIXED,
        "x,y,kind\n,,c\n" + MIXED,
        "who,x,y\nPupil 9,absent,absent\n" + PUPILS,
        "who,x,y\nWeight,20,10\n" + PUPILS,
        "who,x,y\nMax,20,10\n" + PUPILS,
        "t,a,b,c,d\n,1,2,1,2\n" + NUMBERS,
        "t,a,a,b,b\n40,1,2,1,2\n" + NUMBERS,
    ],
)
def test_an_unusual_first_row_is_data(text):
    assert parse_table(text).row_count == 9


@pytest.mark.parametrize(
    ("units", "expected"),
    [("        degC      mm", "year|t (degC)|rain (mm)"), ("  yr              mm", "year (yr)|t|rain (mm)")],
)
def test_space_separated_units_belong_to_the_columns_they_are_above(units, expected):
    rows = "".join(f"{1990 + row}    {row * 7 % 11:2}.5    {row * row:2}.5\n" for row in range(8))
    assert get_titles(parse_table(f"year       t    rain\n{units}\n{rows}")) == expected


def test_merged_header_cells_are_joined():
    rows = [
        ["t", "Pre", None, "Post"],
        [None, *"wpwp"],
        *([row, 1.5, row / 4, 9 - row, 3] for row in range(8)),
    ]
    table = parse_table(build_merged_workbook(rows, "A1:A2", "B1:C1", "D1:E1"))
    assert (get_titles(table), table.row_count) == (GROUPED_NAMES, 8)


@pytest.mark.parametrize(("target", "expected"), [("w (2)", "t|w|p|w (2)|p (2)"), ("Post w", GROUPED_NAMES)])
def test_an_experiment_may_use_the_names_of_one_header_row(tmp_path, target, expected):
    (path := tmp_path / "t.csv").write_text(",Pre,,Post,\nt,w,p,w,p\n" + NUMBERS)
    tables = read_tables(TableData(str(path), target, ("t",), test_table=str(path)))
    assert get_titles(tables.main) == get_titles(tables.test) == expected


def test_an_experiment_may_use_names_that_are_also_labels(tmp_path):
    (path := tmp_path / "t.csv").write_text("A,B\n" + "A,C\nB,B\nC,A\n" * 4)
    assert get_titles(read_tables(TableData(str(path))).main) == "column 1|column 2"
    assert get_titles(read_tables(TableData(str(path), "A", ("B",))).main) == "A|B"
