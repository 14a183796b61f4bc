import pickle

import numpy as np
import pytest

from bvdesk import InputError, Sweep
from bvdesk.analysis.error_map import create_error_map_plan, stream_error_map
from tests.analysis.builders import compute_current_point, create_synthetic_plan


@pytest.mark.parametrize("family", ["polynomial", "linear", "tree"])
def test_cell_equals_a_run_at_its_settings(family):
    plan = create_error_map_plan(create_synthetic_plan(family=family, repeats=10))
    first_map, *_, last_map = stream_error_map(pickle.loads(pickle.dumps(plan)))
    assert np.isnan(first_map.layers["error"]).any() and not first_map.is_complete
    assert np.isfinite(last_map.layers["error"]).all() and last_map.is_complete
    settings = {plan.base.parameter.name: plan.base.values[4], plan.regularizer.name: plan.strengths[2]}
    point = compute_current_point(plan.base.with_settings(**settings))
    expected = {"error": point.test_error, **point.terms}
    for name, layer in last_map.layers.items():
        assert layer[4, 2] == pytest.approx(expected[name].value)


def test_cache_key_ignores_the_current_cell_but_not_the_data():
    def get_cache_key(**changes):
        return create_error_map_plan(create_synthetic_plan(penalty="ridge", **changes)).cache_key

    assert get_cache_key() == get_cache_key(degree=9, strength=1, sweep=Sweep("strength"))
    assert get_cache_key() != get_cache_key(noise=1)


def test_family_without_a_regularizer_is_rejected():
    with pytest.raises(InputError, match="no regularizer"):
        create_error_map_plan(create_synthetic_plan(family="neighbors"))
