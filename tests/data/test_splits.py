import itertools

import numpy as np
import pytest

from bvdesk import InputError, Validation
from bvdesk.data.splits import assign_error_blocks, draw_disjoint_pair, generate_folds, get_max_pair_size
from tests.analysis.builders import create_table, create_table_plan


def create_keyed_dataset(seed, rows):
    """Return a dataset and each row's key: unequal groups or tied times, in random order."""
    rng = np.random.default_rng(seed)
    key = rng.geometric(0.08, 150)
    table = create_table(x=rng.random(150), y=rng.random(150), key=key)
    dataset = create_table_plan(table, rows=rows, rows_by=None if rows == "independent" else "key").dataset

    return dataset, np.arange(150) if rows == "independent" else key[dataset.row_numbers - 1]


@pytest.mark.parametrize("rows", ["independent", "grouped"])
@pytest.mark.parametrize("seed", range(5))
def test_pair_and_its_test_set_share_no_row_or_group(seed, rows):
    dataset, key = create_keyed_dataset(seed, rows)
    for index, size in itertools.product(range(20), (2, get_max_pair_size(dataset))):
        first, second, test = draw_disjoint_pair(dataset, size, seed, index)
        assert len(set(first)) == len(set(second)) == size and len(test)
        for left, right in itertools.combinations((first, second, test), 2):
            assert set(key[left]).isdisjoint(key[right])


@pytest.mark.parametrize("validation", [Validation(), Validation(3, 2), Validation(leave_one_out=True)])
@pytest.mark.parametrize("rows", ["independent", "grouped"])
def test_folds_divide_no_group_and_hold_out_each_row_once_per_shuffle(rows, validation):
    dataset, key = create_keyed_dataset(0, rows)
    splits = list(generate_folds(dataset, validation, 0))
    assert (np.bincount(np.concatenate([test for _, test in splits])) == validation.shuffles).all()
    for train, test in splits:
        assert len(train) + len(test) == 150 and set(key[train]).isdisjoint(key[test])


def test_error_blocks_divide_no_group():
    dataset, key = create_keyed_dataset(0, "grouped")
    assert len(set(zip(key, assign_error_blocks(dataset, 20, 0), strict=True))) == len(set(key))


@pytest.mark.parametrize("seed", range(5))
def test_ordered_rows_are_predicted_only_from_earlier_rows(seed):
    dataset, time = create_keyed_dataset(seed, "ordered")
    splits = list(generate_folds(dataset, Validation(), seed))
    assert len(splits) == 5
    for index in range(10):
        first, second, test = draw_disjoint_pair(dataset, get_max_pair_size(dataset), seed, index)
        assert set(first).isdisjoint(second)
        splits += [(first, test), (second, test)]
    for train, test in splits:
        assert time[train].max() < time[test].min()


def test_test_set_is_not_empty_when_most_rows_share_the_last_time():
    time = np.minimum(np.arange(100) // 4, 2)
    dataset = create_table_plan(
        create_table(x=np.arange(100), y=time, t=time), rows="ordered", rows_by="t"
    ).dataset

    first, second, test = draw_disjoint_pair(dataset, get_max_pair_size(dataset), 0, 0)
    assert (sorted([*first, *second]), sorted(test)) == (list(range(8)), list(range(8, 100)))


@pytest.mark.parametrize(
    ("rows", "message"), [("grouped", "too few groups"), ("ordered", "too few different")]
)
def test_two_groups_or_times_are_rejected(rows, message):
    with pytest.raises(InputError, match=message):
        create_table_plan(
            create_table(x=np.arange(40), y=np.arange(40), k=np.arange(40) % 2), rows=rows, rows_by="k"
        )


def test_leave_one_out_is_rejected_for_ordered_rows():
    with pytest.raises(InputError, match="later ones"):
        create_table_plan(create_table(x=np.arange(40), y=np.arange(40)), rows="ordered", leave_one_out=True)
