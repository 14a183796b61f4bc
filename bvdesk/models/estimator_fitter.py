"""Fitting a copy of the user's estimator to one training set, in the user's own columns and labels."""

import copy
import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
import sklearn
from numpy.typing import NDArray

from bvdesk.models.sklearn_members import get_member_weights, predict_members
from bvdesk.utils.array_types import Floats, Ints
from bvdesk.utils.errors import InputError

SEED_PARAMETER = "random_state"


class EstimatorInputs(Protocol):
    def convert_points(self, x: Floats, training_x: Floats) -> Any:
        """Return the estimator's X for the points `x` (points, columns), given its training set."""


@dataclass(frozen=True, eq=False)
class IndexedInputs:
    """The only column of x holds row indices into `data`, so that can be a DataFrame, sparse or text."""

    data: Any
    is_pairwise: bool  # `data` is a square matrix of kernel values or distances

    def convert_points(self, x: Floats, training_x: Floats) -> Any:
        rows = x[:, 0].astype(np.intp)
        if isinstance(self.data, list):
            return [self.data[row] for row in rows.tolist()]
        if type(self.data) is np.ndarray and self.data.flags.c_contiguous:
            selection = self.data.take(rows, axis=0)  # faster than indexing, but only for this layout
        else:
            selection = _get_positional_indexer(self.data)[rows]
        if self.is_pairwise:
            return _get_positional_indexer(selection)[:, training_x[:, 0].astype(np.intp)]
        return selection


def _get_positional_indexer(data: Any) -> Any:
    return getattr(data, "iloc", data)  # pandas alone indexes by label


@dataclass(frozen=True)
class GeneratedInputs:
    """Maps x from [−1, 1] to the generator's `domain`."""

    domain: tuple[float, float]

    def convert_points(self, x: Floats, training_x: Floats) -> Floats:
        low, high = self.domain
        return (low + high) / 2 + x * ((high - low) / 2)


class Template(NamedTuple):
    """An unfitted estimator with one of the swept values."""

    estimator: Any
    seeded_parts: list[Any]  # the estimators within `estimator` whose `random_state` each fit sets
    description: str  # such as "Ridge with alpha = 0.1"
    is_composite: bool  # it has other estimators as parameters, as a Pipeline does
    has_only_scalars: bool  # as attributes, so a shallow copy shares no mutable state

    def create_estimator(self, seed: int) -> Any:
        """Return a seeded copy. This is several times as fast as `clone`, which inspects signatures."""
        if self.has_only_scalars and not self.seeded_parts:
            return copy.copy(self.estimator)
        estimator, seeded_parts = copy.deepcopy((self.estimator, self.seeded_parts))
        for index, part in enumerate(seeded_parts):  # equal seeds would make an ensemble's members identical
            setattr(part, SEED_PARAMETER, (seed + index) % 2**31)
        return estimator


class Query(NamedTuple):
    x: Floats  # (…, points, columns)
    is_by_member: bool = False  # asks an averaging ensemble for the prediction of each member


class FitTask(NamedTuple):
    value: float  # of the swept parameter
    x: Floats  # (rows, columns)
    y: NDArray[Any]  # (rows,): numbers or class indices
    seed: int
    queries: Sequence[Query]


class FitResult(NamedTuple):
    predictions: list[Floats]  # for each query: (channels, points), or (channels, members, points)
    warnings: dict[str, str]  # the first message by category name


def create_template(estimator: Any, changes: Mapping[str, object], description: str) -> Template:
    """Return a clone of `estimator` with the parameters `changes`, which seeding leaves as they are."""
    with _report_failure(f"Cannot create {description}"):
        clone = sklearn.clone(estimator).set_params(**sklearn.clone(dict(changes), safe=False))
        parameters = clone.get_params()
    owner_names = [
        owner_name
        for name in parameters
        for owner_name, _, own_name in [name.rpartition("__")]
        if own_name == SEED_PARAMETER and name not in changes
    ]
    if owner_names == [""] and type(clone).__module__.startswith("sklearn."):
        # It then draws from the seeded global generator. Constructing its own takes a tenth of a small fit.
        clone.random_state, owner_names = None, []
    is_composite = any(hasattr(value, "get_params") for value in parameters.values())
    has_only_scalars = all(isinstance(value, str | int | float | None) for value in vars(clone).values())
    seeded_parts = [parameters[name] if name else clone for name in owner_names]
    return Template(clone, seeded_parts, description, is_composite, has_only_scalars)


