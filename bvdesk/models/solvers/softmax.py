"""Conversion of scores to class probabilities. A single score is the log-odds of the second class."""

from dataclasses import dataclass

import numpy as np

from bvdesk.models.family import Fits
from bvdesk.utils.array_types import Floats

_MAX_SCORE = 1e300  # a polynomial far outside its data can overflow


def convert_to_probabilities(scores: Floats) -> Floats:
    """Apply the logistic function to one score, or softmax to several, along axis 1 and in place."""
    if scores.shape[1] == 1:
        np.tanh(np.multiply(scores, 0.5, out=scores), out=scores)
        scores *= 0.5
        scores += 0.5
        return scores
    scores -= scores.max(axis=1, keepdims=True)
    # Clip the exponent: subnormal numbers are very slow to multiply.
    np.exp(np.maximum(scores, -100, out=scores), out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


@dataclass
class ProbabilityFits(Fits):
    scores: Fits

    def predict(self, query_x: Floats) -> Floats:
        scores = self.scores.predict(query_x)
        if not np.isfinite(scores).all():
            np.nan_to_num(scores, copy=False, posinf=_MAX_SCORE, neginf=-_MAX_SCORE)
        return convert_to_probabilities(scores)
