"""Full-batch Adam training of networks with one hidden layer of tanh units.

Several networks train on each set at once: their units are stacked in one array, and a mask restricts each
network's output to its units. The loss is ½(mean squared error + decay·‖weights‖²); biases are not penalized.
In classification, the outputs are scores and the mean log loss replaces half the mean squared error.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.models.family import TrainingBatch
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.softmax import convert_to_probabilities
from bvdesk.utils.array_types import Floats, Ints

LEARNING_RATE = 0.03
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # Kingma and Ba's β₁, β₂ and ε


class WeightLayout:
    """The positions of each network's weights in one set's flat weight array."""

    def __init__(self, widths: Sequence[int], column_count: int, output_count: int) -> None:
        self.widths = widths
        self.column_count = column_count
        self.output_count = output_count
        self.unit_count = sum(widths)
        self.network_indices = np.repeat(np.arange(len(widths)), widths)
        self.mask = (self.network_indices == np.arange(len(widths))[:, None]).astype(
            float
        )  # (networks, units)
        self.size = self.unit_count * (column_count + 1 + output_count) + output_count * len(widths)

    def split_weights(self, flat_weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Return views of the hidden weights, output weights and output biases.

        After the set axis, their shapes are (units, columns + 1), (outputs, 1, units) and (outputs, networks,
        1).
        """
        split_index = self.unit_count * (self.column_count + 1)
        hidden_weights = (
            flat_weights[:, :split_index]
            .reshape(len(flat_weights), self.column_count + 1, self.unit_count)
            .mT
        )
        output_weights, output_biases = np.split(
            flat_weights[:, split_index:], [self.output_count * self.unit_count], axis=1
        )
        leading_shape = len(flat_weights), self.output_count
        return (
            hidden_weights,
            output_weights.reshape(*leading_shape, 1, -1),
            output_biases.reshape(*leading_shape, -1, 1),
        )

    def draw_initial_weights(self, seeds: Ints) -> Floats:
        """Return Glorot uniform weights (sets, size), drawn in scikit-learn's order."""
        rng, column_count, output_count = np.random.RandomState(), self.column_count, self.output_count
        draws = np.empty((len(seeds), max(self.widths) * (column_count + 1 + output_count) + output_count))
        for index, seed in enumerate(seeds.tolist()):
            rng.seed(seed)
            draws[index] = rng.uniform(-1, 1, draws.shape[1])
        flat_weights = np.empty((len(seeds), self.size))
        hidden_weights, output_weights, output_biases = self.split_weights(flat_weights)
        for index, width in enumerate(self.widths):
            unit_mask, split_index = self.network_indices == index, width * (column_count + 1)
            hidden_weights[:, unit_mask] = draws[:, :split_index].reshape(
                -1, column_count + 1, width
            ).mT * np.sqrt(6 / (column_count + width))
            output_draws = draws[:, split_index : split_index + (width + 1) * output_count] * np.sqrt(
                6 / (width + output_count)
            )
            output_layer = output_draws.reshape(-1, width + 1, output_count).mT
            output_weights[:, :, 0, unit_mask] = output_layer[:, :, :-1]
            output_biases[:, :, index, 0] = output_layer[:, :, -1]
        return flat_weights


@dataclass(frozen=True)
class NetworkBatch:
    layout: WeightLayout
    weights: Floats  # (sets, layout.size)

    def predict(self, query_x: Floats) -> Floats:
        """Return outputs (sets, outputs, networks, points) at `query_x` (sets or 1, points, columns)."""
        hidden_weights, output_weights, output_biases = self.layout.split_weights(self.weights)
        inputs, unit_count = _append_ones(query_x), self.layout.unit_count
        outputs = np.empty((*output_biases.shape[:3], query_x.shape[1]))
        for set_slice in split_into_blocks(
            len(hidden_weights), unit_count * query_x.shape[1], max_elements=CACHE_ELEMENTS
        ):
            for point_slice in split_into_blocks(
                query_x.shape[1], unit_count, min_length=32, max_elements=CACHE_ELEMENTS
            ):
                hidden = _compute_activations(
                    hidden_weights[set_slice],
                    (inputs if len(query_x) == 1 else inputs[set_slice])[:, :, point_slice],
                )
                outputs[set_slice, :, :, point_slice] = (
                    output_weights[set_slice] * self.layout.mask
                ) @ hidden[:, None]
        return outputs + output_biases


