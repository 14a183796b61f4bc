import pytest

from bvdesk.analysis.planning import create_plan
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Experiment, Model
from bvdesk.experiment.table_data import TableData
from bvdesk.project.project import Project
from bvdesk.state.app_state import AppState
from bvdesk.state.gallery_state import GalleryState
from bvdesk.teaching.gallery_figures import FIGURES


@pytest.fixture
def state(runtime):
    """No test here needs a result, so no job runs."""
    return AppState(runtime)


@pytest.fixture
def gallery(state):
    return GalleryState(state)


def test_every_scene_is_accepted_unchanged_and_belongs_to_one_figure(state, gallery):
    for figure in FIGURES.values():
        for index, scene in enumerate(figure.scenes):
            gallery.show_figure(figure, index)
            assert (state.experiment, gallery.figure, gallery.scene_index) == (
                scene.experiment,
                figure,
                index,
            )
    experiments = [scene.experiment for figure in FIGURES.values() for scene in figure.scenes]
    assert len(set(experiments)) == len(experiments)  # or a click would leave no undo step


def test_undo_restores_the_experiment_and_the_layout_and_redo_the_caption(state, gallery):
    state.update_settings(degree=7)
    state.open_view("coefficients")
    before = state.capture_scene("Mine")
    gallery.show_figure(FIGURES["tradeoff"])
    state.undo()
    assert (state.capture_scene("Mine"), gallery.figure) == (before, None)
    state.redo()
    assert (gallery.figure, state.display_options.show_term_lines) == (FIGURES["tradeoff"], True)


def test_going_back_skips_every_figure_and_keeps_the_pins(state, gallery):
    state.update_settings(degree=7)
    state.pin_model()
    experiment = state.experiment
    for name in ("bagging", "capacity"):
        gallery.show_figure(FIGURES[name])
    assert len(state.project.pins) == 1 and "pin0" in state.display_options.hidden_layers
    state.pin_model()
    gallery.restore_previous_scene()
    assert (state.experiment, len(state.project.pins), state.visible_plots) == (experiment, 2, None)
    assert not state.display_options.hidden_layers


@pytest.mark.parametrize(
    ("changes", "is_described"),
    [({"seed": 4}, True), ({"degree": 2}, True), ({"noise": 0.1}, False), ({"family": "tree"}, False)],
)
def test_the_caption_stays_only_while_it_describes_the_experiment(state, gallery, changes, is_described):
    gallery.show_figure(FIGURES["capacity"])
    state.update_settings(**changes)
    assert state.experiment != FIGURES["capacity"].scenes[0].experiment
    assert (gallery.figure is not None) == is_described


def test_a_new_sample_carries_over_to_the_other_scenes_of_its_figure(state, gallery):
    gallery.show_figure(FIGURES["bagging"])
    state.update_settings(seed=5)
    gallery.show_figure(FIGURES["bagging"], 1)
    assert state.experiment.seed == 5


def test_a_table_does_not_inherit_the_layout_of_a_figure(state, gallery, runtime):
    options = state.display_options
    gallery.show_figure(FIGURES["three-settings"])
    table = TableData("t.csv", "y", ("x",), content=b"x,y\n1,2\n2,1\n3,5\n4,4\n5,9\n6,7\n")
    state.set_experiment(Experiment(repeats=2, data=table, model=Model(degree=1)))
    runtime.run_until_idle()
    assert (state.experiment.data.table, state.visible_plots, state.display_options) == (
        "t.csv",
        None,
        options,
    )


def test_another_document_has_no_way_back_to_the_last_one(state, gallery):
    gallery.show_figure(FIGURES["bagging"])
    state.open_project(Project())
    assert (gallery.figure, gallery.previous_scene, state.view_name) == (None, None, None)
    assert FIGURES["bagging"].find_scene_index(create_plan(OPENING_EXAMPLE)) is None