@dataclass(frozen=True, eq=False)
class EstimatorFitter:
    templates: Mapping[float, Template]  # by swept value
    inputs: EstimatorInputs
    classes: NDArray[Any] | None  # the user's labels, ascending; None in regression
    uses_probabilities: bool  # if not, a classifier is judged by `predict`, which may apply its own threshold
    config: Mapping[str, Any] = field(default_factory=sklearn.get_config)  # a worker has the default one
    _validated_values: set[float] = field(default_factory=set)

    @property
    def channel_count(self) -> int:
        return 1 if self.classes is None else len(self.classes)

    @property
    def libraries(self) -> tuple[str, ...]:
        """The modules of scikit-learn that a worker imports before it takes a task."""
        estimators = [template.estimator for template in self.templates.values()]
        parts = [*estimators, *estimators[0].get_params().values()]
        modules = {type(part).__module__ for part in parts}
        return __name__, *sorted(module for module in modules if module.startswith("sklearn."))

    def get_prediction_shape(self, value: float, query: Query) -> tuple[int, ...]:
        """Return the shape of an entry of `FitResult.predictions`."""
        if not query.is_by_member:
            return self.channel_count, query.x.shape[-2]
        template = self.templates[value]
        with _report_failure(f"Cannot count the members of {template.description}"):
            return self.channel_count, len(get_member_weights(template.estimator)), query.x.shape[-2]

    def run_task(self, task: FitTask) -> FitResult:
        """Fit and predict. Raise `InputError`, with the value and the cause, if the estimator fails.

        This seeds NumPy's global generator: see `preserve_global_generator`.
        """
        if self.classes is not None and (task.y == task.y[0]).all():  # many classifiers refuse a single class
            shapes = (self.get_prediction_shape(task.value, query) for query in task.queries)
            return FitResult([self._encode_classes(np.full(shape[1:], task.y[0])) for shape in shapes], {})
        with warnings.catch_warnings(record=True, action="always") as records, self._create_fit_context(task):
            predictions = self._answer_queries(self._fit_estimator(task), task)
        messages = {record.category.__name__: str(record.message) for record in reversed(records)}
        return FitResult(predictions, messages)

    def fit_estimator(self, value: float, x: Floats, y: Floats, seed: int) -> Any:
        """Return the fitted estimator. The arguments are as in `FitTask`."""
        task = FitTask(value, x, y, seed, queries=())
        with preserve_global_generator(), self._create_fit_context(task):
            return self._fit_estimator(task)

    @contextmanager
    def _create_fit_context(self, task: FitTask) -> Iterator[None]:
        template, config = self.templates[task.value], dict(self.config)
        if task.value in self._validated_values:
            config["skip_parameter_validation"] = True
            # The fit to all rows checks the user's data, but not what one step passes to the next.
            config["assume_finite"] |= not template.is_composite
        # For what `get_params` does not show, such as the `KFold(shuffle=True)` of a `LassoCV`.
        np.random.seed(task.seed)  # noqa: NPY002
        with (
            _report_failure(f"{template.description} failed on a training set of {len(task.y):,} rows"),
            sklearn.config_context(**config),
        ):
            yield
        self._validated_values.add(task.value)

    def _fit_estimator(self, task: FitTask) -> Any:
        estimator = self.templates[task.value].create_estimator(task.seed)
        y = task.y.copy() if self.classes is None else self.classes[task.y.astype(np.intp)]
        estimator.fit(self.inputs.convert_points(task.x, task.x), y)
        return estimator

    def _answer_queries(self, estimator: Any, task: FitTask) -> list[Floats]:
        predictions: dict[int, Floats] = {}
        for is_by_member, predict in ((False, self._predict), (True, self._predict_members)):
            # One call for all points: with a small model, most of its time is the validation of the input.
            points = {index: x for index, (x, flag) in enumerate(task.queries) if flag == is_by_member}
            if points:
                x = np.concatenate(list(points.values()))
                outputs = predict(estimator, self.inputs.convert_points(x, task.x))
                if outputs.shape[-1] != len(x):
                    raise ValueError(f"it gives {outputs.shape[-1]:,} predictions for {len(x):,} rows")
                if not np.isfinite(outputs).all():
                    raise ValueError("a prediction is NaN or infinite")
                stops = itertools.accumulate(map(len, points.values()), initial=0)
                for index, (start, stop) in zip(points, itertools.pairwise(stops), strict=True):
                    predictions[index] = outputs[..., start:stop]
        return [predictions[index] for index in range(len(task.queries))]

    def _predict_members(self, estimator: Any, data: Any) -> Floats:
        predictions = predict_members(estimator, data)
        return predictions[None] if self.classes is None else self._add_absent_classes(estimator, predictions)

    def _predict(self, estimator: Any, data: Any) -> Floats:
        """Return the predictions (channels, points) of the fitted `estimator` for its input `data`."""
        if self.classes is None:
            return np.asarray(estimator.predict(data), dtype=float).reshape(1, -1)
        if self.uses_probabilities:
            return self._add_absent_classes(estimator, np.asarray(estimator.predict_proba(data)))
        return self._encode_classes(self._find_classes(estimator.predict(data)))

    def _add_absent_classes(self, estimator: Any, probabilities: Floats) -> Floats:
        """Map `probabilities` (…, classes of `estimator`) to (channels, …)."""
        predictions = np.zeros((self.channel_count, *probabilities.shape[:-1]))
        predictions[self._find_classes(estimator.classes_)] = np.moveaxis(probabilities, -1, 0)
        return predictions

    def _find_classes(self, labels: Any) -> NDArray[np.intp]:
        """Return the index in `classes` of each of `labels`."""
        assert self.classes is not None
        labels = np.ravel(np.asarray(labels))
        indices: Ints = np.searchsorted(self.classes, labels).clip(max=len(self.classes) - 1)
        if len(unknown_labels := labels[self.classes[indices] != labels]):
            raise ValueError(f"it predicts {unknown_labels[0]}, which is not a class of y")
        return indices

    def _encode_classes(self, indices: NDArray[np.intp]) -> Floats:
        return np.equal.outer(np.arange(self.channel_count), indices).astype(float)


@contextmanager
def _report_failure(subject: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(f"{subject}. {type(error).__name__}: {error}", "estimator") from error


@contextmanager
def preserve_global_generator() -> Iterator[None]:
    """Restore NumPy's global generator, which each fit seeds. Once for each fit would be too slow."""
    state = np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
