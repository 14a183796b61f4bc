"""A report's figure. A worker process draws it, so that Qt cannot disturb the kernel's own event loop."""

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.parallel.job import create_call_job
from bvdesk.parallel.lease import JobRequest, ProcessLease
from bvdesk.parallel.pool import get_shared_pool
from bvdesk.parallel.user_code import PickledByValue
from bvdesk.project.project import Project
from bvdesk.reporting.report import Report
from bvdesk.state.export_request import ExportRequest
from bvdesk.state.figure_options import FigureOptions
from bvdesk.ui.export.plot_names import MAIN_PLOTS
from bvdesk.ui.export.writers import render_png

# In pixels: twice the displayed size, for sharp screens.
MAIN_PLOTS_SIZE, SWEEP_PLOTS_SIZE = (1920, 1080), (1920, 820)


def render_figure(report: Report) -> bytes:
    """Return the main plots of `report` as a PNG file. Raise the worker's exception if it fails."""
    plan, evaluator = report.plan, Evaluator()
    evaluator.store_result(plan, report.result)
    has_fits_plot = plan.dataset.indexed_x is None
    plot_names, size = (
        (MAIN_PLOTS, MAIN_PLOTS_SIZE) if has_fits_plot else ("decomposition,errors", SWEEP_PLOTS_SIZE)
    )
    request = ExportRequest(
        Project(plan.experiment),
        plan,
        evaluator=evaluator,
        ranking=report.model_ranking,
        figure_options=FigureOptions(size=size),
    )
    job_request = JobRequest(create_call_job(render_png, PickledByValue(request), plot_names))
    lease, images = ProcessLease(get_shared_pool()), list[object]()
    try:
        if error := lease.run_job(job_request, images.append):
            raise error
    finally:
        lease.release_process()
    (image,) = images
    assert isinstance(image, bytes)
    return image
