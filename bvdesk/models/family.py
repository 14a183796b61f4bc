"""The `Family` interface: fit a batch of training sets at every value of a hyperparameter path."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.experiment.experiment import Model
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.models.search_space import SearchPath
from bvdesk.utils.array_types import Floats, Ints


@dataclass(frozen=True)
class Hyperparameters:
    """The values of a family's parameters, `strength` and `l1_ratio`, and the name of the penalty."""

    values: Mapping[str, float]
    penalty: str = "none"

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def with_value(self, name: str, value: float) -> Hyperparameters:
        return Hyperparameters({**self.values, name: value}, self.penalty)


@dataclass(frozen=True)
class DataShape:
    """The size of one training set. The last `indicator_count` columns are 0/1 category codes."""

    row_count: int
    column_count: int
    indicator_count: int = 0
    class_count: int = 0  # 0 in regression

    @property
    def score_count(self) -> int:
        """The number of model outputs at each point: 1, except with more than two classes."""
        return self.class_count if self.class_count > 2 else 1

    @property
    def cell_count(self) -> int:
        return self.row_count * self.column_count

    @property
    def estimator_suffix(self) -> str:
        """The suffix of the scikit-learn class name for this task."""
        return "Classifier" if self.class_count else "Regressor"


@dataclass(frozen=True)
class TrainingBatch:
    """Training sets of equal shape. Numeric columns are scaled to [−1, 1], except outliers and queries."""

    x: Floats  # (sets, rows, columns)
    y: Floats  # (sets, targets, rows); targets are fitted independently
    seeds: Ints  # (sets,), below 2³¹: the only source of randomness in a fit
    indicator_count: int = 0
    class_count: int = 0  # if not 0, y is one-hot, and predictions are the classes' probabilities

    @property
    def shape(self) -> DataShape:
        return DataShape(self.x.shape[1], self.x.shape[2], self.indicator_count, self.class_count)

    def select_sets(self, set_indices: slice | Ints) -> TrainingBatch:
        return replace(self, x=self.x[set_indices], y=self.y[set_indices], seeds=self.seeds[set_indices])

    def group_by_present_classes(self) -> Iterator[tuple[Ints, Ints, TrainingBatch]]:
        """Yield (set_indices, classes, batch) for each group of sets with equally many classes present.

        `classes` has shape (sets, classes). The batch omits absent classes and, with two classes, the first.
        """
        is_present = self.y.max(axis=2) > 0
        class_counts = is_present.sum(axis=1)
        for class_count in sorted(set(class_counts.tolist())):
            set_indices = np.flatnonzero(class_counts == class_count)
            classes = is_present[set_indices].nonzero()[1].reshape(-1, class_count)
            y = self.y[set_indices[:, None], classes[:, 1:] if class_count == 2 else classes]
            yield set_indices, classes, replace(self.select_sets(set_indices), y=y, class_count=class_count)


@dataclass(frozen=True)
class CoefficientPath:
    """The coefficients of the first set's fits to its first target, one row for each path value."""

    names: tuple[str, ...]  # of the coefficients, without the intercept
    coefficients: Floats  # (values, names): θ; zero where a fit has no such term
    intercept: Floats  # (values,); with more than two classes, the first one's
    degrees_of_freedom: Floats  # (values,), the intercept included
    penalty: Floats  # (values,): λ·C(θ)


@dataclass(frozen=True)
class Members:
    """The members of one ensemble for each set. Its prediction is their weighted mean."""

    predictions: Floats  # (sets, targets, members, points)
    weights: Floats  # (members,), with sum 1
    is_exchangeable: bool  # the members differ only by chance, so all have the same mean prediction


class Fits(ABC):
    """The fitted models of one batch along one path."""

    @abstractmethod
    def predict(self, query_x: Floats) -> Floats:
        """Return predictions (sets, targets, values, points) at `query_x` (sets or 1, points, columns)."""

    def predict_members(self, query_x: Floats) -> Iterator[Members]:
        """Yield the members' predictions for each value. Only an ensemble's fits need to override this."""
        for predictions in np.moveaxis(self.predict(query_x), 2, 0):
            yield Members(predictions[:, :, None], np.ones(1), is_exchangeable=True)


class SeparateFits(Fits):
    """A path whose values were fitted independently."""

    def __init__(self, parts: Sequence[Fits]) -> None:
        self.parts = parts

    def predict(self, query_x: Floats) -> Floats:
        return np.concatenate([part.predict(query_x) for part in self.parts], axis=2)

    def predict_members(self, query_x: Floats) -> Iterator[Members]:
        for part in self.parts:
            yield from part.predict_members(query_x)


