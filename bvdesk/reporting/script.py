"""Generates a standalone scikit-learn script that reproduces the fit to the reference training set.

User text enters the script only through `repr`, as a string literal: never in a comment, name or docstring.
"""

import textwrap
from collections.abc import Iterator

import numpy as np

from bvdesk.analysis.fitting import create_reference_batch, fit_rows
from bvdesk.analysis.plan import Plan
from bvdesk.data.random_streams import RandomStream
from bvdesk.data.regression_source import TAIL_DEGREES
from bvdesk.data.scaler import FENCE_IQRS, Scaler
from bvdesk.data.source import TrueFunction
from bvdesk.reporting.formula_source import generate_formula_source
from bvdesk.utils.errors import InputError

_GENERATOR_TEMPLATE = '''\
"""{label}, fitted to the training set that bvdesk shows."""

{imports}

SEED, SIZE, INPUTS, NOISE = {seed}, {size}, {input_count}, {noise!r}
LOW, HIGH = {low!r}, {high!r}


def true_function(X):
    return {formula}


def in_domain(unit):
    """Inputs are drawn, and given to the model, on [-1, 1]."""
    return np.clip(LOW + (unit + 1) * ((HIGH - LOW) / 2), LOW, HIGH)


def uniform(stream, *shape):
    return np.random.default_rng([stream, SEED]).random(shape)


{input_source}
u, v = uniform({noise_stream}, 2, SIZE)
{noise_source}
X = in_domain(unit)
y = true_function(X) + NOISE * scatter

{model}
model.fit(unit{subset}, y)


def predict(X):
    """X has a row for each point and a column for each input."""
    unit = 2 * (np.asarray(X, dtype=float) - LOW) / (HIGH - LOW) - 1
    return model.predict(unit{subset})


fresh = np.random.default_rng(0).uniform(LOW, HIGH, (10_000, INPUTS))
print("Training error of this fit:", np.mean((model.predict(unit{subset}) - y) ** 2))  # bvdesk: {error:.6g}
print("Test error of this fit:", np.mean((predict(fresh) - true_function(fresh)) ** 2) + NOISE**2)
'''
_INPUT_SOURCES = {
    "random": f"unit = 2 * uniform({RandomStream.INPUTS}, SIZE, INPUTS) - 1",
    "stratified": (
        f"order, offset = uniform({RandomStream.INPUTS}, 2, SIZE, INPUTS)\n"
        "unit = 2 * (np.argsort(order, axis=0) + offset) / SIZE - 1  # one point in each equal slice"
    ),
    "grid": (
        f"order = np.argsort(np.random.default_rng([{RandomStream.TEST_POINTS}, 0]).random((INPUTS, SIZE)))\n"
        "unit = np.linspace(-1, 1, SIZE)[order.T]  # each input takes every value of the grid once"
    ),
}
_NORMAL_SOURCE = "scatter = np.sqrt(-2 * np.log(1 - u)) * np.cos(2 * np.pi * v)  # standard normal"
_NOISE_SOURCES = {
    "gaussian": _NORMAL_SOURCE,
    "heavy-tailed": (
        f"scatter = np.sqrt({TAIL_DEGREES - 2} * ((1 - u) ** (-2 / {TAIL_DEGREES}) - 1))"
        " * np.cos(2 * np.pi * v)  # Student's t, with variance 1"
    ),
    "x-dependent": (
        f"{_NORMAL_SOURCE}\nscatter *= (1 + 0.8 * unit[:, 0]) / np.sqrt(1 + 0.8**2 / 3)  # grows with x"
    ),
}

