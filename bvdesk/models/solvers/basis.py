"""Basis expansions of the inputs, and fits that are linear in the resulting terms."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.models.family import Fits
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.utils.array_types import Floats

MIN_TERMS_TO_TRUNCATE = 200  # from this width, skipping trailing zero weights is faster


class Basis(ABC):
    term_count: int  # excludes the constant

    @abstractmethod
    def expand(self, x: Floats) -> Floats:
        """Return the terms (sets, 1 + term_count, points) of `x` (sets, points, columns); the first is 1."""

    def select_sets(self, set_slice: slice) -> Basis:
        """Return the basis of the sets in `set_slice`. Override this if the basis depends on the set."""
        return self

    def convert_to_coefficients(self, weights: Floats) -> Floats:
        """Convert the first set's `weights` (values, 1 + term_count) to the intercept and the penalized θ."""
        return weights


@dataclass
class FixedBasis(Basis):
    """A basis shared by all sets: the constant, the indicators, then the terms of the numeric columns."""

    term_count: int
    indicator_count: int
    write_terms: Callable[[Floats, Floats], None]  # see `BasisFamily.write_terms`

    def expand(self, x: Floats) -> Floats:
        columns = np.ascontiguousarray(x.mT)
        numeric_count = x.shape[2] - self.indicator_count
        terms = np.empty((len(x), 1 + self.term_count, x.shape[1]))
        terms[:, 0] = 1
        terms[:, 1 : 1 + self.indicator_count] = columns[:, numeric_count:]
        if self.term_count > self.indicator_count:
            self.write_terms(columns[:, :numeric_count], terms[:, 1 + self.indicator_count :])
        return terms


@dataclass
class BasisFits(Fits):
    basis: Basis
    weights: Floats  # (sets, targets, values, 1 + terms): the intercept, then the coefficients

    def predict(self, query_x: Floats) -> Floats:
        set_count, target_count, value_count, width = self.weights.shape
        point_count, is_shared = query_x.shape[1], len(query_x) == 1 and isinstance(self.basis, FixedBasis)
        # If all sets share the terms, one matrix product covers them all.
        weights = self.weights.reshape(1 if is_shared else set_count, -1, value_count, width)
        predictions = np.empty((*weights.shape[:3], point_count))
        for set_slice in split_into_blocks(
            len(weights), point_count * width, max_elements=3 * CACHE_ELEMENTS
        ):
            block_weights, inputs = weights[set_slice], query_x if len(query_x) == 1 else query_x[set_slice]
            for point_slice in split_into_blocks(point_count, width):
                terms = self.basis.select_sets(set_slice).expand(inputs[:, point_slice])
                if self._active_widths is None:
                    out = predictions[set_slice].reshape(len(block_weights), -1, point_count)[
                        :, :, point_slice
                    ]
                    np.matmul(block_weights.reshape(len(block_weights), -1, width), terms, out=out)
                    continue
                for value_index, term_count in enumerate(self._active_widths):
                    np.matmul(
                        block_weights[:, :, value_index, :term_count],
                        terms[:, :term_count],
                        out=predictions[set_slice, :, value_index, point_slice],
                    )
        return predictions.reshape(set_count, target_count, value_count, point_count)

    @cached_property
    def _active_widths(self) -> list[int] | None:
        """The number of leading terms that each value uses, or None if truncation would not be faster."""
        width = self.weights.shape[3]
        if width < MIN_TERMS_TO_TRUNCATE:
            return None
        active_widths = width - np.asarray(self.weights.any(axis=(0, 1)))[:, ::-1].argmax(axis=1)
        return active_widths.tolist() if active_widths.mean() < width / 2 else None
