import pytest

from bvdesk.experiment.experiment import Sweep
from bvdesk.state.panels import select_multiple_points, spread_points


@pytest.mark.parametrize("degrees", [(3, 9), (2, 3, 9, 12, 15), (0, 1, 2, 3, 15), (3, 7, 9, 11, 13, 15)])
def test_automatic_panels_are_distinct_and_include_the_ends_and_the_best(state, runtime, degrees):
    state.update_settings(sweep=Sweep("degree", degrees), repeats=20)
    runtime.run_until_idle()
    for count in (3, 4, 5):
        values = [point.value for point in spread_points(state.plot_data, count)]
        assert len(set(values)) == min(count, len(degrees)) and {degrees[0], 3, degrees[-1]} <= set(values)


def test_chosen_values_apply_only_to_their_parameter(state):
    for parameter_name, expected in (("degree", [1, 2]), ("size", [0, 1, 3, 15])):
        state.update_display_options(panel_parameter=parameter_name, panel_values=(1.0, 2.0))
        assert [point.value for point in select_multiple_points(state.plot_data)] == expected
