import numpy as np
import pytest

from bvdesk import Sweep
from bvdesk.analysis.model_selection import diagnose_points, select_models, select_representative_points
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import Diagnosis
from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.reporting.notes import format_result_notes
from tests.analysis.builders import create_synthetic_plan


@pytest.mark.parametrize("seed", range(20))
def test_opening_example_has_a_u_shaped_error_with_underfit_and_overfit_ranges(seed):
    plan = create_plan(OPENING_EXAMPLE.changed(seed=seed))
    result = run_sweep(plan)
    errors, _ = result.get_series(lambda point: point.test_error)
    diagnoses = diagnose_points(result)
    assert diagnoses[:4] == [*[Diagnosis.UNDER] * 3, Diagnosis.RIGHT]
    assert set(diagnoses[8:]) == {Diagnosis.OVER}
    assert (np.diff(errors[5:]) > 0).all() and 1.5 * errors.min() < errors[-1] < 2 * errors[0]
    assert not any(point.is_unresolved("variance") for point in result.sweep_points)
    assert not format_result_notes(plan, result)


@pytest.mark.parametrize(
    ("family", "most_flexible", "get_simplest"), [("polynomial", 15, min), ("neighbors", 1, max)]
)
def test_each_selection_method_follows_its_definition(family, most_flexible, get_simplest):
    result = run_sweep(create_plan(OPENING_EXAMPLE.changed(family=family)))
    test_errors, _ = result.get_series(lambda point: point.test_error)
    cv_errors, standard_errors = result.get_series(lambda point: point.cv_error)
    values, best_index = result.values, np.nanargmin(cv_errors)
    threshold = cv_errors[best_index] + standard_errors[best_index]
    assert {selection.method: selection.point.value for selection in select_models(result)} == {
        "train_error": most_flexible,
        "cv_error": values[best_index],
        "one_standard_error": get_simplest(values[cv_errors <= threshold]),
        "optimum": values[test_errors.argmin()],
    }


def test_representative_points_bracket_the_optimum():
    underfit, best, overfit = select_representative_points(run_sweep(create_plan(OPENING_EXAMPLE)))
    assert underfit.value < best.value < overfit.value
    assert underfit.terms["bias2"].value > best.terms["bias2"].value
    assert overfit.terms["variance"].value > best.terms["variance"].value


def test_sweep_of_a_data_parameter_has_no_diagnoses_or_selections():
    result = run_sweep(create_synthetic_plan(sweep=Sweep("noise", (0.1, 0.2))))
    assert diagnose_points(result) == select_models(result) == []