def train_networks(
    batch: TrainingBatch, widths: Sequence[int], decays: Floats, epochs: Sequence[int]
) -> list[NetworkBatch]:
    """Train one network for each width and decay, and return them after each of the ascending `epochs`."""
    layout = WeightLayout(widths, batch.shape.column_count, batch.y.shape[1])
    initial_weights = layout.draw_initial_weights(batch.seeds)
    decay = np.zeros((1, layout.size))
    hidden_weights, output_weights, _ = layout.split_weights(decay)
    hidden_weights[0, :, :-1] = decays[layout.network_indices, None]
    output_weights[0] = decays[layout.network_indices]
    snapshots = np.empty((len(epochs), *initial_weights.shape))
    for set_slice in split_into_blocks(
        len(initial_weights), layout.unit_count * batch.shape.row_count, max_elements=CACHE_ELEMENTS
    ):
        trajectory = _run_adam(
            _Gradient(layout, batch.select_sets(set_slice), initial_weights[set_slice]), decay, epochs
        )
        for index, weights in enumerate(trajectory):
            snapshots[index, set_slice] = weights
    return [NetworkBatch(layout, weights) for weights in snapshots]


def _run_adam(compute_gradient: _Gradient, decay: Floats, epochs: Sequence[int]) -> Iterator[Floats]:
    weights, has_decay = compute_gradient.weights, decay.any()
    first_moment, second_moment = np.zeros((2, *weights.shape))
    for epoch in range(1, epochs[-1] + 1):
        gradient = compute_gradient()
        if has_decay:
            gradient += decay * weights
        first_moment += (1 - BETA_1) * (gradient - first_moment)
        second_moment += (1 - BETA_2) * (gradient * gradient - second_moment)
        step_size = LEARNING_RATE * (1 - BETA_2**epoch) ** 0.5 / (1 - BETA_1**epoch)
        weights -= step_size * first_moment / (np.sqrt(second_moment) + EPSILON)
        if epoch in epochs:
            yield weights


class _Gradient:
    """Computes the gradient of the loss, without weight decay, at the current `weights`."""

    def __init__(self, layout: WeightLayout, batch: TrainingBatch, weights: Floats) -> None:
        self.weights, self.gradient, self.mask = weights, np.empty_like(weights), layout.mask
        self.row_count, self.class_count = batch.shape.row_count, batch.class_count
        self.weight_views = layout.split_weights(weights)
        self.gradient_views = layout.split_weights(self.gradient)
        self.row_blocks = [
            (_append_ones(batch.x[:, row_slice]), batch.y[:, :, None, row_slice])
            for row_slice in split_into_blocks(
                self.row_count, layout.unit_count, min_length=32, max_elements=CACHE_ELEMENTS
            )
        ]

    def __call__(self) -> Floats:
        (hidden_weights, output_weights, output_biases) = self.weight_views
        (hidden_gradient, output_gradient, bias_gradient) = self.gradient_views
        masked_weights, is_single_output = output_weights * self.mask, output_weights.shape[1] == 1
        self.gradient[:] = 0
        for inputs, y in self.row_blocks:
            hidden = _compute_activations(hidden_weights, inputs)
            errors = masked_weights @ hidden[:, None]
            if self.class_count:
                errors += output_biases
                convert_to_probabilities(errors)
                errors -= y
            else:
                errors += output_biases - y
            bias_gradient += errors @ inputs[:, None, -1:].mT
            if is_single_output and len(self.mask) == 1 and inputs.shape[1] <= hidden.shape[1]:
                # All units share the errors, so it is cheaper to multiply them into the inputs.
                output_gradient += errors @ hidden.mT[:, None]
                hidden *= hidden
                hidden_gradient += ((inputs * errors[:, 0]) @ np.subtract(1, hidden, out=hidden).mT).mT
                continue
            if is_single_output:
                backpropagated = self.mask.T @ errors[:, 0]
                output_gradient += np.vecdot(backpropagated, hidden)[:, None, None]
            else:
                backpropagated = masked_weights.reshape(len(y), -1, hidden.shape[1]).mT @ errors.reshape(
                    len(y), -1, y.shape[3]
                )
                output_gradient += (errors @ hidden.mT[:, None] * self.mask).sum(axis=2, keepdims=True)
            hidden *= hidden
            np.subtract(1, hidden, out=hidden)
            backpropagated *= hidden
            hidden_gradient += (inputs @ backpropagated.mT).mT
        if is_single_output:  # with one output, its weights factor out of the sum over rows
            hidden_gradient *= output_weights[:, 0].mT
        self.gradient *= 1 / self.row_count
        return self.gradient


def _compute_activations(hidden_weights: Floats, inputs: Floats) -> Floats:
    """Return tanh a as 1 − 2 / (exp 2a + 1), which is twice as fast as np.tanh without AVX-512."""
    hidden: Floats = 2 * hidden_weights @ inputs
    with np.errstate(over="ignore"):  # overflow to infinity correctly gives 1
        np.exp(hidden, out=hidden)
    hidden += 1
    np.divide(2, hidden, out=hidden)
    return np.subtract(1, hidden, out=hidden)


def _append_ones(x: Floats) -> Floats:
    """Return `x` (sets, points, columns) as (sets, columns + 1, points), with a last row of ones."""
    inputs = np.ones((len(x), x.shape[2] + 1, x.shape[1]))
    inputs[:, :-1] = x.mT
    return inputs
