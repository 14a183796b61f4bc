import pytest

from tests.tables.builders import (
    format_columns,
    parse_column,
)


@pytest.mark.parametrize(
    ("cells", "expected_columns"),
    [
        ("1,234|2,345|12,500", ["1234 2345 12500", "1.234 2.345 12.5"]),
        ("1.5|2,5|3.5|4,5", ["1.5 _ 3.5 _", "_ 2.5 _ 4.5"]),
        ("01/02/2024|03/04/2024", ["2024-02-01 2024-04-03", "2024-01-02 2024-03-04"]),
        ("13/01/2024|01/14/2024", ["2024-01-13 _", "_ 2024-01-14"]),
    ],
)
def test_an_ambiguous_column_is_blocking_and_each_answer_resolves_it(cells, expected_columns):
    question = parse_column(cells).questions[0]
    assert (question.column, question.is_blocking) == ("y", True)
    resolved_tables = [
        parse_column(cells, decimals=answer.decimals, day_first=answer.day_first)
        for _, answer in question.answers
    ]
    assert [format_columns(table)["y"] for table in resolved_tables] == expected_columns
    assert not any(question.is_blocking for table in resolved_tables for question in table.questions)


@pytest.mark.parametrize("cell", ["<0.5", "Inf", "€6", "-5-", "1e999"])
def test_an_unparsable_cell_is_missing_and_reported(cell):
    table = parse_column(f"$1|$2.5|{cell}|$4|$9")
    assert format_columns(table)["y"] == "1 2.5 _ 4 9"
    assert f"“{cell}” in row 4" in table.notes[0]


def test_a_column_kind_can_be_overridden():
    assert parse_column("1|2|1", kinds=[("y", "category")]).get_column("y").labels == ("1", "2")


@pytest.mark.parametrize("cells", ["120/80|130/80|125/80", "1/2|1/4|3/4", "１組|２組|１組"])
def test_labels_that_resemble_scores_or_numbers_keep_their_text(cells):
    assert format_columns(parse_column(cells))["y"] == cells.replace("|", " ")


@pytest.mark.parametrize("lost_cells", ["3 lb|9 lb|4 lb", "<0.5|<0.5|<0.5", "5-10|20+|1-2"])
def test_losing_a_large_share_of_the_values_is_a_blocking_ambiguity(lost_cells):
    cells = "|".join(f"{index}.5 kg" for index in range(8)) + f"|{lost_cells}"
    (question,) = parse_column(cells).questions
    assert question.is_blocking and lost_cells.split("|")[0] in question.text
    tables = [parse_column(cells, kinds=answer.kinds) for _, answer in question.answers]
    assert [table.get_column("y").present_count for table in tables] == [11, 8]
    assert not any(question.is_blocking for table in tables for question in table.questions)


def test_a_frequent_word_among_numbers_is_missing_without_blocking():
    table = parse_column("|".join(f"{index}.5|refused" for index in range(9)))
    assert (table.get_column("y").present_count, table.questions[0].is_blocking) == (9, False)
