"""Save predictions on tied data to the .npz path in argv[1]. NumPy selects its kernels once per process."""

import sys

import numpy as np

from bvdesk.models.family import TrainingBatch
from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_hyperparameters, with_labels

PATHS = {
    "neighbors": ("k", [1, 4, 30], {}),
    "tree": ("depth", [2, 5, 12], {}),
    "forest": ("trees", [2, 6, 30], {"depth": 4}),
    "boosting": ("stages", [3, 40], {}),
}


def compute_predictions(name, row_count, column_count, class_count):
    rng = np.random.default_rng(0)
    x = rng.integers(-7, 8, (2, row_count, column_count)) / 7
    query_x = rng.integers(-14, 15, (1, 300, column_count)) / 14
    labels = rng.integers(class_count or 5, size=(2, row_count))
    batch = TrainingBatch(x, labels[:, None] / 3, np.arange(2), 0)
    if class_count:
        batch = with_labels(batch, labels, class_count)
    family, (parameter, values, overrides) = FAMILIES[name], PATHS[name]
    predictions = family.fit(batch, create_hyperparameters(family, **overrides), parameter, values).predict(
        query_x
    )
    if not class_count:
        return predictions
    # The predicted class exposes a tie that differs only in the last bit.
    predicted_classes = predictions > 0.5 if class_count == 2 else predictions.argmax(axis=1, keepdims=True)
    return np.concatenate([predictions, predicted_classes], axis=1)


if __name__ == "__main__":
    shapes = [(60, 1), (60, 3), (200, 9)]
    cases = [(name, *shape, class_count) for name in PATHS for shape in shapes for class_count in (0, 2, 3)]
    cases.append(("neighbors", 2000, 2, 0))  # uses the k-d tree
    np.savez(sys.argv[1], **{"-".join(map(str, case)): compute_predictions(*case) for case in cases})
