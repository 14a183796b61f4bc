"""A sweep's memory use, estimated before it starts. A `floats` quantity counts 8-byte numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from bvdesk.data.dataset import CURVE_POINT_COUNT, GRID_SIZE
from bvdesk.models.family import DataShape

MAX_BYTES = 850_000_000  # 1 GB, less the program itself
BATCH_BUDGET_FLOATS = 10_000_000  # the fits and the predictions of one batch
SOLVER_BUDGET_FLOATS = 45_000_000  # the work arrays of the largest feasible fit


@dataclass(frozen=True)
class MemoryEstimate:
    """The memory use of one subplan. The constant factors count the arrays that exist simultaneously."""

    shape: DataShape  # of the reference training set, the largest that is fitted
    value_count: int
    fit_floats: float  # the fitted models of one training set
    is_table: bool

    @property
    def plot_point_count(self) -> int:
        return GRID_SIZE**2 if self.shape.class_count else CURVE_POINT_COUNT

    @property
    def input_floats(self) -> int:
        return (self.shape.row_count + self.plot_point_count) * self.shape.column_count

    @property
    def persistent_floats(self) -> float:
        """The accumulators and the result."""
        row_count, class_count = self.shape.row_count, self.shape.class_count
        plot_floats = self.plot_point_count * (4 + class_count if class_count else 60)
        sum_floats = row_count * (2 + class_count / 2) if self.is_table else 20_000 * (1 + (class_count or 2))
        return self.value_count * (plot_floats + sum_floats) + 4 * row_count

    @property
    def transient_floats(self) -> float:
        """The peak while the models are fitted, or while every row is predicted."""
        channel_count = self.shape.class_count or 1
        output_floats = self.value_count * (
            self.shape.row_count * (4 + 3 * channel_count) + self.plot_point_count * 2 * channel_count
        )
        solver_floats = max(SOLVER_BUDGET_FLOATS, 6 * self.shape.row_count * self.shape.column_count)
        batch_floats = max(BATCH_BUDGET_FLOATS, 2 * self.fit_floats)
        return max(solver_floats, output_floats + 3 * self.input_floats) + batch_floats

    def get_max_batch_size(self, point_count: int) -> int:
        """Return how many training sets can be fitted together and predicted at `point_count` points."""
        scaled_columns = self.shape.column_count if self.is_table else 0  # each set has its own scaler
        floats_per_point = scaled_columns + self.value_count * (self.shape.class_count or 1)
        return int(BATCH_BUDGET_FLOATS // (self.fit_floats + point_count * floats_per_point))


def estimate_peak_bytes(estimates: Sequence[MemoryEstimate], shares_rows: bool) -> float:
    """Return the peak memory of subplans that all keep their accumulators, but are fitted one at a time."""
    input_floats = sum(estimate.input_floats for estimate in (estimates[:1] if shares_rows else estimates))
    persistent_floats = sum(estimate.persistent_floats for estimate in estimates)
    return 8 * (input_floats + persistent_floats + max(estimate.transient_floats for estimate in estimates))
