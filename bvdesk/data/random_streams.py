"""Independent random streams, so that a change to one use of randomness affects no other."""

from enum import IntEnum

import numpy as np

from bvdesk.utils.array_types import Floats, Ints


class RandomStream(IntEnum):
    # These values seed every result: changing one changes the results of saved experiments.
    INPUTS = 0
    NOISE = 1
    TEST_NOISE = 2
    TEST_POINTS = 3
    FITS = 4
    PAIRS = 5
    FOLDS = 6
    BLOCKS = 7
    SAMPLE = 8
    IMPORTANCE = 9
    SECOND_NOISE = 10
    SECOND_FITS = 11


def draw_uniforms(seed: int, stream: RandomStream, sets: range, draws_per_set: int) -> Floats:
    """Return draws from [0, 1), shape (sets, draws_per_set). A set's draws do not depend on its batch."""
    bit_generator = np.random.PCG64([stream, seed]).advance(sets.start * draws_per_set)
    return np.random.Generator(bit_generator).random((len(sets), draws_per_set))


def draw_permutation(seed: int, stream: RandomStream, length: int, index: int = 0) -> Ints:
    """Return permutation number `index` of `range(length)`."""
    return np.argsort(draw_uniforms(seed, stream, range(index, index + 1), length)[0])


def draw_fit_seeds(seed: int, sets: range, stream: RandomStream = RandomStream.FITS) -> Ints:
    """Return a seed below 2³¹ for the fit to each of `sets`."""
    return (draw_uniforms(seed, stream, sets, 1)[:, 0] * (2**31 - 1)).astype(np.intp)