@dataclass
class ClassFits(Fits):
    """Fits to the classes present in each set. Absent classes get probability 0."""

    groups: Sequence[tuple[Ints, Ints, Fits | None]]  # set indices, classes, None for a single class
    shape: tuple[int, int, int]  # sets, classes, values

    def predict(self, query_x: Floats) -> Floats:
        parts = [fits.predict(inputs) for fits, inputs in self._split_query(query_x)]
        return self._merge_groups(parts, self.shape[2], query_x.shape[1])

    def predict_members(self, query_x: Floats) -> Iterator[Members]:
        if not (iterators := [fits.predict_members(inputs) for fits, inputs in self._split_query(query_x)]):
            yield from super().predict_members(query_x)
        for parts in zip(*iterators, strict=True):
            member_count, point_count = parts[0].predictions.shape[2:]
            predictions = self._merge_groups([part.predictions for part in parts], member_count, point_count)
            yield replace(parts[0], predictions=predictions)

    def _split_query(self, query_x: Floats) -> Iterator[tuple[Fits, Floats]]:
        """Yield the fits of each group that has any, with the part of `query_x` for that group's sets."""
        is_shared = len(query_x) == 1 or len(self.groups) == 1
        for set_indices, _, fits in self.groups:
            if fits:
                yield fits, query_x if is_shared else query_x[set_indices]

    def _merge_groups(self, parts: Sequence[Floats], model_count: int, point_count: int) -> Floats:
        """Return the probabilities of all sets and classes, from those of each group that has fits."""
        if parts and len(self.groups) == 1 and self.groups[0][1].shape[1] == self.shape[1]:
            return _prepend_first_class(parts[0])
        predictions, remaining_parts = np.zeros((*self.shape[:2], model_count, point_count)), iter(parts)
        for set_indices, present_classes, fits in self.groups:
            predictions[set_indices[:, None], present_classes] = (
                _prepend_first_class(next(remaining_parts)) if fits else 1
            )
        return predictions


def _prepend_first_class(probabilities: Floats) -> Floats:
    if probabilities.shape[1] > 1:
        return probabilities
    complete = np.empty((len(probabilities), 2, *probabilities.shape[2:]))
    complete[:, 1:] = probabilities
    np.subtract(1, probabilities, out=complete[:, :1])
    return complete


