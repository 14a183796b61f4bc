"""Fourier series with period [−1, 1]: cos kπx and sin kπx of each input."""

from collections.abc import Sequence

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.basis_family import BasisFamily
from bvdesk.models.basis_script import NO_TERMS, TransformerSource
from bvdesk.models.family import Hyperparameters
from bvdesk.utils.array_types import Floats

HARMONICS = Parameter(
    "harmonics",
    "Harmonics",
    "How many times the fastest wave repeats across the range. More harmonics follow finer detail.",
    default=3,
    limits=(0, 250),
    grid=(*range(16), 20, 25, 30, 40, 50),
    default_range=(0, 10),
    is_integer=True,
    capacity_sign=1,
)

SCRIPT_TEMPLATE = """\
def waves(x, harmonics={harmonics}):
    angles = np.pi * np.hstack([k * x for k in range(1, harmonics + 1)])
    return np.hstack([np.cos(angles), np.sin(angles)])"""


class FourierFamily(BasisFamily):
    name = "fourier"
    label = "Fourier"
    help = "A sum of waves. The curve repeats, so it ends at the height where it began."
    classifier_label = "Logistic, Fourier"
    classifier_help = "The log-odds are a sum of waves along each feature."
    parameters = (HARMONICS,)
    is_nested = True
    search_capacities = (2, 5)

    def count_terms(self, hyperparameters: Hyperparameters, column_count: int) -> int:
        return 2 * int(hyperparameters["harmonics"]) * column_count

    def write_terms(self, hyperparameters: Hyperparameters, x: Floats, terms: Floats) -> None:
        harmonic_terms = terms.reshape(len(x), -1, 2, *x.shape[1:])
        # Wrap x so that −1 and 1 give identical terms; otherwise their sines differ by rounding.
        tangent = np.tan(np.pi / 2 * (x - 2 * np.floor((x + 1) / 2)))
        one_plus_cosine = 2 / (1 + tangent * tangent)
        fundamental = (one_plus_cosine - 1) + 1j * (one_plus_cosine * tangent)  # exp(iπx), faster than np.exp
        phasor = fundamental
        for harmonic in range(harmonic_terms.shape[1]):
            harmonic_terms[:, harmonic, 0], harmonic_terms[:, harmonic, 1] = phasor.real, phasor.imag
            phasor = phasor * fundamental

    def get_term_names(self, hyperparameters: Hyperparameters, columns: Sequence[str]) -> list[str]:
        harmonics = range(1, int(hyperparameters["harmonics"]) + 1)
        return [
            f"{column}: {function_name} {k}"
            for k in harmonics
            for function_name in ("cos", "sin")
            for column in columns
        ]

    def get_transformer_source(
        self, hyperparameters: Hyperparameters, column_count: int
    ) -> TransformerSource:
        harmonic_count = int(hyperparameters["harmonics"])
        return (
            TransformerSource.from_function("waves", SCRIPT_TEMPLATE.format(harmonics=harmonic_count))
            if harmonic_count
            else NO_TERMS
        )
