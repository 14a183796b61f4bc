"""Properties of every experiment. As in all tests, a warning is an error."""

import ast
import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bvdesk import InputError, load
from bvdesk.analysis.coefficients import stream_coefficient_path
from bvdesk.analysis.error_map import create_error_map_plan, stream_error_map
from bvdesk.analysis.remedies import evaluate_remedies
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.regularization import L1_RATIO, STRENGTH
from bvdesk.models.family import DataShape, Hyperparameters
from bvdesk.models.registry import FAMILIES
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.reporting.final_model import format_final_equation
from bvdesk.reporting.notes import format_cautions
from bvdesk.reporting.report import Report
from bvdesk.reporting.script import generate_script
from tests.analysis.builders import compute_plan_verdict, create_table, create_table_plan
from tests.robustness.strategies import (
    NUMERIC_COLUMNS,
    all_sources,
    create_case_plan,
    create_tables,
    experiment_cases,
    table_sources,
)

# Listed here instead of derived from the families, so that a lost capability fails a test.
FAMILIES_WITH_EQUATION = {"polynomial", "linear"}
FAMILIES_WITHOUT_COEFFICIENTS = {
    "neighbors",
    "tree",
    "forest",
    "boosting",
    "histogram-boosting",
    "svm",
    "network",
}
FAMILIES_WITHOUT_REGULARIZER = {"neighbors"}

all_cases = experiment_cases(all_sources)
fewer_examples = settings(max_examples=settings().max_examples // 8)


def compute_errors(experiment, columns):
    """Return every term and error at each swept value, shape (value_count, quantity_count)."""
    return np.array(
        [
            [
                *(term.value for term in point.terms.values()),
                *(error.value for error in (point.train_error, point.test_error, point.fit.train_error)),
                point.cv.error.value if point.cv else 0,
            ]
            for point in run_sweep(create_case_plan(experiment, columns)).sweep_points
        ]
    )


def round_trip_json(report):
    """Return the report's dict after JSON encoding, which raises ValueError on NaN or infinity."""
    return json.loads(json.dumps(report.as_dict(), allow_nan=False))


def has_single_class(plan):
    return bool(plan.loss.class_count) and len(np.unique(plan.dataset.y)) == 1


@given(all_cases)
def test_results_are_finite_and_the_terms_sum_to_the_error(case):
    plan = create_case_plan(*case)
    result = run_sweep(plan)
    report = Report(plan, result, cautions=tuple(format_cautions(plan, create_tables(case[1]))))
    assert round_trip_json(report)["parameter"] in repr(report)
    for point in result.sweep_points:
        assert all(term.value >= 0 for name, term in point.terms.items() if name != "net_variance")
        assert np.isfinite([point.fit.curve.sum(), point.predictions.mean.sum()]).all()
        # With a ground truth the test error is estimated separately, so it agrees only in expectation.
        if not point.has_ground_truth:
            total = sum(term.value for term in point.terms.values())
            assert total == pytest.approx(point.test_error.value, 1e-9, 1e-12 * point.baseline.value)


@given(all_cases)
def test_coefficients_equation_and_script_are_finite_wherever_they_are_defined(case):
    plan = create_case_plan(*case)
    if plan.family.name in FAMILIES_WITHOUT_COEFFICIENTS or any(
        map(has_single_class, plan.split_by_dataset())
    ):
        with pytest.raises(InputError, match="no coefficients"):
            next(stream_coefficient_path(plan))
    else:
        (path,) = stream_coefficient_path(plan)
        for array in (path.coefficients, path.intercept, path.degrees_of_freedom, path.penalty):
            assert len(array) == len(plan.values) and np.isfinite(array).all()

    equation = format_final_equation(plan)
    if (
        plan.family.name in FAMILIES_WITH_EQUATION
        and plan.loss.class_count <= 2
        and not has_single_class(plan)
    ):
        assert equation and not {"nan", "inf", "-inf"} & set(equation.split())
    else:
        assert equation is None

    assert ast.parse(generate_script(plan)).body


@fewer_examples
@given(all_cases)
def test_verdict_remedies_and_error_map_are_finite_wherever_they_are_defined(case):
    plan = create_case_plan(*case)
    *_, ranking = evaluate_remedies(plan, create_tables(case[1]))
    report = Report(plan, run_sweep(plan), compute_plan_verdict(plan), remedy_ranking=ranking)
    assert ranking.is_complete and round_trip_json(report)["remedies_summary"] in repr(report)

    if plan.family.name in FAMILIES_WITHOUT_REGULARIZER:
        with pytest.raises(InputError, match="no regularizer"):
            create_error_map_plan(plan)
    else:
        map_plan = create_error_map_plan(plan)
        extreme_strengths = map_plan.strengths[0], map_plan.strengths[-1]
        *_, error_map = stream_error_map(replace(map_plan, strengths=extreme_strengths))
        assert [np.isfinite(layer).all() for layer in error_map.layers.values()] == [True] * 3


# Scaling by a power of two is exact, so ties are preserved and even an ill-conditioned fit must agree.
@given(
    experiment_cases(table_sources(NUMERIC_COLUMNS), ("none", "ridge", "lasso")),
    st.sampled_from([2.0**-30, 4.0, 2.0**30]),
)
def test_scaling_y_scales_every_error_by_the_square(case, factor):
    experiment, columns = case
    scaled_experiment = experiment
    if experiment.regularization.penalty == "lasso":
        factor = 4.0
        experiment = experiment.changed(strength=min(experiment.regularization.strength, 1))
        scaled_experiment = experiment.changed(strength=experiment.regularization.strength * factor)
        if (sweep := experiment.sweep).parameter == "strength":
            scaled_sweep = replace(sweep, values=[factor * value for value in sweep.values])
            scaled_experiment = scaled_experiment.changed(sweep=scaled_sweep)
    actual = compute_errors(scaled_experiment, {**columns, "y": columns["y"] * factor}) / factor**2
    expected = compute_errors(experiment, columns)
    assume(expected.max() < 1e150)  # predictions are clipped at a fixed bound, which does not scale
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-12 * np.nanmean(np.square(columns["y"])))


