from dataclasses import replace

import pytest

from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.experiment.experiment_file import load
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.experiment.table_data import TableData
from bvdesk.project.display_options import DisplayOptions
from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project, save_project
from bvdesk.project.scene import Scene
from bvdesk.utils.errors import InputError


def test_every_part_of_a_scene_is_saved(tmp_path):
    options = DisplayOptions(hidden_layers=frozenset({"cloud", "mean"}), panel_values=(1, 9), log_errors=True)
    scenes = (
        Scene("Plain"),
        Scene(
            "Alone", OPENING_EXAMPLE.changed(degree=9), "a < b", (PinnedModel(),), options, (), "trio", "view"
        ),
    )
    save_project(Project(scenes=scenes), path := tmp_path / "lecture.bvdesk")
    assert load_project(path).scenes == scenes
    assert load(path) == OPENING_EXAMPLE


def test_the_table_of_a_scene_moves_with_the_file(tmp_path):
    (directory := tmp_path / "old").mkdir()
    experiment = replace(OPENING_EXAMPLE, data=TableData(str(directory / "doses.csv")))
    save_project(Project(scenes=(Scene("Doses", experiment),)), directory / "lecture.bvdesk")
    (scene,) = load_project(directory.rename(tmp_path / "new") / "lecture.bvdesk").scenes
    assert scene.experiment.data.table == str(tmp_path / "new" / "doses.csv")


@pytest.mark.parametrize(
    ("keys", "expected_text"),
    [
        ('caption = "No title"', "needs the key 'title'"),
        ('title = "A"\nmaximized_pane = "left"', "maximized_pane must be one of"),
        ('title = "A"\nvisible_plots = ["pie"]', "visible_plots may only hold"),
        ('title = "A"\nvisible_plots = []', "needs a view_name"),
        ('title = "A"\ndisplay_options = { probe_index = 9999 }', "probe_index must be between"),
        ('title = "A"\ndisplay_options = { hidden_layers = "cloud" }', "hidden_layers must be a list"),
    ],
)
def test_an_invalid_scene_is_named_in_the_error(tmp_path, keys, expected_text):
    (path := tmp_path / "lecture.bvdesk").write_text(f'[[scenes]]\ntitle = "Valid"\n[[scenes]]\n{keys}')
    with pytest.raises(InputError, match=f"Scene 2: .*{expected_text}"):
        load_project(path)
