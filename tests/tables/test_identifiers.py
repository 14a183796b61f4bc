from tests.tables.builders import (
    parse_table,
)


def test_row_numbers_and_ids_are_identifiers():
    table = parse_table(",patient_id,day,y\n" + "".join(f"{i},{100 + i % 3},{i},{i * i}\n" for i in range(8)))
    assert [column.is_identifier for column in table.columns] == [True, True, False, False]