# The data comes after the model, so that the code is readable without scrolling past the rows.
_DATASET_TEMPLATE = '''\
"""{label}, fitted to {row_description}."""

{imports}

TARGET = {target!r}
{preamble}COLUMNS = [
{columns}
]

{model}


def fit(X, y):
    """Returns a function that predicts from rows of COLUMNS, in their own units."""
{scaling}

    def scaled(rows):
        rows = {input_rows}
        return ({imputed_rows} - centre) / half

{fitting}


# COLUMNS, then TARGET.
ROWS = """\\
{csv_rows}
"""
table = np.loadtxt(ROWS.splitlines(), delimiter=",")
X, y = table[:, :-1], table[:, -1]
predict = fit(X, y)
print("Training error on these rows:", {loss})  # bvdesk: {error:.6g}
'''
_FIT_TEMPLATE = """\
model.fit(scaled(X), y)
return lambda rows: model.{predict_method}(scaled(rows))"""
_LOG_FIT_SOURCE = """\
model.fit(scaled(X), np.log(y))
factor = y.sum() / np.exp(model.predict(scaled(X))).sum()  # exp alone would underestimate the mean
return lambda rows: factor * np.exp(model.predict(scaled(rows)))"""
_COMPRESSION_TEMPLATE = """\
# These columns have outliers, more than {iqr_count} IQR from the quartiles. Their tails are compressed.
tailed = {columns}
q1 = np.nanquantile(X[:, tailed], 0.25, axis=0, method="lower")
q3 = np.nanquantile(X[:, tailed], 0.75, axis=0, method="higher")
is_inlier = (X[:, tailed] >= q1 - {iqr_count} * (q3 - q1)) & (X[:, tailed] <= q3 + {iqr_count} * (q3 - q1))
inliers = np.where(is_inlier, X[:, tailed], np.nan)
start, stop = np.nanmin(inliers, axis=0), np.nanmax(inliers, axis=0)

def compress(rows):
    rows, unit = np.array(rows, dtype=float), stop / 2 - start / 2
    clipped = np.clip(rows[:, tailed], start, stop)
    excess = rows[:, tailed] - clipped
    rows[:, tailed] = clipped + {tail}
    return rows
"""
_BOUNDED_TAIL_SOURCE = "excess / (1 + np.abs(excess) / unit)"
_LOGARITHMIC_TAIL_SOURCE = "np.sign(excess) * unit * np.log1p(np.abs(excess) / unit)"
_TIE_COMMENT = (
    "# scikit-learn has its own draws and its own way to break ties, so its fit can differ a little.\n"
)


def generate_script(plan: Plan) -> str:
    """Return source that defines `X`, `y`, the fitted `model`, and `predict`, which takes rows like `X`."""
    plan = plan.without_sweep()
    dataset = plan.dataset
    batch, scaler = create_reference_batch(plan)
    family_source = plan.family.generate_script(plan.hyperparameters, batch.shape, int(batch.seeds[0]))
    if family_source is None:
        raise InputError(
            f"{plan.label} has no scikit-learn equivalent, so it cannot be exported as a script."
        )
    lines = family_source.splitlines()
    imports = {line for line in lines if line.startswith(("import ", "from "))}
    model_source = "\n".join(line for line in lines if line not in imports).strip()
    if plan.family.may_break_ties_differently(batch.shape, dataset.is_scaled):
        model_source = _TIE_COMMENT + model_source
    fitted = fit_rows(plan, np.arange(dataset.row_count)[None]).predict_channels(dataset.x[None])
    common_fields = {
        "label": plan.label,
        "imports": "\n".join(["import numpy as np", *sorted(imports - {"import numpy as np"})]),
        "model": model_source,
        "error": plan.loss.compute_mean(fitted, dataset.y).item(),
    }
    # A formula is exported as the code that draws its training set; any other data is embedded.
    if (function := plan.source.true_function) is not None:
        return _GENERATOR_TEMPLATE.format(**common_fields, **_get_generator_fields(plan, function))
    return _DATASET_TEMPLATE.format(**common_fields, **_get_dataset_fields(plan, scaler))


def _get_generator_fields(plan: Plan, function: TrueFunction) -> dict[str, object]:
    generator = function.settings
    input_count, visible_count = len(plan.source.features), len(plan.dataset.column_names)
    return {
        "seed": function.seed,
        "size": generator.size,
        "input_count": input_count,
        "noise": generator.noise,
        "low": float(generator.domain[0]),
        "high": float(generator.domain[1]),
        "formula": generate_formula_source(function.formula),
        "input_source": _INPUT_SOURCES[generator.inputs],
        "noise_stream": int(RandomStream.NOISE),
        "noise_source": _NOISE_SOURCES[generator.noise_kind],
        "subset": f"[:, :{visible_count}]" if visible_count < input_count else "",
    }


