"""Error, bias² and variance over capacity × regularization."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bvdesk.analysis.plan import Plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import create_capacity_plan
from bvdesk.experiment.experiment import REPEATS, Sweep
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError


@dataclass(frozen=True, eq=False)
class ErrorMapPlan:
    base: Plan  # sweeps capacity
    regularizer: Parameter
    strengths: tuple[float, ...]

    @property
    def cache_key(self) -> object:
        return self.base.with_settings(**{self.regularizer.name: self.strengths[0]}).cache_key, self.strengths


@dataclass(frozen=True, eq=False)
class ErrorMap:
    layers: dict[str, Floats]  # each (capacities, strengths); NaN where not yet computed
    is_complete: bool


def create_error_map_plan(plan: Plan) -> ErrorMapPlan:
    """Return the plan of capacity against λ (ridge, if there is no penalty) or the family's regularizer."""
    plan = plan.without_sweep()
    if plan.hyperparameters.penalty == "none" and "ridge" in plan.family.penalties:
        plan = plan.with_settings(penalty="ridge")
    base = create_capacity_plan(
        plan.with_settings(repeats=min(plan.experiment.repeats, int(REPEATS.default)))
    )
    names = [STRENGTH.name] if STRENGTH.name in plan.parameters else []
    names += [parameter.name for parameter in plan.family.parameters if parameter.is_regularizer]
    if base is None or not names:
        raise InputError(f"{plan.label} has no regularizer to map its capacity against.")
    base = base.with_settings(sweep=Sweep(base.parameter.name))
    return ErrorMapPlan(base, base.parameters[names[0]], base.get_grid(names[0]))


def stream_error_map(plan: ErrorMapPlan) -> Iterator[ErrorMap]:
    """Yield the map after each row or column, sweeping the axis that the family fits as one path."""
    base, capacities = plan.base, plan.base.values
    layers = np.full((3, len(capacities), len(plan.strengths)), np.nan)
    if plan.regularizer.name in base.family.get_path_parameters(base.hyperparameters):
        sweep = Sweep(plan.regularizer.name, plan.strengths)
        fixed_name, fixed_values = base.parameter.name, capacities
        layers_by_fixed_value = layers
    else:
        sweep = Sweep(base.parameter.name, capacities)
        fixed_name, fixed_values = plan.regularizer.name, plan.strengths
        layers_by_fixed_value = layers.swapaxes(1, 2)
    for index, value in enumerate(fixed_values):
        points = run_sweep(
            base.with_settings(**{fixed_name: value}, sweep=sweep), validate=base.is_full_size
        ).sweep_points
        layers_by_fixed_value[:, index] = np.transpose(
            [(point.test_error.value, point.bias.value, point.variance.value) for point in points]
        )
        names = "error", points[0].bias_name, points[0].variance_name
        yield ErrorMap(dict(zip(names, layers.copy(), strict=True)), index == len(fixed_values) - 1)
