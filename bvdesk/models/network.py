"""A neural network with one hidden layer of tanh units, fitted to standardized y or to classes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.models.family import DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.search_space import SearchPath
from bvdesk.models.solvers.adam import LEARNING_RATE, NetworkBatch, train_networks
from bvdesk.models.solvers.penalty import get_penalty_weights
from bvdesk.models.solvers.softmax import ProbabilityFits
from bvdesk.utils.array_types import Floats

UNITS = Parameter(
    "units",
    "Units",
    "How many S-shaped curves the network adds up. More units let it bend more often.",
    default=8,
    limits=(1, 1000),
    grid=(1, 2, 3, 4, 6, 8, 12, 16, 32, 64),
    default_range=(1, 32),
    is_integer=True,
    is_logarithmic=True,
    capacity_sign=1,
)
EPOCHS = Parameter(
    "epochs",
    "Epochs",
    "How many steps of training are taken. Stopping early keeps the fit from chasing noise.",
    default=300,
    limits=(1, 100_000),
    grid=(1, 2, 5, 10, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000, 2000, 3000),
    is_integer=True,
    is_logarithmic=True,
    capacity_sign=1,
    is_regularizer=True,
)
MAX_STACKED_NETWORKS = 12  # trained in one array; the cost of masking is quadratic in this
MIN_UNSTACKED_ROWS = 1000  # from this size, one network amortizes the call overhead of a step
MAX_UNSTACKED_COLUMNS = 10  # with more, sharing the pass over the inputs is still faster

ARGUMENTS_TEMPLATE = """\
    hidden_layer_sizes=({units:.0f},),
    activation="tanh",
    alpha={rows} * {decay:.12g},
    learning_rate_init={rate},
    batch_size={rows},
    shuffle=False,
    max_iter={epochs:.0f},  # scikit-learn warns on reaching this, but stopping there is meant
    n_iter_no_change={epochs:.0f},
    random_state={seed},"""
CLASSIFIER_TEMPLATE = """\
from sklearn.neural_network import MLPClassifier

model = MLPClassifier(
{}
)
"""
REGRESSOR_TEMPLATE = """\
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

network = MLPRegressor(
{}
)
model = TransformedTargetRegressor(network, transformer=StandardScaler(), check_inverse=False)
"""


@dataclass
class NetworkFits(Fits):
    parts: Sequence[NetworkBatch]
    means: Floats | float = 0  # (sets, 1, 1, 1)
    standard_deviations: Floats | float = 1

    def predict(self, query_x: Floats) -> Floats:
        outputs = np.concatenate([part.predict(query_x) for part in self.parts], axis=2)
        outputs *= self.standard_deviations
        outputs += self.means
        return outputs


class NetworkFamily(Family):
    name = "network"
    label = "Neural network"
    help = "A sum of S-shaped curves, whose places and heights are learned step by step."
    classifies = True
    has_random_initialization = True
    compresses_outliers = True
    classifier_help = "Soft straight boundaries, whose places and weights are learned step by step."
    parameters = (UNITS, EPOCHS)
    penalties = ("none", "ridge")
    default_max_rows = 1_000
    iteration_parameter = EPOCHS.name
    is_slow_regressor = is_slow_classifier = True
    flexibility_rank = 9

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        return [SearchPath(EPOCHS.name, (30, 100, 300), {"strength": 1e-4}, "ridge")]

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        return ("units", "epochs", "strength")

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        means, standard_deviations = batch.y.mean(axis=2, keepdims=True), batch.y.std(axis=2, keepdims=True)
        if not batch.class_count:
            batch = replace(
                batch, y=(batch.y - means) / np.where(standard_deviations > 0, standard_deviations, 1)
            )
        models = [hyperparameters.with_value(parameter, value) for value in values]
        epochs = sorted({int(model["epochs"]) for model in models})
        distinct_models, parts = models[:1] if parameter == "epochs" else models, []
        stack_size = (
            1
            if batch.shape.row_count >= MIN_UNSTACKED_ROWS
            and batch.shape.column_count <= MAX_UNSTACKED_COLUMNS
            else MAX_STACKED_NETWORKS
        )
        for start in range(0, len(distinct_models), stack_size):
            stack = distinct_models[start : start + stack_size]
            widths = [int(model["units"]) for model in stack]
            parts += train_networks(batch, widths, _get_weight_decays(stack, batch.shape), epochs)
        if batch.class_count:
            return ProbabilityFits(NetworkFits(parts))
        return NetworkFits(parts, means[..., None], standard_deviations[..., None])

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        copy_count = model_count + 5 * min(
            model_count, MAX_STACKED_NETWORKS
        )  # training keeps several arrays as large as the weights
        return copy_count * hyperparameters["units"] * (shape.column_count + 1 + shape.score_count)

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        (decay,) = _get_weight_decays([hyperparameters], shape)
        arguments = ARGUMENTS_TEMPLATE.format(
            **hyperparameters.values, rows=shape.row_count, decay=decay, rate=LEARNING_RATE, seed=seed
        )
        return (CLASSIFIER_TEMPLATE if shape.class_count else REGRESSOR_TEMPLATE).format(arguments)

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        grid = super().get_grid(parameter, hyperparameters, shape)
        if parameter == UNITS and shape.class_count:  # boundaries differ little beyond a few units
            return tuple(value for value in grid if value <= 4 or math.log2(value).is_integer())
        if parameter.name != STRENGTH.name:
            return grid
        # Each λ needs a separate network. With standardized y, fits barely change outside this range.
        return tuple(value for value in grid if 1e-5 <= value <= 1)[::2]


def _get_weight_decays(models: Sequence[Hyperparameters], shape: DataShape) -> Floats:
    """Return each model's weight decay. Training minimizes J / 2 in regression and J in classification."""
    return get_penalty_weights(models)[1] * (2 if shape.class_count else 1)
