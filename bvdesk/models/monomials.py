"""Base class of the families whose terms are monomials of the inputs."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cache

import numpy as np

from bvdesk.models.basis_family import BasisFamily
from bvdesk.models.equation import Monomial, format_monomial, format_polynomial
from bvdesk.models.family import Hyperparameters, TrainingBatch
from bvdesk.utils.array_types import Floats


class MonomialFamily(BasisFamily):
    compresses_outliers = False  # the fit must remain a polynomial in the original columns

    @abstractmethod
    def get_degree(self, hyperparameters: Hyperparameters) -> int: ...

    def count_terms(self, hyperparameters: Hyperparameters, column_count: int) -> int:
        return count_monomials(self.get_degree(hyperparameters), column_count)

    def write_terms(self, hyperparameters: Hyperparameters, x: Floats, terms: Floats) -> None:
        write_monomials(x, terms)

    def get_term_names(self, hyperparameters: Hyperparameters, columns: Sequence[str]) -> list[str]:
        return [
            format_monomial(monomial, columns)
            for monomial in list_monomials(self.get_degree(hyperparameters), len(columns))
        ]

    def format_equation(
        self,
        batch: TrainingBatch,
        hyperparameters: Hyperparameters,
        columns: Sequence[str],
        center: Floats,
        half_range: Floats,
    ) -> str | None:
        if batch.class_count:
            if batch.class_count > 2 or not batch.y[0].any(axis=1).all():
                return None
            batch = next(batch.select_sets(slice(1)).group_by_present_classes())[2]
        fits = self.fit_models(batch, [hyperparameters])
        weights = fits.basis.convert_to_coefficients(fits.weights[0, 0])[0]
        numeric_count = len(columns) - batch.indicator_count
        monomials = [(), *self._list_all_monomials(hyperparameters, len(columns), numeric_count)]
        constant_columns = set(np.flatnonzero(~batch.x[0].any(axis=0)).tolist())
        terms = {
            monomial: float(weight)
            for monomial, weight in zip(monomials, weights, strict=True)
            if constant_columns.isdisjoint(monomial)
        }
        center = np.concatenate([center[:numeric_count], np.zeros(batch.indicator_count)])
        half_range = np.concatenate([half_range[:numeric_count], np.ones(batch.indicator_count)])
        y = batch.y[0, 0]
        columns = [*columns[:numeric_count], *(f"[{name}]" for name in columns[numeric_count:])]
        return format_polynomial(terms, columns, center, half_range, float(np.ptp(y) / 2 or abs(y[0]) or 1))

    def _get_all_term_names(
        self, hyperparameters: Hyperparameters, columns: Sequence[str], numeric_count: int
    ) -> list[str]:
        monomials = self._list_all_monomials(hyperparameters, len(columns), numeric_count)
        return [format_monomial(monomial, columns) for monomial in monomials]

    def _list_all_monomials(
        self, hyperparameters: Hyperparameters, column_count: int, numeric_count: int
    ) -> list[Monomial]:
        """Return the monomial of each coefficient, including the indicators'."""
        indicators = [(column,) for column in range(numeric_count, column_count)]
        return [*indicators, *list_monomials(self.get_degree(hyperparameters), numeric_count)]


@cache  # every change of a setting evaluates it for each value of several grids
def count_monomials(degree: int, numeric_count: int, indicator_count: int = 0) -> int:
    """Return the length of `list_monomials` for the same arguments."""
    return -1 + sum(
        math.comb(indicator_count, factor_count)
        * math.comb(numeric_count + degree - factor_count, numeric_count)
        for factor_count in range(degree + 1)
    )


def list_monomials(degree: int, numeric_count: int, indicator_count: int = 0) -> list[Monomial]:
    """Return the monomials of degrees 1 to `degree`. An indicator equals its square, so it occurs once."""
    monomials: list[Monomial] = []
    previous: list[Monomial] = [()]
    for _ in range(degree):
        previous = [
            (*monomial, column)
            for monomial in previous
            for column in range(
                monomial[-1] + (monomial[-1] >= numeric_count) if monomial else 0,
                numeric_count + indicator_count,
            )
        ]
        monomials += previous
    return monomials


def write_monomials(x: Floats, terms: Floats, indicator_count: int = 0) -> None:
    """Fill `terms` (sets, terms, points) from `x` (sets, columns, points), ordered as `list_monomials`."""
    column_count = x.shape[1]
    terms[:, :column_count] = x
    # Within the previous degree, the monomials that use no column before c begin at starts[c].
    starts, end = list(range(column_count)), column_count
    while end < terms.shape[1]:
        previous_starts, previous_end = [*starts, end], end
        for column in range(column_count):
            start = previous_starts[column + (column >= column_count - indicator_count)]
            starts[column], end = end, end + previous_end - start
            np.multiply(terms[:, start:previous_end], x[:, column, None], out=terms[:, starts[column] : end])
