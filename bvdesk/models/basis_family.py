"""Base class of the families that are linear in a set of basis terms. Classifiers model the log-odds."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.models.basis_script import TransformerSource, generate_basis_script
from bvdesk.models.family import CoefficientPath, DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.logistic_path import LogisticPath
from bvdesk.models.search_space import SearchPath
from bvdesk.models.solvers import size_limits
from bvdesk.models.solvers.basis import Basis, BasisFits, FixedBasis
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.least_squares import LeastSquaresSystem, build_centered_system, concatenate_systems
from bvdesk.models.solvers.leverage import compute_degrees_of_freedom, predict_leave_one_out
from bvdesk.models.solvers.penalty import get_penalty_weights, solve_penalized_path
from bvdesk.models.solvers.softmax import ProbabilityFits
from bvdesk.utils.array_types import Floats

MIN_ROWS_PER_TERM_TO_COMPRESS = 8
SEARCH_STRENGTHS = (1e-8, 1e-6, 1e-5, 1e-4, 3.2e-4, 1e-3, 3.2e-3, 0.01, 0.032, 0.1, 0.32, 1.0, 10.0)
LOGISTIC_SEARCH_STRENGTHS = (1e-5, 1e-4, 1e-3, 0.01, 0.1)  # each needs a separate fit


class BasisFamily(Family):
    """A subclass defines its terms; this class provides penalties, paths and diagnostics."""

    penalties: tuple[str, ...] = ("none", "ridge", "lasso", "elastic-net")
    classifies = True
    is_slow_classifier = True
    compresses_outliers = True
    needs_bounded_inputs = True
    is_nested = False  # whether a smaller model's terms are a prefix of a larger model's
    flexibility_rank = 2
    search_capacities: tuple[int, ...] = ()  # the values of the first parameter that a comparison tries

    @abstractmethod
    def count_terms(self, hyperparameters: Hyperparameters, column_count: int) -> int:
        """Return the number of terms for `column_count` numeric columns."""

    @abstractmethod
    def write_terms(self, hyperparameters: Hyperparameters, x: Floats, terms: Floats) -> None:
        """Write the terms of `x` (sets, columns, points) into `terms` (sets, terms, points)."""

    @abstractmethod
    def get_term_names(self, hyperparameters: Hyperparameters, columns: Sequence[str]) -> list[str]:
        """Return the names of the terms of the numeric `columns`, in order."""

    @abstractmethod
    def get_transformer_source(
        self, hyperparameters: Hyperparameters, column_count: int
    ) -> TransformerSource | None:
        """Return the equivalent scikit-learn transformer, or None if the terms are the columns."""

    def count_coefficients(self, hyperparameters: Hyperparameters, shape: DataShape) -> int:
        """Return the number of coefficients, including indicators and excluding the intercept."""
        numeric_count = shape.column_count - shape.indicator_count
        return shape.indicator_count + (
            self.count_terms(hyperparameters, numeric_count) if numeric_count else 0
        )

    def create_basis(self, batch: TrainingBatch, hyperparameters: Hyperparameters) -> Basis:
        return FixedBasis(
            self.count_coefficients(hyperparameters, batch.shape),
            batch.indicator_count,
            partial(self.write_terms, hyperparameters),
        )

    def get_term_scales(
        self, hyperparameters: Hyperparameters, largest_model: Hyperparameters, shape: DataShape
    ) -> Floats:
        """Return the factors that convert the leading terms of `largest_model` into this model's terms."""
        return np.ones(self.count_coefficients(hyperparameters, shape))

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        return ("strength", "l1_ratio", *([self.parameters[0].name] if self.is_nested else []))

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        fits = self.fit_models(batch, [hyperparameters.with_value(parameter, value) for value in values])
        return ProbabilityFits(fits) if batch.class_count else fits

    def fit_models(self, batch: TrainingBatch, models: Sequence[Hyperparameters]) -> BasisFits:
        """Fit `models`, whose terms must be leading terms of the last model."""
        basis = self.create_basis(batch, models[-1])
        if batch.class_count:
            return BasisFits(basis, self._create_logistic_path(batch, models).fit_weights(batch))
        weights = np.empty((*batch.y.shape[:2], len(models), 1 + basis.term_count))
        row_count, width = batch.shape.row_count, 1 + basis.term_count
        # Tall systems are compressed in small blocks, then solved together.
        equation_count = row_count if row_count < MIN_ROWS_PER_TERM_TO_COMPRESS * width else width
        for set_slice in split_into_blocks(
            len(weights), (equation_count + len(models)) * width, max_elements=10 * CACHE_ELEMENTS
        ):
            block_basis, x, y = basis.select_sets(set_slice), batch.x[set_slice], batch.y[set_slice]
            sub_slices = split_into_blocks(len(x), row_count * width, max_elements=10 * CACHE_ELEMENTS)
            systems = (
                build_centered_system(block_basis.select_sets(sub_slice), x[sub_slice], y[sub_slice])
                for sub_slice in sub_slices
            )
            system = next(systems) if equation_count == row_count else concatenate_systems(systems)
            weights[set_slice] = system.prepend_intercept(self.solve(system, models, batch.shape))
        return BasisFits(basis, weights)

    def solve(
        self, system: LeastSquaresSystem, models: Sequence[Hyperparameters], shape: DataShape
    ) -> Floats:
        """Return θ, shape (sets, targets, models, terms)."""
        return solve_penalized_path(
            system, [self.count_coefficients(model, shape) for model in models], *get_penalty_weights(models)
        )

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        return generate_basis_script(
            self.get_transformer_source(hyperparameters, shape.column_count - shape.indicator_count),
            hyperparameters,
            shape,
        )

    def is_linear(self, hyperparameters: Hyperparameters) -> bool:
        return hyperparameters.penalty in ("none", "ridge")

    def can_interpolate(self, hyperparameters: Hyperparameters, shape: DataShape) -> bool:
        return (
            not shape.class_count and 1 + self.count_coefficients(hyperparameters, shape) >= shape.row_count
        )

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        return 2 * model_count * shape.score_count * (1 + self.count_coefficients(hyperparameters, shape))

    def get_infeasibility_reason(self, hyperparameters: Hyperparameters, shape: DataShape) -> str | None:
        term_count = self.count_coefficients(hyperparameters, shape)
        max_terms = size_limits.get_max_terms(shape.row_count, hyperparameters.penalty)
        if shape.class_count:
            max_terms = min(
                max_terms,
                size_limits.get_max_logistic_terms(
                    shape.row_count, shape.score_count, not self.is_linear(hyperparameters)
                ),
            )
        if term_count <= max_terms:
            return None
        advice = "".join(f"Lower {parameter.name} or use" for parameter in self.parameters[:1]) or "Use"
        class_text = f" of {shape.class_count} classes" if shape.score_count > 1 else ""
        return (
            f"This model has {term_count:,} coefficients, and at most {max_terms:,} can be fitted to "
            f"{shape.row_count:,} rows{class_text}. {advice} fewer features."
        )

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        grid = super().get_grid(parameter, hyperparameters, shape)
        if shape.class_count and parameter.name == STRENGTH.name:
            # Each λ needs a separate fit, and weak sparse penalties converge slowest.
            min_strength = 0 if self.is_linear(hyperparameters) else 1e-6
            return tuple(value for value in grid if min_strength <= value <= 10)[::2]
        return self.limit_grid_by_cost(grid, hyperparameters, shape) if parameter in self.parameters else grid

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        strengths = LOGISTIC_SEARCH_STRENGTHS if shape.class_count else SEARCH_STRENGTHS
        if not self.parameters:
            return [SearchPath(STRENGTH.name, strengths, penalty="ridge")]
        if shape.column_count == shape.indicator_count:
            return []
        # A classifier is fitted once for each λ, so with several inputs it tries fewer sizes.
        max_count = (
            (2 if self.is_searched_first else 1) if shape.class_count and shape.column_count > 2 else None
        )
        paths = []
        for index, capacity in enumerate(self.search_capacities[:max_count]):
            # Products with categories are preferred where they are affordable.
            for category_value in (1, 0) if shape.indicator_count else (0,):
                values: dict[str, float] = {self.parameters[0].name: capacity}
                values |= {parameter.name: category_value for parameter in self.category_parameters}
                term_count = self.count_coefficients(Hyperparameters(values), shape)
                score_count = shape.score_count if shape.class_count else 0
                if size_limits.is_affordable_in_search(term_count, shape.row_count, score_count, index == 0):
                    fixed_values = {name: value for name, value in values.items() if value}
                    paths.append(SearchPath(STRENGTH.name, strengths, fixed_values, "ridge"))
                    break
        return paths

    def limit_grid_by_cost(
        self, grid: tuple[float, ...], hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        """Return the prefix of the capacity `grid` that fits the cost budget of a sweep."""
        term_counts = [
            self.count_coefficients(hyperparameters.with_value(self.parameters[0].name, value), shape)
            for value in grid
        ]
        is_linear = self.is_linear(hyperparameters)
        if shape.class_count:
            return grid[
                : size_limits.count_affordable_logistic_models(
                    term_counts, shape.row_count, shape.score_count, not is_linear
                )
            ]
        return grid[
            : size_limits.count_affordable_models(term_counts, shape.row_count, self.is_nested, is_linear)
        ]

    def predict_leave_one_out(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Floats | None:
        row_count = batch.shape.row_count
        if row_count < 2 or batch.class_count or not self.is_linear(hyperparameters):
            return None
        parts = []
        for models in self._group_by_basis(hyperparameters, parameter, values):
            for basis, system, same_size_models in self._build_systems(batch, models):
                alphas = (row_count - 1) * get_penalty_weights(same_size_models)[1]
                parts.append(predict_leave_one_out(basis, system, batch.x[:1], batch.y[0, 0], alphas))
        return np.concatenate(parts)

    def compute_coefficient_path(
        self,
        batch: TrainingBatch,
        hyperparameters: Hyperparameters,
        parameter: str,
        values: Sequence[float],
        columns: Sequence[str],
        labels: Sequence[str] = (),
    ) -> CoefficientPath | None:
        prefixes = [""]
        if batch.class_count:
            labels = labels or [f"class {index + 1}" for index in range(batch.class_count)]
            _, (present_classes,), batch = next(batch.select_sets(slice(1)).group_by_present_classes())
            if len(present_classes) == 1:
                return None
            if len(labels) > 2:
                prefixes = [f"{labels[index]}: " for index in present_classes[-batch.shape.score_count :]]
        else:
            batch = TrainingBatch(batch.x[:1], batch.y[:1, :1], batch.seeds[:1], batch.indicator_count)
        numeric_count = batch.shape.column_count - batch.indicator_count
        # Column indices serve as keys because column names need not be unique.
        keys = [str(column) for column in range(len(columns))]
        largest_model = hyperparameters.with_value(parameter, values[-1])
        all_keys = self._get_all_term_names(largest_model, keys, numeric_count)
        term_indices = {key: index for index, key in enumerate(all_keys)}
        parts, degrees_of_freedom = [], []
        for models in self._group_by_basis(hyperparameters, parameter, values):
            fits = self.fit_models(batch, models)
            coefficients = fits.basis.convert_to_coefficients(fits.weights[0])
            part = np.zeros((len(coefficients), len(models), 1 + len(term_indices)))
            model_keys = self._get_all_term_names(models[-1], keys, numeric_count)
            part[..., [0, *(1 + term_indices[key] for key in model_keys)]] = coefficients
            parts.append(part)
            degrees_of_freedom += self._compute_degrees_of_freedom(batch, models, coefficients[0, :, 1:])
        weights = np.concatenate(parts, axis=1)
        theta = np.hstack(list(weights[:, :, 1:]))
        l1, l2 = get_penalty_weights([hyperparameters.with_value(parameter, value) for value in values])
        penalty = l1 * np.abs(theta).sum(axis=1) + l2 * (theta**2).sum(axis=1)
        names = tuple(
            prefix + name
            for prefix in prefixes
            for name in self._get_all_term_names(largest_model, columns, numeric_count)
        )
        return CoefficientPath(names, theta, weights[0, :, 0], np.array(degrees_of_freedom), penalty)

    def _create_logistic_path(self, batch: TrainingBatch, models: Sequence[Hyperparameters]) -> LogisticPath:
        scales = [self.get_term_scales(model, models[-1], batch.shape) for model in models]
        return LogisticPath(self.create_basis(batch, models[-1]), models, scales)

    def _get_all_term_names(
        self, hyperparameters: Hyperparameters, columns: Sequence[str], numeric_count: int
    ) -> list[str]:
        return [
            *columns[numeric_count:],
            *(self.get_term_names(hyperparameters, columns[:numeric_count]) if numeric_count else []),
        ]

    def _group_by_basis(
        self, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> list[list[Hyperparameters]]:
        """Return the path's models in groups that share a basis."""
        models = [hyperparameters.with_value(parameter, value) for value in values]
        if self.is_nested or all(parameter != declared.name for declared in self.parameters):
            return [models]
        return [[model] for model in models]

    def _build_systems(
        self, batch: TrainingBatch, models: Sequence[Hyperparameters]
    ) -> Iterator[tuple[Basis, LeastSquaresSystem, list[Hyperparameters]]]:
        """Yield the basis, the first set's least-squares system and the models, for each term count."""
        basis = self.create_basis(batch, models[-1]).select_sets(slice(1))
        system = build_centered_system(basis, batch.x[:1], batch.y[:1, :1]).compress()
        by_size: dict[int, list[Hyperparameters]] = {}
        for model in models:
            by_size.setdefault(self.count_coefficients(model, batch.shape), []).append(model)
        return (
            (basis, system.truncate_terms(term_count), same_size_models)
            for term_count, same_size_models in by_size.items()
        )

    def _compute_degrees_of_freedom(
        self, batch: TrainingBatch, models: Sequence[Hyperparameters], theta: Floats
    ) -> list[float]:
        if batch.class_count and models[0].penalty != "none":
            return self._create_logistic_path(batch, models).compute_degrees_of_freedom(batch)
        degrees_of_freedom: list[float] = []
        for _, system, same_size_models in self._build_systems(batch, models):
            a = system.a[0]
            offsets = system.offsets[0]
            alphas = system.row_count * get_penalty_weights(same_size_models)[1]
            if self.is_linear(models[0]):
                degrees_of_freedom.extend(
                    compute_degrees_of_freedom(a, offsets, alphas) * max(batch.class_count - 1, 1)
                )
                continue
            for alpha in alphas:  # sparse fit: ridge degrees of freedom on the active terms
                active_terms = np.flatnonzero(theta[len(degrees_of_freedom)])
                degrees_of_freedom.extend(
                    compute_degrees_of_freedom(a[:, active_terms], offsets[active_terms], np.array([alpha]))
                )
        return degrees_of_freedom
