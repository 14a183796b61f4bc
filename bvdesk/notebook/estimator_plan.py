"""The plan of a scikit-learn estimator, on the user's X and y or on a generator."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import get_tags

from bvdesk.analysis.loss import create_loss
from bvdesk.analysis.plan import DATA_PARAMETERS, Plan
from bvdesk.analysis.planning import validate_plan
from bvdesk.data.dataset import Variable
from bvdesk.data.factory import create_source
from bvdesk.data.indexed_source import create_indexed_source
from bvdesk.data.row_selection import MIN_ROWS
from bvdesk.data.source import DataSource
from bvdesk.experiment.experiment import Experiment, Model, Sweep
from bvdesk.experiment.serialization import validate_keys
from bvdesk.experiment.table_data import TableData
from bvdesk.models.estimator import EstimatorFamily
from bvdesk.models.estimator_fitter import (
    EstimatorFitter,
    EstimatorInputs,
    GeneratedInputs,
    IndexedInputs,
    Template,
    create_template,
)
from bvdesk.models.estimator_parameter import EstimatorParameter, create_estimator_parameter
from bvdesk.tables import frames
from bvdesk.tables.read_log import format_count
from bvdesk.tables.table import MAX_MAGNITUDE
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

MAX_CLASS_COUNT = 255  # `predict_class` returns bytes


def create_estimator_plan(
    estimator: Any,
    experiment: Experiment,
    data: tuple[Any, Any, Any] | None,
    param_name: str | None,
    param_range: tuple[Any, ...] | None,
    class_loss: str | None,
) -> tuple[Plan, EstimatorFamily]:
    """Return the validated plan and its family. `data` is (X, y, groups), or None for `experiment.data`.

    `class_loss` is a classifier's default loss. The plan's `Model` has a value only if the estimator's own is
    in `param_range`.
    """
    _validate_estimator(estimator)
    is_data_swept = param_name in DATA_PARAMETERS and param_name not in estimator.get_params()
    parameter, values, templates = _create_templates(
        estimator, None if is_data_swept else param_name, param_range
    )
    first_estimator = templates[values[0]].estimator
    is_classifier = _is_classifier(first_estimator, experiment.loss)
    if any(_is_classifier(each.estimator, experiment.loss) != is_classifier for each in templates.values()):
        raise InputError("param_range mixes regressors and classifiers.", "param_range")
    if is_classifier:
        experiment = replace(experiment, loss=experiment.loss or class_loss)
    inputs: EstimatorInputs
    if data is None:
        source = create_source(experiment)
        if is_classifier != bool(source.target.labels):
            kind, generator_name = (
                ("classifier", "ClassGenerator") if is_classifier else ("regressor", "Generator")
            )
            raise InputError(f"{type(estimator).__name__} is a {kind}, so it needs a {generator_name}.", "X")
        inputs = GeneratedInputs(source.input_domain)
        classes = np.arange(len(source.target.labels)) if is_classifier else None
    else:
        inputs = IndexedInputs(_convert_to_indexable(data[0]), get_tags(first_estimator).input_tags.pairwise)
        source, classes = _create_source(inputs.data, *data[1:], is_classifier)
        grouping = {} if data[2] is None else {"rows": "grouped", "rows_by": "group"}
        experiment = replace(experiment, data=TableData("X", source.target.name)).changed(**grouping)
    loss = create_loss(experiment.loss, len(source.target.labels))
    for template in templates.values():
        if loss.uses_probabilities and not hasattr(template.estimator, "predict_proba"):
            raise InputError(
                f'loss = "{loss.name}" needs predict_proba, which {template.description} lacks.', "loss"
            )
    fitter = EstimatorFitter(templates, inputs, classes, loss.uses_probabilities)
    family = EstimatorFamily(type(estimator).__name__, parameter, fitter)
    sweep = Sweep(param_name, param_range) if is_data_swept else Sweep(parameter.name, tuple(values))
    own_value = None
    if param_name and param_range and not is_data_swept:
        own_option = estimator.get_params()[param_name]
        matches = (value for value, option in zip(values, param_range, strict=True) if option is own_option)
        own_value = next(matches, parameter.find_value(own_option))
    model = Model(family.name, None, **({} if own_value is None else {parameter.name: own_value}))
    plan = Plan(replace(experiment, model=model, sweep=sweep), source, family)
    validate_plan(plan)
    return plan, family


def _validate_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"estimator must be an instance: write {estimator.__name__}().", "estimator")
    if not all(hasattr(estimator, name) for name in ("fit", "get_params", "set_params", "__sklearn_tags__")):
        raise InputError(
            "estimator must be a scikit-learn regressor, classifier or Pipeline, or a bvdesk.Model, "
            f"not {frames.describe_argument(estimator)}. A class of your own must derive from BaseEstimator.",
            "estimator",
        )


def _create_templates(
    estimator: Any, name: str | None, options: Sequence[Any] | None
) -> tuple[EstimatorParameter, list[float], dict[float, Template]]:
    """Return the parameter, the value of each of `options`, and the estimator for each value."""
    class_name = type(estimator).__name__
    if name is None:
        parameter, values = create_estimator_parameter("estimator", [class_name])
        return parameter, values, {values[0]: create_template(estimator, {}, class_name)}
    validate_keys([name], estimator.get_params(), f"the parameters of {class_name}")
    if options is None:
        raise InputError(f"param_range must list the values of {name}.", "param_range")
    parameter, values = create_estimator_parameter(name, options)
    return (
        parameter,
        values,
        {
            value: create_template(
                estimator, {name: option}, f"{class_name} with {name} = {parameter.get_public_value(value)}"
            )
            for value, option in zip(values, options, strict=True)
        },
    )


def _is_classifier(estimator: Any, loss_name: str | None) -> bool:
    """Return whether `estimator` predicts classes. If it declares no type, a loss for classes decides."""
    name = type(estimator).__name__
    if not hasattr(estimator, "predict") or (kind := get_tags(estimator).estimator_type) not in (
        "regressor",
        "classifier",
        None,
    ):
        raise InputError(f"{name} is neither a regressor nor a classifier.", "estimator")
    return kind == "classifier" or (kind is None and loss_name is not None)


def _convert_to_indexable(data: Any) -> Any:
    if sparse.issparse(data):
        return data.tocsr()
    if isinstance(data, list | tuple):
        return list(data)
    if not len(getattr(data, "shape", ())):
        raise InputError(
            f"X must be a DataFrame, an array, a list or a generator, not {frames.describe_argument(data)}.",
            "X",
        )
    return data


def _create_source(
    data: Any, y: Any, groups: Any, is_classifier: bool
) -> tuple[DataSource, NDArray[Any] | None]:
    """Return the source, and the distinct values of `y` for a classifier."""
    row_count = len(data) if isinstance(data, list) else data.shape[0]
    if row_count < MIN_ROWS:
        raise InputError(f"X has {format_count(row_count, 'row')}; at least {MIN_ROWS} are needed.", "X")
    name, values, classes = frames.get_series_name(y), _convert_complete_vector(y, "y", row_count), None
    if is_classifier:
        classes, indices = _encode_labels(values, "y")
        if classes.dtype.kind == "f" and (classes != classes.round()).any():
            raise InputError("A classifier needs y to hold classes, but it holds continuous numbers.", "y")
        if not 2 <= len(classes) <= MAX_CLASS_COUNT:
            raise InputError(
                f"A classifier needs 2 to {MAX_CLASS_COUNT} classes, but y has {len(classes):,}.", "y"
            )
        labels = tuple(str(frames.format_label(value)) for value in classes.tolist())
        target, numbers = Variable(name, name, "category", labels), indices.astype(float)
    else:
        target, column = (
            Variable(name, name),
            frames.convert_to_column("y", values * 1 if values.dtype == bool else values),
        )
        if column.kind != "number" or (np.abs(numbers := column.values) > MAX_MAGNITUDE).any():
            raise InputError(f"A regressor needs y to hold numbers of at most {MAX_MAGNITUDE:g}.", "y")
    if groups is not None:
        groups = _encode_labels(_convert_complete_vector(groups, "groups", row_count), "groups")[1]
    names = frames.get_column_names(data) or ["X"]
    return create_indexed_source(names, _convert_to_numeric(data), target, numbers, groups), classes


def _convert_complete_vector(values: Any, argument: str, row_count: int) -> NDArray[Any]:
    vector = frames.convert_to_vector(values, argument)
    frames.validate_length(vector, argument, row_count)
    if len(positions := np.flatnonzero((vector != vector) | np.equal(vector.astype(object), np.array(None)))):
        row_text = format_count(len(positions), "row")
        raise InputError(
            f"{argument} is missing in {row_text}, first at position {positions[0]}.",
            argument,
        )
    return vector


def _encode_labels(vector: NDArray[Any], argument: str) -> tuple[NDArray[Any], NDArray[np.intp]]:
    try:
        return np.unique(vector, return_inverse=True)
    except TypeError:
        raise InputError(f"{argument} mixes values of several types.", argument) from None


def _convert_to_numeric(data: Any) -> Floats | None:
    with suppress(ValueError, TypeError):
        if (array := np.asarray(data, dtype=float)).ndim == 2 and not np.isinf(array).any():
            return array
    return None
