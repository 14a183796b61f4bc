from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.state.tour import TOUR_SCENES, Tour


def test_the_tour_builds_up_the_picture_and_then_restores_the_previous_state(state):
    state.update_settings(degree=1)
    state.open_view("numbers")
    expected, tour, steps = state.capture_scene("Before"), Tour(state), []
    tour.start()
    for _ in TOUR_SCENES:
        steps.append((state.display_options.training_set_index, state.restrictions.hides_verdict_bar))
        tour.step_by(1)
    assert steps == [(0, True), (1, True), (None, True), (None, False)]
    assert tour.index is None and state.capture_scene("Before") == expected


def test_other_data_ends_the_tour_and_is_kept(state):
    tour = Tour(state)
    tour.start()
    state.update_settings(data=ClassGenerator())
    assert tour.index is None and state.experiment.data == ClassGenerator()
    assert not (state.maximized_pane or state.display_options.hidden_layers)
    assert not state.restrictions.hides_verdict_bar


def test_undo_ends_the_tour(state):
    expected, tour = state.capture_scene("Before"), Tour(state)
    tour.start()
    state.undo()
    assert tour.index is None and state.capture_scene("Before") == expected
