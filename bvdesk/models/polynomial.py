"""Polynomials: every product of the inputs up to a total degree."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.basis_script import NO_TERMS, TransformerSource, generate_basis_script
from bvdesk.models.equation import Monomial
from bvdesk.models.family import DataShape, Hyperparameters, TrainingBatch
from bvdesk.models.monomials import MonomialFamily, count_monomials, list_monomials, write_monomials
from bvdesk.models.solvers.basis import Basis, BasisFits, FixedBasis
from bvdesk.models.solvers.newton_basis import NewtonBasis, fit_degrees
from bvdesk.utils.array_types import Floats

DEGREE = Parameter(
    "degree",
    "Degree",
    "The highest power of x. A higher degree lets the curve bend more often.",
    default=3,
    limits=(0, 30),
    grid=tuple(range(31)),
    default_range=(0, 15),
    is_integer=True,
    capacity_sign=1,
)
INTERACTIONS = Parameter(
    "interactions",
    "Multiply by categories",
    "From degree 2, each category gets its own slopes. Otherwise a category only shifts the curve.",
    default=0,
    limits=(0, 1),
    grid=(0, 1),
    is_integer=True,
)
MAX_CLASSIFIER_GRID_DEGREE = 10  # enough to separate every training point in two inputs

_PRODUCTS_SOURCE = '''\
def multiply_columns(x):
    """Every product of up to {degree} columns. A 0/1 column equals its square, so it occurs only once."""
    products = [(column,) for column in range(x.shape[1])]
    for product in products:  # the list grows during the loop
        if len(product) < {degree}:
            start = product[-1] + (product[-1] >= {numeric_count})
            products += [(*product, column) for column in range(start, x.shape[1])]
    return np.column_stack([x[:, product].prod(axis=1) for product in products])'''


class PolynomialFamily(MonomialFamily):
    name = "polynomial"
    label = "Polynomial"
    help = "One smooth curve made of the powers of x."
    classifier_label = "Logistic, polynomial"
    classifier_help = "A smooth boundary: the log-odds are a polynomial in the features."
    parameters = (DEGREE,)
    category_parameters = (INTERACTIONS,)
    is_nested = True
    flexibility_rank = 1
    is_searched_first = True
    search_capacities = (2, 3, 4, 5, 7)

    def get_qualified_label(self, parameter: Parameter) -> str:
        # Linear regression is compared with polynomials, and has no degree of its own.
        return f"{self.label} degree" if parameter == DEGREE else parameter.label

    def get_degree(self, hyperparameters: Hyperparameters) -> int:
        return int(hyperparameters["degree"])

    def get_transformer_source(
        self, hyperparameters: Hyperparameters, column_count: int
    ) -> TransformerSource:
        if not self.get_degree(hyperparameters):
            return NO_TERMS
        return TransformerSource(
            f"PolynomialFeatures({self.get_degree(hyperparameters)}, include_bias=False)",
            ("from sklearn.preprocessing import PolynomialFeatures",),
        )

    def has_interactions(self, hyperparameters: Hyperparameters, shape: DataShape) -> bool:
        return (
            _expands_indicators(hyperparameters, shape.indicator_count)
            and self.get_degree(hyperparameters) > 1
        )

    def count_coefficients(self, hyperparameters: Hyperparameters, shape: DataShape) -> int:
        if not _expands_indicators(hyperparameters, shape.indicator_count):
            return super().count_coefficients(hyperparameters, shape)
        numeric_count = shape.column_count - shape.indicator_count
        return count_monomials(self.get_degree(hyperparameters), numeric_count, shape.indicator_count)

    def _list_all_monomials(
        self, hyperparameters: Hyperparameters, column_count: int, numeric_count: int
    ) -> list[Monomial]:
        if not _expands_indicators(hyperparameters, column_count - numeric_count):
            return super()._list_all_monomials(hyperparameters, column_count, numeric_count)
        return list_monomials(self.get_degree(hyperparameters), numeric_count, column_count - numeric_count)

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        if not _expands_indicators(hyperparameters, shape.indicator_count):
            return super().generate_script(hyperparameters, shape, seed)
        degree = self.get_degree(hyperparameters)
        source = _PRODUCTS_SOURCE.format(
            degree=degree, numeric_count=shape.column_count - shape.indicator_count
        )
        transformer = {0: NO_TERMS, 1: None}.get(
            degree, TransformerSource.from_function("multiply_columns", source)
        )
        return generate_basis_script(transformer, hyperparameters, replace(shape, indicator_count=0))

    def create_basis(self, batch: TrainingBatch, hyperparameters: Hyperparameters) -> Basis:
        if _expands_indicators(hyperparameters, batch.indicator_count):
            write_terms = partial(write_monomials, indicator_count=batch.indicator_count)
            return FixedBasis(self.count_coefficients(hyperparameters, batch.shape), 0, write_terms)
        if _needs_newton_basis(batch, hyperparameters):
            return NewtonBasis.from_inputs(batch.x, self.get_degree(hyperparameters))
        return super().create_basis(batch, hyperparameters)

    def fit_models(self, batch: TrainingBatch, models: Sequence[Hyperparameters]) -> BasisFits:
        if _needs_newton_basis(batch, models[0]):
            return fit_degrees(batch.x, batch.y, [self.get_degree(model) for model in models])
        return super().fit_models(batch, models)

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        grid = super().get_grid(parameter, hyperparameters, shape)
        if shape.class_count and parameter == DEGREE and shape.column_count > 1:
            return grid[: 1 + MAX_CLASSIFIER_GRID_DEGREE]
        return grid

    def predict_leave_one_out(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Floats | None:
        predictions = super().predict_leave_one_out(batch, hyperparameters, parameter, values)
        if predictions is not None and _needs_newton_basis(batch, hyperparameters):
            # The closed form would minimize the norm in the Newton basis, not in the monomial basis.
            degrees = np.array(
                [self.get_degree(hyperparameters.with_value(parameter, value)) for value in values]
            )
            if len(np.unique(batch.x[0])) == batch.shape.row_count:
                predictions[degrees >= batch.shape.row_count - 1] = np.nan
        return predictions


def _expands_indicators(hyperparameters: Hyperparameters, indicator_count: int) -> bool:
    """Return whether indicators are factors of the monomials. Degree 0 is then the constant alone."""
    return bool(indicator_count and hyperparameters.values.get(INTERACTIONS.name))


def _needs_newton_basis(batch: TrainingBatch, hyperparameters: Hyperparameters) -> bool:
    """Return whether powers would be ill-conditioned: a penalty or several columns prevent that."""
    return (
        hyperparameters.penalty == "none"
        and batch.shape.column_count == 1
        and not (batch.indicator_count or batch.class_count)
    )
