"""The coefficients of the reference fit at every swept value."""

from collections.abc import Iterator

import numpy as np

from bvdesk.analysis.fitting import create_reference_batch
from bvdesk.analysis.plan import Plan
from bvdesk.models.family import CoefficientPath
from bvdesk.utils.errors import InputError


def stream_coefficient_path(plan: Plan) -> Iterator[CoefficientPath]:
    """Yield one path with a row for each of `plan.values`. A term that a model lacks has coefficient 0."""
    paths = []
    for subplan in plan.split_by_dataset():
        batch, _ = create_reference_batch(subplan)
        path = plan.family.compute_coefficient_path(
            batch, *subplan.path, subplan.dataset.column_names, plan.source.target.labels
        )
        if path is None:
            raise InputError(f"{plan.label} has no coefficients to show.")
        paths.append(path)
    names = list(dict.fromkeys(name for path in reversed(paths) for name in path.names))
    column_indices = {name: index for index, name in enumerate(names)}
    blocks = []
    for path in paths:
        block = np.zeros((len(path.intercept), len(names)))
        block[:, [column_indices[name] for name in path.names]] = path.coefficients
        blocks.append(block)
    yield CoefficientPath(
        tuple(names),
        np.vstack(blocks),
        np.concatenate([path.intercept for path in paths]),
        np.concatenate([path.degrees_of_freedom for path in paths]),
        np.concatenate([path.penalty for path in paths]),
    )
