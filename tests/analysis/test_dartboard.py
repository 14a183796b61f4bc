import numpy as np

from bvdesk.analysis.dartboard import BOARD_KINDS, compute_darts, create_board_plan, stream_board_models
from bvdesk.analysis.planning import create_plan
from bvdesk.experiment.experiment import OPENING_EXAMPLE

PROBES = (150, 50)


def select_boards(**settings):
    plan = create_board_plan(create_plan(OPENING_EXAMPLE.changed(repeats=50, **settings)))
    return next(stream_board_models(plan, PROBES))


def test_the_darts_of_the_four_boards_have_the_bias_and_variance_that_their_titles_state():
    darts = np.array([compute_darts(model.point, PROBES) for model in select_boards()])
    offsets, spreads = np.hypot(*darts.mean(axis=1).T), np.hypot(*darts.std(axis=1).T)
    for values, is_high in zip((offsets, spreads), np.transpose(BOARD_KINDS), strict=True):
        assert values[is_high].min() > 1.5 * values[~is_high].max()


def test_no_model_is_an_example_of_high_bias_if_every_model_is_unbiased():
    assert select_boards(function="0*x + 1")[2:] == [None, None]
