import numpy as np
import pytest
from scipy.optimize import linprog

from bvdesk.teaching.shattering import (
    Line,
    ShatteringExercise,
    count_separable_labelings,
    find_separating_line,
    list_labelings,
)


@pytest.mark.parametrize("point_count", range(1, 7))
def test_the_count_of_separable_labelings_follows_cover_s_formula(point_count):
    assert count_separable_labelings(point_count) == point_count**2 - point_count + 2


def test_a_line_is_found_exactly_when_a_linear_program_finds_one():
    random_sets = np.random.default_rng(0).uniform(-0.9, 0.9, (5, 4, 2))
    for points in (*random_sets, np.array([[-0.5, -0.5], [0, 0], [0.5, 0.5]])):
        for labeling in list_labelings(len(points)):
            constraints = np.where(labeling, -1, 1)[:, None] * np.column_stack([points, np.ones(len(points))])
            is_feasible = linprog([0, 0, 0], constraints, -np.ones(len(points)), bounds=(None, None)).success
            line = find_separating_line(points, labeling)
            assert (line is not None) == is_feasible
            assert line is None or line.classify_points(points) == labeling


@pytest.mark.parametrize(("point_count", "expected_count"), [(3, 8), (4, 14)])
def test_solving_each_target_in_turn_completes_the_exercise(point_count, expected_count):
    exercise = ShatteringExercise(point_count)
    for _ in range(2 ** (point_count - 1)):  # each solution also settles its complement
        exercise.solve_target()
        exercise.select_next_target()
    assert exercise.is_complete and exercise.separated_count == expected_count


def test_a_line_counts_in_either_direction_until_a_point_moves():
    for start, end in np.array([[[-1, 0], [1, 0]], [[1, 0], [-1, 0]]]):
        exercise = ShatteringExercise(3)
        exercise.select_target(tuple((exercise.points[:, 1] > 0).tolist()))
        exercise.move_line(Line.from_points(start, end))
        exercise.submit_line()
        assert exercise.line.classify_points(exercise.points) == exercise.target
        assert exercise.separated_count == 2
    exercise.move_point(0, np.zeros(2))
    assert exercise.outcomes == {}
