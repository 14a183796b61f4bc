"""Hypothesis runs a fixed set of examples, unless BVDESK_EXAMPLES gives a count of random ones."""

import os

from hypothesis import HealthCheck, settings

_EXAMPLE_COUNT = os.environ.get("BVDESK_EXAMPLES")
settings.register_profile(
    "robustness",
    max_examples=int(_EXAMPLE_COUNT or 40),
    derandomize=not _EXAMPLE_COUNT,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("robustness")
