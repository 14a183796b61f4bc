import pytest

from tests.tables.builders import (
    format_columns,
    parse_column,
)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("NA|EU|APAC|EU", "NA EU APAC EU"),
        ("NA|Europe||Europe", "NA Europe _ Europe"),
        ("male|NA|female|male", "male _ female male"),
        ("None|Na|None|K", "None Na None K"),
        ("1|2|4+|1|4+|2|4+", "1 2 4+ 1 4+ 2 4+"),
        ("Köln|Ko\u0308ln|Bern", "Köln Köln Bern"),
    ],
)
def test_labels_are_kept_and_missing_markers_are_not(cells, expected):
    table = parse_column(cells)
    assert (format_columns(table)["y"], table.get_column("y").kind) == (expected, "category")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("male|Male|male|female|FEMALE|female", "male male male female female female"),
        ("New York|new  york|NewYork|New York|Rome", "New York New York New York New York Rome"),
        ("y|Y|Y|n|N|N", "Y Y Y N N N"),
        ("Straße|STRASSE|Straße|Weg", "Straße Straße Straße Weg"),
    ],
)
def test_labels_that_differ_in_case_or_spacing_are_merged_unless_kept_apart(cells, expected):
    table = parse_column(cells)
    (question,) = table.questions
    assert (format_columns(table)["y"], question.is_blocking) == (expected, False)
    exact_table = parse_column(cells, exact_labels=question.answers[0][1].exact_labels)
    assert (format_columns(exact_table)["y"], exact_table.notes) == (cells.replace("|", " "), ())


def test_genotypes_are_kept_apart_unless_merged():
    table = parse_column("AA|Aa|aa|Aa|AA|aa")
    assert table.get_column("y").labels == ("AA", "Aa", "aa") and "two labels" in table.notes[0]
    assert parse_column("AA|Aa|aa|AA", exact_labels={"y": False}).get_column("y").labels == ("AA",)


def test_ids_that_differ_in_case_stay_distinct():
    table = parse_column("|".join(f"{prefix}x{index}" for index in range(12) for prefix in "abA"))
    assert (len(table.get_column("y").labels), table.notes) == (36, ())


@pytest.mark.parametrize(("level_count", "kind"), [(101, "category"), (200, "category"), (201, "text")])
def test_a_category_has_up_to_200_levels(level_count, kind):
    cells = "|".join(f"town{index % level_count}" for index in range(3 * level_count))
    assert parse_column(cells).get_column("y").kind == kind


@pytest.mark.parametrize(
    "levels",
    ["1. Yes|2. No", "1 low|2 mid|3 high", "1 poor|2|3|4|5 good", "1. <=Good|2. >=Very Good", "1|2|2*"],
)
def test_numbered_labels_are_a_category(levels):
    first_level = levels.split("|")[0]
    column = parse_column("|".join([first_level] * 40 + [levels] * 2)).get_column("y")
    assert (column.kind, set(column.labels)) == ("category", set(levels.split("|")))
