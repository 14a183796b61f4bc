from tests.tables.builders import (
    format_columns,
    parse_column,
    parse_table,
)


def test_another_columns_decimal_mark_resolves_a_thousands_mark_with_a_note():
    table = parse_table('t,y\n"27,3",25.461\n"24,82",28.972\n"21,5",30.814\n')
    assert format_columns(table)["y"] == "25461 28972 30814"
    assert "“y”" in table.notes[0] and "thousands" in table.notes[0]


def test_conflicting_decimal_evidence_is_a_blocking_ambiguity():
    (question,) = parse_table("x;n\n12,96;1,200\n8,5;35,000\n4,1;870\n").questions
    assert (question.column, question.is_blocking) == ("n", True)


def test_one_typing_error_does_not_turn_thousands_into_decimals():
    assert parse_column("|".join(["1,234"] * 30 + ["1,23"])).questions[0].is_blocking
