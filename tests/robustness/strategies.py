"""Hypothesis strategies for small experiments. A case is (experiment, its table's columns or None)."""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.strategies import sampled_from

from bvdesk import ClassGenerator, Experiment, Generator, InputError, Model, Sweep, TableData, Validation
from bvdesk.analysis.planning import create_plan
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.class_generator import LOSS, SHAPE
from bvdesk.experiment.generator import INPUTS, NAMED_FUNCTIONS, NOISE_KIND
from bvdesk.models.registry import FAMILIES
from tests.analysis.builders import create_table

# Later grid values of these families are slow, and exercise no other code.
MAX_GRID_LENGTHS = {"forest": 4, "boosting": 6, "network": 4}
COLUMN_FACTORIES = {
    "continuous": lambda rng, row_count: rng.uniform(-1, 1, row_count),
    "tied": lambda rng, row_count: rng.integers(0, 3, row_count),
    "constant": lambda rng, row_count: np.full(row_count, 0.1),
    "outlier": lambda rng, row_count: np.r_[rng.normal(size=row_count - 1), 1e9],
    "incomplete": lambda rng, row_count: np.where(
        rng.random(row_count) < 0.3, np.nan, rng.normal(size=row_count)
    ),
    "binary": lambda rng, row_count: rng.choice(["a", "b"], row_count),
    "multiclass": lambda rng, row_count: rng.choice(list("abcde"), row_count, p=[0.6, 0.2, 0.1, 0.05, 0.05]),
}
NUMERIC_COLUMNS = ("continuous", "tied", "constant", "outlier", "incomplete")
CATEGORICAL_COLUMNS = ("binary", "multiclass")

sizes = sampled_from([12, 2, 3, 5, 8, 25, 60])
regression_generators = st.builds(
    Generator,
    function=sampled_from([*NAMED_FUNCTIONS.values(), "0", "3", "1e40*x", "1e-40*x", "x > 0.99"]),
    domain=sampled_from([(-1.0, 1.0), (0.0, 1.0), (0.5, 0.5000001)]),
    inputs=sampled_from(list(INPUTS.options)),
    size=sizes,
    noise=sampled_from([0.3, 0, 1e-12, 5, 1e50]),
    noise_kind=sampled_from(list(NOISE_KIND.options)),
    irrelevant=sampled_from([0, 0, 1, 4]),
)
class_generators = st.builds(
    ClassGenerator,
    shape=sampled_from(list(SHAPE.options)),
    size=sizes,
    overlap=sampled_from([0.16, 0.01, 2]),
    label_noise=sampled_from([0, 0.1, 0.5]),
    balance=sampled_from([0.5, 0.01, 0.99]),
    irrelevant=sampled_from([0, 0, 2]),
)


def create_tables(columns):
    return columns and LoadedTables(create_table(**columns))


def create_case_plan(experiment, columns):
    return create_plan(experiment, create_tables(columns))


@st.composite
def table_sources(draw, target_kinds, feature_kinds=tuple(COLUMN_FACTORIES)):
    """Draw a `TableData` and its columns by name. The kinds are keys of COLUMN_FACTORIES."""
    row_count = draw(sampled_from([30, 5, 6, 11, 70, 150]))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    feature_names = draw(st.lists(sampled_from(feature_kinds), min_size=1, max_size=3, unique=True))
    columns = {name: COLUMN_FACTORIES[name](rng, row_count) for name in feature_names}
    columns["y"] = COLUMN_FACTORIES[draw(sampled_from(target_kinds))](rng, row_count)
    columns["key"] = rng.integers(0, draw(sampled_from([row_count, 8, 3])), row_count)
    dependence = draw(sampled_from([None, None, "grouped", "ordered"]))
    data = TableData(
        "table.csv",
        "y",
        feature_names,
        rows=dependence,
        rows_by=dependence and draw(sampled_from(["key", None])),
        missing=draw(sampled_from(["drop", "impute"])),
        excluded=draw(sampled_from([(), (), (1, 3)])),
    )
    return data, columns


def _grid_values(parameter, family):
    return sampled_from(parameter.grid[: MAX_GRID_LENGTHS.get(family.name)])


@st.composite
def experiment_cases(draw, sources, penalties=("none", "ridge", "lasso", "elastic-net")):
    """Draw a case that `create_plan` accepts, and whose current model is feasible."""
    data, columns = draw(sources)
    is_classification = isinstance(data, ClassGenerator) or bool(columns and columns["y"].dtype.kind == "U")
    families = [
        family
        for family in FAMILIES.values()
        if (family.classifies if is_classification else family.regresses)
    ]
    family = draw(sampled_from(families))
    validations = [Validation(3), Validation(2, 2), Validation(), Validation(None, 1, True)]
    experiment = Experiment(
        seed=draw(st.integers(0, 2**63 - 1)),
        repeats=draw(sampled_from([4, 2, 3, 11])),
        data=data,
        model=Model(
            family.name,
            **{parameter.name: draw(_grid_values(parameter, family)) for parameter in family.parameters},
        ),
        validation=draw(sampled_from(validations)),
        loss=draw(sampled_from(list(LOSS.options))) if is_classification else None,
    ).changed(
        penalty=draw(sampled_from([penalty for penalty in family.penalties if penalty in penalties])),
        strength=draw(sampled_from([0.01, 1e-12, 1e-5, 1, 1e6])),
        l1_ratio=draw(sampled_from([0.5, 0, 1])),
    )
    try:
        # The default sweep includes the current model, so this also rejects an infeasible one.
        parameter = draw(sampled_from(list(create_case_plan(experiment, columns).parameters.values())))
        values = draw(st.lists(_grid_values(parameter, family), min_size=1, max_size=3))
        values = [min(value, 60) for value in values] if parameter.name == "size" else values
        experiment = experiment.changed(sweep=Sweep(parameter.name, values))
        create_case_plan(experiment, columns)
    except InputError:
        assume(False)
    return experiment, columns


all_sources = st.one_of(
    st.tuples(regression_generators, st.none()),
    st.tuples(class_generators, st.none()),
    table_sources(NUMERIC_COLUMNS),
    table_sources(CATEGORICAL_COLUMNS),
)
