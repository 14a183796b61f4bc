import pytest

from tests.ui.input_events import get_control, type_text


def test_the_noise_term_scales_with_the_noise_variance(window, wait_until_idle):
    window.state.open_view("cross-terms")
    noise_terms = []
    for sigma in ("0.5", "2"):
        type_text(get_control(window, "noise").line_edit, sigma)
        wait_until_idle(window)
        noise_terms.append(window.plot_area.view_stack.current_view.table.item(1, 3).value)
    assert noise_terms[1] == pytest.approx(16 * noise_terms[0])
    assert noise_terms[0] == pytest.approx(0.25, rel=0.4)
