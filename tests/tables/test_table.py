import pytest

from bvdesk.tables.table import AmbiguityKind
from tests.tables.builders import parse_column, parse_table


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("1,234|2,345|12,500", AmbiguityKind.DECIMAL_MARK),
        ("01/02/2024|03/04/2024", AmbiguityKind.DATE_ORDER),
        ("3|-9999|5|8|4", AmbiguityKind.MISSING_CODE),
        ("NA|EU|APAC|EU", AmbiguityKind.NA_LABEL),
        ("1|2.5|<0.5|4|9", AmbiguityKind.UNPARSABLE_CELLS),
    ],
)
def test_an_ambiguity_has_a_kind_and_is_a_note_with_its_hint(cells, kind):
    table = parse_column(cells)
    (ambiguity,) = table.questions
    assert ambiguity.kind is kind
    assert list(table.notes) == [f"{ambiguity.text} {ambiguity.hint}"]


def test_notes_are_filtered_by_type_and_column_in_their_original_order():
    table = parse_table(
        "# draft\nx,x,depth,day\n1,5,3,01/02/2024\n2,3,-9999,03/04/2024\n4,8,5,05/06/2024\n7,1,8,07/08/2024\n"
    )
    comment, renaming, depth, day = table.notes
    assert "draft" in comment and "x (2)" in renaming and "-9999" in depth and "day_first" in day
    assert table.informational_notes == [comment, renaming]
    assert table.omitted_row_notes == [comment]
    assert table.get_notes_for_columns(["x", "day"]) == [comment, renaming, day]
    assert [(question.column, question.is_blocking) for question in table.questions] == [
        ("day", True),
        ("depth", False),
    ]