@given(
    experiment_cases(
        table_sources(
            ("continuous", "tied", "binary", "multiclass"), ("continuous", "tied", "constant", "binary")
        )
    ),
    st.sampled_from([2.0**-60, 8.0, 2.0**60]),
    st.sampled_from([0, -3, 2020]),
)
def test_errors_are_invariant_to_scaling_and_shifting_x(case, factor, offset):
    experiment, columns = case
    names = [name for name in NUMERIC_COLUMNS if name in columns]
    columns |= {name: np.round(columns[name] * 2**20) / 2**20 for name in names}  # makes the shift exact
    transformed_columns = columns | {name: (columns[name] + offset) * factor for name in names}
    np.testing.assert_allclose(
        compute_errors(experiment, transformed_columns), compute_errors(experiment, columns), 1e-6, 1e-12
    )


@given(case=all_cases)
def test_experiment_round_trips_through_a_file(case, tmp_path):
    experiment, _ = case
    if experiment.table_data:
        experiment = experiment.changed(table=str(tmp_path / "données" / "table.csv"))
    save_project(Project(experiment), tmp_path / "saved.bvdesk")
    assert load(tmp_path / "saved.bvdesk") == experiment


@pytest.mark.parametrize("seed", [164, 222])
def test_more_random_features_than_rows_fit_a_binary_input(seed):
    x, y = np.resize([0] * 13 + [1] * 2, 30), np.random.default_rng(seed).normal(size=30)
    plan = create_table_plan(create_table(x=x, y=y), family="random-features", repeats=200, seed=seed)
    errors = [point.fit.train_error.value for point in run_sweep(plan).sweep_points]
    # Each fit predicts the mean of y at both values of x.
    expected = np.average([y[x == 0].var(), y[x == 1].var()], weights=[13, 2])
    assert errors == pytest.approx([expected] * len(errors))


@pytest.mark.parametrize("family", FAMILIES.values(), ids=list(FAMILIES))
@pytest.mark.parametrize("class_count", [0, 2, 7])
def test_feasible_values_are_contiguous_along_every_setting(family, class_count):
    """`Plan.filter_feasible` relies on this."""
    parameters = (*family.parameters, STRENGTH, L1_RATIO)
    row_counts, column_counts = (
        (2, 3, 10, 100, 285, 286, 2000, 2001, 2237, 20_001, 10**6),
        (1, 2, 5, 40, 2000),
    )
    shape_grid = [
        [DataShape(row_count, column_count, 0, class_count) for column_count in column_counts]
        for row_count in row_counts
    ]
    sequences = []
    for penalty, grid_index in itertools.product(family.penalties, (0, -1)):
        model = Hyperparameters(
            {parameter.name: parameter.grid[grid_index] for parameter in parameters}, penalty
        )
        for shapes in (*shape_grid, *zip(*shape_grid, strict=True)):
            sequences.append([(model, shape) for shape in shapes])
        for parameter in parameters:
            models = [model.with_value(parameter.name, value) for value in parameter.grid]
            sequences += [
                list(zip(models, itertools.repeat(shape))) for shape in itertools.chain(*shape_grid)
            ]
    for sequence in sequences:
        feasible_indices = [
            index for index, case in enumerate(sequence) if family.get_infeasibility_reason(*case) is None
        ]
        assert set(np.diff(feasible_indices)) <= {1}, sequence
