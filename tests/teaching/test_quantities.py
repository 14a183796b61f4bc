from bvdesk.analysis.evaluator import Evaluator
from bvdesk.experiment.experiment import Experiment
from bvdesk.teaching.quantities import QuantityReader
from bvdesk.teaching.step_settings import apply_step_settings


def test_a_table_s_terms_equal_those_of_the_plotted_sweep_even_if_it_was_not_run_before():
    settings = {"sample": "engel", "degree": 0, "values": (0, 1, 2), "repeats": 20}
    reader = QuantityReader(apply_step_settings(Experiment(), settings), Evaluator())
    terms = Evaluator().evaluate_plan(reader.plan).get_point(0).terms
    assert {name: reader.read_quantity(name) for name in terms} == {
        name: term.value for name, term in terms.items()
    }
