"""Additive cubic B-splines on evenly spaced knots, constant outside [−1, 1]."""

from collections.abc import Sequence

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.basis_family import BasisFamily
from bvdesk.models.basis_script import TransformerSource
from bvdesk.models.family import Hyperparameters
from bvdesk.utils.array_types import Floats

KNOTS = Parameter(
    "knots",
    "Knots",
    "The points where the curve's pieces join, both ends included. More knots let it follow finer detail.",
    default=5,
    limits=(2, 500),
    grid=(*range(2, 17), 18, 20, 25, 30, 40, 50),
    default_range=(2, 16),
    is_integer=True,
    capacity_sign=1,
)


class SplineFamily(BasisFamily):
    name = "spline"
    label = "Spline"
    help = "Short cubic pieces, joined smoothly. Each piece follows only the points near it."
    classifier_label = "Logistic, spline"
    classifier_help = "The log-odds are a sum of smooth curves, one for each feature."
    parameters = (KNOTS,)
    is_searched_first = True
    search_capacities = (3, 6, 12)

    def count_terms(self, hyperparameters: Hyperparameters, column_count: int) -> int:
        # The knot_count + 2 splines sum to 1, so the intercept replaces the last.
        return (int(hyperparameters["knots"]) + 1) * column_count

    def write_terms(self, hyperparameters: Hyperparameters, x: Floats, terms: Floats) -> None:
        knot_count = int(hyperparameters["knots"])
        position = (np.clip(x, -1, 1)[:, :, None] + 1) * ((knot_count - 1) / 2)
        interval = np.minimum(position.astype(np.intp), knot_count - 2)
        t = position - interval
        u = 1 - t
        rising, falling = t * t * t / 6, u * u * u / 6
        # An extra row receives the omitted spline. Flat indexing is much faster than indexing an axis.
        splines = np.zeros((*x.shape[:2], knot_count + 2, x.shape[2]))
        flat_indices = np.arange(0, splines.size, splines[0, 0].size).reshape(*x.shape[:2], 1, 1)
        flat_indices = (flat_indices + np.arange(x.shape[2]) + interval * x.shape[2]).ravel()
        for offset, values in enumerate(
            [falling, 2 / 3 - t * t + 3 * rising, 2 / 3 - u * u + 3 * falling, rising]
        ):
            splines.ravel()[offset * x.shape[2] :][flat_indices] = values.ravel()
        terms.reshape(*x.shape[:2], knot_count + 1, x.shape[2])[:] = splines[:, :, :-1]

    def get_term_names(self, hyperparameters: Hyperparameters, columns: Sequence[str]) -> list[str]:
        return [
            f"{column}: spline {k + 1}"
            for column in columns
            for k in range(self.count_terms(hyperparameters, 1))
        ]

    def get_transformer_source(
        self, hyperparameters: Hyperparameters, column_count: int
    ) -> TransformerSource:
        knots_source = f"np.linspace([-1] * {column_count}, 1, {hyperparameters['knots']:.0f})"
        return TransformerSource(
            f"SplineTransformer(knots={knots_source}, include_bias=False)",
            ("import numpy as np", "from sklearn.preprocessing import SplineTransformer"),
        )
