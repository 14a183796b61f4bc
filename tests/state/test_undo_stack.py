import pytest

from bvdesk.experiment.experiment import OPENING_EXAMPLE
from tests.state.table_files import ROWS, load_table, write_table


def get_entries(state):
    """Return the undo and redo entries, keyed by offset."""
    return {offset: entry for offset in range(-9, 10) if (entry := state.undo_stack.get_entry(offset))}


@pytest.fixture
def evicted_path(state, runtime, tmp_path):
    """The path of a table that the next undo must read again."""
    paths = [write_table(tmp_path / f"{name}.csv") for name in "abc"]
    for path in paths:
        load_table(state, runtime, path)
    state.undo()
    return paths[0]


def test_a_stopped_or_failed_undo_leaves_the_stack_unchanged(state, runtime, evicted_path):
    expected = get_entries(state)
    state.undo()
    assert state.is_loading
    state.stop()
    assert get_entries(state) == expected
    moved_path = evicted_path.rename(evicted_path.with_suffix(".moved"))
    state.undo()
    runtime.run_until_idle()
    assert get_entries(state) == expected
    moved_path.rename(evicted_path)
    state.undo()
    runtime.run_until_idle()
    assert state.plot_data.plan.experiment.data.table == str(evicted_path)
    assert list(get_entries(state)) == [-1, 1, 2]


def test_skipping_an_entry_keeps_it_for_redo(state, evicted_path):
    state.restore_undo_entry(-2)
    assert state.experiment == OPENING_EXAMPLE
    assert list(get_entries(state)) == [1, 2, 3]


def test_a_drag_is_one_undo_entry(state):
    state.begin_drag()
    for degree in (4, 5, 6):
        state.update_settings(degree=degree)
    state.end_drag()
    state.undo()
    assert state.experiment == OPENING_EXAMPLE and not state.undo_stack.can_undo
    state.redo()
    assert state.plan.get_value("degree") == 6


def test_a_new_change_drops_the_redo_entries(state):
    state.update_settings(degree=5)
    state.undo()
    assert state.undo_stack.can_redo
    state.update_settings(degree=7)
    assert not state.undo_stack.can_redo


def test_excluded_rows_follow_their_content_through_reload_and_undo(state, runtime, tmp_path):
    load_table(state, runtime, path := write_table(tmp_path / "t.csv"))
    state.update_settings(excluded=(11,))
    state.update_settings(excluded=(11, 21, 80))
    write_table(path, [[1.5, 2.5, 3.5], *ROWS[:20], *ROWS[23:]])
    state.reload_tables()
    runtime.run_until_idle()
    assert state.experiment.data.excluded == (12, 78)
    assert state.unmatched_rows == (21,)
    state.undo()
    assert state.experiment.data.excluded == (12,)
    write_table(path, ROWS[::-1])
    state.reload_tables()
    runtime.run_until_idle()
    state.redo()
    assert state.experiment.data.excluded == (70, 1)
