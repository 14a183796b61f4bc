from bvdesk.reporting.decomposition import format_equation_terms
from tests.analysis.builders import compute_current_point, create_synthetic_plan


def format_terms(**changes):
    return dict(format_equation_terms(compute_current_point(create_synthetic_plan(**changes))))


def test_equation_has_the_error_and_each_term():
    assert format_terms(function="x", inputs="grid", noise=0, degree=0) == {
        "error": "error 0.333",
        "bias2": "bias² 0.333",
        "variance": "variance 0",
        "noise": "noise 0",
    }


def test_extreme_variance_does_not_round_the_noise_to_zero():
    assert format_terms(degree=25)["noise"] == "noise 0.0900"
