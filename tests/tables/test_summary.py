from bvdesk.tables.summary import format_table_summary
from tests.tables.builders import (
    parse_table,
)


def test_the_text_summary_has_no_control_characters():
    assert "\x1b" not in format_table_summary(
        parse_table("x,y\n" + "1,\x1b[31mred\n2,blue\n" * 3, encoding="utf-8")
    )
