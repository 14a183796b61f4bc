"""Gaussian functions centered on equal intervals of [−1, 1], with σ equal to the interval width."""

from collections.abc import Sequence

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.basis_family import BasisFamily
from bvdesk.models.basis_script import TransformerSource
from bvdesk.models.family import Hyperparameters
from bvdesk.utils.array_types import Floats

BASES = Parameter(
    "bases",
    "Bumps",
    "How many bell-shaped bumps are added up. More bumps are narrower, and follow finer detail.",
    default=6,
    limits=(1, 500),
    grid=(*range(1, 17), 18, 20, 25, 30, 40, 50),
    default_range=(1, 16),
    is_integer=True,
    capacity_sign=1,
)

SCRIPT_TEMPLATE = """\
def bumps(x, bases={bases}):
    width = 2 / bases
    centres = -1 + width * (np.arange(bases) + 0.5)
    return np.exp(-0.5 * ((x[:, :, None] - centres) / width) ** 2).reshape(len(x), -1)"""


class GaussianBasisFamily(BasisFamily):
    name = "gaussian-basis"
    label = "Gaussian basis"
    help = "A sum of evenly spaced bell-shaped bumps, each raised or lowered to fit."
    classifier_label = "Logistic, Gaussian"
    classifier_help = "The log-odds are a sum of evenly spaced bumps along each feature."
    parameters = (BASES,)
    search_capacities = (4, 10)

    def count_terms(self, hyperparameters: Hyperparameters, column_count: int) -> int:
        return int(hyperparameters["bases"]) * column_count

    def write_terms(self, hyperparameters: Hyperparameters, x: Floats, terms: Floats) -> None:
        basis_count = int(hyperparameters["bases"])
        exponent = (x[:, :, None] + 1) * (basis_count / 2) - (np.arange(basis_count)[:, None] + 0.5)
        exponent *= exponent
        exponent *= -0.5
        # Clip the exponent: subnormal numbers are very slow to multiply.
        np.maximum(exponent, -100, out=exponent)
        np.exp(exponent.reshape(terms.shape), out=terms)

    def get_term_names(self, hyperparameters: Hyperparameters, columns: Sequence[str]) -> list[str]:
        return [
            f"{column}: bump {k + 1}"
            for column in columns
            for k in range(self.count_terms(hyperparameters, 1))
        ]

    def get_transformer_source(
        self, hyperparameters: Hyperparameters, column_count: int
    ) -> TransformerSource:
        return TransformerSource.from_function(
            "bumps", SCRIPT_TEMPLATE.format(bases=int(hyperparameters["bases"]))
        )
