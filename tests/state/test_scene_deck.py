from dataclasses import replace

import pytest

from bvdesk.experiment.table_data import TableData
from bvdesk.project.project_file import save_project
from bvdesk.state.document_state import DocumentState
from bvdesk.state.scene_deck import SceneDeck
from tests.state.table_files import ROWS, write_table


@pytest.fixture
def deck(state):
    """Two scenes: the opening example, and degree 9 with one maximized plot on a logarithmic axis."""
    scene_deck = SceneDeck(state)
    scene_deck.add_scene()
    state.update_settings(degree=9)
    state.update_display_options(log_errors=True)
    state.maximize_pane("errors")
    scene_deck.add_scene()
    return scene_deck


def get_view_state(state):
    return state.plan.get_value("degree"), state.display_options.log_errors, state.maximized_pane


def test_a_step_restores_the_experiment_and_the_layout_but_not_the_theme(state, deck):
    state.update_display_options(dark=True, scale=2.0)
    for offset, expected in ((-1, (3, False, None)), (-1, (3, False, None)), (1, (9, True, "errors"))):
        deck.step_by(offset)
        assert get_view_state(state) == expected and deck.is_showing
    assert (state.display_options.dark, state.display_options.scale) == (True, 2.0)


def test_undo_and_redo_of_a_step_include_the_layout(state, deck):
    deck.show_scene(0)
    state.undo()
    assert get_view_state(state) == (9, True, "errors") and not deck.is_showing
    state.redo()
    assert get_view_state(state) == (3, False, None)


def test_scenes_can_be_renamed_reordered_replaced_and_removed(state, deck):
    deck.set_text(0, " First ", "Look here")
    deck.move_scene(0, 1)
    deck.recapture_scene(1)
    deck.remove_scene(0)
    assert deck.scenes == (state.capture_scene("First", "Look here"),)
    state.undo()
    assert [scene.title for scene in deck.scenes] == ["Polynomial, degree 9", "First"]


def test_a_rejected_scene_changes_nothing_and_can_be_skipped(state, deck):
    invalid_scene = replace(deck.scenes[0], experiment=state.experiment.changed(degree=-1))
    state.open_project(replace(state.project, scenes=(invalid_scene, deck.scenes[0])))
    deck.step_by(1)
    assert get_view_state(state) == (9, True, "errors") and not deck.is_showing
    deck.step_by(1)
    assert get_view_state(state) == (3, False, None)


def test_scenes_are_unsaved_content_but_stepping_through_saved_ones_is_not(state, deck, tmp_path):
    assert state.document.describe_unsaved_content(state.project) == "your scenes"
    save_project(state.project, path := tmp_path / "lecture.bvdesk")
    document = DocumentState(path, None, state.project)
    deck.show_scene(0)
    assert document.describe_unsaved_content(state.project) is None
    state.update_settings(degree=5)
    assert document.describe_unsaved_content(state.project) == "your changes to lecture.bvdesk"


def test_a_scene_with_excluded_rows_is_refused_once_its_table_has_changed(state, tmp_path):
    deck, errors = SceneDeck(state), []
    state.change_rejected.connect(errors.append)
    path = write_table(tmp_path / "doses.csv")
    data = TableData(str(path), target="response", features=("dose",), excluded=(3,))
    state.table_loader.load_synchronously(data)
    state.update_settings(data=data)
    deck.add_scene()
    deck.show_scene(0)
    assert deck.is_showing and not errors
    write_table(path, ROWS[1:])
    deck.show_scene(0)
    assert not deck.is_showing and "table has changed" in str(errors[0])
