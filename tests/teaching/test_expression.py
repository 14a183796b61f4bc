import pytest

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.generator import Generator
from bvdesk.teaching.expression import parse_expression
from bvdesk.teaching.quantities import QuantityReader

GRID_EXPERIMENT = Experiment(repeats=2000, data=Generator(inputs="grid", size=20, noise=0.5))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("noise", 0.25),
        ("noise(noise=2)", 4),
        ("variance(degree=0)", 0.25 / 20),
        ("bias2(degree=0)", 0.5),
        ('variance(family="neighbors", k=4)', 0.25 / 4),
        ("freedom(degree=size / 4)", 6),
        ("highest(degree) - lowest(degree) + abs(-1)", 16),
        ("best(noise=0.5, function='x^2')", 2),
    ],
)
def test_quantities_match_closed_forms(text, expected):
    assert parse_expression(text).evaluate_quantity(
        QuantityReader(GRID_EXPERIMENT, Evaluator())
    ) == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 < 2 < 3", True),
        ("1 < 3 < 2", False),
        ("not (1 > 2 or 2 > 3) and 1 != 2", True),
        ("near(1.05, 1, 0.1)", True),
        ("near(1.2, 1, 0.1)", False),
        ("rises(degree) and falls(train_error)", True),
        ("rises(test_error) or falls(test_error)", False),
        ("always(degree > 0)", False),
        ('verdict(degree=0) == "underfitting"', True),
    ],
)
def test_conditions_evaluate_to_the_expected_boolean(text, expected):
    assert (
        parse_expression(text).evaluate_condition(
            QuantityReader(GRID_EXPERIMENT.changed(repeats=50), Evaluator())
        )
        is expected
    )
