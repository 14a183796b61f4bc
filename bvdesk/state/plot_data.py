"""The immutable input of every plot and view."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from bvdesk.analysis.comparison import PinnedResult
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.ranking import Ranking
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.data.dataset import Variable
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.project.display_options import DisplayOptions


class StaleReason(Enum):
    """Why the displayed results do not match the controls."""

    COMPUTING = auto()
    STOPPED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class PlotData:
    plan: Plan
    result: SweepResult
    pinned_results: tuple[PinnedResult, ...] = ()  # of those `pins` that have been evaluated
    display_options: DisplayOptions = field(default_factory=DisplayOptions)
    is_dragging: bool = False
    job_result: Any = None  # the latest item from the view's own job
    pins: tuple[PinnedModel, ...] = ()
    tables: LoadedTables | None = None
    ranking: Ranking | None = None  # the latest snapshot, for a table

    @cached_property
    def current_point(self) -> SweepPoint:
        """The sweep point at the cursor."""
        return self.result.get_point(self.plan.get_value(self.result.parameter.name))

    @property
    def fitted_rows_label(self) -> str:
        """What a table's reference model is fitted to."""
        usage = self.plan.source.row_usage
        return f"{usage.sample_size:,} sampled rows" if usage and usage.sample_size else "all rows"

    @property
    def x_variable(self) -> Variable:
        return self.plan.source.features[self.plan.source.x_axis_index]