class Family(ABC):
    """A kind of model. A subclass must define `name`, `label`, `help`, `parameters` and `fit_path`."""

    name: str  # as written in an experiment file
    label: str
    help: str
    parameters: tuple[Parameter, ...]  # the first one is the family's capacity
    category_parameters: tuple[Parameter, ...] = ()  # 0/1 switches that need a category; never swept
    penalties: tuple[str, ...] = ("none",)  # the first is the window's default
    libraries: tuple[str, ...] = ()  # slow imports of `fit_path`, which workers preload
    preloads_libraries = True  # False if they are imported only once the family is used
    default_max_rows: int = 20_000  # a longer table is subsampled, unless `max_rows` is set
    compresses_outliers = False  # True if the fit depends on distances, which one outlier would shrink
    needs_bounded_inputs = False  # True if compressed outliers too must lie in [−1, 1]
    special_case_of: Model | None = None  # an equivalent model in a family with a capacity parameter

    regresses: bool = True
    classifies: bool = False
    classifier_label = ""  # overrides `label` in classification
    classifier_help = ""
    has_calibrated_probabilities = True  # False if the predicted probabilities only rank the classes
    is_ensemble = False  # True if a fit is the mean of members, which `Fits.predict_members` yields
    iteration_parameter: str | None = None  # name of the parameter to which fit time is proportional
    # True if a sweep takes several times as long as one value, so that the window shows that value first:
    is_slow_regressor = False
    is_slow_classifier = False

    # In the variance at a table's full size:
    has_random_initialization = False  # it adds a variance that is the same for any overlap of two sets
    max_variance_exponent = math.inf  # an upper bound on β in variance ∝ rows^−β

    # In a comparison of models:
    flexibility_rank = 10  # of two equally accurate models, the one with the lower rank is recommended
    is_searched_first = False  # so fast to tune that it is in the first ranking, and is never eliminated
    max_search_rows = 0  # up to this many rows are all used, although they exceed `default_max_rows`

    def get_qualified_label(self, parameter: Parameter) -> str:
        """Return the label of `parameter` for text that may be about another family."""
        return parameter.label

    def get_label(self, is_classification: bool) -> str:
        return (is_classification and self.classifier_label) or self.label

    def get_help(self, is_classification: bool) -> str:
        return (is_classification and self.classifier_help) or self.help

    def get_required_libraries(self, shape: DataShape) -> tuple[str, ...]:
        """Return those of `libraries` that a fit to data of `shape` may import."""
        return self.libraries

    def fit(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        """Fit every set at each of the ascending, distinct `values` of `parameter`."""
        if not batch.class_count:
            return self._fit(batch, hyperparameters, parameter, values)
        groups = [
            (
                set_indices,
                present_classes,
                self._fit(group, hyperparameters, parameter, values) if group.class_count > 1 else None,
            )
            for set_indices, present_classes, group in batch.group_by_present_classes()
        ]
        return ClassFits(groups, (len(batch.x), batch.class_count, len(values)))

    def _fit(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        path_parameters = self.get_path_parameters(hyperparameters)
        if parameter in path_parameters:
            return self.fit_path(batch, hyperparameters, parameter, values)
        models = [hyperparameters.with_value(parameter, value) for value in values]
        return SeparateFits(
            [self.fit_path(batch, model, path_parameters[0], [model[path_parameters[0]]]) for model in models]
        )

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        """Return the names, at least one, that `fit_path` accepts. Any other is swept value by value."""
        return (self.parameters[0].name if self.parameters else STRENGTH.name,)

    @abstractmethod
    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        """Fit every set at each of the ascending `values` of `parameter`, a path parameter.

        In classification, every class occurs in every set. With two classes, `batch.y` and the predictions
        hold only the second.
        """

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str | None:
        """Return Python source, with imports, that sets `model` to an equivalent estimator, if any."""
        return None

    def may_break_ties_differently(self, shape: DataShape, is_continuous: bool) -> bool:
        """Return whether the estimator of `generate_script` can resolve a tie differently from `fit`.

        `is_continuous` means that the inputs have no repeated values.
        """
        return False

    def is_linear(self, hyperparameters: Hyperparameters) -> bool:
        """Return whether predictions are linear in y. Only such models receive several regression targets."""
        return False

    def can_interpolate(self, hyperparameters: Hyperparameters, shape: DataShape) -> bool:
        """Return whether the model is a regression with at least as many coefficients as rows."""
        return False

    def has_interactions(self, hyperparameters: Hyperparameters, shape: DataShape) -> bool:
        """Return whether `category_parameters` add products with indicators to the model."""
        return False

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        """Estimate the array elements in one set's fits, for `model_count` models up to this size."""
        return 2 * shape.row_count * (3 + shape.score_count)  # the nodes of a full tree

    def get_infeasibility_reason(self, hyperparameters: Hyperparameters, shape: DataShape) -> str | None:
        """Return why the model cannot be fitted to sets of `shape` and what to change, or None.

        The feasible values of each parameter must form an interval: `Plan` checks only the ends of a sweep.
        """
        return None

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        """Return the default sweep values of `parameter`."""
        return tuple(
            value
            for value in parameter.grid
            if self.get_infeasibility_reason(hyperparameters.with_value(parameter.name, value), shape) is None
        )

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        """Return the settings to compare on a table of `shape`, the least flexible path first.

        The caller skips infeasible values. An empty list omits the family from the comparison.
        """
        return [SearchPath(parameter.name, parameter.grid) for parameter in self.parameters[:1]]

    def predict_leave_one_out(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Floats | None:
        """Return the first set's leave-one-out predictions, or None if there is no closed form.

        The shape is (values, rows), or (classes, values, rows) in classification. NaN marks a row that the
        caller must refit because the closed form is inaccurate.
        """
        return None

    def compute_coefficient_path(
        self,
        batch: TrainingBatch,
        hyperparameters: Hyperparameters,
        parameter: str,
        values: Sequence[float],
        columns: Sequence[str],
        labels: Sequence[str] = (),
    ) -> CoefficientPath | None:
        """Return the coefficients along the path, or None. `columns` and `labels` name inputs and classes."""
        return None

    def format_equation(
        self,
        batch: TrainingBatch,
        hyperparameters: Hyperparameters,
        columns: Sequence[str],
        center: Floats,
        half_range: Floats,
    ) -> str | None:
        """Return the right-hand side of the first set's fitted equation in original units, or None.

        The batch holds x = (column − center) / half_range. With two classes, the equation gives the log-odds
        of the second; with more, there is none.
        """
        return None
