"""The input of an export. It imports no Qt, and can be sent to a worker process."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

from bvdesk.analysis.comparison import PinnedResult, create_pinned_plan
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.ranking import Ranking, create_ranking_plan
from bvdesk.analysis.result import SweepResult
from bvdesk.analysis.verdict import Verdict
from bvdesk.api import create_progress_callback, open_plan
from bvdesk.data.table_source import LoadedTables
from bvdesk.project.display_options import DisplayOptions
from bvdesk.project.project import Project
from bvdesk.project.scene import Scene
from bvdesk.reporting.notes import format_cautions, format_reading_notes, format_result_notes
from bvdesk.state.figure_options import FigureOptions
from bvdesk.state.plot_data import PlotData


def include_current_value(plan: Plan) -> Plan:
    """Return `plan` with the current model in its sweep, as the window plots it."""
    if plan.get_value(plan.parameter.name) in plan.values or plan.infeasibility_reason:
        return plan
    return plan.with_sweep(plan.parameter.name, plan.values)


@dataclass
class ExportRequest:
    """Its methods compute any result that `evaluator` lacks, so a partial result is never exported."""

    project: Project
    plan: Plan
    tables: LoadedTables | None = None
    display_options: DisplayOptions = field(default_factory=DisplayOptions)
    view_name: str | None = None  # of the open view
    evaluator: Evaluator = field(default_factory=Evaluator)
    # The last item of each view's job, by (view name, job key). An export adds those that it computes.
    job_results: dict[tuple[str, Hashable], object] = field(default_factory=dict)
    progress: Callable[[str], None] | None = None
    ranking: Ranking | None = None  # the zones' reference; without it, they compare only the sweep's models
    figure_options: FigureOptions = field(default_factory=FigureOptions)
    scenes: Sequence[Scene] = ()  # if any, a figure shows these side by side instead of `plan`

    def create_scene_request(self, scene: Scene) -> ExportRequest:
        """Return the request for `scene` alone. It shares this request's caches."""
        plan, tables = open_plan(scene.experiment, progress=self.progress)
        return replace(
            self,
            project=Project(plan.experiment, scene.pins),
            plan=include_current_value(plan),
            tables=tables,
            display_options=scene.display_options,
            ranking=None,
            scenes=(),
        )

    def create_plot_data(self) -> PlotData:
        options = self.display_options
        if self.figure_options.log_errors is not None:
            options = replace(options, log_errors=self.figure_options.log_errors)
        return PlotData(
            self.plan,
            self.get_result(self.plan),
            self.get_pinned_results(),
            replace(options, highlighted_term=None, highlighted_fit_index=None),
            pins=self.project.pins,
            tables=self.tables,
            ranking=self.ranking,
        )

    def get_result(self, plan: Plan) -> SweepResult:
        return self.evaluator.evaluate_plan(plan, create_progress_callback(self.progress))

    def get_verdict(self) -> Verdict:
        return self.evaluator.evaluate_verdict(
            self.plan, create_progress_callback(self.progress), tables=self.tables
        )

    def get_ranking(self, with_terms: bool = False) -> Ranking | None:
        """Return the complete ranking, or None without `tables`."""
        if self.tables is None:
            return None
        ranking_plan, progress = (
            create_ranking_plan(self.plan, self.tables),
            create_progress_callback(self.progress),
        )
        return self.evaluator.evaluate_ranking(ranking_plan, progress, with_terms=with_terms)

    def get_notes(self) -> list[str]:
        reading_notes = format_reading_notes(self.plan, self.tables.main) if self.tables else ()
        return [
            *format_result_notes(self.plan, self.get_result(self.plan)),
            *reading_notes,
            *format_cautions(self.plan, self.tables),
        ]

    def get_pinned_results(self) -> tuple[PinnedResult, ...]:
        pinned_plans = [create_pinned_plan(self.plan, pin) for pin in self.project.pins]
        self.evaluator.evaluate_plans(filter(None, pinned_plans), create_progress_callback(self.progress))
        return self.evaluator.get_pinned_results(pinned_plans)
