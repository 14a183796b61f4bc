import pytest

from bvdesk.selftest import window_checks
from bvdesk.selftest.check import run_check


def run_window_check(name, window):
    checks = window_checks.create_window_checks(window, thorough=False)
    return run_check(next(check for check in checks if check.name == name))


def test_plot_check_fails_when_the_variance_is_not_drawn(window):
    assert run_window_check("Plot", window).passed
    window.state.update_display_options(hidden_layers=frozenset({"variance"}))
    assert not run_window_check("Plot", window).passed


@pytest.mark.parametrize(("size", "should_pass"), [(2, True), (3, False)])
def test_numbers_check_passes_only_on_the_textbook_values(window, monkeypatch, size, should_pass):
    experiment = window_checks.TEXTBOOK_EXPERIMENT.changed(size=size, seed=5)
    monkeypatch.setattr(window_checks, "TEXTBOOK_EXPERIMENT", experiment)
    assert run_window_check("Numbers", window).passed == should_pass