def _get_dataset_fields(plan: Plan, scaler: Scaler) -> dict[str, object]:
    dataset = plan.dataset
    rows = np.column_stack([dataset.x, dataset.y]).tolist()
    predict_method = "predict_proba" if plan.loss.uses_probabilities else "predict"
    fitting = _LOG_FIT_SOURCE if plan.has_log_target else _FIT_TEMPLATE.format(predict_method=predict_method)
    return {
        "row_description": _describe_rows(plan),
        "fitting": textwrap.indent(fitting, "    "),
        "input_rows": "compress(rows)" if scaler.compressor else "np.asarray(rows, dtype=float)",
        "loss": plan.loss.script_expression,
        "target": plan.source.target.name,
        "preamble": "".join(f"{line}\n" for line in _generate_preamble(plan)),
        "columns": "\n".join(f"    {name!r}," for name in dataset.column_names),
        "scaling": textwrap.indent("\n".join(_generate_scaling_lines(plan, scaler)), "    "),
        "imputed_rows": "np.where(np.isnan(rows), mean, rows)" if np.isnan(dataset.x).any() else "rows",
        "csv_rows": "\n".join(",".join(repr(cell).removesuffix(".0") for cell in row) for row in rows),
    }


def _describe_rows(plan: Plan) -> str:
    if plan.source.has_ground_truth:
        return "the training set that bvdesk shows"
    if (row_count := plan.dataset.row_count) < plan.source.usable_row_count:
        return f"a sample of {row_count:,} rows of a table, as bvdesk read them"
    return f"the {row_count:,} usable rows of a table, as bvdesk read them"


def _generate_preamble(plan: Plan) -> Iterator[str]:
    """Yield the lines that explain how the target and the columns are encoded."""
    dataset, source = plan.dataset, plan.source
    if dataset.class_count:
        yield f"CLASSES = {list(source.target.labels)!r}  # TARGET holds indices into this list"
    if source.input_domain != (-1, 1):
        yield f"# The inputs are mapped from {list(source.input_domain)!r} to [-1, 1]."
    if any(source.features[index].kind == "date" for index in dataset.feature_indices):
        yield "# A date is a number of days since 1970-01-01."
    if dataset.indicator_count:
        yield '# A column named "feature = category" holds 1 for that category, and 0 for any other.'


def _generate_scaling_lines(plan: Plan, scaler: Scaler) -> Iterator[str]:
    """Yield the statements that define `centre`, `half` and, if values are missing, `mean`."""
    dataset = plan.dataset
    if dataset.is_scaled:
        yield "centre, half = 0, 1  # the inputs are given as they are"
        return
    inputs = "compress(X)" if scaler.compressor else "X"
    if scaler.compressor:
        columns = np.flatnonzero(np.isfinite(scaler.compressor.low)).tolist()
        tail = _BOUNDED_TAIL_SOURCE if scaler.compressor.is_bounded else _LOGARITHMIC_TAIL_SOURCE
        yield _COMPRESSION_TEMPLATE.format(columns=columns, iqr_count=FENCE_IQRS, tail=tail)
    yield f"low, high = np.nanmin({inputs}, axis=0), np.nanmax({inputs}, axis=0)"
    if scaler.compressor and not scaler.compressor.is_bounded:
        yield "low[tailed], high[tailed] = start, stop"
    yield "centre, half = low / 2 + high / 2, high / 2 - low / 2  # to map each column to [-1, 1]"
    if dataset.indicator_count:
        start = len(dataset.column_names) - dataset.indicator_count
        yield f"centre[{start}:], half[{start}:] = 0, 1  # categories stay 0 or 1"
    if redundant_columns := np.flatnonzero(np.isinf(scaler.half_range)).tolist():
        yield f"half[{redundant_columns}] = np.inf  # these columns are redundant, so they become 0"
    if np.isnan(dataset.x).any():
        yield f"mean = np.nanmean({inputs}, axis=0)  # to impute missing values"
