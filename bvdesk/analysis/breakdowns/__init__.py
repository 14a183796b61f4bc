"""Further decompositions, which split the terms of a sweep and are measured only on request."""
