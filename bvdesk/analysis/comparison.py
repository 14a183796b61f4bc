"""Plans and results of pinned models, which are fitted to the current training sets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bvdesk.analysis.plan import Plan
from bvdesk.analysis.planning import validate_plan
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.experiment.experiment import Sweep
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.utils.errors import InputError


@dataclass(frozen=True)
class PinnedResult:
    index: int  # in `Project.pins`
    plan: Plan
    result: SweepResult
    point: SweepPoint  # at the pinned model's settings

    @property
    def letter(self) -> str:
        return chr(ord("A") + self.index)


def create_pinned_plan(plan: Plan, pinned_model: PinnedModel) -> Plan | None:
    """Return a plan for `pinned_model` on the data of `plan`, or None if it cannot be fitted to that data.

    It sweeps the same parameter as `plan` if the pinned model has that parameter.
    """
    pinned_plan = plan.with_settings(
        model=pinned_model.model, regularization=pinned_model.regularization, sweep=Sweep()
    )
    try:
        validate_plan(pinned_plan)
    except InputError:
        return None
    if (name := plan.parameter.name) not in pinned_plan.parameters:
        return pinned_plan.with_sweep(pinned_plan.parameter.name, ())
    pinned_plan = pinned_plan.with_settings(sweep=Sweep(name))
    values = [value for value in pinned_plan.get_grid(name) if value <= plan.values[-1]]
    return pinned_plan.with_sweep(name, values)


def collect_pinned_results(
    plans: Iterable[Plan | None], get_result: Callable[[Plan], SweepResult | None]
) -> tuple[PinnedResult, ...]:
    """Return a `PinnedResult` for each of `plans` that is not None and for which `get_result` has one."""
    return tuple(
        PinnedResult(index, plan, result, result.get_point(plan.get_value(result.parameter.name)))
        for index, plan in enumerate(plans)
        if plan and (result := get_result(plan))
    )
