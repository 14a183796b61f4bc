from dataclasses import fields

import numpy as np
import pytest

from bvdesk import Experiment, Generator, InputError, Model, Regularization, Sweep, TableData, Validation
from bvdesk.models.registry import FAMILIES


def test_changed_updates_the_section_that_declares_each_field():
    changed = Experiment().changed(seed=4, size=9, degree=7, penalty="ridge", folds=3, visible_features=1)
    assert changed == Experiment(
        seed=4,
        data=Generator(size=9),
        model=Model(visible_features=1, degree=7),
        regularization=Regularization("ridge"),
        validation=Validation(3),
    )


def test_changed_applies_fields_to_a_section_passed_in_the_same_call():
    changed = Experiment().changed(data=TableData("a.csv"), size=9, model=Model("tree", depth=2), leaf_size=4)
    assert changed.data == TableData("a.csv", size=9)
    assert changed.model == Model("tree", depth=2, leaf_size=4)


def test_only_a_different_family_resets_the_hyperparameters():
    experiment = Experiment(model=Model(visible_features=2, degree=7))
    assert experiment.changed(family="polynomial") == experiment
    assert experiment.changed(family="tree", depth=2).model == Model("tree", 2, depth=2)


def test_no_family_parameter_shares_a_name_with_another_setting():
    sections = (Experiment, Generator, TableData, Model, Regularization, Validation)
    field_names = {field.name for section in sections for field in fields(section)}
    assert field_names.isdisjoint(
        parameter.name for family in FAMILIES.values() for parameter in family.parameters
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seed", -1),
        ("repeats", 1),
        ("repeats", 100_001),
        ("size", 1),
        ("size", 2.5),
        ("size", True),
        ("noise", -0.1),
        ("noise", float("nan")),
        ("noise", "0.3"),
        ("inputs", "sorted"),
        ("noise_kind", "pink"),
        ("domain", (1, 1)),
        ("domain", (0, float("inf"))),
        ("penalty", "l2"),
        ("strength", 0),
        ("l1_ratio", 1.5),
        ("folds", 1),
        ("shuffles", 0),
    ],
)
def test_an_invalid_value_raises_an_error_that_names_its_field(name, value):
    with pytest.raises(InputError, match=name) as raised:
        Experiment().changed(**{name: value})
    assert raised.value.field == name


def test_numpy_scalars_are_converted_to_built_in_numbers():
    data = Generator(size=np.int64(12), noise=np.float32(0.5))
    assert (type(data.size), type(data.noise), data) == (int, float, Generator(size=12, noise=0.5))


@pytest.mark.parametrize("values", [(), range(501)])
def test_a_sweep_has_a_limited_number_of_values(values):
    with pytest.raises(InputError, match="1 to 500 values"):
        Sweep("degree", values)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": "y", "features": ("y",)}, "cannot also be a feature"),
        ({"features": ("x", "x")}, "twice"),
        ({"rows_by": "id"}, "rows_by needs"),
        ({"test_table": "a\0"}, "null character"),
    ],
)
def test_contradictory_table_settings_are_rejected(keys, message):
    with pytest.raises(InputError, match=message):
        TableData("a.csv", **keys)
