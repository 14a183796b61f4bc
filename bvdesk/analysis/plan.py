"""An experiment bound to its data source and its family, with every default resolved."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import dropwhile
from typing import NamedTuple

from bvdesk.analysis.loss import Loss, create_loss
from bvdesk.analysis.memory import MAX_BYTES, MemoryEstimate, estimate_peak_bytes
from bvdesk.data.dataset import Dataset
from bvdesk.data.factory import create_source
from bvdesk.data.source import DataSource
from bvdesk.experiment.class_generator import LABEL_NOISE, OVERLAP
from bvdesk.experiment.experiment import VISIBLE_FEATURES, Experiment, Sweep
from bvdesk.experiment.generator import NOISE, SIZE
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import L1_RATIO, STRENGTH
from bvdesk.models.family import DataShape, Family, Hyperparameters
from bvdesk.models.registry import FAMILIES, FAMILY
from bvdesk.utils.errors import InputError

# Sweeping one of these changes the data, so model selection does not apply.
DATA_PARAMETERS = tuple(parameter.name for parameter in (SIZE, NOISE, OVERLAP, LABEL_NOISE))
_DATASET_PARAMETERS = (*DATA_PARAMETERS, VISIBLE_FEATURES.name)
# A table's sweep fits few sets, so it may exceed a family's cost limit by a factor to reach a length.
_TABLE_GRID_COST_FACTORS = ((3, 10), (4, 4))


class ModelPath(NamedTuple):
    """The models that one call of `Family.fit` fits."""

    hyperparameters: Hyperparameters
    parameter_name: str
    values: tuple[float, ...]


class SweepKey(NamedTuple):
    """Identifies the result of a sweep."""

    selection_key: Hashable  # equal for sweeps that have equal selection errors at equal values
    repeat_count: int
    values: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    """Use `create_plan` to construct a validated instance."""

    experiment: Experiment
    source: DataSource
    family: Family

    @cached_property
    def loss(self) -> Loss:
        return create_loss(self.experiment.loss, len(self.source.target.labels))

    @property
    def family_labels(self) -> dict[str, str]:
        """The label of each family that can predict this target, by name."""
        is_classification = bool(self.loss.class_count)
        return {
            family.name: family.get_label(is_classification)
            for family in FAMILIES.values()
            if (family.classifies if is_classification else family.regresses)
        }

    @property
    def label(self) -> str:
        return self.family.get_label(bool(self.loss.class_count))

    @property
    def libraries(self) -> tuple[str, ...]:
        return self._get_family_libraries(self.family)

    def get_libraries(self, family_names: Iterable[str]) -> tuple[str, ...]:
        """Return the slow-loading modules that the named families import to fit this data."""
        return tuple(module for name in family_names for module in self._get_family_libraries(FAMILIES[name]))

    def _get_family_libraries(self, family: Family) -> tuple[str, ...]:
        return family.get_required_libraries(self.get_shapes(SIZE.name, self.training_size)[-1])

    @property
    def family_parameters(self) -> tuple[Parameter, ...]:
        """Every parameter that `Model` can set for this family."""
        return *self.family.parameters, *self.family.category_parameters

    @property
    def has_interactions(self) -> bool:
        """Whether the current model multiplies by a category."""
        shape = self.get_shapes(SIZE.name, self.training_size)[-1]
        return self.family.has_interactions(self.hyperparameters, shape)

    @cached_property
    def hyperparameters(self) -> Hyperparameters:
        overrides, regularization = dict(self.experiment.model.values), self.experiment.regularization
        values = {
            parameter.name: parameter.validate_value(overrides.get(parameter.name, parameter.default))
            for parameter in self.family_parameters
        }
        values |= {STRENGTH.name: regularization.strength, L1_RATIO.name: regularization.l1_ratio}
        return Hyperparameters(values, regularization.penalty)

    @cached_property
    def dataset(self) -> Dataset:
        """The reference training set, restricted to the features that are visible to the model."""
        return self.source.dataset.with_first_features(self.experiment.model.visible_features)

    @property
    def training_size(self) -> int:
        """The row count of each training set of the decomposition; if `is_full_size`, of the smallest."""
        return self.experiment.data.size or self.max_training_size

    @property
    def is_full_size(self) -> bool:
        """Whether the terms are for all rows of a table, which they are unless `size` is set or swept."""
        has_size = self.experiment.data.size is not None or self.parameter.name == SIZE.name
        return not (self.source.has_ground_truth or has_size)

    @property
    def max_training_size(self) -> int:
        return self.source.max_training_size

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Every parameter that can be swept, by name, with the limits and the grid that this data allows."""
        parameters = [*self.family.parameters, *self.experiment.regularization.parameters]
        if (feature_count := len(self.source.features)) > 1:
            grid = tuple(sorted({round(1 + step * (feature_count - 1) / 29) for step in range(30)}))
            parameters.append(
                replace(VISIBLE_FEATURES, default=feature_count, limits=(1, feature_count), grid=grid)
            )
        return {parameter.name: parameter for parameter in (*parameters, *self.source.get_sweep_parameters())}

    def get_value(self, name: str) -> float:
        """Return the current value of the parameter `name`."""
        if name == SIZE.name:
            return self.training_size
        if name in DATA_PARAMETERS:
            return float(getattr(self.experiment.data, name))
        if name == VISIBLE_FEATURES.name:
            return self.experiment.model.visible_features or len(self.source.features)
        return self.hyperparameters[name]

    def get_grid(self, name: str) -> tuple[float, ...]:
        """Return the grid values of the parameter `name` that are feasible and can be swept within memory."""
        parameter, current_value = self.parameters[name], self.get_value(name)
        grid = parameter.grid
        if name not in _DATASET_PARAMETERS:
            shape = self.get_shapes(name, current_value)[-1]
            grid = self.family.get_grid(parameter, self.hyperparameters, shape)
            for length, factor in () if self.source.has_ground_truth else _TABLE_GRID_COST_FACTORS:
                if parameter.capacity_sign > 0 and len(grid) < length:
                    small_shape = replace(shape, row_count=1 + shape.row_count // factor)
                    longer_grid = self.family.get_grid(parameter, self.hyperparameters, small_shape)
                    grid = max(grid, longer_grid[:length], key=len)
            if parameter.capacity_sign > 0 and current_value > max(grid, default=current_value):
                # These values are slow to fit, but a curve that skipped them would be misleading.
                grid = tuple(value for value in parameter.grid if value <= current_value)
        grid = self.filter_feasible(name, grid)
        verdict_values = current_value, *[value for value in parameter.grid if value > current_value][:1]
        while len(grid) > 1 and self.estimate_bytes(name, (*grid, *verdict_values)) > MAX_BYTES:
            grid = grid[::2]
        return grid

    @property
    def parameter(self) -> Parameter:
        """The swept parameter."""
        return self.parameters[self.experiment.sweep.parameter or next(iter(self.parameters))]

    @cached_property
    def values(self) -> tuple[float, ...]:
        """The swept values, distinct and ascending."""
        parameter, values = self.parameter, self.experiment.sweep.values
        if values is None:
            current_value, grid = self.get_value(parameter.name), self.get_grid(parameter.name)
            low, high = parameter.default_range or parameter.limits
            if low <= current_value <= high:
                grid = tuple(value for value in grid if low <= value <= high)
            values = (*grid, current_value)
        return tuple(sorted({parameter.validate_value(value) for value in values}))

    def with_settings(self, **changes: object) -> Plan:
        """Return an unvalidated plan with `changes` applied (see `Experiment.changed`) and the same table."""
        experiment, source, family = self.experiment.changed(**changes), self.source, self.family
        # An equal source is reused for its cached arrays.
        if experiment.table_data is None and (new_source := create_source(experiment)) != source:
            source = new_source
        if experiment.model.family != family.name:
            family = FAMILIES[FAMILY.validate_value(experiment.model.family)]
        return Plan(experiment, source, family)

    def with_sweep(self, name: str, values: Iterable[float]) -> Plan:
        """Return the plan that sweeps the parameter `name` over `values` and its current value."""
        return self.with_settings(sweep=Sweep(name, tuple(sorted({*values, self.get_value(name)}))))

    def without_sweep(self) -> Plan:
        """Return the plan of the current model alone. Raise `InputError` if that model is infeasible."""
        if self.infeasibility_reason:
            raise InputError(self.infeasibility_reason, self.parameter.name)
        return self.with_sweep(self.parameter.name, ())

    @cached_property
    def infeasibility_reason(self) -> str | None:
        """Why the current model cannot be fitted. A sweep that omits its value can still run."""
        return self.get_infeasibility_reason(self.parameter.name, self.get_value(self.parameter.name))

    def split_by_dataset(self) -> list[Plan]:
        """Return the sweep as subplans that each fit one `path` to one sequence of training sets."""
        name = self.parameter.name
        if name not in _DATASET_PARAMETERS:
            return [self]
        return [self.with_settings(**{name: value}, sweep=Sweep(name, (value,))) for value in self.values]

    @property
    def path(self) -> ModelPath:
        """The models of a subplan."""
        if self.parameter.name not in _DATASET_PARAMETERS:
            return ModelPath(self.hyperparameters, self.parameter.name, self.values)
        name = self.family.get_path_parameters(self.hyperparameters)[0]
        return ModelPath(self.hyperparameters, name, (self.hyperparameters[name],))

    @property
    def has_log_target(self) -> bool:
        """Whether models are fitted to ln y. Their predictions are still in the units of y."""
        data = self.experiment.table_data
        return data is not None and data.target_transform == "log"

    @property
    def is_linear(self) -> bool:
        """Whether the predictions of every model in `path` are linear in y."""
        hyperparameters, name, values = self.path
        return not (self.loss.class_count or self.has_log_target) and all(
            self.family.is_linear(hyperparameters.with_value(name, value)) for value in values
        )

    @cached_property
    def cache_key(self) -> SweepKey:
        """Equal for plans with equal results. The swept parameter's current value is not part of it."""
        experiment, swept_name = self.experiment, self.parameter.name
        fixed_values = tuple((name, self.get_value(name)) for name in self.parameters if name != swept_name)
        # Data parameters are in `fixed_values` or are swept, so the data settings enter with them normalized.
        minimums = {
            name: self.parameters[name].limits[0] for name in DATA_PARAMETERS if name in self.parameters
        }
        data_key = experiment.changed(**minimums).data, self.source.cache_key, self.is_full_size
        # A table's selection error is from cross-validation, which does not depend on the repeat count.
        selection_repeats = experiment.repeats if self.source.has_ground_truth else None
        estimator_key = experiment.seed, selection_repeats, experiment.validation, self.loss
        switches = tuple(self.hyperparameters[switch.name] for switch in self.family.category_parameters)
        model_key = self.family.name, self.hyperparameters.penalty, switches
        selection_key = data_key, estimator_key, model_key, fixed_values, swept_name
        return SweepKey(selection_key, experiment.repeats, self.values)

    def estimate_bytes(self, name: str, values: Sequence[float]) -> float:
        """Return the peak memory of a sweep of the parameter `name` over `values`, excluding the table."""
        if name not in _DATASET_PARAMETERS:
            return estimate_peak_bytes([self._estimate_memory(name, values)], shares_rows=True)
        shares_rows = not self.source.has_ground_truth and name == SIZE.name
        return estimate_peak_bytes([self._estimate_memory(name, [value]) for value in values], shares_rows)

    @cached_property
    def memory_estimate(self) -> MemoryEstimate:
        """The memory use of a subplan."""
        return self._estimate_memory(self.parameter.name, self.values)

    def _estimate_memory(self, name: str, values: Sequence[float]) -> MemoryEstimate:
        family, hyperparameters = self.family, self.hyperparameters
        shape = self.get_shapes(name, values[0])[-1]
        if name in _DATASET_PARAMETERS:
            fit_floats = family.estimate_memory(hyperparameters, shape, 1)
        elif name in family.get_path_parameters(hyperparameters):
            largest_model = hyperparameters.with_value(name, max(values))
            fit_floats = family.estimate_memory(largest_model, shape, len(values))
        else:
            models = (hyperparameters.with_value(name, value) for value in values)
            fit_floats = sum(family.estimate_memory(model, shape, 1) for model in models)
        return MemoryEstimate(shape, len(values), fit_floats, is_table=not self.source.has_ground_truth)

    def get_shapes(self, name: str, value: float) -> list[DataShape]:
        """Return `DataSource.get_shapes` with the parameter `name` at `value`."""
        feature_count = int(value if name == VISIBLE_FEATURES.name else self.get_value(VISIBLE_FEATURES.name))
        training_size = int(value) if name == SIZE.name else self.training_size
        shapes = self.source.get_shapes(training_size, feature_count)
        return [DataShape(*shape, self.loss.class_count) for shape in shapes]

    def filter_feasible(self, name: str, values: Sequence[float]) -> tuple[float, ...]:
        """Return the feasible ones of the ascending `values`. They are contiguous, so test only the ends."""
        is_infeasible = partial(self.get_infeasibility_reason, name)
        descending = list(dropwhile(is_infeasible, reversed(values)))
        return tuple(dropwhile(is_infeasible, reversed(descending)))

    def get_infeasibility_reason(self, name: str, value: float) -> str | None:
        """Return why the model cannot be fitted with the parameter `name` at `value`, or None if it can."""
        model = self.hyperparameters
        if name not in _DATASET_PARAMETERS:
            model = model.with_value(name, value)
        shapes = self.get_shapes(name, value)
        reasons = (self.family.get_infeasibility_reason(model, shape) for shape in shapes)
        return next(filter(None, reasons), None)
