import numpy as np
import pytest

from bvdesk.analysis.sweep import run_sweep
from bvdesk.reporting.notes import format_result_notes, format_source_notes
from tests.analysis.builders import (
    create_sine_table,
    create_sweep,
    create_synthetic_plan,
    create_table,
    create_table_plan,
)


def compute_notes(plan):
    return format_result_notes(plan, run_sweep(plan))


def test_result_has_only_the_notes_that_apply():
    assert compute_notes(create_synthetic_plan(inputs="stratified", sweep=create_sweep("degree", 1, 3))) == []
    table = create_table(x=np.arange(60), y=np.arange(60) % 7)
    shuffled_notes, ordered_notes = (
        compute_notes(create_table_plan(table, degree=1, rows=rows).without_sweep())
        for rows in (None, "ordered")
    )
    assert shuffled_notes[0] == "60 of 60 rows used." and len(shuffled_notes) == 3
    assert "later rows from earlier" in ordered_notes[3]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (
            {"excluded": (1, 1), "missing": "drop"},
            "16 of 20 rows used: you excluded 1; y is missing in 2; x is missing in 2.",
        ),
        ({"missing": "impute"}, "18 of 20 rows used: y is missing in 2; x is filled with the mean in 2."),
    ],
)
def test_first_note_gives_the_cause_of_every_unused_row(changes, expected):
    x, y = np.arange(20.0), np.arange(20.0) ** 2
    x[[2, 3]], y[[3, 9]] = np.nan, np.nan
    assert format_source_notes(create_table_plan(create_table(x=x, y=y), **changes)) == [expected]


def test_sampling_is_stated():
    notes = format_source_notes(create_table_plan(create_sine_table(0, 3000), max_rows=500))
    assert notes[1] == "Fitting uses a random sample of 500 of these rows."


@pytest.mark.parametrize(
    ("labels", "max_rows", "ending"),
    [
        ("ab", None, "."),
        ("ab", 30, ", of which a sample of 30 is used."),
        ("az", None, ", 20 of them in a class that the model has never seen."),
        ("az", 30, ", 20 of them in a class that the model has never seen, of which a sample of 30 is used."),
    ],
)
def test_test_table_note_states_unseen_classes_and_sampling(labels, max_rows, ending):
    table, test_table = (create_table(x=np.arange(40), y=list(classes) * 20) for classes in ("ab", labels))
    plan = create_table_plan(table, test=test_table, test_table="t.csv", max_rows=max_rows)
    assert format_source_notes(plan)[-1] == f"Test file t.csv: 40 of 40 rows are complete{ending}"
