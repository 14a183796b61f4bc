"""Features φ of one column with φ(x)·φ(x′) = exp(−γ(x − x′)²) to rounding, for x in [−1, 1] and any x′.

They are the terms of the kernel's Fourier series, over a period so long that its copies do not overlap.
With fewer features than rows, ridge on them is a faster way to the kernel's fit, and all sets share them.
"""

import math
from functools import partial

import numpy as np

from bvdesk.models.solvers.basis import FixedBasis
from bvdesk.utils.array_types import Floats

MAX_INPUT = 1 + 1e-9  # scaling to [−1, 1] can overshoot by rounding
_NEGLIGIBLE_EXPONENT = 37  # exp(−37) is below the rounding error of 1


def create_kernel_basis(gamma: float) -> FixedBasis:
    """Return the basis whose terms, after the constant, are the features of the kernel with `gamma`."""
    # The kernel is negligible between [−1, 1] and any point beyond ±half_period.
    half_period = MAX_INPUT + math.sqrt(_NEGLIGIBLE_EXPONENT / gamma)
    max_frequency, frequency_step = math.sqrt(4 * gamma * _NEGLIGIBLE_EXPONENT), math.pi / half_period
    frequencies = frequency_step * np.arange(1 + int(max_frequency / frequency_step))
    weights = np.exp(-(frequencies**2) / (4 * gamma))
    weights[1:] *= 2  # for the negative frequencies
    write_terms = partial(_write_features, np.sqrt(weights / weights.sum()), half_period)
    return FixedBasis(2 * len(frequencies) - 1, 0, write_terms)


def _write_features(amplitudes: Floats, half_period: float, x: Floats, terms: Floats) -> None:
    """Fill `terms` (sets, features, points) from `x` (sets, 1, points): a constant, cosines and sines."""
    rotation = np.exp(1j * math.pi / half_period * x[:, 0].clip(-half_period, half_period))
    harmonics = np.empty((len(amplitudes) - 1, *rotation.shape), dtype=complex)
    harmonics[0] = rotation
    count = 1
    while count < len(harmonics):  # each product doubles the number of harmonics
        new_harmonics = harmonics[count : 2 * count]
        np.multiply(harmonics[: len(new_harmonics)], harmonics[count - 1], out=new_harmonics)
        count *= 2
    terms[:, 0] = amplitudes[0]
    np.multiply(harmonics.real.swapaxes(0, 1), amplitudes[1:, None], out=terms[:, 1::2])
    np.multiply(harmonics.imag.swapaxes(0, 1), amplitudes[1:, None], out=terms[:, 2::2])
