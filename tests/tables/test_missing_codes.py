from tests.tables.builders import (
    format_columns,
    parse_column,
)


def test_a_likely_missing_code_is_reported_and_kept_until_confirmed():
    table = parse_column("3|-9999|5|8|4")
    assert format_columns(table)["y"] == "3 -9999 5 8 4"
    ((_, answer),) = table.questions[0].answers
    assert (
        format_columns(parse_column("3|-9999|5|8|4", missing_codes=answer.missing_codes))["y"] == "3 _ 5 8 4"
    )
    assert not parse_column("97|99|95|90|92").questions
