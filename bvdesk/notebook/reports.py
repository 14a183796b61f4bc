"""The reports that Python callers get: they show themselves in a notebook, predict, and save."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from bvdesk.analysis.planning import create_plan
from bvdesk.data.random_streams import draw_fit_seeds
from bvdesk.experiment.experiment import Experiment
from bvdesk.notebook import html
from bvdesk.notebook.prediction import predict_generated_rows, predict_table_rows
from bvdesk.notebook.sources import Source
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.reporting.ranking import RankingReport, create_ranking_rows, format_recommendation
from bvdesk.reporting.report import Report
from bvdesk.reporting.text_report import create_sweep_columns, format_value_header
from bvdesk.tables.frames import FRAME_LIBRARIES
from bvdesk.utils.errors import InputError, validate_type

if TYPE_CHECKING:
    from bvdesk.models.estimator import EstimatorFamily


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NotebookReport(Report):
    """The return value of `run` and `decompose`."""

    source: Source
    estimator_family: EstimatorFamily | None = None  # that of `plan`, if it is the user's estimator

    def to_frame(self, library: str | None = None) -> Any:
        """Return a DataFrame with a row for each swept value, and the columns of the CSV export.

        `library` is "pandas" or "polars"; by default that of the data, or else whichever is installed.
        """
        columns = self.as_columns()
        del columns["parameter"]
        values = columns.pop("values")
        if len(set(map(type, values))) > 1:  # a polars column has one type
            values = list(map(str if self.result.parameter.category_labels else float, values))
        header = format_value_header(self.result.parameter, self.result.sweep_points[0])
        return _create_frame({header: values, **columns}, library, self.source)

    def predict(self, X: Any) -> NDArray[Any]:
        """Fit the report's model to all rows, and return its predictions (rows,) for the rows of `X`."""
        if self.plan.source.has_ground_truth:
            return predict_generated_rows(self.plan, X)
        if self.source.tables:
            return predict_table_rows(self.plan, self.source.tables.main, X, self.source.class_values)
        try:
            return np.asarray(self._fitted_estimator.predict(X))
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"{self.plan.label} cannot predict X. {type(error).__name__}: {error}", "X"
            ) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the experiment to a `.bvdesk` file that the window opens. It embeds a DataFrame or array."""
        if self.estimator_family:
            raise InputError(
                f"A report on {self.plan.label} cannot be saved, because a .bvdesk file never names code. "
                "Save its numbers with to_frame() or as_dict(), or decompose a bvdesk.Model instead.",
                "estimator",
            )
        _save_experiment(self.plan.experiment, path)

    def _repr_html_(self) -> str:
        points, parameter = self.sweep_points, self.result.parameter
        columns = create_sweep_columns(parameter, points)
        values, current_value = [point.value for point in points], self.plan.get_value(parameter.name)
        current_index = values.index(current_value) if current_value in values and values[1:] else None
        table = html.format_table([list(columns), *zip(*columns.values(), strict=True)], current_index)
        return "\n".join([self._figure_html, table, html.format_paragraphs(self.format_summary_lines())])

    @cached_property
    def _figure_html(self) -> str:
        from bvdesk.notebook.figure import render_figure  # deferred: only a notebook needs the exports

        try:
            png = render_figure(self)
        except Exception as error:  # such as Qt's missing system libraries: the table is still of use
            return html.format_paragraphs(
                [f"The figure cannot be drawn: {str(error).strip().splitlines()[-1]}"]
            )
        return html.format_image(png, f"The terms of the error along {self.result.parameter.label}")

    @cached_property
    def _fitted_estimator(self) -> Any:
        assert self.estimator_family is not None
        dataset, (parameter,) = self.plan.dataset, self.estimator_family.parameters
        (seed,) = draw_fit_seeds(self.plan.experiment.seed, range(1)).tolist()
        return self.estimator_family.fitter.fit_estimator(
            self.plan.get_value(parameter.name), dataset.x, dataset.y, seed
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NotebookRankingReport(RankingReport):
    """The return value of `compare`. `predict` and `save` use the recommended model."""

    source: Source

    def to_frame(self, library: str | None = None) -> Any:
        """Return a DataFrame with a row for each model, best first. `library` is "pandas" or "polars"."""
        models = [
            {
                **{key: value for key, value in model.items() if key != "terms"},
                "settings": ", ".join(f"{name}={value!r}" for name, value in model["settings"].items()),
                "recommended": index == self.ranking.recommended_index,
                **model.get("terms", {}),
            }
            for index, model in enumerate(self.as_dict()["models"])
        ]
        columns = {key: [model.get(key) for model in models] for key in models[0]}
        return _create_frame(columns, library, self.source)

    def predict(self, X: Any) -> NDArray[Any]:
        """Fit the recommended model to all rows, and return its predictions (rows,) for the rows of `X`."""
        tables = self.source.tables
        assert tables is not None
        plan = create_plan(self.recommended_experiment, tables)
        return predict_table_rows(plan, tables.main, X, self.source.class_values)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recommended model to a `.bvdesk` file that the window opens."""
        _save_experiment(self.recommended_experiment, path)

    def _repr_html_(self) -> str:
        return "\n".join(
            [
                html.format_paragraphs([format_recommendation(self.ranking)]),
                html.format_table(create_ranking_rows(self.ranking), self.ranking.recommended_index),
                html.format_paragraphs([self.legend, *self.notes]),
            ]
        )


def _create_frame(columns: Mapping[str, Sequence[Any]], library: str | None, source: Source) -> Any:
    validate_type(library, str | None, "library", "a string")
    library = library or source.frame_library
    if library not in (None, *FRAME_LIBRARIES):
        raise InputError(f'library must be "pandas" or "polars", not {library!r:.80}.', "library")
    candidates = [library] if library else FRAME_LIBRARIES
    if (backend := next(filter(find_spec, candidates), None)) is None:
        raise InputError(f"to_frame needs {' or '.join(candidates)}. as_dict() needs neither.", "library")
    return nw.from_dict(dict(columns), backend=import_module(backend)).to_native()


def _save_experiment(experiment: Experiment, path: str | os.PathLike[str]) -> None:
    validate_type(path, str | os.PathLike, "path", "a file name")
    data = experiment.table_data
    save_project(Project(experiment), Path(path), [data.table, data.test_table] if data else [])
