"""Variants: the sets of numbers that a lesson gives to different student IDs."""

import math
import unicodedata
import zlib
from dataclasses import replace

from bvdesk.experiment.experiment import SEED, Experiment
from bvdesk.experiment.generator import Generator
from bvdesk.project.lesson import Lesson

# This bounds the time of a merge. With a prime, IDs that differ in one digit never share a variant.
DEFAULT_VARIANT_COUNT = 17
SEED_STRIDE = 1000  # leaves room for "New sample" and for expressions such as `seed + 1`
MAX_SCALE = 2.0
_GOLDEN_RATIO = (
    1 + math.sqrt(5)
) / 2  # its multiples modulo 1 are spread evenly, and consecutive ones widely


def normalize_student_id(student_id: str) -> str:
    """Return the letters and digits of `student_id`, in lower case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", student_id).casefold()))


def select_variant(lesson: Lesson, student_id: str) -> Lesson:
    """Return `lesson` with the variant of `student_id`, or unchanged if either is lacking."""
    if not (lesson.has_variants and student_id.strip()):
        return lesson
    text = normalize_student_id(student_id)
    digits = "".join(filter(str.isdecimal, text))
    letters = "".join(char for char in text if not char.isdecimal())
    return replace(lesson, variant=(zlib.crc32(letters.encode()) + int(digits or 0)) % lesson.variants)


def apply_variant(experiment: Experiment, variant: int | None) -> Experiment:
    """Return `experiment` with the seed of `variant`, and for a generated number also with its scale.

    Bias², variance and noise are expectations, so a seed alone would change them by less than an answer's
    tolerance. Scaling the function and the noise together multiplies every error and keeps their ratios.
    """
    if variant is None:
        return experiment
    seed = (experiment.seed + SEED_STRIDE * (variant + 1)) % int(SEED.limits[1])
    if not isinstance(data := experiment.data, Generator):
        return experiment.changed(seed=seed)
    scale = round(MAX_SCALE ** (2 * ((variant + 1) * _GOLDEN_RATIO % 1) - 1), 2)
    noise = float(f"{scale * data.noise:.6g}")
    return experiment.changed(seed=seed, function=f"{scale:g}*({data.function})", noise=noise)
